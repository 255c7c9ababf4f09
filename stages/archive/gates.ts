/** The archive's gates: storage, retrieval and migration. */
import { atLeast, atMost, type Gate } from "../../scoring/gates.js";

export const ARCHIVE_GATES: ReadonlyArray<Gate> = [
  atLeast("archive.restart-durability", "Every acknowledged write is there after a restart", [
    "archive-restart-durability",
    "pass-rate",
  ]),
  atLeast("archive.idempotent-retry", "Repeating a write leaves one record", ["archive-idempotent-retry", "pass-rate"]),
  atLeast(
    "archive.admission-limits",
    "Oversized or unsafe input is refused with a typed error, and nothing is stored",
    ["archive-admission-limits", "pass-rate"],
  ),
  atLeast(
    "archive.bounded-index",
    "A partly indexed or skipped document is marked so durably, stays recallable and holds up no other",
    ["archive-bounded-index", "pass-rate"],
  ),
  atLeast("archive.recall-fidelity", "Recall gives the original bytes, with their sources in order", [
    "archive-recall-fidelity",
    "pass-rate",
  ]),
  atLeast("archive.no-stale-evidence", "Nothing superseded or expired is presented as live", [
    "archive-no-stale-evidence",
    "pass-rate",
  ]),
  atLeast("archive.locator-version", "A locator stays bound to the version that it was made for", [
    "archive-locator-version",
    "pass-rate",
  ]),
  atLeast("retrieval.exact-recall", "A path, symbol, error, commit or quoted value finds its source", [
    "exact-anchors",
    "recall@3",
  ]),
  atLeast(
    "retrieval.structural-accuracy",
    "The latest question, request, correction, answer or decision is the right one",
    ["structural-history", "hit@1"],
  ),
  atLeast(
    "retrieval.lexical-recall",
    "Questions in other words find their source as often as with SQLite",
    ["lexical-history", "recall@3"],
    { overBaseline: true },
  ),
  atLeast(
    "retrieval.lexical-mrr",
    "Questions in other words rank their source as high as with SQLite",
    ["lexical-history", "mrr"],
    { overBaseline: true },
  ),
  atLeast("retrieval.chunk-window", "A hit in a large output is the window that holds the evidence", [
    "chunk-targeting",
    "correct-window",
  ]),
  atMost("retrieval.mixed-stale-answers", "History is not offered as the present state", [
    "mixed-evidence",
    "stale-answers",
  ]),
  atLeast("retrieval.mixed-routing", "A message that needs both history and the present state is sent to both", [
    "mixed-evidence",
    "routing-accuracy",
  ]),
  atLeast(
    "migration.parity",
    "The copy has nothing missing, extra or unexplained, counted and hashed in full",
    ["migration-parity", "pass-rate"],
    { backend: "archive" },
  ),
  atLeast(
    "migration.start-guards",
    "A start needs `--offline` and an empty store",
    ["migration-start-guards", "pass-rate"],
    { backend: "archive" },
  ),
  atLeast(
    "migration.admissions-blocked",
    "Writes are refused while copying, verifying or blocked",
    ["migration-admissions-blocked", "pass-rate"],
    { backend: "archive" },
  ),
  atLeast(
    "migration.ready-fingerprint",
    "The store is ready only once the source, as it now is, has been verified",
    ["migration-ready-fingerprint", "pass-rate"],
    { backend: "archive" },
  ),
  atLeast(
    "migration.rollback-readable",
    "The source is unchanged and readable before the first new write",
    ["migration-rollback-readable", "pass-rate"],
    { backend: "archive" },
  ),
  atLeast(
    "migration.authority-seal",
    "The first new write ends rollback in the same commit, whatever restarts or retries follow",
    ["migration-authority-seal", "pass-rate"],
    { backend: "archive" },
  ),
];
