/** `recallgate stop`: ends the store's daemon, and returns once the store is free. */
import { Effect } from "effect";
import { stopDaemon } from "../../archive/daemon/client.js";
import { type CliCommand, defineCommand } from "../command.js";
import { jsonOption } from "../options.js";
import { print, printJson } from "../output.js";
import { storeOption } from "../store-options.js";

export const command: CliCommand = defineCommand({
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
