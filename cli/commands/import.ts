/** `recallgate import`: files into the archive. */
import * as Args from "@effect/cli/Args";
import { Effect } from "effect";
import { connectCalls } from "../../api/archive.js";
import { filesToImport } from "../../api/import/files.js";
import { type ImportReport, importFiles } from "../../api/import/import.js";
import { InputError } from "../../schemas/input-error.js";
import { counted } from "../amounts.js";
import { type CliCommand, defineCommand } from "../command.js";
import { jsonOption } from "../options.js";
import { note, print, printJson } from "../output.js";
import { terminalProgress } from "../progress.js";
import { optionalText, projectOrCurrent, storeOption } from "../store-options.js";
import { printable } from "../table.js";

const SHOWN_SKIPS = 20;

const summary = ({ files, documents, duplicates, forgotten, skippedLines }: ImportReport): string =>
  [
    `${counted(documents, "new document")} from ${counted(files, "file")}`,
    ...(duplicates > 0 ? [`${duplicates} already stored`] : []),
    ...(forgotten > 0 ? [`${forgotten} forgotten earlier and left out`] : []),
    ...(skippedLines > 0 ? [`${counted(skippedLines, "line")} skipped`] : []),
  ].join(", ");

export const command: CliCommand = defineCommand({
  summary: "Store documents from JSON Lines files",
  examples: ["recallgate import history.jsonl"],
  config: {
    paths: Args.text({ name: "PATH" }).pipe(
      Args.withDescription("A file, or a folder to search for .jsonl files"),
      Args.atLeast(1),
    ),
    project: optionalText(
      "project",
      "NAME",
      "The project of documents that name none (default: the current repository)",
    ),
    store: storeOption,
    json: jsonOption,
  },
  handler: ({ paths, project, store, json }) =>
    Effect.gen(function* () {
      const files = yield* filesToImport(paths);
      const call = yield* connectCalls({ store });
      const report = yield* Effect.scoped(
        Effect.flatMap(terminalProgress.start("import"), (onProgress) =>
          importFiles(call, files, { project: projectOrCurrent(project), onProgress }),
        ),
      );
      const [first] = report.skipped;
      if (first && report.records === 0) return yield* new InputError(first);
      if (json) return yield* printJson(report);
      for (const skip of report.skipped.slice(0, SHOWN_SKIPS))
        yield* note(printable(`skipped ${new InputError(skip).message}`));
      yield* print(summary(report));
    }),
});
