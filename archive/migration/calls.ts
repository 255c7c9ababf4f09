/** The daemon's side of a migration: it moves the phase on, and reads documents back for a verification. */
import { createHash } from "node:crypto";
import { Effect } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { MigrationEvent, MigrationState } from "../../schemas/archive/migration.js";
import type { ResultOf } from "../../schemas/archive/protocol.js";
import type { ReadBack } from "../../schemas/archive/results.js";
import { InputError } from "../../schemas/input-error.js";
import type { Parts } from "../parts.js";
import { retentionRules } from "../retention/policy.js";
import { recall, wholeLocator } from "../search/recall.js";
import { Identity } from "../store/identity.js";
import { Liveness } from "../store/liveness.js";
import type { StoredRecord } from "../store/record.js";
import { Records } from "../store/records.js";
import { Rocks } from "../store/rocks.js";
import { Writer } from "../store/writer.js";
import { afterEvent, Migration } from "./phases.js";

// Moves a store's migration on by one event, with no write in between the look at the store and the commit.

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
    const [migration, writer, { store }] = yield* Effect.all([Migration, Writer, Rocks]);
    if (event === null) return migration.state() ?? null;
    const context = yield* Effect.context<Liveness | Rocks>();
    return yield* writer.exclusively(
      (commit) =>
        Effect.gen(function* () {
          const next = afterEvent(migration.state(), event);
          if (next === undefined)
            return yield* new InputError({ path: store, reason: whyNot(migration.state(), event) });
          const held = migration.state() === undefined && (yield* Effect.provide(population, context));
          if (held) {
            const reason = `a migration needs an empty store, and this one ${held}; name a new folder with --store, and bring this one's documents over afterwards with recallgate export --all and import`;
            return yield* new InputError({ path: store, reason });
          }
          yield* migration.enter(next, (change) => commit([change]));
          return next;
        }),
      { origin: "upkeep" },
    );
  });

// The store's side of a verification: every version, recalled whole by its locator as an agent would recall it.

const PAGE_RECORDS = 256;
/** Recalls wait for the disk, so several run at once. A long text goes alone. */
const AT_ONCE = 16;
const LONG_TEXT = 256 * 1024;

const readOne = (record: StoredRecord): Effect.Effect<ReadonlyArray<ReadBack>, StoreError, Parts> =>
  Effect.gen(function* () {
    const locator = wholeLocator((yield* Identity).signingKeys, record);
    const annotations = (yield* (yield* Records).fields(record))?.annotations ?? [];
    const hash = createHash("sha256");
    for (let skip = 0; ; ) {
      const { result, bytes } = yield* recall({ locator, whole: true, skip });
      const { status, provenance } = result;
      if (provenance === null) return [];
      if (bytes) hash.update(bytes);
      skip += bytes?.length ?? 0;
      if (!bytes?.length || skip >= provenance.bytes)
        return [{ status, provenance, annotations, locator, sha256: hash.digest("hex") }];
    }
  });

export const readBack = (after: number): Effect.Effect<ResultOf<"readBack">, StoreError, Parts> =>
  Effect.gen(function* () {
    const [records, { last }] = yield* Effect.all([Records, Liveness]);
    const sequences = Array.from({ length: Math.min(PAGE_RECORDS, last - after) }, (_, at) => after + 1 + at);
    const found = (yield* records.get(sequences)).filter((record) => record !== undefined);
    // A page ends with the first document that is bulky, so it never holds two.
    const bulky = found.find(({ detailsApart, body }) => detailsApart || body.bytes > LONG_TEXT);
    const through = bulky?.sequence ?? after + sequences.length;
    const page = found.filter(({ sequence }) => sequence <= through);
    const documents = (yield* Effect.forEach(page, readOne, { concurrency: AT_ONCE })).flat();
    return { documents, next: through < last ? through : null };
  });
