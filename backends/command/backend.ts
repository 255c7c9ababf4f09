/**
 * An outside command as a backend, over the life of one store. After a fault, the next request gets a new process with
 * the same data: for a backend that keeps nothing on disk, a journal of every batch that was put is replayed. The
 * backend has the optional abilities that it declared, and no others.
 */

import { existsSync } from "node:fs";
import { appendFile, mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { Clock, Console, Effect, Either, Exit, Queue, Schedule, Schema, type Scope, Stream } from "effect";
import { DocumentId, SessionId } from "../../schemas/document.js";
import {
  type BackendCommand,
  DEFAULT_SECONDS,
  HitsOfVersion1,
  LONGEST_CASE_SECONDS,
  PROTOCOL_VERSIONS,
  type ProbedCommand,
  RESULTS,
  type Requests,
  type Results,
} from "../../schemas/evaluation/protocol.js";
import { type InputError, inputDecoder } from "../../schemas/input-error.js";
import { messageOf } from "../../schemas/message.js";
import { parseJsonLine, readLines } from "../../text/lines.js";
import { type Backend, BackendError, type BackendHit, type BackendQuery } from "../backend.js";
import { Channel, type TimeLimit } from "./channel.js";

interface Named {
  readonly name: string;
}

const errorOf =
  ({ name }: Named) =>
  (cause: unknown): BackendError =>
    new BackendError({ backend: name, reason: messageOf(cause) });

export const onDisk = (backend: Named, work: () => Promise<unknown>): Effect.Effect<void, BackendError> =>
  Effect.tryPromise({ try: work, catch: errorOf(backend) });

const appendBatch = (backend: Named, path: string, items: ReadonlyArray<unknown>): Effect.Effect<void, BackendError> =>
  onDisk(backend, () => appendFile(path, `${JSON.stringify(items)}\n`));

const batchesIn = <A, I>(
  backend: Named,
  path: string,
  item: Schema.Schema<A, I>,
): Stream.Stream<ReadonlyArray<A>, BackendError> => {
  const decode = inputDecoder(Schema.Array(item));
  return readLines(path).pipe(
    Stream.mapEffect((line) => Either.flatMap(parseJsonLine(path, line), decode)),
    Stream.mapError(errorOf(backend)),
  );
};

/** A backend that fails every case must not keep a night busy: it is given up after this many faults and this long. */
const GIVE_UP = { faults: 5, minutes: 5 };
const GIVEN_UP = `answered nothing for ${GIVE_UP.minutes} minutes, so the rest of this suite is not asked`;
const SHOWN_FAULTS = 3;
const LOAD_FACTOR = 10;

type Op = keyof Requests;
type Question = Exclude<Op, "capabilities" | "put">;

export interface Session {
  readonly ask: <O extends Question>(op: O, request: Requests[O]) => Effect.Effect<Results[O], BackendError>;
  readonly put: (documents: Requests["put"]["documents"]) => Effect.Effect<void, BackendError>;
  readonly settle: Effect.Effect<void, BackendError>;
  /** Starts a process if none runs, so that a case is not charged for it. A failure goes to the next request. */
  readonly ready: Effect.Effect<void>;
  /** Tells whether the process left by itself. */
  readonly stop: Effect.Effect<boolean>;
}

const SCHEMAS: { readonly [O in Op]: Schema.Schema<Results[O], (typeof RESULTS)[O]["Encoded"]> } = RESULTS;

const limitFor = (op: Op, { timeoutSeconds = DEFAULT_SECONDS, ...spec }: BackendCommand): TimeLimit => {
  if (op === "capabilities") return { seconds: spec.startSeconds ?? DEFAULT_SECONDS, setting: "startSeconds" };
  if (op === "put" || op === "settle")
    return { seconds: spec.loadSeconds ?? LOAD_FACTOR * timeoutSeconds, setting: "loadSeconds" };
  // Ahead of the case's own limit, so that the fault is counted here.
  return { seconds: Math.min(timeoutSeconds, LONGEST_CASE_SECONDS - 0.5), setting: "timeoutSeconds" };
};

/** A result of version 1 may have the fields of version 2. Where they mean something else there, they are dropped. */
const decodeResult = <O extends Op>(
  op: O,
  result: unknown,
  protocol?: number,
): Either.Either<Results[O], InputError> => {
  const decode = inputDecoder(SCHEMAS[op]);
  return Either.orElse(decode(result), (error) =>
    protocol === 1 && (op === "search" || op === "latest")
      ? Either.mapLeft(Either.flatMap(inputDecoder(HitsOfVersion1)(result), decode), () => error)
      : Either.left(error),
  );
};

const exchange = <O extends Op>(
  channel: Channel,
  spec: BackendCommand & { readonly protocol?: number },
  op: O,
  request: object,
): Effect.Effect<Results[O], BackendError> =>
  Effect.flatMap(channel.ask(op, request, limitFor(op, spec)), (reply) =>
    "error" in reply
      ? Either.left(channel.error(`answered ${op} with an error: ${reply.error}`))
      : Either.mapLeft(decodeResult(op, reply.result, spec.protocol), ({ message }) =>
          channel.error(`gave a wrong result for ${op}: ${message}`),
        ),
  );

const greet = (
  channel: Channel,
  spec: BackendCommand,
  folder: string,
): Effect.Effect<Results["capabilities"], BackendError> =>
  Effect.zipRight(
    onDisk(spec, () => mkdir(folder, { recursive: true, mode: 0o700 })),
    exchange(channel, spec, "capabilities", { protocol: PROTOCOL_VERSIONS[0], protocols: PROTOCOL_VERSIONS, folder }),
  );

const release = (channel: Channel | undefined, exit: Exit.Exit<unknown, unknown>): Effect.Effect<unknown> =>
  channel && Exit.isSuccess(exit) ? channel.close() : Effect.sync(() => channel?.end("was stopped"));

/** Starts the command once, to learn what it can do. */
export const probe = (spec: BackendCommand, folder: string): Effect.Effect<ProbedCommand, BackendError> =>
  Effect.acquireUseRelease(
    Effect.sync(() => new Channel(spec)),
    (channel) =>
      Effect.flatMap(greet(channel, spec, folder), (capabilities) => {
        const has = (op: Op): boolean => capabilities.operations.includes(op);
        const stores = (["put", "search", "latest", "recall", "hint"] as const).some(has);
        return (stores ? has("put") && has("search") : has("compile"))
          ? Effect.succeed({ ...spec, ...capabilities })
          : channel.error('must list "put" and "search" among its operations, or "compile" alone');
      }),
    release,
  );

/** The part of a store that the process is given. The rest holds what recallgate notes about it. */
export const ownFolder = (store: string): string => join(store, "data");

/** `onFault` hears of each failed request. `lane` tells apart the sessions that serve one store at the same time. */
export const openSession = (
  spec: ProbedCommand,
  store: string,
  onFault: (error: BackendError, count: number) => Effect.Effect<void> = showFault,
  lane = 0,
): Effect.Effect<Session, never, Scope.Scope> =>
  Effect.gen(function* () {
    // The folder of a backend that keeps nothing is emptied at each start, so no two processes can share one.
    const folder = ownFolder(store) + (spec.persistent || lane === 0 ? "" : `-${lane}`);
    const journal = join(store, "puts.jsonl");
    const settles = spec.operations.includes("settle");
    const oneAtATime = (yield* Effect.makeSemaphore(1)).withPermits(1);
    let channel: Channel | undefined;
    let greeted: Channel | undefined;
    let failedStart: BackendError | undefined;
    let faults = 0;
    let streak = { faults: 0, since: 0 };
    let givenUp: BackendError | undefined;
    yield* Effect.addFinalizer((exit) => release(channel, exit));

    const restore = (started: Channel): Effect.Effect<void, BackendError> =>
      Stream.runForEach(batchesIn(spec, journal, Schema.Unknown), (documents) =>
        exchange(started, spec, "put", { documents }),
      ).pipe(Effect.zipLeft(settles ? exchange(started, spec, "settle", {}) : Effect.void));

    const running: Effect.Effect<Channel, BackendError> = Effect.gen(function* () {
      const refusal = givenUp ?? failedStart;
      failedStart = undefined;
      if (refusal) return yield* refusal;
      if (channel?.isOpen) return channel;
      channel?.end("was replaced");
      if (!spec.persistent) yield* onDisk(spec, () => rm(folder, { recursive: true, force: true, maxRetries: 3 }));
      const started = new Channel(spec);
      channel = started;
      yield* greet(started, spec, folder).pipe(
        Effect.zipRight(!spec.persistent && existsSync(journal) ? restore(started) : Effect.void),
        Effect.onError(() => Effect.sync(() => started.end("did not start"))),
      );
      greeted = started;
      return started;
    });

    const noteFault = (error: BackendError): Effect.Effect<void> =>
      Effect.flatMap(Clock.currentTimeMillis, (now) => {
        if (givenUp) return Effect.void;
        // An error that it answers with costs no time, and may be its honest reply to many cases in a row.
        if (channel?.isOpen) streak = { faults: 0, since: 0 };
        else streak = { faults: streak.faults + 1, since: streak.faults > 0 ? streak.since : now };
        if (streak.faults < GIVE_UP.faults || now - streak.since < GIVE_UP.minutes * 60_000)
          return onFault(error, ++faults);
        givenUp = new BackendError({ backend: spec.name, reason: GIVEN_UP });
        return onFault(givenUp, 1);
      });

    const ask = <O extends Op>(op: O, request: Requests[O]): Effect.Effect<Results[O], BackendError> =>
      Effect.flatMap(running, (open) => exchange(open, spec, op, request)).pipe(
        Effect.tap(() => {
          streak = { faults: 0, since: 0 };
        }),
        Effect.tapError(noteFault),
        oneAtATime,
      );

    return {
      ask,
      put: (documents) =>
        ask("put", { documents }).pipe(
          Effect.retry({ times: 1, while: ({ kind }) => kind === "crash" }),
          Effect.retry({ times: spec.retries ?? 0, schedule: Schedule.exponential("250 millis") }),
          Effect.zipRight(spec.persistent ? Effect.void : appendBatch(spec, journal, documents)),
        ),
      settle: settles ? Effect.asVoid(ask("settle", {})) : Effect.void,
      ready: oneAtATime(
        Effect.match(running, {
          onSuccess: () => {},
          onFailure: (error) => {
            failedStart = error;
          },
        }),
      ).pipe(
        Effect.unless(() => greeted?.isOpen === true),
        Effect.asVoid,
      ),
      stop: oneAtATime(Effect.suspend(() => channel?.close() ?? Effect.succeed(true))),
    };
  });

/** Case records keep an error's message only masked, so the first few are told in full while they happen. */
function showFault({ message }: BackendError, count: number): Effect.Effect<void> {
  if (count > SHOWN_FAULTS) return Effect.void;
  return Console.error(count < SHOWN_FAULTS ? message : `${message}\n(its further faults here are only counted)`);
}

/** As many sessions as the backend's concurrency. Documents go to the first, and a question to any that is free. */
const openSessions = (spec: ProbedCommand, store: string): Effect.Effect<Omit<Session, "stop">, never, Scope.Scope> =>
  Effect.gen(function* () {
    let faults = 0;
    const onFault = (error: BackendError, count: number): Effect.Effect<void> =>
      showFault(error, error.reason === GIVEN_UP ? count : ++faults);
    const first = yield* openSession(spec, store, onFault);
    const lanes = Array.from({ length: (spec.concurrency ?? 1) - 1 }, (_, at) => at + 1);
    const others = yield* Effect.forEach(lanes, (lane) => openSession(spec, store, onFault, lane));
    const free = yield* Queue.unbounded<Session>();
    yield* Queue.offerAll(free, [first, ...others]);
    return {
      ask: (op, request) =>
        Effect.acquireUseRelease(
          Effect.interruptible(Queue.take(free)),
          ({ ask }) => ask(op, request),
          (session) => Queue.offer(free, session),
        ),
      // The others would miss the new documents, which they get when they start again.
      put: (documents) =>
        Effect.zipRight(
          Effect.forEach(others, ({ stop }) => stop),
          first.put(documents),
        ),
      settle: first.settle,
      ready: Effect.forEach([first, ...others], ({ ready }) => ready, { concurrency: "unbounded", discard: true }),
    };
  });

const Entry = Schema.Tuple(Schema.String, SessionId);

const keyOf = (project: string, id: string): string => JSON.stringify([project, id]);

interface SessionLedger {
  readonly record: Backend["put"];
  readonly withSessions: NonNullable<Backend["withSessions"]>;
}

/**
 * Keeps the session of each document that was put, so that a backend need only give ids and cannot misstate a session.
 * The file is read when a case first needs it.
 */
const sessionLedger = (spec: BackendCommand, store: string): Effect.Effect<SessionLedger> => {
  const path = join(store, "sessions.jsonl");
  const read = Stream.runFold(
    Stream.flattenIterables(batchesIn(spec, path, Entry)),
    new Map<string, SessionId>(),
    (known, [key, session]) => known.set(key, session),
  );
  return Effect.map(Effect.cached(read), (sessions) => ({
    record: (documents) =>
      appendBatch(
        spec,
        path,
        documents.map(({ project, id, session }) => [keyOf(project, id), session]),
      ),
    withSessions: (project, hits) =>
      hits.length === 0
        ? Effect.succeed(hits)
        : Effect.map(sessions, (known) =>
            hits.map((hit) => ({ ...hit, session: known.get(keyOf(project, hit.documentId ?? "")) })),
          ),
  }));
};

/** A hit without a score gets one that keeps its place. */
const observed = (
  { hits, figures }: Results["search"],
  { limit, onFigures }: Pick<BackendQuery, "limit" | "onFigures">,
): ReadonlyArray<BackendHit> => {
  if (figures) onFigures?.(figures);
  return hits.slice(0, limit).map(({ documentId, sources, ...hit }, at) => ({
    score: 1 / (at + 1),
    ...hit,
    ...(documentId !== undefined && { documentId: DocumentId.make(documentId) }),
    ...(sources && { sources: Array.from(new Set(sources), (id) => DocumentId.make(id)) }),
  }));
};

export const openCommandBackend = (spec: ProbedCommand, folder: string): Effect.Effect<Backend, never, Scope.Scope> =>
  Effect.gen(function* () {
    const { ask, put, settle, ready } = yield* openSessions(spec, folder);
    const { record, withSessions } = yield* sessionLedger(spec, folder);
    const unscoped = new BackendError({ backend: spec.name, reason: "is asked about one project at a time" });
    const search: Backend["search"] = ({ query, project, before = null, limit, now, ...rest }) =>
      project === undefined
        ? unscoped
        : Effect.map(ask("search", { query, project, before, limit, ...(now !== undefined && { now }) }), (result) =>
            observed(result, { limit, ...rest }),
          );
    const latest: Backend["latest"] = ({ relation, session, project, before = null, limit, ...rest }) =>
      project === undefined
        ? unscoped
        : Effect.map(ask("latest", { relation, session, project, before, limit }), (result) =>
            observed(result, { limit, ...rest }),
          );
    const recallFirst: Backend["recallFirst"] = (query) =>
      Effect.gen(function* () {
        const [hit] = yield* search({ ...query, limit: 1 });
        if (hit === undefined || query.project === undefined) return undefined;
        const { documentId, start = null, end = null, text = "" } = hit;
        if (documentId === undefined) return { hit, text };
        return { hit, text: (yield* ask("recall", { project: query.project, documentId, start, end })).text };
      });
    return {
      put: (documents) => Effect.zipRight(put(documents), record(documents)),
      withSessions,
      settle,
      ready,
      concurrency: spec.concurrency,
      retries: spec.retries,
      search,
      ...(spec.operations.includes("latest") && { latest }),
      ...(spec.operations.includes("recall") && { recallFirst }),
      versions: {},
    };
  });
