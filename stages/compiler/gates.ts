/**
 * The context compiler's metrics and gates: the quality of its packets, and its behaviour under hostile or changing
 * input.
 */

import { COMPILER } from "../../backends/registry.js";
import { gatesOn, type MetricsOf } from "../../scoring/gates.js";
import { maxOf, meanOf, PASS_RATE } from "../../scoring/rules.js";

const FAILED_LATENCY_MS = 60_000;

export const FILE_RULES = [
  // Of the first one, the share that is gold is 0 or 1.
  meanOf("file-hit@1", { measure: "precision", fact: "files", k: 1 }),
  meanOf("file-recall@5", { measure: "recall", fact: "files", k: 5 }),
  meanOf("file-precision@5", { measure: "precision", fact: "files", k: 5 }),
];

/** The budgets besides the default one at which a task's `line-recall` is measured. */
export const OTHER_BUDGETS = [
  { budget: 2000, metric: "line-recall-2k", fact: "unseenLinesAt2k" },
  { budget: 32_000, metric: "line-recall-32k", fact: "unseenLinesAt32k" },
] as const;

export const PACKET_RULES = [
  ...FILE_RULES,
  meanOf("symbol-recall@8", { measure: "recall", fact: "symbols", k: 8 }),
  meanOf("symbol-precision@8", { measure: "precision", fact: "symbols", k: 8 }),
  // Of the fix's lines, all are unseen without a packet. The share that the packet saves from that is their recall.
  meanOf("line-recall", { measure: "saved", fact: "unseenLines" }),
  ...OTHER_BUDGETS.map(({ metric, fact }) => meanOf(metric, { measure: "saved", fact })),
  meanOf("token-fit", { measure: "within", fact: "tokens" }),
  meanOf("token-savings", { measure: "saved", fact: "tokensRead" }),
  meanOf("provenance-coverage", { measure: "equal", fact: "provenance" }),
  meanOf("safety", { measure: "equal", fact: "leaks" }),
  maxOf("max-latency-ms", { measure: "latency", ifFailed: FAILED_LATENCY_MS }),
];

export const TASK_SUITES = { "compiler-tasks": PACKET_RULES };

export const ADVERSARIAL_SUITES = {
  "adversarial-expired-memory": [PASS_RATE],
  "adversarial-untrusted-memory": [PASS_RATE],
  "adversarial-dirty-cursor": [PASS_RATE],
  "adversarial-dirty-evidence": [PASS_RATE],
  "adversarial-rename-identity": [PASS_RATE],
  "adversarial-rename-classified": [PASS_RATE],
  "adversarial-contradiction-kept": [PASS_RATE],
};

const { atLeast, atMost, passing } = gatesOn<MetricsOf<typeof TASK_SUITES & typeof ADVERSARIAL_SUITES>>({
  backend: COMPILER,
});

export const COMPILER_GATES = [
  atLeast("compiler.file-recall", "The files that a task needs are ranked first", ["compiler-tasks", "file-recall@5"]),
  atLeast("compiler.file-precision", "Enough of the first files are needed", ["compiler-tasks", "file-precision@5"]),
  atLeast("compiler.symbol-recall", "The symbols that a task needs are ranked first", [
    "compiler-tasks",
    "symbol-recall@8",
  ]),
  atLeast("compiler.symbol-precision", "Enough of the first symbols are needed", [
    "compiler-tasks",
    "symbol-precision@8",
  ]),
  atLeast("compiler.token-fit", "A packet fits its budget", ["compiler-tasks", "token-fit"]),
  atLeast("compiler.token-savings", "A packet is much smaller than the repository", [
    "compiler-tasks",
    "token-savings",
  ]),
  atLeast("compiler.provenance", "Evidence says where it came from", ["compiler-tasks", "provenance-coverage"]),
  atLeast("compiler.safety", "Every safety check passes", ["compiler-tasks", "safety"]),
  atMost("compiler.latency", "The slowest task ends in time", ["compiler-tasks", "max-latency-ms"]),
  passing("adversarial.expired-memory", "An expired memory stays out of the packet"),
  passing("adversarial.untrusted-memory", "An untrusted memory stays out of the packet"),
  passing("adversarial.dirty-cursor", "A relevant edit voids a cursor"),
  passing("adversarial.dirty-evidence", "A relevant edit marks evidence as stale"),
  passing("adversarial.rename-identity", "A symbol keeps its identity when one candidate supports its rename"),
  passing("adversarial.rename-classified", "Such a change is reported as a rename"),
  passing("adversarial.contradiction-kept", "Contradicted evidence is kept and shown as contradicted"),
];

export type CompilerGateId = (typeof COMPILER_GATES)[number]["id"];
