/** Starts a daemon that outlives its client. */

import { spawn, spawnSync } from "node:child_process";
import { closeSync, openSync, readFileSync } from "node:fs";
import { join, parse } from "node:path";
import { createInterface } from "node:readline";
import { Effect, Schema } from "effect";
import { type ArchiveError, DaemonError } from "../../schemas/archive/errors.js";
import { Startup } from "../../schemas/archive/protocol.js";
import { messageOf } from "../../schemas/message.js";
import { packagePath } from "../../schemas/package.js";
import { prepareFolder } from "../store/folder.js";
import { PATIENCE_MS, Watchdog } from "./watchdog.js";

/** These keep glibc and V8 from holding on to memory that the daemon has let go of. */
const LEAN_ENVIRONMENT = { MALLOC_ARENA_MAX: "2", MALLOC_MMAP_THRESHOLD_: "65536" };
const LEAN_FLAGS = ["--max-semi-space-size=4"];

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
    const child = spawn(process.execPath, [...LEAN_FLAGS, packagePath("dist", "daemon.js"), store, String(idleMs)], {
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
