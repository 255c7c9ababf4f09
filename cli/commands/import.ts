/** `recallgate import` brings files into the archive, and `redact` applies its rules for secrets to what is there. */

import { Effect } from "effect";
import { connectArchive, connectCalls } from "../../api/archive.js";
import { listFiles } from "../../api/import/files.js";
import { importFiles } from "../../api/import/import.js";
import { presentFolders, usualFolders } from "../../archive/transcripts/folders.js";
import { InputError } from "../../schemas/input-error.js";
import { type CliCommand, defineCommand } from "../command.js";
import { importSummary } from "../import-summary.js";
import { jsonOption, projectOrCurrent, storeOption } from "../options.js";
import { note, print, printJson } from "../output.js";
import { Argument, Flag, text } from "../parameters.js";
import { terminalProgress } from "../progress.js";
import { projectName } from "../project-name.js";
import { counted, printable } from "../table.js";

const SHOWN_SKIPS = 20;

export const importCommand: CliCommand = defineCommand({
  summary: "Add agents' transcripts, or JSON Lines documents, to the archive",
  examples: ["recallgate import", "recallgate import ~/backup/claude/projects history.jsonl"],
  config: {
    paths: Argument.repeated(
      text("PATH"),
      "A file, or a folder to search for them (default: the agents' usual folders)",
    ),
    project: Flag.optional(
      "project",
      text("NAME"),
      "The project of documents that name none (default: the current repository)",
    ),
    keepSecrets: Flag.switch("no-redact", "Store the secrets in transcripts too"),
    store: storeOption,
    json: jsonOption,
  },
  handler: ({ paths, project, keepSecrets, store, json }) =>
    Effect.gen(function* () {
      const listing = listFiles(paths.length > 0 ? paths : presentFolders());
      const call = yield* connectCalls({ store });
      const report = yield* Effect.scoped(
        Effect.flatMap(terminalProgress.start("import"), (onProgress) =>
          importFiles(call, listing, { store, project: projectOrCurrent(project), redact: !keepSecrets, onProgress }),
        ),
      );
      const [first] = report.skipped;
      if (first && report.records === 0 && report.resumed + report.unchanged === 0) return yield* new InputError(first);
      if (paths.length === 0 && report.files === 0) {
        yield* note(printable(`No transcripts in ${usualFolders().join(", ")}. Name the folder that holds them.`));
      }
      if (json) return yield* printJson(report);
      for (const skip of report.skipped.slice(0, SHOWN_SKIPS))
        yield* note(printable(`skipped ${new InputError(skip).message}`));
      yield* print(importSummary(report));
    }),
});

export const redactCommand: CliCommand = defineCommand({
  summary: "Mask the secrets in what is already stored",
  examples: ["recallgate redact --dry-run", "recallgate redact --project shop"],
  config: {
    project: Flag.optional("project", text("NAME"), "Only this project"),
    all: Flag.switch("all", "Every project (the default)"),
    dryRun: Flag.switch("dry-run", "Only count the secrets"),
    store: storeOption,
    json: jsonOption,
  },
  handler: ({ project, all, dryRun, store, json }) =>
    Effect.gen(function* () {
      if (all && project !== undefined) return yield* new InputError({ reason: "give --project or --all, not both" });
      const archive = yield* connectArchive({ store });
      const result = yield* archive.redact({ dryRun, ...(project !== undefined && { project: projectName(project) }) });
      if (json) return yield* printJson(result);
      const secrets = `${counted(result.redacted, "secret")} in ${counted(result.documents, "document version")}`;
      yield* print(`${dryRun ? "Would redact" : "Redacted"} ${secrets}.`);
    }),
});
