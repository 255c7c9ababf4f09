/** `recallgate daemon`: the store's daemon in the foreground, as a service manager wants it. */
import * as Options from "@effect/cli/Options";
import { Effect } from "effect";
import { DAEMON_MIB, keepLean } from "../../archive/daemon/memory.js";
import { loadNative } from "../../archive/store/native-module.js";
import { type CliCommand, defineCommand } from "../command.js";
import { jsonOption } from "../options.js";
import { note, printJson } from "../output.js";
import { storeOption } from "../store-options.js";
import { printable } from "../table.js";

export const command: CliCommand = defineCommand({
  summary: "Run the archive's daemon in the foreground",
  examples: ["recallgate daemon --store /srv/history"],
  config: {
    idle: Options.float("idle-seconds").pipe(
      Options.withPseudoName("N"),
      Options.withDescription("End after this long without a call (default: never)"),
      Options.withDefault(0),
    ),
    store: storeOption,
    json: jsonOption,
  },
  handler: ({ idle, store, json }) =>
    Effect.gen(function* () {
      const { runDaemon } = yield* loadNative(store, () => import("../../archive/daemon/daemon.js"));
      keepLean(DAEMON_MIB);
      const announce = (socket: string): Effect.Effect<void> =>
        json
          ? Effect.ignore(printJson({ pid: process.pid, store, socket }))
          : note(printable(`Serving ${store} on ${socket}`));
      const reason = yield* runDaemon({ store, idleMs: Math.max(0, idle) * 1000, onReady: announce }).pipe(
        Effect.onInterrupt(() => note("Ended, because it got a signal.")),
      );
      yield* note(`Ended, because ${reason}.`);
    }),
});
