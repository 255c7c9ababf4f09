/** The state machine of a migration: which event leads where, and which writes each phase lets through. */
import type { MigrationEvent, MigrationState, Phase } from "../../schemas/archive/migration.js";

type Started = MigrationState["phase"];

/** `new-write` is not an event that a client can send: only a commit raises it. */
const TRANSITIONS: Readonly<Record<Phase, Partial<Record<MigrationEvent["type"] | "new-write", Started>>>> = {
  "not-started": { start: "offline-copy" },
  "offline-copy": {
    start: "offline-copy",
    "source-extended": "offline-copy",
    "page-copied": "offline-copy",
    "row-unreadable": "blocked",
    "copy-ended": "offline-verification",
  },
  "offline-verification": {
    start: "offline-verification",
    "source-extended": "offline-copy",
    "verification-passed": "offline-ready",
    "verification-failed": "blocked",
  },
  blocked: {
    start: "offline-copy",
    "source-extended": "offline-copy",
    "verification-passed": "offline-ready",
    "verification-failed": "blocked",
  },
  "offline-ready": {
    start: "offline-ready",
    "source-extended": "offline-copy",
    "verification-passed": "offline-ready",
    "verification-failed": "blocked",
    "new-write": "rocksdb-authority",
  },
  "rocksdb-authority": {},
};

/** Who writes. `upkeep` changes how the records are kept but not what they say, as compaction does. */
export type Origin = "deliberate" | "automatic" | "migration" | "upkeep";

const ADMITTED: Readonly<Record<Phase, ReadonlyArray<Origin>>> = {
  "not-started": ["deliberate", "automatic", "upkeep"],
  "offline-copy": ["migration", "upkeep"],
  "offline-verification": ["upkeep"],
  blocked: ["upkeep"],
  "offline-ready": ["deliberate", "upkeep"],
  "rocksdb-authority": ["deliberate", "automatic", "upkeep"],
};

export const admits = (phase: Phase, origin: Origin): boolean => ADMITTED[phase].includes(origin);

/** The state that a new write leaves behind, if it changes the state at all. */
export const afterNewWrite = (state: MigrationState | undefined): MigrationState | undefined => {
  const phase = state && TRANSITIONS[state.phase]["new-write"];
  return phase && { ...state, phase };
};

/** Undefined if the event cannot happen in this state. */
export const afterEvent = (state: MigrationState | undefined, event: MigrationEvent): MigrationState | undefined => {
  const phase = TRANSITIONS[state?.phase ?? "not-started"][event.type];
  if (phase === undefined) return undefined;
  const { sourcePath, sourceFingerprint } = event;
  const { checkpoint = null, migratedCount = 0, copied = false } = state ?? {};
  const progress = {
    checkpoint,
    migratedCount,
    copied: copied && phase !== "offline-copy",
    failedCount: 0,
    comparisonFailures: 0,
  };
  const next: MigrationState = { format: 1, phase, sourcePath, sourceFingerprint, ...progress };
  // Any source may show that the copy is wrong, but only the one that was copied can take it further.
  if (state && event.type === "verification-failed") {
    return copied
      ? { ...state, phase, comparisonFailures: event.failures, problem: { cause: event.cause } }
      : undefined;
  }
  if (event.type !== "source-extended" && state && state.sourceFingerprint !== sourceFingerprint) return undefined;
  switch (event.type) {
    case "page-copied":
      return { ...next, checkpoint: event.checkpoint, migratedCount: event.migratedCount };
    case "row-unreadable":
      return { ...next, failedCount: 1, problem: { documentId: event.documentId, cause: event.cause } };
    case "copy-ended":
      return { ...next, copied: true };
    case "verification-passed":
      return copied ? next : undefined;
    default:
      return next;
  }
};
