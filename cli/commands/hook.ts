/** `recallgate hook` as the help shows it. The executable itself goes straight to cli/hook/run.ts. */
import { Effect } from "effect";
import { type CliCommand, defineCommand } from "../command.js";
import { limitOptions } from "../hint-options.js";
import { DEADLINE_MS, runHook } from "../hook/run.js";
import { optionalText, projectOption, storeOption } from "../store-options.js";

export const command: CliCommand = defineCommand({
  summary: "Answer Claude Code's UserPromptSubmit event, on stdin, with a hint or nothing",
  examples: ["recallgate hook --conversation-days 90 < event.json"],
  config: {
    project: projectOption,
    limits: limitOptions,
    deadline: optionalText("deadline-ms", "N", `Give up, silently, after this long (default: ${DEADLINE_MS})`),
    store: storeOption,
  },
  handler: () => Effect.promise(() => runHook(process.argv.slice(3))),
});
