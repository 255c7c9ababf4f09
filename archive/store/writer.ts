/**
 * The one path by which canonical records change. Writers that wait at the same time share a batch and a sync, and
 * none hears back before that sync has ended.
 */
import { Context, Deferred, Effect, Exit, Layer, Queue } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import { CommitPlan, keysToRead, type Outcome, type Prepared } from "./commit-plan.js";
import { decoding } from "./json-value.js";
import { Liveness } from "./liveness.js";
import { type Change, Rocks } from "./rocks.js";

/** Writes and syncs one atomic batch. */
export type Commit = (changes: ReadonlyArray<Change>) => Effect.Effect<void, StoreError>;

export class Writer extends Context.Tag("Writer")<
  Writer,
  {
    /** Stores all the documents or none. Waits for room when the queue is full. */
    readonly put: (documents: ReadonlyArray<Prepared>) => Effect.Effect<ReadonlyArray<Outcome>, StoreError>;
    /** Reads and commits with no other write in between. */
    readonly exclusively: <A, E>(work: (commit: Commit) => Effect.Effect<A, E>) => Effect.Effect<A, E>;
    /** Opened by every commit that adds records. The indexer closes it. */
    readonly appended: Effect.Latch;
    /** Fails once a write or a sync has. What the store shows may then be more than the disk holds. */
    readonly failure: Effect.Effect<never, StoreError>;
  }
>() {}

interface Waiting {
  readonly documents: ReadonlyArray<Prepared>;
  readonly reply: Deferred.Deferred<ReadonlyArray<Outcome>, StoreError>;
}

const QUEUE_LENGTH = 256;

export const layer: Layer.Layer<Writer, never, Rocks | Liveness> = Layer.scoped(
  Writer,
  Effect.gen(function* () {
    const rocks = yield* Rocks;
    const states = yield* Liveness;
    const queue = yield* Queue.bounded<Waiting>(QUEUE_LENGTH);
    const lock = yield* Effect.makeSemaphore(1);
    const appended = yield* Effect.makeLatch(true);
    const failed = yield* Deferred.make<never, StoreError>();

    // After a failed sync the kernel may have dropped the pages, and a second sync would report success all the same.
    const refuseAfterFailure = Effect.whenEffect(Deferred.await(failed), Deferred.isDone(failed));

    const commit: Commit = (changes) =>
      Effect.gen(function* () {
        yield* refuseAfterFailure;
        if (changes.length === 0) return;
        yield* rocks.records.write(changes);
        yield* rocks.sync;
        for (const change of changes) states.apply(change);
      }).pipe(
        Effect.tapError((error) => Deferred.fail(failed, error)),
        Effect.uninterruptible,
      );

    const commitGroup = (
      group: ReadonlyArray<Waiting>,
    ): Effect.Effect<ReadonlyArray<ReadonlyArray<Outcome>>, StoreError> =>
      Effect.gen(function* () {
        const keys = group.flatMap(({ documents }) => keysToRead(documents));
        const plan = new CommitPlan(states, keys, yield* rocks.records.get(keys));
        const outcomes = yield* decoding(rocks, "the head of a document", () =>
          group.map(({ documents }) => documents.map((document) => plan.add(document))),
        );
        yield* commit(plan.changes);
        states.last = plan.last;
        appended.unsafeOpen();
        return outcomes;
      });

    const serve = Effect.gen(function* () {
      const group = [...(yield* Queue.takeBetween(queue, 1, QUEUE_LENGTH))];
      const result = yield* Effect.exit(lock.withPermits(1)(commitGroup(group)));
      for (const [at, { reply }] of group.entries())
        Deferred.unsafeDone(
          reply,
          Exit.map(result, (all) => all[at] ?? []),
        );
    });
    yield* Effect.forkScoped(Effect.forever(serve));

    return {
      put: (documents) =>
        Effect.gen(function* () {
          const reply = yield* Deferred.make<ReadonlyArray<Outcome>, StoreError>();
          yield* Queue.offer(queue, { documents, reply });
          return yield* Deferred.await(reply);
        }),
      exclusively: (work) => lock.withPermits(1)(work(commit)),
      appended,
      failure: Deferred.await(failed),
    };
  }),
);
