/** A run's side of the roster: it leases a worker for each job that waits, and notices when one is lost. */
import { Clock, Deferred, Effect, type Scope } from "effect";
import { ClusterError, Progress } from "../runtime.js";
import type { ClusterRoster, Worker } from "./roster.js";

/** Enough for a supervisor to start a worker again. */
const PATIENCE_SECONDS = 60;

interface Lease {
  readonly id: string;
  readonly worker: string;
  /** Ends when the worker is gone or silent. */
  readonly lost: Effect.Effect<void>;
}

interface LeaseRequest {
  readonly timed: boolean;
  readonly weight: number;
}

export interface Leases {
  /** Waits for a first worker, and gives how many there are. */
  readonly count: Effect.Effect<number>;
  /** The worker does nothing else until the scope closes. */
  readonly take: (request: LeaseRequest) => Effect.Effect<Lease, never, Scope.Scope>;
  /** Must run beside the others. Fails without the database, or after a while without workers. */
  readonly dispatch: Effect.Effect<never, ClusterError, Progress>;
}

interface Ticket extends LeaseRequest {
  readonly granted: Deferred.Deferred<Lease>;
  readonly lost: Deferred.Deferred<void>;
  lease?: string;
  done?: true;
}

/** Absolute times count only on a benchmark host, so timed jobs keep to those if there are any. */
export const suitedTo = (
  { timed }: Pick<LeaseRequest, "timed">,
  workers: ReadonlyArray<Worker>,
): ReadonlyArray<Worker> => {
  const hosts = timed ? workers.filter(({ offer }) => offer.benchmarkHost) : [];
  return hosts.length > 0 ? hosts : workers;
};

export const makeLeases = (roster: ClusterRoster, code: string): Effect.Effect<Leases> =>
  Effect.gen(function* () {
    const tickets = new Set<Ticket>();
    const refused = new Set<number>();
    let silent: ReadonlyArray<Worker> = [];
    const count = yield* Deferred.make<number>();
    const changed = yield* Effect.makeLatch(false);
    let lastSeenAt = yield* Clock.currentTimeMillis;

    const usableWorkers = Effect.gen(function* () {
      const { note } = yield* Progress;
      const all = yield* roster.workers;
      for (const { id, offer } of all.filter(({ id, offer }) => offer.code !== code && !refused.has(id))) {
        refused.add(id);
        yield* note(`worker ${offer.name} is refused: it runs other code than this run`);
      }
      const own = all.filter(({ offer }) => offer.code === code);
      const earlier = new Set(silent.map(({ id }) => id));
      silent = own.filter((worker) => worker.silent);
      for (const { offer } of silent.filter(({ id }) => !earlier.has(id)))
        yield* note(`worker ${offer.name} is silent: it is connected, but its heartbeat is overdue`);
      return own.filter((worker) => !worker.silent);
    });

    const remedy = (): string => {
      if (silent.length > 0)
        return `continue or restart the silent ${silent.map(({ offer }) => offer.name).join(", ")}`;
      return refused.size > 0 ? "install this version on the workers" : "start recallgate worker --cluster URL";
    };

    const requireWorkers = (usable: number): Effect.Effect<void, ClusterError> =>
      Effect.gen(function* () {
        const now = yield* Clock.currentTimeMillis;
        if (usable > 0) {
          lastSeenAt = now;
          yield* Deferred.succeed(count, usable);
        }
        if (now - lastSeenAt < PATIENCE_SECONDS * 1000) return;
        return yield* new ClusterError({
          message: `the cluster has had no usable worker for ${PATIENCE_SECONDS} s; ${remedy()}`,
        });
      });

    const sayWaiting = yield* Effect.once(Effect.flatMap(Progress, ({ note }) => note("waiting for a worker")));

    const round = Effect.gen(function* () {
      for (const ticket of [...tickets].filter(({ done }) => done)) {
        tickets.delete(ticket);
        if (ticket.lease) yield* roster.release(ticket.lease);
      }
      const workers = yield* usableWorkers;
      yield* requireWorkers(workers.length);
      const free = new Set(workers.filter(({ lease }) => lease === null));
      for (const ticket of [...tickets].sort((a, b) => b.weight - a.weight)) {
        if (ticket.lease) {
          if (!workers.some(({ lease }) => lease === ticket.lease)) yield* Deferred.succeed(ticket.lost, undefined);
          continue;
        }
        const worker = suitedTo(ticket, workers).find((worker) => free.has(worker));
        if (worker === undefined) continue;
        free.delete(worker);
        const id = yield* roster.lease(worker);
        if (id === null) continue;
        ticket.lease = id;
        yield* Deferred.succeed(ticket.granted, { id, worker: worker.offer.name, lost: Deferred.await(ticket.lost) });
      }
      const idle = ![...tickets].some(({ lease }) => lease);
      if (idle && (workers.length === 0 || (tickets.size > 0 && workers.every(({ lease }) => lease))))
        yield* sayWaiting;
    });

    const take = (request: LeaseRequest): Effect.Effect<Lease, never, Scope.Scope> =>
      Effect.gen(function* () {
        const ticket: Ticket = {
          ...request,
          granted: yield* Deferred.make<Lease>(),
          lost: yield* Deferred.make<void>(),
        };
        yield* Effect.addFinalizer(() => {
          ticket.done = true;
          return changed.open;
        });
        tickets.add(ticket);
        yield* changed.open;
        return yield* Deferred.await(ticket.granted);
      });

    const pause = Effect.ignore(Effect.timeout(changed.await, "500 millis"));
    return { count: Deferred.await(count), take, dispatch: Effect.forever(Effect.all([changed.close, round, pause])) };
  });
