/** Moves a store's migration on by one event, with no write in between the look at the store and the commit. */
import { Effect } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { MigrationEvent, MigrationState } from "../../schemas/archive/migration.js";
import { InputError } from "../../schemas/input-error.js";
import type { Parts } from "../parts.js";
import { retentionRules } from "../retention/policy.js";
import { Liveness } from "../store/liveness.js";
import { Rocks } from "../store/rocks.js";
import { Writer } from "../store/writer.js";
import { Gate } from "./gate.js";
import { afterEvent } from "./phases.js";

/**
 * What makes a store populated. A forgotten document counts, since its trace could keep a row out. So does a retention
 * rule, which would give the migrated history an expiry. Aliases hold no history and do not count.
 */
const population: Effect.Effect<string | undefined, StoreError, Liveness | Rocks> = Effect.gen(function* () {
  if ((yield* Liveness).last > 0) return "has had documents written to it";
  return (yield* retentionRules).length > 0 ? "has retention rules, which would apply to what is migrated" : undefined;
});

const whyNot = (state: MigrationState | undefined, event: MigrationEvent): string => {
  if (state === undefined) return "no migration has started";
  if (state.phase === "rocksdb-authority") return "its migration is complete, and it has taken new writes";
  return state.sourceFingerprint === event.sourceFingerprint
    ? `another command has moved its migration on to ${state.phase}`
    : `it holds a copy of another archive, ${state.sourcePath}`;
};

export const advance = (
  event: MigrationEvent | null,
): Effect.Effect<MigrationState | null, StoreError | InputError, Parts> =>
  Effect.gen(function* () {
    const [gate, writer, { store }] = yield* Effect.all([Gate, Writer, Rocks]);
    if (event === null) return gate.state() ?? null;
    const context = yield* Effect.context<Liveness | Rocks>();
    return yield* writer.exclusively(
      (commit) =>
        Effect.gen(function* () {
          const next = afterEvent(gate.state(), event);
          if (next === undefined) return yield* new InputError({ path: store, reason: whyNot(gate.state(), event) });
          const held = gate.state() === undefined && (yield* Effect.provide(population, context));
          if (held) {
            const reason = `a migration needs an empty store, and this one ${held}; name a new folder with --store, and bring this one's documents over afterwards with recallgate export --all and import`;
            return yield* new InputError({ path: store, reason });
          }
          yield* gate.enter(next, (change) => commit([change]));
          return next;
        }),
      { origin: "upkeep" },
    );
  });
