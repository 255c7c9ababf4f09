/** `recallgate trec`: a run as TREC files, for trec_eval and the tools that read its formats. */
import * as Args from "@effect/cli/Args";
import * as Options from "@effect/cli/Options";
import { Effect } from "effect";
import { nameOf } from "../../analysis/history.js";
import { namedRun } from "../../analysis/named-run.js";
import { exportTrec } from "../../analysis/trec-export.js";
import { counted } from "../amounts.js";
import { type CliCommand, defineCommand } from "../command.js";
import { jsonOption, outOption } from "../options.js";
import { note, print, printJson } from "../output.js";
import { printable, table } from "../table.js";

export const command: CliCommand = defineCommand({
  summary: "Export a run's rankings as TREC judgements and results",
  examples: ["recallgate trec latest --output trec"],
  config: {
    run: Args.text({ name: "run" }).pipe(
      Args.withDescription("An id, a run's folder, latest, previous or last-passing"),
    ),
    output: Options.text("output").pipe(
      Options.withPseudoName("DIR"),
      Options.withDescription("Gets a .qrels and a .run file for each suite, backend and scale"),
    ),
    out: outOption,
    json: jsonOption,
  },
  handler: ({ run, output, out, json }) =>
    Effect.gen(function* () {
      const source = yield* namedRun(out, run);
      const files = yield* exportTrec(source, output);
      for (const file of files.filter(({ inexact }) => inexact > 0)) {
        const cause = `in ${counted(file.inexact, "case")} one hit holds several pieces of evidence`;
        yield* note(printable(`${nameOf(file)}: ${cause}; TREC can credit only one, so some metrics are lower there`));
      }
      const rows = files.map((file) => [file.queries, file.qrels, file.run]);
      yield* json ? printJson({ runId: source.run.runId, files }) : print(table(["queries", "qrels", "run"], rows));
    }),
});
