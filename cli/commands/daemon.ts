/**
 * `recallgate daemon` and `stop`, and the help of `hook`, for which the executable goes straight to cli/hook/run.ts.
 */
import { Effect } from "effect";
import { stopDaemon } from "../../archive/daemon/client.js";
import { keepDaemonLean } from "../../archive/daemon/memory.js";
import { loadNative } from "../../archive/store/native-module.js";
import { type CliCommand, defineCommand } from "../command.js";
import { DEADLINE_MS, runHook } from "../hook/run.js";
import { jsonOption, limitOptions, projectOption, storeOption } from "../options.js";
import { note, print, printJson } from "../output.js";
import { decimal, Flag, text } from "../parameters.js";
import { printable } from "../table.js";

export const daemonCommand: CliCommand = defineCommand({
  summary: "Run the archive's daemon in the foreground",
  examples: ["recallgate daemon --store /srv/history"],
  config: {
    idle: Flag.withDefault("idle-seconds", decimal("N"), "End after this long without a call (default: never)", 0),
    store: storeOption,
    json: jsonOption,
  },
  handler: ({ idle, store, json }) =>
    Effect.gen(function* () {
      const { runDaemon } = yield* loadNative(store, () => import("../../archive/daemon/daemon.js"));
      keepDaemonLean();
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

export const stopCommand: CliCommand = defineCommand({
  summary: "Stop the archive's daemon, if one runs",
  examples: ["recallgate stop"],
  config: { store: storeOption, json: jsonOption },
  handler: ({ store, json }) =>
    Effect.flatMap(stopDaemon(store), (pid) =>
      json
        ? printJson({ stopped: pid !== undefined, pid: pid ?? null })
        : print(pid === undefined ? "No daemon was running." : `Stopped the daemon, pid ${pid}.`),
    ),
});

export const hookCommand: CliCommand = defineCommand({
  summary: "Answer an agent's UserPromptSubmit event, on stdin, with a hint or nothing",
  examples: ["recallgate hook --conversation-days 90 < event.json"],
  config: {
    project: projectOption,
    limits: limitOptions,
    deadline: Flag.optional("deadline-ms", text("N"), `Give up, silently, after this long (default: ${DEADLINE_MS})`),
    noImport: Flag.switch("no-import", "Do not import new transcript lines afterwards"),
    keepSecrets: Flag.switch("no-redact", "Store the secrets in transcripts too"),
    store: storeOption,
  },
  handler: () => Effect.promise(() => runHook(process.argv.slice(3))),
});
