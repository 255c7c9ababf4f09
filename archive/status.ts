/** What the store holds and what it is doing. It waits for nothing, so it shows the progress of a running import. */
import { Chunk, Clock, Effect, Schema, Stream } from "effect";
import type { StoreError } from "../schemas/archive/errors.js";
import { PROTOCOL } from "../schemas/archive/protocol.js";
import type { Status } from "../schemas/archive/results.js";
import { packageVersion } from "../schemas/package.js";
import { Catalog, INDEX_PREFIX } from "./index/catalog.js";
import { Indexer } from "./index/indexer.js";
import { sequenceAt } from "./index/segment.js";
import { Migration } from "./migration/phases.js";
import type { Parts } from "./parts.js";
import { Compactor } from "./retention/compactor.js";
import { wholeLocator } from "./search/recall.js";
import { diskBytes, diskWarning } from "./store/folder.js";
import { Identity } from "./store/identity.js";
import { decoding, jsonReader } from "./store/json-value.js";
import { under } from "./store/keys.js";
import { Liveness } from "./store/liveness.js";
import { Records } from "./store/records.js";
import { Rocks } from "./store/rocks.js";

const LISTED_SHORTFALLS = 100;

const readShortfall = jsonReader(
  Schema.Struct({
    sequence: Schema.Number,
    outcome: Schema.Literal("partial", "skipped"),
    indexedBytes: Schema.Number,
  }),
);

const shortfalls: Effect.Effect<Pick<Status, "partial" | "skipped" | "shortfalls">, StoreError, Parts> = Effect.gen(
  function* () {
    const [rocks, records, states, { signingKeys }] = yield* Effect.all([Rocks, Records, Liveness, Identity]);
    const entries = Chunk.toReadonlyArray(yield* Stream.runCollect(rocks.index.scan(under(INDEX_PREFIX.shortfall))));
    const all = yield* decoding(rocks, "an index outcome", () => entries.map(({ value }) => readShortfall(value)));
    const current = all.filter(({ sequence }) => !states.isRetired(sequence));
    const listed = current.slice(0, LISTED_SHORTFALLS);
    const found = yield* records.get(listed.map(({ sequence }) => sequence));
    const partial = current.filter(({ outcome }) => outcome === "partial").length;
    return {
      partial,
      skipped: current.length - partial,
      shortfalls: listed.flatMap(({ outcome, indexedBytes }, at) => {
        const record = found[at];
        if (record === undefined) return [];
        return [
          {
            documentId: record.fields.id,
            project: record.fields.project,
            locator: wholeLocator(signingKeys, record),
            outcome,
            indexedBytes,
          },
        ];
      }),
    };
  },
);

export const status: Effect.Effect<Status, StoreError, Parts> = Effect.gen(function* () {
  const [rocks, states, catalog, indexer, compactor, { format }] = yield* Effect.all([
    Rocks,
    Liveness,
    Catalog,
    Indexer,
    Compactor,
    Identity,
  ]);
  const now = yield* Clock.currentTimeMillis;
  const { live, ...retired } = states.count(now);
  const { segments, outdated } = catalog.view();
  let windows = 0;
  for (const { columns } of segments)
    for (let window = 0; window < columns.count; window++)
      if (states.isLive(sequenceAt(columns, window), now)) windows++;
  return {
    pid: process.pid,
    store: rocks.store,
    documents: live,
    ...retired,
    windows,
    backlog: indexer.backlog(),
    ...(outdated > 0 && { rebuilding: outdated }),
    segments: segments.length,
    activity: [
      ...(indexer.isMerging() ? ["merging" as const] : []),
      ...(compactor.isCompacting() ? ["compacting" as const] : []),
    ],
    ...(yield* indexer.mending(shortfalls)),
    rssBytes: process.memoryUsage.rss(),
    diskBytes: yield* diskBytes(rocks.store),
    ...(yield* diskWarning(rocks.store)),
    phase: (yield* Migration).phase(),
    versions: { recallgate: packageVersion, protocol: PROTOCOL, storeFormat: format, rocksdb: rocks.version },
  };
});
