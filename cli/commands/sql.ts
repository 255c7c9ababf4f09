/** `recallgate sql`: a DuckDB query over every stored run. */
import * as Args from "@effect/cli/Args";
import * as Options from "@effect/cli/Options";
import { Effect, Option, Record } from "effect";
import { InputError } from "../../schemas/input-error.js";
import { runQuery } from "../../stages/analysis/query.js";
import { type CliCommand, defineCommand } from "../command.js";
import { jsonOption, outOption } from "../options.js";
import { printStream } from "../output.js";
import { RESULT_FORMATS } from "../result-formats.js";

export const command: CliCommand = defineCommand({
  summary: "Query the stored runs with DuckDB SQL",
  examples: [
    `recallgate sql "SELECT run_id, id, value, threshold FROM gates WHERE status = 'fail'"`,
    `recallgate sql "FROM metrics WHERE metric = 'recall@3'" --format csv`,
  ],
  config: {
    query: Args.text({ name: "query" }).pipe(
      Args.withDescription("SQL over the views runs, cases, case_metrics, metrics, gates and timings"),
    ),
    out: outOption,
    format: Options.choice("format", Record.keys(RESULT_FORMATS)).pipe(
      Options.withDescription("How to print the rows (default: table)"),
      Options.optional,
    ),
    json: jsonOption,
  },
  handler: ({ query, out, format: asked, json }) =>
    Effect.gen(function* () {
      const format = Option.getOrElse(asked, () => (json ? "json" : "table"));
      if (json && format !== "json") {
        return yield* new InputError({ reason: `--json and --format ${format} contradict each other; give one` });
      }
      const result = yield* runQuery(out, query);
      yield* printStream(RESULT_FORMATS[format](result, process.stdout.isTTY));
    }),
});
