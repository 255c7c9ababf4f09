/**
 * Shows that a worker's process is running, by moving its deadline in the roster forward. A thread of its own does
 * that, because a healthy stage may block the main one for minutes. A process that is suspended stops both.
 */
import { Worker } from "node:worker_threads";
import { Effect, Schema, type Scope } from "effect";
import { messageOf } from "../../schemas/message.js";
import { packagePath } from "../../schemas/package.js";

export const PulseSettings = Schema.Struct({ url: Schema.String, id: Schema.Int, seconds: Schema.Number });

/** Beats until the scope closes. The effect that it gives fails if the thread does. */
export const startPulse = (
  url: URL,
  id: number,
  seconds: number,
): Effect.Effect<Effect.Effect<never, Error>, never, Scope.Scope> =>
  Effect.acquireRelease(
    Effect.sync(() => {
      const workerData = PulseSettings.make({ url: url.href, id, seconds });
      const thread = new Worker(packagePath("dist", "pulse-thread.js"), { workerData });
      return { thread, failure: new Promise<unknown>((resolve) => thread.once("error", resolve)) };
    }),
    ({ thread }) => Effect.promise(() => thread.terminate()),
  ).pipe(
    Effect.map(({ failure }) =>
      Effect.flatMap(
        Effect.promise(() => failure),
        (cause) => Effect.fail(new Error(`this worker's heartbeat has stopped: ${messageOf(cause)}`)),
      ),
    ),
  );
