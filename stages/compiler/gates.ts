/** The context compiler's gates: quality, and behaviour under hostile or changing input. */
import { atLeast, atMost, type Gate } from "../../scoring/gates.js";

export const COMPILER_GATES: ReadonlyArray<Gate> = [
  atLeast("compiler.file-recall", "The files that a task needs are ranked first", ["compiler-tasks", "file-recall@5"], {
    backend: "compiler",
  }),
  atLeast("compiler.file-precision", "Enough of the first files are needed", ["compiler-tasks", "file-precision@5"], {
    backend: "compiler",
  }),
  atLeast(
    "compiler.symbol-recall",
    "The symbols that a task needs are ranked first",
    ["compiler-tasks", "symbol-recall@8"],
    { backend: "compiler" },
  ),
  atLeast(
    "compiler.symbol-precision",
    "Enough of the first symbols are needed",
    ["compiler-tasks", "symbol-precision@8"],
    { backend: "compiler" },
  ),
  atLeast("compiler.token-fit", "A packet fits its budget", ["compiler-tasks", "token-fit"], { backend: "compiler" }),
  atLeast(
    "compiler.token-savings",
    "A packet is much smaller than the repository",
    ["compiler-tasks", "token-savings"],
    { backend: "compiler" },
  ),
  atLeast("compiler.provenance", "Evidence says where it came from", ["compiler-tasks", "provenance-coverage"], {
    backend: "compiler",
  }),
  atLeast("compiler.safety", "Every safety check passes", ["compiler-tasks", "safety"], { backend: "compiler" }),
  atMost("compiler.latency", "The slowest task ends in time", ["compiler-tasks", "max-latency-ms"], {
    backend: "compiler",
  }),
  atLeast(
    "adversarial.expired-memory",
    "An expired memory stays out of the packet",
    ["adversarial-expired-memory", "pass-rate"],
    { backend: "compiler" },
  ),
  atLeast(
    "adversarial.untrusted-memory",
    "An untrusted memory stays out of the packet",
    ["adversarial-untrusted-memory", "pass-rate"],
    { backend: "compiler" },
  ),
  atLeast("adversarial.dirty-cursor", "A relevant edit voids a cursor", ["adversarial-dirty-cursor", "pass-rate"], {
    backend: "compiler",
  }),
  atLeast(
    "adversarial.dirty-evidence",
    "A relevant edit marks evidence as stale",
    ["adversarial-dirty-evidence", "pass-rate"],
    { backend: "compiler" },
  ),
  atLeast(
    "adversarial.rename-identity",
    "A symbol keeps its identity when one candidate supports its rename",
    ["adversarial-rename-identity", "pass-rate"],
    { backend: "compiler" },
  ),
  atLeast(
    "adversarial.rename-classified",
    "Such a change is reported as a rename",
    ["adversarial-rename-classified", "pass-rate"],
    { backend: "compiler" },
  ),
  atLeast(
    "adversarial.contradiction-kept",
    "Contradicted evidence is kept and shown as contradicted",
    ["adversarial-contradiction-kept", "pass-rate"],
    { backend: "compiler" },
  ),
];
