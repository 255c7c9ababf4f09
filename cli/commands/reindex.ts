/** `recallgate reindex`: the index, dropped and built again from the canonical records. */
import { Effect } from "effect";
import { connectArchive } from "../../api/archive.js";
import { counted } from "../amounts.js";
import { type CliCommand, defineCommand } from "../command.js";
import { jsonOption } from "../options.js";
import { print, printJson } from "../output.js";
import { storeOption } from "../store-options.js";

export const command: CliCommand = defineCommand({
  summary: "Rebuild the archive's index from its documents",
  examples: ["recallgate reindex"],
  config: { store: storeOption, json: jsonOption },
  handler: ({ store, json }) =>
    Effect.gen(function* () {
      const archive = yield* connectArchive({ store });
      yield* Effect.zipRight(archive.reindex(), archive.settle());
      const { documents, windows } = yield* archive.status();
      yield* json
        ? printJson({ documents, windows })
        : print(`Indexed ${counted(windows, "window")} of ${counted(documents, "document")}.`);
    }),
});
