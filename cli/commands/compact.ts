/** `recallgate compact`: the store's files, rewritten without what is no longer needed. */
import { Effect } from "effect";
import { connectArchive } from "../../api/archive.js";
import { mebibytes } from "../amounts.js";
import { type CliCommand, defineCommand } from "../command.js";
import { jsonOption } from "../options.js";
import { print, printJson } from "../output.js";
import { storeOption } from "../store-options.js";

export const command: CliCommand = defineCommand({
  summary: "Free the disk space that the archive no longer needs",
  examples: ["recallgate compact"],
  config: { store: storeOption, json: jsonOption },
  handler: ({ store, json }) =>
    Effect.gen(function* () {
      const sizes = yield* (yield* connectArchive({ store })).compact();
      yield* json
        ? printJson(sizes)
        : print(`The store went from ${mebibytes(sizes.diskBytesBefore)} to ${mebibytes(sizes.diskBytesAfter)}.`);
    }),
});
