/** `recallgate export`: documents as JSON Lines that `import` reads back. */
import { Effect, Stream } from "effect";
import { connectArchive } from "../../api/archive.js";
import { type CliCommand, defineCommand } from "../command.js";
import { printStream } from "../output.js";
import { projectInScope, scopeOptions, storeOption, switchOption } from "../store-options.js";

export const command: CliCommand = defineCommand({
  summary: "Print documents as JSON Lines that import reads back",
  examples: ["recallgate export --all > backup.jsonl"],
  config: {
    ...scopeOptions,
    liveOnly: switchOption("live", "Leave out superseded and expired versions"),
    store: storeOption,
    json: switchOption("json", "Print one JSON array instead of lines"),
  },
  handler: ({ liveOnly, store, json, ...flags }) =>
    Effect.gen(function* () {
      const project = yield* projectInScope(flags);
      const lines = Stream.map((yield* connectArchive({ store })).export({ project, liveOnly }), (document) =>
        JSON.stringify(document),
      );
      yield* printStream(
        json
          ? Stream.intersperseAffixes(lines, { start: "[", middle: ",\n", end: "]\n" })
          : Stream.map(lines, (line) => `${line}\n`),
      );
    }),
});
