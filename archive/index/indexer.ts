/**
 * Keeps the index up with the store: one fiber feeds the outbox to the worker, and another merges what it builds.
 *
 * Records are keyed by their sequence, so the record that a commit writes is its own outbox entry, and the outbox is
 * whatever lies past the index's cursor. Setting that cursor to zero rebuilds the index.
 */
import { Chunk, Context, Deferred, Duration, Effect, Layer, Stream } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import { LIMITS } from "../../schemas/archive/limits.js";
import { cutAfter, cutBefore } from "../../text/windows.js";
import type { Sequence } from "../store/keys.js";
import { Liveness } from "../store/liveness.js";
import type { StoredRecord } from "../store/record.js";
import { type Excerpt, Records } from "../store/records.js";
import { IndexDamage, Rocks } from "../store/rocks.js";
import { Writer } from "../store/writer.js";
import { Catalog } from "./catalog.js";
import { IndexWorker } from "./index-worker.js";
import { addDigests, chooseMerge, type MergeInput } from "./merge.js";
import { agentOf, fileIdsOf } from "./metadata.js";
import type { Segment } from "./segment.js";
import type { Piece } from "./segment-builder.js";

interface OutboxBatch {
  readonly pieces: ReadonlyArray<Piece>;
  /** The sequence that this batch completes; undefined if it ends inside a document. */
  readonly through: Sequence | undefined;
}

const BATCH_BYTES = 512 * 1024;
const BYTES_AT_ONCE = 8 * BATCH_BYTES;
/** Parts of a very long text overlap by this much, so that words at their seam are whole in one of them. */
const SEAM_BYTES = 1024;

const excerptsOf = (record: StoredRecord): Array<Excerpt> =>
  Array.from({ length: Math.max(1, Math.ceil(record.body.bytes / LIMITS.textBytes)) }, (_, part) => ({
    record,
    start: Math.max(0, part * LIMITS.textBytes - SEAM_BYTES),
    end: Math.min(record.body.bytes, (part + 1) * LIMITS.textBytes),
  }));

const inBatches = (excerpts: ReadonlyArray<Excerpt>): Array<Array<Excerpt>> => {
  const batches: Array<Array<Excerpt>> = [];
  let size = BATCH_BYTES;
  for (const excerpt of excerpts) {
    if (size >= BATCH_BYTES) {
      batches.push([]);
      size = 0;
    }
    batches.at(-1)?.push(excerpt);
    size += excerpt.record.detailsApart ? BATCH_BYTES : excerpt.end - excerpt.start;
  }
  return batches;
};

const readBatch = (excerpts: ReadonlyArray<Excerpt>): Effect.Effect<OutboxBatch, StoreError, Records> =>
  Effect.gen(function* () {
    const records = yield* Records;
    const texts = yield* records.texts(excerpts);
    const pieces: Array<Piece> = [];
    for (const [at, { record, start, end }] of excerpts.entries()) {
      const text = texts[at];
      const fields = record.detailsApart ? yield* records.fields(record) : record.fields;
      if (text === undefined || fields === undefined) continue;
      const from = start > 0 ? cutAfter(text, 1) : 0;
      const to = end < record.body.bytes ? cutBefore(text, text.length - 1) : text.length;
      const { project, session, parentSession, kind, createdAt, role, author, annotations } = fields;
      const indexed = { project, session, parentSession, kind, createdAt, role, author, annotations };
      const origin = { agent: agentOf(fields), files: fileIdsOf(fields) };
      pieces.push({
        ...indexed,
        ...origin,
        sequence: record.sequence,
        offset: start + from,
        text: text.subarray(from, to),
      });
    }
    const last = excerpts.at(-1);
    return { pieces, through: last?.end === last?.record.body.bytes ? last?.record.sequence : undefined };
  });

/**
 * Hands `consume` the current versions after `after`, up to and with `through`, in batches of bounded size. The next
 * batch is read meanwhile, unless either holds a long text.
 */
const consumeOutbox = (
  after: Sequence,
  through: Sequence,
  consume: (batch: OutboxBatch) => Effect.Effect<void, StoreError>,
): Effect.Effect<void, StoreError, Records | Liveness> =>
  Effect.gen(function* () {
    const [records, states, room] = yield* Effect.all([Records, Liveness, Effect.makeSemaphore(BYTES_AT_ONCE)]);
    yield* records.between(after, through).pipe(
      Stream.filter((record) => !states.isRetired(record.sequence)),
      Stream.mapChunks((page) => Chunk.unsafeFromArray(inBatches(Chunk.toReadonlyArray(page).flatMap(excerptsOf)))),
      Stream.rechunk(1),
      Stream.mapEffect((excerpts) => {
        const bytes = excerpts.reduce((sum, { start, end }) => sum + end - start, 0);
        return Effect.zip(room.take(Math.min(bytes, BYTES_AT_ONCE)), readBatch(excerpts));
      }),
      Stream.buffer({ capacity: 1 }),
      Stream.runForEach(([taken, batch]) => Effect.zipRight(consume(batch), room.release(taken))),
    );
  });

export class Indexer extends Context.Tag("Indexer")<
  Indexer,
  {
    /** How many acknowledged writes are not searchable yet. */
    readonly backlog: () => number;
    /** Waits until every write acknowledged before the call is searchable. */
    readonly catchUp: Effect.Effect<void, StoreError>;
    /** Catches up, and waits until no merge is due. */
    readonly settle: Effect.Effect<void, StoreError>;
    /** Catches up, and rewrites every segment that holds a retired document. */
    readonly purge: Effect.Effect<void, StoreError>;
    /**
     * Drops the index and builds it again from the records. Searches meanwhile say that it is behind. Where the records
     * are damaged it fails first, and the index stays.
     */
    readonly rebuild: Effect.Effect<void, StoreError>;
    /** If `work` meets damage in the index, starts a new index and runs it once more. */
    readonly mending: <A, E, R>(work: Effect.Effect<A, E, R>) => Effect.Effect<A, E | StoreError, R>;
    /** A hash of everything that the index holds of current and expired versions, however it is cut into segments. */
    readonly digest: Effect.Effect<string, StoreError>;
    readonly isMerging: () => boolean;
    /** Fails once indexing has. */
    readonly failure: Effect.Effect<never, StoreError>;
  }
>() {}

/**
 * Unless a search is waiting, writes gather until they pause, so that a trickle does not make a segment each. Every
 * pass of the indexer delays a few writes, so a stream of them gathers for some pauses more, or until it is a large
 * batch.
 */
const GATHER = { pause: Duration.millis(100), mostPauses: 4, mostWrites: 2000 };

export const layer: Layer.Layer<Indexer, never, Rocks | Catalog | IndexWorker | Writer | Records | Liveness> =
  Layer.scoped(
    Indexer,
    Effect.gen(function* () {
      const [rocks, catalog, { call: worker, reset }, writer, states] = yield* Effect.all([
        Rocks,
        Catalog,
        IndexWorker,
        Writer,
        Liveness,
      ]);
      const context = yield* Effect.context<Records | Liveness>();
      const [feeding, merging] = yield* Effect.all([Effect.makeSemaphore(1), Effect.makeSemaphore(1)]);
      const [hurry, published] = yield* Effect.all([Effect.makeLatch(false), Effect.makeLatch(true)]);
      const failed = yield* Deferred.make<never, StoreError>();
      const waiters = new Map<Deferred.Deferred<void>, Sequence>();
      /** The worker has seen the records up to here, though it may not have sealed them. */
      let fed = catalog.view().through;

      const publish = Effect.gen(function* () {
        if (fed > catalog.view().through) yield* catalog.append(yield* worker("seal"), fed);
        for (const [waiter, target] of waiters)
          if (target <= fed && waiters.delete(waiter)) Deferred.unsafeDone(waiter, Effect.void);
        published.unsafeOpen();
      });

      const isAwaited = (): boolean => [...waiters.values()].some((target) => target <= fed);

      const feed = Effect.gen(function* () {
        const target = states.last;
        if (target === fed) return yield* publish;
        yield* consumeOutbox(fed, target, ({ pieces, through }) =>
          Effect.gen(function* () {
            const isFull = yield* worker("add", pieces);
            if (through === undefined) return;
            fed = through;
            if (isFull || isAwaited()) yield* publish;
          }),
        ).pipe(Effect.provide(context));
        fed = target;
        if (isAwaited()) yield* publish;
      });

      /** Counts the indexes that were dropped. */
      let generation = 0;
      const drop = (unwanted: number): Effect.Effect<void, StoreError> =>
        Effect.gen(function* () {
          if (generation !== unwanted) return;
          yield* rocks.checkRecordFiles;
          generation++;
          yield* reset;
          fed = 0;
          yield* catalog.clear;
          writer.appended.unsafeOpen();
        }).pipe(Effect.uninterruptible, merging.withPermits(1), feeding.withPermits(1));

      const mending: Indexer["Type"]["mending"] = (work) =>
        Effect.suspend(() => {
          const used = generation;
          return Effect.catchIf(
            work,
            (error) => error instanceof IndexDamage,
            () => Effect.zipRight(drop(used), work),
          );
        });

      const gather = Effect.gen(function* () {
        for (let pauses = 0, seen = -1; pauses < GATHER.mostPauses && seen < states.last; pauses++) {
          seen = states.last;
          if (waiters.size > 0 || seen - fed >= GATHER.mostWrites) return;
          yield* Effect.timeoutOption(hurry.await, GATHER.pause);
        }
      });

      const feedForever = Effect.forever(
        Effect.gen(function* () {
          if (states.last === catalog.view().through) yield* writer.appended.await;
          writer.appended.unsafeClose();
          yield* gather;
          hurry.unsafeClose();
          yield* mending(feeding.withPermits(1)(feed));
        }),
      );

      const withoutRetired = (segment: Segment): MergeInput => ({
        segment,
        keep: new Uint8Array(segment.columns.sequence.map((sequence) => Number(!states.isRetired(sequence)))),
      });

      let merges = 0;
      const merge = (inputs: ReadonlyArray<Segment>): Effect.Effect<void, StoreError> =>
        Effect.acquireUseRelease(
          Effect.sync(() => merges++),
          () =>
            Effect.flatMap(worker("merge", inputs.map(withoutRetired)), (merged) => catalog.replace(inputs, merged)),
          () => Effect.sync(() => merges--),
        );

      const mergeWhileDue = merging.withPermits(1)(
        Effect.gen(function* () {
          const due = (): ReadonlyArray<Segment> => chooseMerge(catalog.view().segments);
          for (let inputs = due(); inputs.length > 0; inputs = due()) yield* merge(inputs);
        }),
      );
      const mergeForever = Effect.forever(Effect.all([published.await, published.close, mending(mergeWhileDue)]));

      yield* Effect.all([feedForever, mergeForever], { concurrency: 2 }).pipe(
        Effect.catchAllCause((cause) => Deferred.failCause(failed, cause)),
        Effect.forkScoped,
      );

      const catchUp = Effect.gen(function* () {
        if (catalog.view().through >= states.last) return;
        const waiter = yield* Deferred.make<void>();
        waiters.set(waiter, states.last);
        hurry.unsafeOpen();
        writer.appended.unsafeOpen();
        yield* Effect.raceFirst(Deferred.await(waiter), Deferred.await(failed)).pipe(
          Effect.ensuring(Effect.sync(() => waiters.delete(waiter))),
        );
      });

      const holdsRetired = ({ columns }: Segment): boolean => columns.sequence.some((one) => states.isRetired(one));
      const rewriteRetired = Effect.suspend(() =>
        Effect.forEach(catalog.view().segments.filter(holdsRetired), (segment) => merge([segment]), { discard: true }),
      );

      const digest = Effect.suspend(() =>
        Effect.forEach(catalog.view().segments.map(withoutRetired), (input) => worker("digest", input)),
      ).pipe(Effect.map((sums) => sums.reduce(addDigests, 0).toString(16)));

      return {
        backlog: () => states.last - catalog.view().through,
        catchUp,
        settle: mending(Effect.zipRight(catchUp, mergeWhileDue)),
        purge: mending(Effect.zipRight(catchUp, merging.withPermits(1)(rewriteRetired))),
        rebuild: Effect.zipRight(
          Effect.suspend(() => drop(generation)),
          catchUp,
        ),
        mending,
        digest: mending(Effect.zipRight(catchUp, merging.withPermits(1)(digest))),
        isMerging: () => merges > 0,
        failure: Deferred.await(failed),
      };
    }),
  );
