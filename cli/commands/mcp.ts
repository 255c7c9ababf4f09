/** `recallgate mcp`: the archive as tools for an agent. */

import { randomUUID } from "node:crypto";
import { Effect } from "effect";
import { archiveOver, connectCalls } from "../../api/archive.js";
import { compilerOver } from "../../api/compiler.js";
import { listFiles } from "../../api/import/files.js";
import { watchTranscripts } from "../../api/import/import.js";
import { Redactor } from "../../archive/redaction.js";
import { usualFolders } from "../../archive/transcripts/folders.js";
import { fileError } from "../../text/lines.js";
import { type CliCommand, defineCommand } from "../command.js";
import { projectOption, projectOrCurrent, storeOption } from "../options.js";
import { Flag, text } from "../parameters.js";

export const mcpCommand: CliCommand = defineCommand({
  summary: "Serve the archive to an agent over MCP, on stdin and stdout",
  examples: ["claude mcp add --scope user recallgate -- recallgate mcp"],
  config: {
    project: projectOption,
    paths: Flag.repeated(
      "transcripts",
      text("PATH"),
      "Follow this file or folder, instead of the agents' usual folders",
    ),
    noImport: Flag.switch("no-import", "Do not import new transcript lines"),
    keepSecrets: Flag.switch("no-redact", "Store the secrets in transcripts and notes too"),
    store: storeOption,
  },
  handler: ({ paths, noImport, keepSecrets, store, ...flags }) =>
    Effect.gen(function* () {
      const missing = listFiles(paths).unreadable.find(({ named }) => named);
      if (missing) return yield* fileError(missing.path, missing.cause);
      const [{ serve }, { TOOLS }] = yield* Effect.promise(() =>
        Promise.all([import("../mcp/server.js"), import("../mcp/tools.js")]),
      );
      const project = projectOrCurrent(flags.project);
      const call = yield* connectCalls({ store });
      const followed = paths.length > 0 ? paths : usualFolders();
      const redactor = new Redactor();
      const redact = (text: string): string => (keepSecrets ? text : redactor.text(text));
      const archive = archiveOver(call);
      yield* serve(TOOLS, {
        archive,
        compiler: compilerOver(archive, { store, redact }),
        store,
        project,
        session: `mcp:${randomUUID()}`,
        redact,
        transcripts: noImport
          ? undefined
          : yield* watchTranscripts(call, followed, { store, project, redact: !keepSecrets }),
      });
    }),
});
