/** The stored state of a migration, as the writer consults it before every commit. */
import { Context, Effect, Layer } from "effect";
import { StoreError } from "../../schemas/archive/errors.js";
import { MigrationState, type Phase } from "../../schemas/archive/migration.js";
import type { Change } from "../store/entries.js";
import { jsonValue } from "../store/json-value.js";
import { settingKey } from "../store/keys.js";
import { Rocks } from "../store/rocks.js";
import { admits, afterEvent, afterNewWrite, type Origin } from "./phases.js";
import { standingOf } from "./snapshot.js";

type Write = (changes: ReadonlyArray<Change>) => Effect.Effect<void, StoreError>;

export class Gate extends Context.Tag("Gate")<
  Gate,
  {
    /** Undefined until a migration starts. */
    readonly state: () => MigrationState | undefined;
    readonly phase: () => Phase;
    /** Why a write of this origin may not happen now, if it may not. */
    readonly refusal: (origin: Origin) => StoreError | undefined;
    /** Commits a new write, with the seal if it is the first. A source that has changed blocks it instead. */
    readonly sealing: (changes: ReadonlyArray<Change>, write: Write) => Effect.Effect<void, StoreError>;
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

export const layer: Layer.Layer<Gate, StoreError, Rocks> = Layer.effect(
  Gate,
  Effect.gen(function* () {
    const rocks = yield* Rocks;
    const stored = jsonValue(rocks, rocks.records, settingKey("migration"), MigrationState);
    let current = yield* stored.read;
    const phase = (): Phase => current?.phase ?? "not-started";

    const enter: Gate["Type"]["enter"] = (state, write) =>
      Effect.uninterruptible(
        Effect.map(write(stored.change(state)), () => {
          current = state;
        }),
      );

    const refused = (remedy: string | undefined): StoreError =>
      new StoreError({ store: rocks.store, reason: "migrating", detail: `${phase()}: ${remedy}` });

    const sealing: Gate["Type"]["sealing"] = (changes, write) => {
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

    return {
      state: () => current,
      phase,
      refusal: (origin) =>
        admits(phase(), origin)
          ? undefined
          : refused(origin === "migration" ? "no copy is under way" : REMEDIES[phase()]),
      sealing,
      enter,
    };
  }),
);
