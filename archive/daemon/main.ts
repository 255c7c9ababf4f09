/** The entry point of a daemon that a client starts. Its arguments are the store and the idle time in milliseconds. */
import { Cause, Effect, Exit, Fiber, Option, Schema } from "effect";
import type { ArchiveError } from "../../schemas/archive/errors.js";
import { Startup } from "../../schemas/archive/protocol.js";
import { messageOf } from "../../schemas/message.js";
import { loadNative } from "../store/native-module.js";
import { keepDaemonLean } from "./memory.js";

const [store = "", idleMs = "0"] = process.argv.slice(2);
let isReady = false;

// The client may be gone by the time that it is told.
process.stdout.on("error", () => undefined);
process.stderr.on("error", () => undefined);
const tellClient = (error?: ArchiveError): void => {
  process.stdout.write(`${Schema.encodeSync(Startup)({ error })}\n`);
};

const onReady = (): Effect.Effect<void> =>
  Effect.sync(() => {
    isReady = true;
    tellClient();
  });

keepDaemonLean();

const daemon = Effect.runFork(
  Effect.flatMap(
    loadNative(store, () => import("./daemon.js")),
    ({ runDaemon }) => runDaemon({ store, idleMs: Number(idleMs), onReady }),
  ),
);

/** Undefined for a daemon that found the store taken, which is how all but one of several that start together end. */
let ending: string | undefined = "it was left waiting for something that could no longer happen";
let signalled = "a signal";
process.exitCode = 1;
process.on("uncaughtExceptionMonitor", (error) => {
  ending = `of an internal error: ${messageOf(error)}`;
});
// Standard error is the store's daemon.log.
process.on(
  "exit",
  () => ending && console.error(`${new Date().toISOString()} pid ${process.pid} ended, because ${ending}`),
);

daemon.addObserver((exit) => {
  if (Exit.isSuccess(exit) || Exit.isInterrupted(exit)) {
    process.exitCode = 0;
    ending = Exit.isSuccess(exit) ? exit.value : `it got ${signalled}`;
    return;
  }
  const error = Option.getOrUndefined(Cause.failureOption(exit.cause));
  if (error && !isReady) tellClient(error);
  ending =
    error?.reason === "locked" && !isReady
      ? undefined
      : (error?.message ?? `of an internal error: ${Cause.pretty(exit.cause)}`);
});

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.once(signal, () => {
    signalled = signal;
    Effect.runFork(Fiber.interrupt(daemon));
  });
}
