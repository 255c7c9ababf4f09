/** The entry point of a daemon that a client starts. Its arguments are the store and the idle time in milliseconds. */
import { Cause, Effect, Exit, Fiber, Option, Schema } from "effect";
import { Startup } from "../../schemas/archive/envelopes.js";
import type { ArchiveError } from "../../schemas/archive/errors.js";
import { loadNative } from "../store/native-module.js";
import { DAEMON_MIB, keepLean } from "./memory.js";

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

keepLean(DAEMON_MIB);

const daemon = Effect.runFork(
  Effect.flatMap(
    loadNative(store, () => import("./daemon.js")),
    ({ runDaemon }) => runDaemon({ store, idleMs: Number(idleMs), onReady }),
  ),
);

daemon.addObserver((exit) => {
  if (Exit.isSuccess(exit) || Exit.isInterrupted(exit)) return;
  process.exitCode = 1;
  const error = Option.getOrUndefined(Cause.failureOption(exit.cause));
  if (error && !isReady) tellClient(error);
  else console.error(`${new Date().toISOString()} ${error?.message ?? Cause.pretty(exit.cause)}`);
});

for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => Effect.runFork(Fiber.interrupt(daemon)));
