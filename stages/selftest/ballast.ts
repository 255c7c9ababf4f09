/** Starts the real daemon in a process that holds extra memory, which the daemon knows nothing of. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { Effect, type Scope } from "effect";
import { packagePath } from "../../schemas/package.js";
import { onDisk } from "../../text/files.js";
import { MIB } from "../bench/sampling.js";

/** It ends by itself after this long without a call, should this process be killed. */
const IDLE_MS = 60_000;

/** Succeeds once it listens, so that a client finds it and starts no other. The client's scope stops it. */
export const startWithBallast = (store: string, mib: number): Effect.Effect<void, Error, Scope.Scope> =>
  Effect.gen(function* () {
    const preload = `import { isMainThread } from "node:worker_threads";
      if (isMainThread) globalThis.ballast = Buffer.alloc(${Math.ceil(mib * MIB)}, 1);`;
    const argv = ["--import", `data:text/javascript,${encodeURIComponent(preload)}`, packagePath("dist", "daemon.js")];
    const child = yield* Effect.acquireRelease(
      Effect.sync(() =>
        spawn(process.execPath, [...argv, store, String(IDLE_MS)], { stdio: ["ignore", "pipe", "ignore"] }),
      ),
      (started) => Effect.sync(() => started.kill()),
    );
    yield* onDisk(() => Promise.race([once(child.stdout, "data"), once(child, "exit")]));
  });
