/**
 * The one path by which canonical records change. Writers that wait at the same time share a batch and a sync, and
 * none hears back before that sync has ended.
 */
import { Context, Deferred, Effect, Exit, Layer } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import { type CommitOutcome, CommitPlan, type Prepared } from "./commit-plan.js";
import { Identity } from "./identity.js";
import { LARGEST_FRAME } from "./journal.js";
import { decoding } from "./json-value.js";
import { type Change, PREFIX, prefixOf } from "./keys.js";
import { knownHeads } from "./known-heads.js";
import { Liveness } from "./liveness.js";
import { RecentRecords } from "./recent-records.js";
import { Rocks, readOnlyError } from "./rocks.js";

/** Writes and syncs one atomic batch. */
export type Commit = (changes: ReadonlyArray<Change>) => Effect.Effect<void, StoreError>;

/** Who writes. `upkeep` changes how the records are kept but not what they say, as compaction does. */
export type WriteOrigin = "deliberate" | "automatic" | "migration" | "upkeep";

/** What the writer asks before every commit. A migration supplies it, so that no kind of write can go round its phases. */
export class WritePolicy extends Context.Tag("WritePolicy")<
  WritePolicy,
  {
    /** Why a write of this origin may not happen now, if it may not. */
    readonly refusal: (origin: WriteOrigin) => StoreError | undefined;
    /** False: `commitDeliberate` would only pass the changes on. */
    readonly isSealDue: () => boolean;
    /** Commits a deliberate write, and may add changes of its own to the batch, or refuse it. */
    readonly commitDeliberate: (changes: ReadonlyArray<Change>, commit: Commit) => Effect.Effect<void, StoreError>;
  }
>() {}

export interface WriteOptions {
  /** Nobody asked for this write. It is refused, as `migrating`, from the start of a migration until its seal. */
  readonly automatic?: boolean | undefined;
  /** For the writes that are neither deliberate nor automatic. */
  readonly origin?: Extract<WriteOrigin, "migration" | "upkeep"> | undefined;
  /** It shows nothing until a later commit of the same write, so that one is the one to seal authority. */
  readonly preparatory?: boolean;
}

const originOf = ({ automatic, origin }: WriteOptions): WriteOrigin =>
  origin ?? (automatic ? "automatic" : "deliberate");

export class Writer extends Context.Tag("Writer")<
  Writer,
  {
    /** Stores all the documents or none. Waits for room when the queue is full. */
    readonly put: (
      documents: ReadonlyArray<Prepared>,
      options?: WriteOptions,
    ) => Effect.Effect<ReadonlyArray<CommitOutcome>, StoreError>;
    /** Reads and commits with no other write in between. */
    readonly exclusively: <A, E>(
      work: (commit: Commit) => Effect.Effect<A, E>,
      options?: WriteOptions,
    ) => Effect.Effect<A, E>;
    /** Opened by every commit that adds records. The indexer closes it. */
    readonly appended: Effect.Latch;
    readonly recent: RecentRecords;
    /** Ends the indexer's wait for more writes. It is opened when the recent records have piled up. */
    readonly hurry: Effect.Latch;
    /** Fails once a write or a sync has. What the store shows may then be more than the disk holds. */
    readonly failure: Effect.Effect<never, StoreError>;
  }
>() {}

interface Waiting {
  readonly documents: ReadonlyArray<Prepared>;
  readonly origin: WriteOrigin;
  readonly reply: (result: Exit.Exit<ReadonlyArray<CommitOutcome>, StoreError>) => void;
}

const QUEUE_LENGTH = 256;

const documentsOf = (group: ReadonlyArray<Waiting>): ReadonlyArray<Prepared> =>
  group.length === 1 && group[0] ? group[0].documents : group.flatMap(({ documents }) => documents);

const textBytesOf = (documents: ReadonlyArray<Prepared>): number =>
  documents.reduce((sum, { body }) => sum + body.bytes, 0);

export const layer: Layer.Layer<Writer, never, Rocks | Identity | Liveness | WritePolicy> = Layer.scoped(
  Writer,
  Effect.gen(function* () {
    const rocks = yield* Rocks;
    const states = yield* Liveness;
    const policy = yield* WritePolicy;
    let newEpoch: Change | undefined = (yield* Identity).newEpoch;
    const known = yield* knownHeads(rocks, states);
    /**
     * Past `QUEUE_LENGTH` are those that wait for room, and leave if their caller does. A `Queue` and a `Deferred` would
     * be a tenth of a small write's time.
     */
    const queue: Array<Waiting> = [];
    let wake: (() => void) | undefined;
    const lock = yield* Effect.makeSemaphore(1);
    /** Those that hold the lock or wait for it, other than the writer's own fiber. */
    let claimants = 0;
    const appended = yield* Effect.makeLatch(true);
    const hurry = yield* Effect.makeLatch(false);
    const recent = new RecentRecords();
    const failed = yield* Deferred.make<never, StoreError>();
    let failure: StoreError | undefined;

    const fail = (error: StoreError): StoreError => {
      failure = error;
      Deferred.unsafeDone(failed, Exit.fail(error));
      return error;
    };

    const write: Commit = (changes) =>
      Effect.suspend(() => {
        // After a failed sync the kernel may have dropped the pages, and a second sync would report success all the same.
        if (failure) return failure;
        if (changes.length === 0) return Effect.void;
        return Effect.uninterruptible(
          Effect.mapBoth(rocks.records.write(changes), {
            onFailure: fail,
            onSuccess: () => {
              for (const change of changes) states.apply(change);
            },
          }),
        );
      });

    const commitAs =
      (origin: WriteOrigin, preparatory: boolean): Commit =>
      (changes) =>
        Effect.suspend(() => {
          if (changes.length === 0) return write(changes);
          if (rocks.isReadOnly) return readOnlyError(rocks.store);
          const isNewWrite = origin === "deliberate" && !preparatory;
          return policy.refusal(origin) ?? (isNewWrite ? policy.commitDeliberate(changes, write) : write(changes));
        });

    const changesOf = (plan: CommitPlan): ReadonlyArray<Change> =>
      plan.last > states.last && newEpoch ? [newEpoch, ...plan.changes] : plan.changes;

    const noteCommitted = (plan: CommitPlan): void => {
      if (plan.last > states.last) newEpoch = undefined;
      states.last = plan.last;
      for (const record of plan.records) recent.add(record);
      if (recent.isPiledUp) hurry.unsafeOpen();
      appended.unsafeOpen();
    };

    /**
     * Commits the whole queue if nothing has to be waited for, as with a few short documents under new ids. That is most
     * writes, and fibers and promises would be a large part of their time.
     */
    const commitAtOnce = (): boolean => {
      if (claimants > 0 || failure || rocks.isReadOnly || policy.isSealDue() || queue.length > QUEUE_LENGTH)
        return false;
      if (queue.some(({ origin }) => policy.refusal(origin))) return false;
      const [plan, offered] = [new CommitPlan(states, known), documentsOf(queue)];
      if (offered.length === 0 || textBytesOf(offered) > LARGEST_FRAME || plan.keysToLoad(offered).length > 0)
        return false;
      const outcomes = queue.map(({ documents }) => documents.map((document) => plan.add(document)));
      try {
        if (!rocks.writeAtOnce(changesOf(plan))) return false;
      } catch (cause) {
        const refused = Exit.fail(fail(rocks.failed(cause)));
        for (const { reply } of queue.splice(0)) reply(refused);
        return true;
      }
      for (const change of plan.changes) states.apply(change);
      noteCommitted(plan);
      for (const [at, { reply }] of queue.splice(0).entries()) reply(Exit.succeed(outcomes[at] ?? []));
      return true;
    };

    const commitGroup = (
      group: ReadonlyArray<Waiting>,
      origin: WriteOrigin,
    ): Effect.Effect<ReadonlyArray<ReadonlyArray<CommitOutcome>>, StoreError> =>
      Effect.gen(function* () {
        const plan = new CommitPlan(states, known);
        yield* plan.load(rocks.records, documentsOf(group));
        const outcomes = yield* decoding(rocks, "the head of a document", () =>
          group.map(({ documents }) => documents.map((document) => plan.add(document))),
        );
        yield* commitAs(origin, false)(changesOf(plan));
        noteCommitted(plan);
        return outcomes;
      });

    const dropRecentIfRewritten = (changes: ReadonlyArray<Change>): Effect.Effect<void> =>
      Effect.sync(() => {
        if (changes.some(([key]) => prefixOf(key) === PREFIX.record)) recent.clear();
      });

    const leave = (waiting: Waiting): void => {
      const at = queue.indexOf(waiting, QUEUE_LENGTH);
      if (at >= 0) queue.splice(at, 1);
    };

    const serveGroup = Effect.suspend(() => {
      const group: Array<Waiting> = [];
      for (const one of queue.splice(0, QUEUE_LENGTH)) {
        const refusal = policy.refusal(one.origin);
        if (refusal) one.reply(Exit.fail(refusal));
        else group.push(one);
      }
      // Where the origin decides about the seal, the phase admits only one.
      if (group[0] === undefined) return Effect.void;
      return Effect.map(Effect.exit(commitGroup(group, group[0].origin)), (result) => {
        for (const [at, { reply }] of group.entries()) reply(Exit.map(result, (all) => all[at] ?? []));
      });
    }).pipe(lock.withPermits(1));

    /** Each commit comes at the end of a turn of the event loop, so that other sockets are read and their writes share it. */
    const untilSlowGroup = Effect.async<void>((resume) => {
      let turn: NodeJS.Immediate | undefined;
      const serve = (): void => (commitAtOnce() ? awaitWrites() : resume(Effect.void));
      const awaitWrites = (): void => {
        wake = (): void => {
          wake = undefined;
          turn = setImmediate(serve);
        };
        if (queue.length > 0) wake();
      };
      awaitWrites();
      return Effect.sync(() => {
        wake = undefined;
        clearImmediate(turn);
      });
    });
    const serveNext = Effect.zipRight(untilSlowGroup, serveGroup);
    yield* Effect.forkScoped(Effect.whileLoop({ while: () => true, body: () => serveNext, step: () => undefined }));

    return {
      put: (documents, options = {}) =>
        Effect.async((reply) => {
          const waiting: Waiting = { documents, origin: originOf(options), reply };
          wake?.();
          return queue.push(waiting) > QUEUE_LENGTH ? Effect.sync(() => leave(waiting)) : undefined;
        }),
      exclusively: (work, options = {}) => {
        const commit = commitAs(originOf(options), options.preparatory ?? false);
        const claimed = work((changes) => Effect.zipRight(dropRecentIfRewritten(changes), commit(changes)));
        return Effect.acquireUseRelease(
          Effect.sync(() => claimants++),
          () => lock.withPermits(1)(claimed),
          () => Effect.sync(() => claimants--),
        );
      },
      appended,
      recent,
      hurry,
      failure: Deferred.await(failed),
    };
  }),
);
