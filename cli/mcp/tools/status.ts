/** The `status` tool. */
import { Effect, Schema } from "effect";
import { defineTool, type Tool } from "../tool.js";

export const status: Tool = defineTool({
  name: "status",
  description:
    "How much the archive holds over all projects, which project is searched, and whether the latest transcripts are in it.",
  readOnly: true,
  input: Schema.Struct({}),
  run: (_, { archive, project, transcripts }) =>
    Effect.gen(function* () {
      if (transcripts) yield* transcripts.catchUp;
      const { pid, documents, windows, backlog, rssBytes, phase } = yield* archive.status();
      const searched = yield* archive.resolveProject(project);
      return {
        project: searched,
        documents,
        windows,
        backlog,
        phase,
        pid,
        rssBytes,
        transcripts: transcripts?.state() ?? { state: "off" },
      };
    }),
});
