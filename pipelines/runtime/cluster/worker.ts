/**
 * A worker: it offers itself to the cluster, and runs the stages of whichever run holds its lease, one at a time. Each
 * lease gets a folder for its stores on the worker's own disk, since they would be slow and unsafe on a network
 * filesystem. When the lease ends, its stage is stopped and that folder is removed.
 */
import { existsSync } from "node:fs";
import { mkdtemp, readdir } from "node:fs/promises";
import { hostname } from "node:os";
import { basename, join, resolve } from "node:path";
import { SocketServer } from "@effect/platform/SocketServer";
import * as NodeSocketServer from "@effect/platform-node/NodeSocketServer";
import { Effect, Layer, type Redacted, Scope } from "effect";
import { runPath } from "../../../analysis/layout.js";
import type { Run } from "../../../schemas/evaluation/plan.js";
import { InputError } from "../../../schemas/input-error.js";
import { messageOf } from "../../../schemas/message.js";
import { describeEnvironment, isBenchmarkHost } from "../../../stages/harness/environment.js";
import { type FileError, makeFolder, onDisk, remove } from "../../../text/files.js";
import { startWorker } from "../../../text/threads.js";
import { hashCode } from "../../plan/fingerprints.js";
import { type LockError, machineFolder, tryLock } from "../locks.js";
import { ClusterError, Progress } from "../runtime.js";
import { StageHost, stageWorkflows } from "../workflows.js";
import { isLoopback, workerEngine } from "./engine.js";
import { type ClusterRoster, connectTo, databaseUrl, HeartbeatSettings, joinRoster } from "./roster.js";

const PREFIX = "recallgate-worker-";

/** The lock file's presence tells such a folder from any other, and a free lock that its worker is dead. */
const isAbandoned = (folder: string): Effect.Effect<boolean, LockError> =>
  Effect.suspend(() =>
    existsSync(join(folder, "lock")) ? Effect.scoped(tryLock(join(folder, "lock"), "claimed")) : Effect.succeed(false),
  );

/** A new folder in `parent`, removed when the scope closes. What killed workers left in `parent` goes now. */
const claimScratch = (parent: string): Effect.Effect<string, InputError, Scope.Scope> =>
  Effect.gen(function* () {
    yield* makeFolder(parent);
    const life = yield* Effect.scope;
    return yield* Effect.scoped(
      Effect.gen(function* () {
        // One worker at a time, or a folder could pass for abandoned in the moment before it is locked.
        while (!(yield* tryLock(join(parent, `${PREFIX}lock`), "claimed"))) yield* Effect.sleep("50 millis");
        for (const name of (yield* onDisk(() => readdir(parent))).filter((name) => name.startsWith(PREFIX)))
          yield* Effect.ignore(Effect.whenEffect(remove(join(parent, name)), isAbandoned(join(parent, name))));
        const made = yield* onDisk(() => mkdtemp(join(parent, PREFIX)));
        yield* Scope.addFinalizer(life, Effect.ignore(remove(made)));
        yield* Scope.extend(tryLock(join(made, "lock"), "claimed"), life);
        return made;
      }),
    );
  }).pipe(
    Effect.mapError(({ message }) => new InputError({ path: parent, reason: `cannot hold stores (${message})` })),
  );

interface LeaseServer extends Pick<StageHost["Type"], "serve" | "stalled"> {
  /** Removes the stores of jobs that are over. Fails without the database. */
  readonly watch: Effect.Effect<never, ClusterError>;
}

const leaseServer = (roster: ClusterRoster, home: string, code: string): LeaseServer => {
  const folderOf = (lease: string): string => join(home, basename(lease));
  const served = new Set<string>();
  const turn = Effect.unsafeMakeSemaphore(1);
  const current = Effect.map(roster.workers, (workers) => workers.find(({ id }) => id === roster.id)?.lease);
  const tidy = Effect.tap(current, (kept) =>
    Effect.forEach(
      [...served].filter((lease) => lease !== kept),
      (lease) => Effect.map(Effect.ignore(remove(folderOf(lease))), () => served.delete(lease)),
    ),
  );
  const ended = new ClusterError({ message: "its run has stopped" });

  const admit = (run: Run, lease: string): Effect.Effect<void, ClusterError | InputError | FileError> =>
    Effect.gen(function* () {
      if ((yield* tidy) !== lease) return yield* Effect.fail(ended);
      if (served.has(lease)) return;
      if (!existsSync(runPath(run, "plan.json")))
        return yield* new ClusterError({
          message: `this worker cannot see ${runPath(run)}; share --out at the same path`,
        });
      // Daemons and threads start from the files on disk.
      if ((yield* hashCode) !== code)
        return yield* new ClusterError({ message: "this worker's code has changed since it started; restart it" });
      served.add(lease);
      yield* makeFolder(folderOf(lease));
    });

  /** Without the database, `watch` ends the whole worker, which is a loss for the run and no failure of its stage. */
  const untilEnded = (lease: string): Effect.Effect<never, ClusterError> =>
    Effect.orElseSucceed(current, () => lease).pipe(
      Effect.delay("1 second"),
      Effect.repeat({ while: (held) => held === lease }),
      Effect.zipRight(Effect.fail(ended)),
    );

  /** A suspended process keeps its locks, and with them its turn on the machine. */
  const stalled = Effect.orElseSucceed(roster.workers, () => []).pipe(
    Effect.flatMap((workers) => {
      const other = workers.find(({ id, silent, offer }) => silent && id !== roster.id && offer.machine === hostname());
      if (other === undefined) return Effect.void;
      return Effect.fail(
        new ClusterError({
          message: `worker ${other.offer.name} is silent, and may hold this machine; continue or end it`,
        }),
      );
    }),
    Effect.delay("1 second"),
    Effect.forever,
  );

  return {
    stalled,
    watch: turn
      .withPermitsIfAvailable(1)(tidy)
      .pipe(
        Effect.flatten,
        Effect.orElse(() => current),
        Effect.delay("1 second"),
        Effect.forever,
      ),
    serve: (run, lease, work) =>
      Effect.gen(function* () {
        if (lease === null) return yield* Effect.fail(ended);
        yield* admit(run, lease);
        const seen = { ...run, scratch: folderOf(lease) };
        return yield* Effect.raceFirst(work(seen), untilEnded(lease));
      }).pipe(turn.withPermits(1)),
  };
};

/**
 * Moves the worker's deadline in the roster forward until the scope closes. A thread of its own does that, because a
 * healthy stage may block the main one for minutes. The effect that it gives fails if the thread does.
 */
const startHeartbeat = (
  url: URL,
  id: number,
  seconds: number,
): Effect.Effect<Effect.Effect<never, ClusterError>, never, Scope.Scope> =>
  Effect.acquireRelease(
    Effect.sync(() => {
      const workerData = HeartbeatSettings.make({ url: url.href, id, seconds });
      const thread = startWorker("heartbeat-thread.js", { workerData });
      return { thread, failure: new Promise<unknown>((resolve) => thread.once("error", resolve)) };
    }),
    ({ thread }) => Effect.promise(() => thread.terminate()),
  ).pipe(
    Effect.map(({ failure }) =>
      Effect.flatMap(
        Effect.promise(() => failure),
        (cause) =>
          Effect.fail(new ClusterError({ message: `this worker's heartbeat has stopped: ${messageOf(cause)}` })),
      ),
    ),
  );

interface WorkerSettings {
  readonly cluster: Redacted.Redacted;
  readonly name: string | undefined;
  readonly host: string;
  /** 0: any free one. */
  readonly port: number;
  readonly scratch: string | undefined;
  /** After so many seconds without a heartbeat, runs give its job to another worker. */
  readonly deadline: number;
}

const EVERY_INTERFACE = ["0.0.0.0", "::"];

const listen = (host: string, port: number): Effect.Effect<SocketServer["Type"], InputError, Scope.Scope> =>
  Effect.mapError(
    NodeSocketServer.make({ host, port }),
    ({ cause }) => new InputError({ reason: `cannot listen (${messageOf(cause)}); choose another --host or --port` }),
  );

/** Ends only with a signal, or with the loss of the database. */
export const runWorker = (
  settings: WorkerSettings,
): Effect.Effect<never, ClusterError | InputError | FileError, Progress> =>
  Effect.gen(function* () {
    const { name = `${hostname()}-${process.pid}`, scratch = machineFolder() } = settings;
    const { note, start } = yield* Progress;
    const url = yield* databaseUrl(settings.cluster);
    const roster = yield* Effect.flatMap(connectTo(url), joinRoster);
    const heartbeat = yield* startHeartbeat(url, roster.id, settings.deadline);
    const server = yield* listen(settings.host, settings.port);
    const home = yield* claimScratch(resolve(scratch));
    const offer = {
      name,
      code: yield* hashCode,
      machine: hostname(),
      benchmarkHost: yield* isBenchmarkHost,
      host: EVERY_INTERFACE.includes(settings.host) ? hostname() : settings.host,
      port: server.address._tag === "TcpAddress" ? server.address.port : settings.port,
    };
    const { serve, stalled, watch } = leaseServer(roster, home, offer.code);
    const environment = yield* describeEnvironment(join(home, "probe"));
    yield* stageWorkflows.pipe(
      Layer.provide(workerEngine(roster, offer)),
      Layer.provide([
        Layer.succeed(SocketServer, server),
        Layer.succeed(StageHost, { name, environment, serve, stalled }),
      ]),
      Layer.build,
      Effect.provideService(Progress, {
        note,
        start: (label) => Effect.zipRight(note(`${label}: started`), start(label)),
      }),
    );
    yield* roster.offer(offer, settings.deadline);
    if (!isLoopback(settings.host)) yield* note("this port has no authentication; keep it on a private network");
    yield* note(`worker ${name} is ready on ${settings.host} port ${offer.port}, with its stores in ${home}`);
    return yield* Effect.raceFirst(watch, heartbeat);
  }).pipe(Effect.scoped);
