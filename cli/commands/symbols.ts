/** `recallgate symbols`: what became of each symbol since a commit. */
import * as Args from "@effect/cli/Args";
import { Effect } from "effect";
import { openCompiler } from "../../api/compiler.js";
import { labelOf } from "../../compiler/memory/evidence.js";
import { type CliCommand, defineCommand } from "../command.js";
import { repoOption } from "../compiler-options.js";
import { jsonOption } from "../options.js";
import { print, printJson } from "../output.js";
import { switchOption } from "../store-options.js";
import { table } from "../table.js";

export const command: CliCommand = defineCommand({
  summary: "Show which symbols were modified, moved, renamed, deleted or added",
  examples: ["recallgate symbols HEAD", "recallgate symbols v1.0 v2.0 --json"],
  config: {
    from: Args.text({ name: "FROM" }).pipe(Args.withDescription("The earlier commit")),
    to: Args.text({ name: "TO" }).pipe(
      Args.withDescription("The later one (default: the working tree)"),
      Args.withDefault(undefined),
    ),
    repo: repoOption,
    all: switchOption("all", "List the unchanged symbols too"),
    json: jsonOption,
  },
  handler: ({ json, ...request }) =>
    Effect.gen(function* () {
      const changes = yield* (yield* openCompiler()).symbolChanges(request);
      if (json) return yield* printJson({ changes });
      const rows = changes.map(({ change, before, after, candidates }) => [
        change,
        before && labelOf(before),
        after ? labelOf(after) : candidates.map((candidate) => `${labelOf(candidate)}?`).join(" "),
      ]);
      yield* print(rows.length > 0 ? table(["change", "before", "after"], rows) : "No symbol has changed.");
    }),
});
