/**
 * The state machine of a migration, and its stored state: which event leads where, and which writes each phase lets
 * through. The writer consults it before every commit.
 */

import { Context, Effect, Layer } from "effect";
import { StoreError } from "../../schemas/archive/errors.js";
import { type MigrationEvent, MigrationState, type Phase } from "../../schemas/archive/migration.js";
import { jsonValue } from "../store/json-value.js";
import { type Change, settingKey } from "../store/keys.js";
import { Rocks } from "../store/rocks.js";
import { type WriteOrigin, WritePolicy } from "../store/writer.js";
import { standingOf } from "./snapshot.js";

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

const ADMITTED: Readonly<Record<Phase, ReadonlyArray<WriteOrigin>>> = {
  "not-started": ["deliberate", "automatic", "upkeep"],
  "offline-copy": ["migration", "upkeep"],
  "offline-verification": ["upkeep"],
  blocked: ["upkeep"],
  "offline-ready": ["deliberate", "upkeep"],
  "rocksdb-authority": ["deliberate", "automatic", "upkeep"],
};

const admits = (phase: Phase, origin: WriteOrigin): boolean => ADMITTED[phase].includes(origin);

/** The state that a new write leaves behind, if it changes the state at all. */
const afterNewWrite = (state: MigrationState | undefined): MigrationState | undefined => {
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

export class Migration extends Context.Tag("Migration")<
  Migration,
  {
    /** Undefined until a migration starts. */
    readonly state: () => MigrationState | undefined;
    readonly phase: () => Phase;
    /** Hands `write` the change that stores a state, which holds once that has succeeded. */
    readonly enter: <E>(
      state: MigrationState,
      write: (change: Change) => Effect.Effect<void, E>,
    ) => Effect.Effect<void, E>;
  }
>() {}

const REMEDIES: Readonly<Partial<Record<Phase, string>>> = {
  "offline-copy": "let context-window-migrate start end, or run it again",
  "offline-verification": "run context-window-migrate verify",
  blocked: "context-window-migrate status says why",
  "offline-ready": "automatic writes wait for the first deliberate one, such as recallgate import, which ends rollback",
};

export const layer: Layer.Layer<Migration | WritePolicy, StoreError, Rocks> = Layer.effectContext(
  Effect.gen(function* () {
    const rocks = yield* Rocks;
    const stored = jsonValue(rocks, rocks.records, settingKey("migration"), MigrationState);
    let current = yield* stored.read;
    const phase = (): Phase => current?.phase ?? "not-started";

    const enter: Migration["Type"]["enter"] = (state, write) =>
      Effect.uninterruptible(
        Effect.map(write(stored.change(state)), () => {
          current = state;
        }),
      );

    const refused = (remedy: string | undefined): StoreError =>
      new StoreError({ store: rocks.store, reason: "migrating", detail: `${phase()}: ${remedy}` });

    /** The first deliberate write after a verification carries the seal. A source that has changed blocks it instead. */
    const commitDeliberate: WritePolicy["Type"]["commitDeliberate"] = (changes, write) => {
      const sealed = afterNewWrite(current);
      if (sealed === undefined) return write(changes);
      return Effect.gen(function* () {
        // Sealing now would leave behind whatever the legacy program wrote after the verification.
        if ((yield* standingOf(sealed)) !== "changed") return yield* enter(sealed, (seal) => write([...changes, seal]));
        const cause = `${sealed.sourcePath} has changed since it was verified; run context-window-migrate start again`;
        const blocked = afterEvent(current, { ...sealed, type: "verification-failed", failures: 1, cause });
        if (blocked) yield* enter(blocked, (change) => write([change]));
        return yield* refused(cause);
      });
    };

    const refusal: WritePolicy["Type"]["refusal"] = (origin) =>
      admits(phase(), origin)
        ? undefined
        : refused(origin === "migration" ? "no copy is under way" : REMEDIES[phase()]);

    return Context.make(Migration, { state: () => current, phase, enter }).pipe(
      Context.add(WritePolicy, { refusal, isSealDue: () => afterNewWrite(current) !== undefined, commitDeliberate }),
    );
  }),
);
