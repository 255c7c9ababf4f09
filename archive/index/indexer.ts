/**
 * Keeps the index up with the store: one fiber feeds the outbox to the worker, and another merges what it builds.
 *
 * Records are keyed by their sequence, so the record that a commit writes is its own outbox entry, and the outbox is
 * whatever lies past the index's cursor. Setting that cursor to zero rebuilds the index.
 *
 * Segments of an earlier format are upgraded as others are merged: the records of one are indexed again on the side,
 * and the result takes its place in one commit. Searches see every document meanwhile, and a kill loses only that work.
 */
import { Context, Deferred, Duration, Effect, Layer, Option } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { Sequence } from "../store/keys.js";
import { Liveness } from "../store/liveness.js";
import type { Records } from "../store/records.js";
import { IndexDamage, Rocks } from "../store/rocks.js";
import { Writer } from "../store/writer.js";
import { Catalog } from "./catalog.js";
import { isOutdated } from "./formats.js";
import { IndexWorker } from "./index-worker.js";
import { addDigests, chooseMerge, chooseTidying, type MergeInput } from "./merge.js";
import { feedOutbox } from "./outbox.js";
import { type Segment, sequenceAt, sequencesOf } from "./segment.js";
import type { Built, Sealed } from "./segment-builder.js";

export class Indexer extends Context.Tag("Indexer")<
  Indexer,
  {
    /** How many acknowledged writes are not searchable yet. */
    readonly backlog: () => number;
    /** Waits until every write acknowledged before the call is searchable. */
    readonly catchUp: Effect.Effect<void, StoreError>;
    /** Waits until no segment is of an earlier format. */
    readonly upgraded: Effect.Effect<void, StoreError>;
    /** Catches up, and waits until no upgrade and no merge is due. */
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

const firstSequence = ({ columns }: Segment): Sequence => sequenceAt(columns, 0);
const lastSequence = ({ columns }: Segment): Sequence => sequenceAt(columns, columns.count - 1);

/** The last outdated segment, and those before it with which it shares a document. Recent history matters most. */
const nextToUpgrade = (segments: ReadonlyArray<Segment>): ReadonlyArray<Segment> => {
  const run: Array<Segment> = [];
  for (const segment of segments.filter(isOutdated).toReversed()) {
    if (run[0] && lastSequence(segment) < firstSequence(run[0])) break;
    run.unshift(segment);
  }
  return run;
};

/** Once nothing has been written for so long, the newest segments are merged even if their tiers are not full. */
const QUIET = Duration.seconds(3);

/** An upgrade lets new writes into the index after about this many windows. */
const UPGRADE_STEP = 3000;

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
      const context = yield* Effect.context<Records | Liveness | Writer | IndexWorker>();
      const [feeding, merging] = yield* Effect.all([Effect.makeSemaphore(1), Effect.makeSemaphore(1)]);
      const published = yield* Effect.makeLatch(true);
      const isUpToDate = yield* Effect.makeLatch(catalog.view().outdated === 0);
      const failed = yield* Deferred.make<never, StoreError>();
      const waiters = new Map<Deferred.Deferred<void>, Sequence>();
      /** The worker has seen the records up to here, though it may not have sealed them. */
      let fed = catalog.view().through;

      const append = (sealed: Sealed): Effect.Effect<void, StoreError> =>
        // A copy of the files must never hold an index that is ahead of its records.
        Effect.zipRight(rocks.applyJournal, catalog.append(sealed, sealed.through));

      const announce = Effect.sync(() => {
        const { through } = catalog.view();
        for (const [waiter, target] of waiters)
          if (target <= through && waiters.delete(waiter)) Deferred.unsafeDone(waiter, Effect.void);
        published.unsafeOpen();
      });

      const publish = Effect.gen(function* () {
        if (fed > catalog.view().through) yield* append({ ...(yield* worker("seal")), through: fed });
        yield* announce;
      });

      const isAwaited = (through: Sequence): boolean => [...waiters.values()].some((target) => target <= through);

      const feed = Effect.gen(function* () {
        if (states.last === fed) return yield* publish;
        const onSealed = (sealed: Sealed): Effect.Effect<void, StoreError> => Effect.zipRight(append(sealed), announce);
        fed = yield* Effect.provide(
          feedOutbox({ after: fed, through: states.last, onSealed, isEnough: isAwaited }),
          context,
        );
        if (isAwaited(fed)) yield* publish;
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
          isUpToDate.unsafeOpen();
          writer.appended.unsafeOpen();
        }).pipe(Effect.uninterruptible, feeding.withPermits(1), merging.withPermits(1));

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
          if (waiters.size > 0 || seen - fed >= GATHER.mostWrites || writer.recent.isPiledUp) return;
          writer.hurry.unsafeClose();
          yield* Effect.timeoutOption(writer.hurry.await, GATHER.pause);
        }
      });

      const feedForever = Effect.forever(
        Effect.gen(function* () {
          if (states.last === catalog.view().through) yield* writer.appended.await;
          writer.appended.unsafeClose();
          yield* gather;
          yield* mending(feeding.withPermits(1)(feed));
        }),
      );

      const withoutRetired = (segment: Segment): MergeInput => ({
        segment,
        keep: new Uint8Array(sequencesOf(segment.columns).map((sequence) => Number(!states.isRetired(sequence)))),
      });

      let merges = 0;
      const asMerge = <A>(work: Effect.Effect<A, StoreError>): Effect.Effect<A, StoreError> =>
        Effect.acquireUseRelease(
          Effect.sync(() => merges++),
          () => work,
          () => Effect.sync(() => merges--),
        );

      const merge = (inputs: ReadonlyArray<Segment>): Effect.Effect<void, StoreError> =>
        Effect.suspend(() => worker("merge", inputs.map(withoutRetired))).pipe(
          Effect.flatMap((merged) => catalog.replace(inputs, { segments: [merged], shortfalls: [] })),
          asMerge,
        );

      /** The worker has one builder, so what it holds of new writes is published first. */
      const buildAside = (after: Sequence, through: Sequence): Effect.Effect<ReadonlyArray<Built>, StoreError> =>
        Effect.gen(function* () {
          yield* publish;
          const built: Array<Built> = [];
          yield* feedOutbox({ after, through, onSealed: (sealed) => Effect.sync(() => built.push(sealed)) });
          return [...built, yield* worker("seal")];
        }).pipe(
          Effect.provide(context),
          // The records of a step that broke off must not be sealed as new writes.
          Effect.onError(() => reset),
          feeding.withPermits(1),
        );

      const upgrade = (inputs: ReadonlyArray<Segment>): Effect.Effect<void, StoreError> =>
        Effect.gen(function* () {
          const ends = inputs
            .map(({ columns }) => sequencesOf(columns))
            .flatMap((sequence) => [
              ...sequence.filter((_, window) => (window + 1) % UPGRADE_STEP === 0 || window === sequence.length - 1),
            ]);
          const segments: Array<Segment> = [];
          const shortfalls: Array<Built["shortfalls"][number]> = [];
          let done = Math.min(...inputs.map(firstSequence)) - 1;
          for (const end of new Set(ends)) {
            const built = yield* buildAside(done, end);
            done = end;
            segments.push(...built.flatMap((one) => one.segments));
            shortfalls.push(...built.flatMap((one) => one.shortfalls));
            for (let due = chooseMerge(segments); due[0]; due = chooseMerge(segments)) {
              const merged = yield* worker("merge", due.map(withoutRetired));
              segments.splice(segments.indexOf(due[0]), due.length, merged);
              yield* catalog.discard(due);
            }
          }
          yield* catalog.replace(inputs, { segments, shortfalls });
          if (catalog.view().outdated === 0) isUpToDate.unsafeOpen();
        }).pipe(asMerge);

      /** Outdated segments come first in the index, and are never merged. */
      const mergeOnce = Effect.suspend(() => {
        const { segments } = catalog.view();
        const due = chooseMerge(segments.filter((segment) => !isOutdated(segment)));
        const outdated = nextToUpgrade(segments);
        if (due.length > 0) return Effect.as(merge(due), true);
        return outdated.length > 0 ? Effect.as(upgrade(outdated), true) : Effect.succeed(false);
      });
      const mergeWhileDue = Effect.asVoid(Effect.repeat(merging.withPermits(1)(mergeOnce), { while: (did) => did }));
      const tidy = merging.withPermits(1)(
        Effect.suspend(() => {
          const due = chooseTidying(catalog.view().segments.filter((segment) => !isOutdated(segment)));
          return due.length > 0 ? merge(due) : Effect.void;
        }),
      );
      const mergeForever = Effect.forever(
        Effect.gen(function* () {
          yield* Effect.all([published.await, published.close, mending(mergeWhileDue)]);
          if (Option.isNone(yield* Effect.timeoutOption(published.await, QUIET))) yield* mending(tidy);
        }),
      );

      yield* Effect.all([feedForever, mergeForever], { concurrency: 2 }).pipe(
        Effect.catchAllCause((cause) => Deferred.failCause(failed, cause)),
        Effect.forkScoped,
      );

      const catchUp = Effect.gen(function* () {
        if (catalog.view().through >= states.last) return;
        const waiter = yield* Deferred.make<void>();
        waiters.set(waiter, states.last);
        writer.hurry.unsafeOpen();
        writer.appended.unsafeOpen();
        yield* Effect.raceFirst(Deferred.await(waiter), Deferred.await(failed)).pipe(
          Effect.ensuring(Effect.sync(() => waiters.delete(waiter))),
        );
      });

      const upgraded = Effect.raceFirst(isUpToDate.await, Deferred.await(failed));
      const current = Effect.zipRight(upgraded, catchUp);

      const holdsRetired = ({ columns }: Segment): boolean => sequencesOf(columns).some((one) => states.isRetired(one));
      const rewriteRetired = Effect.suspend(() =>
        Effect.forEach(catalog.view().segments.filter(holdsRetired), (segment) => merge([segment]), { discard: true }),
      );

      const digest = Effect.suspend(() =>
        Effect.forEach(catalog.view().segments.map(withoutRetired), (input) => worker("digest", input)),
      ).pipe(Effect.map((sums) => sums.reduce(addDigests, 0).toString(16)));

      return {
        backlog: () => states.last - catalog.view().through,
        catchUp,
        upgraded,
        settle: mending(Effect.all([current, mergeWhileDue, tidy], { discard: true })),
        purge: mending(Effect.zipRight(current, merging.withPermits(1)(rewriteRetired))),
        rebuild: Effect.zipRight(
          Effect.suspend(() => drop(generation)),
          catchUp,
        ),
        mending,
        digest: mending(Effect.zipRight(current, merging.withPermits(1)(digest))),
        isMerging: () => merges > 0,
        failure: Deferred.await(failed),
      };
    }),
  );
