/**
 * Reaches a store's daemon: starts one if none runs, replaces one that is older than this client, and connects again
 * when it has gone. Every call can be repeated safely, so one that was cut off is.
 */
import { spawn, spawnSync } from "node:child_process";
import { closeSync, openSync, readFileSync } from "node:fs";
import { join, parse, resolve } from "node:path";
import { createInterface } from "node:readline";
import { Clock, Effect, Either, Schedule, Schema, type Scope } from "effect";
import { type ArchiveError, DaemonError } from "../../schemas/archive/errors.js";
import {
  type Call,
  Hello,
  type InputOf,
  METHODS,
  type MethodName,
  PROTOCOL,
  type Reply,
  Startup,
} from "../../schemas/archive/protocol.js";
import { messageOf } from "../../schemas/message.js";
import { packagePath, packageVersion } from "../../schemas/package.js";
import { prepareFolder } from "../store/folder.js";
import { type Connection, GREETING, openConnection, PATIENCE_MS, type RawReply, Watchdog } from "./connection.js";

/** These keep glibc and V8 from holding on to memory that the daemon has let go of. */
const LEAN_ENVIRONMENT = { MALLOC_ARENA_MAX: "2", MALLOC_MMAP_THRESHOLD_: "65536" };
const NODE_FLAGS = [
  "--max-semi-space-size=4",
  // V8's usual four threads for compiling and marking would also take a small machine's cores from a search.
  "--v8-pool-size=1",
];

/** Opening a large store takes long, and nothing can ask the daemon meanwhile. So it has this many times the patience. */
const OPENING_FACTOR = 30;

/** Whether a signal or a debugger has stopped the process. */
const isSuspended = (pid: number | undefined): boolean => {
  if (process.platform === "win32") return false;
  if (process.platform !== "linux")
    return /^\s*T/.test(spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).stdout ?? "");
  try {
    return /^State:\s*T/im.test(readFileSync(`/proc/${pid}/status`, "utf8"));
  } catch {
    return false;
  }
};

const firstLine = (store: string, idleMs: number, patienceMs: number): Promise<string> =>
  new Promise((resolve, reject) => {
    const logPath = join(store, "daemon.log");
    const log = openSync(logPath, "a", 0o600);
    const child = spawn(process.execPath, [...NODE_FLAGS, packagePath("dist", "daemon.js"), store, String(idleMs)], {
      // Any other folder could not be removed or unmounted for as long as the daemon runs.
      cwd: parse(store).root,
      env: { ...LEAN_ENVIRONMENT, ...process.env },
      detached: true,
      windowsHide: true,
      stdio: ["ignore", "pipe", log],
    });
    closeSync(log);
    const letGo = (): void => {
      watchdog.stop();
      child.stdout?.destroy();
      child.unref();
    };
    let ranAtMs = 0;
    const watchdog = new Watchdog(patienceMs, (waitedMs) => {
      if (!isSuspended(child.pid)) ranAtMs = waitedMs;
      if (waitedMs - ranAtMs < patienceMs && waitedMs < OPENING_FACTOR * patienceMs) return;
      const detail = `process ${child.pid} has not opened the store in ${Math.round(waitedMs / 1000)} seconds`;
      reject(new DaemonError({ reason: "unresponsive", detail }));
      letGo();
    });
    watchdog.start();
    child.on("error", reject).on("close", letGo);
    child.on("close", (code, signal) => reject(new Error(`it ended with ${signal ?? `code ${code}`}; see ${logPath}`)));
    if (child.stdout === null) return;
    createInterface(child.stdout).once("line", (line) => {
      resolve(line);
      letGo();
    });
  });

/** Succeeds once the daemon listens. Fails with the daemon's own error, which is `locked` if another was faster. */
export const launchDaemon = (
  store: string,
  idleMs: number,
  patienceMs: number = PATIENCE_MS,
): Effect.Effect<void, ArchiveError> =>
  Effect.gen(function* () {
    yield* prepareFolder(store);
    const { error } = yield* Effect.tryPromise({
      try: async () => Schema.decodeSync(Startup)(await firstLine(store, idleMs, patienceMs)),
      catch: (cause) =>
        cause instanceof DaemonError ? cause : new DaemonError({ reason: "cannot-start", detail: messageOf(cause) }),
      // Whoever stops the daemon after a signal can do so only once it listens.
    }).pipe(Effect.uninterruptible);
    if (error) return yield* error;
  });

interface DaemonClientOptions {
  readonly store: string;
  /** Where a daemon listens, in place of the store's own address. Only without `start`. */
  readonly socket?: string;
  /** False: never start or replace a daemon, and never repeat a call. */
  readonly start: boolean;
  /** The idle time of a daemon that this client starts. */
  readonly idleMs: number;
  /** How long the daemon may give no sign of life before a call fails as `unresponsive`. */
  readonly patienceMs?: number;
}

/** How long a store may stay locked with nobody listening, as it does while a daemon opens or closes it. */
const LOCK_WAIT_MS = 20_000;
const REPEATS = 2;

const failedWith = (error: ArchiveError, ...reasons: ReadonlyArray<string>): boolean =>
  error._tag !== "InputError" && reasons.includes(error.reason);

const greet = (
  store: string,
  socket: string | undefined,
  patienceMs: number | undefined,
): Effect.Effect<{ readonly connection: Connection; readonly hello: Hello }, ArchiveError> =>
  Effect.flatMap(openConnection(store, socket, patienceMs), (connection) =>
    connection.call("hello", GREETING).pipe(
      Effect.flatMap(({ result }) => Schema.decodeUnknown(Hello)(result)),
      Effect.catchTag(
        "ParseError",
        () => new DaemonError({ reason: "version", detail: "its greeting cannot be read" }),
      ),
      Effect.map((hello) => {
        connection.pid = hello.pid;
        return { connection, hello };
      }),
      Effect.onError(() => Effect.sync(() => connection.close())),
    ),
  );

/** The daemon closes its sockets after it has let go of the store. */
const askToStop = (connection: Connection): Effect.Effect<void, DaemonError> =>
  Effect.zipRight(Effect.ignore(connection.call("stop", null)), connection.untilClosed());

const isOlder = ({ protocol, version }: Hello): boolean =>
  protocol < PROTOCOL || (protocol === PROTOCOL && version.localeCompare(packageVersion, "en", { numeric: true }) < 0);

const connectToRunning = ({
  store,
  socket,
  start,
  patienceMs,
}: DaemonClientOptions): Effect.Effect<Connection, ArchiveError> =>
  Effect.gen(function* () {
    const { connection, hello } = yield* greet(store, socket, patienceMs);
    if (start && isOlder(hello)) {
      yield* askToStop(connection);
      return yield* new DaemonError({ reason: "not-running", detail: `version ${hello.version} was stopped` });
    }
    if (hello.protocol === PROTOCOL) return connection;
    connection.close();
    const detail = `it is version ${hello.version} with protocol ${hello.protocol}; this is ${packageVersion} with ${PROTOCOL}`;
    return yield* new DaemonError({ reason: "version", detail });
  });

const connectOrStart = (options: DaemonClientOptions): Effect.Effect<Connection, ArchiveError> =>
  Effect.gen(function* () {
    const deadline = (yield* Clock.currentTimeMillis) + LOCK_WAIT_MS;
    const isAbsent = (error: ArchiveError): boolean => failedWith(error, "not-running", "disconnected");
    const launch = launchDaemon(options.store, options.idleMs, options.patienceMs).pipe(
      Effect.zipRight(connectToRunning(options)),
    );
    // Another client's daemon has the lock: it is either about to listen, or about to end.
    const awaitOther = Effect.retry(connectToRunning(options), {
      while: isAbsent,
      times: 20,
      schedule: Schedule.spaced("50 millis"),
    });
    return yield* connectToRunning(options).pipe(
      Effect.catchIf(isAbsent, () => launch),
      Effect.catchIf(
        (error) => failedWith(error, "locked"),
        (locked) => Effect.catchIf(awaitOther, isAbsent, () => Effect.fail(locked)),
      ),
      Effect.retry({
        while: (error) =>
          Effect.map(
            Clock.currentTimeMillis,
            (now) => now < deadline && (isAbsent(error) || failedWith(error, "locked")),
          ),
      }),
    );
  });

const decodeReply = <Name extends MethodName>(
  name: Name,
  { result, bytes }: RawReply,
): Effect.Effect<Reply<Name>, DaemonError> => {
  const decoded = METHODS[name].decodeResult(result);
  return Either.isRight(decoded)
    ? Effect.succeed({ result: decoded.right, bytes })
    : new DaemonError({ reason: "internal", detail: `its answer cannot be read: ${decoded.left.message}` });
};

/** Connects at the first call. Closing the scope closes the connection and leaves the daemon running. */
export const daemonClient = (given: DaemonClientOptions): Effect.Effect<Call, never, Scope.Scope> =>
  Effect.gen(function* () {
    const options = { ...given, store: resolve(given.store) };
    const lock = yield* Effect.makeSemaphore(1);
    let current: Connection | undefined;
    yield* Effect.addFinalizer(() => Effect.sync(() => current?.close()));

    // Calls that queue behind an attempt share its failure, or each would wait out the deadline in its turn.
    let failure: ArchiveError | undefined;
    const reconnect = Effect.suspend(() => {
      const earlier = failure;
      return Effect.gen(function* () {
        if (current?.isOpen) return current;
        if (failure && failure !== earlier) return yield* failure;
        current = yield* Effect.tapError(options.start ? connectOrStart(options) : connectToRunning(options), (error) =>
          Effect.sync(() => {
            failure = error;
          }),
        );
        return current;
      }).pipe(lock.withPermits(1));
    });

    return <Name extends MethodName>(name: Name, request: InputOf<Name>, bytes?: Buffer) => {
      const over = (connection: Connection, repeats: number): Effect.Effect<Reply<Name>, ArchiveError> =>
        Effect.matchEffect(connection.call(name, request, bytes), {
          onSuccess: (reply) => decodeReply(name, reply),
          onFailure: (error) => {
            if (failedWith(error, "disconnected")) connection.close();
            return repeatAfter(error, repeats);
          },
        });
      const repeatAfter = (error: ArchiveError, repeats: number): Effect.Effect<Reply<Name>, ArchiveError> =>
        options.start && repeats > 0 && failedWith(error, "disconnected") ? attempt(repeats - 1) : error;
      const attempt = (repeats: number): Effect.Effect<Reply<Name>, ArchiveError> =>
        current?.isOpen
          ? over(current, repeats)
          : Effect.matchEffect(reconnect, {
              onSuccess: (connection) => over(connection, repeats),
              onFailure: (error) => repeatAfter(error, repeats),
            });
      return Effect.suspend(() => attempt(REPEATS));
    };
  });

/** Stops the store's daemon, of whatever version, and gives its pid; undefined if none was running. */
export const stopDaemon = (store: string, patienceMs?: number): Effect.Effect<number | undefined, ArchiveError> =>
  greet(resolve(store), undefined, patienceMs).pipe(
    Effect.flatMap(({ connection, hello }) => Effect.as(askToStop(connection), hello.pid)),
    Effect.catchIf(
      (error) => failedWith(error, "not-running", "disconnected"),
      () => Effect.succeed(undefined),
    ),
  );
