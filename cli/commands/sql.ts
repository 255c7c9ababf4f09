/** `recallgate sql`: a DuckDB query over every stored run. */
import * as Args from "@effect/cli/Args";
import * as Options from "@effect/cli/Options";
import { Effect, Either, Option, Record } from "effect";
import { runQuery } from "../../analysis/query.js";
import { savedQueries, type Values, valuesFor } from "../../analysis/saved-queries.js";
import { InputError } from "../../schemas/input-error.js";
import { type CliCommand, defineCommand } from "../command.js";
import { jsonOption, outOption } from "../options.js";
import { print, printJson, printStream } from "../output.js";
import { RESULT_FORMATS } from "../result-formats.js";
import { table } from "../table.js";

const parseValues = (pairs: ReadonlyArray<string>): Either.Either<Values, InputError> => {
  const values = new Map<string, string>();
  for (const pair of pairs) {
    const [, name, value = ""] = /^\$?(\w+)=(.*)$/s.exec(pair) ?? [];
    if (name === undefined) return Either.left(new InputError({ reason: `--param takes NAME=VALUE, not "${pair}"` }));
    if (values.has(name)) return Either.left(new InputError({ reason: `--param ${name} is given more than once` }));
    values.set(name, value);
  }
  return Either.right(Object.fromEntries(values));
};

/** No useful statement is a single word, so a single word is the name of a saved query. */
const resolved = (query: string, given: Values): Either.Either<readonly [string, Values], InputError> => {
  if (!/^[\w.-]+$/.test(query)) {
    const unused = Object.keys(given).find((name) => !new RegExp(`\\$${name}\\b`).test(query));
    if (unused === undefined) return Either.right([query, given]);
    return Either.left(new InputError({ reason: `the query has no $${unused}; in a shell, put it in single quotes` }));
  }
  const all = savedQueries();
  const saved = all.find(({ name }) => name === query);
  if (saved) return Either.map(valuesFor(saved, given), (values) => [saved.sql, values]);
  const names = all.map(({ name }) => name).join(", ");
  return Either.left(new InputError({ reason: `"${query}" is neither SQL nor a saved query; those are ${names}` }));
};

const listSaved = (json: boolean): Effect.Effect<void, Error> => {
  if (json) return printJson(savedQueries());
  const rows = savedQueries().flatMap(({ name, question, parameters }) => [
    [name, question],
    ...parameters.map((one) => ["", `  --param ${one.name}=${one.default ?? "…"}: ${one.meaning}`]),
  ]);
  return print(table([], rows));
};

export const command: CliCommand = defineCommand({
  summary: "Query the stored runs with DuckDB SQL, or run a saved query",
  examples: [
    `recallgate sql "SELECT run_id, id, value, threshold FROM gates WHERE status = 'fail'"`,
    "recallgate sql --list",
    "recallgate sql metric-moves --param metric=mrr --format csv",
  ],
  config: {
    query: Args.text({ name: "query" }).pipe(
      Args.withDescription(
        "A saved query's name, or SQL over runs, cases, case_metrics, case_outcomes, metrics, gates and timings",
      ),
      Args.optional,
    ),
    params: Options.text("param").pipe(
      Options.withPseudoName("NAME=VALUE"),
      Options.withDescription("Bind text to $NAME in the query"),
      Options.repeated,
    ),
    list: Options.boolean("list").pipe(Options.withDescription("List the saved queries and their parameters")),
    out: outOption,
    format: Options.choice("format", Record.keys(RESULT_FORMATS)).pipe(
      Options.withDescription("How to print the rows (default: table)"),
      Options.optional,
    ),
    json: jsonOption,
  },
  handler: ({ query, params, list, out, format: asked, json }) =>
    Effect.gen(function* () {
      const format = Option.getOrElse(asked, () => (json ? "json" : "table"));
      if (json && format !== "json") {
        return yield* new InputError({ reason: `--json and --format ${format} contradict each other; give one` });
      }
      if (list === Option.isSome(query)) return yield* new InputError({ reason: "give either a query or --list" });
      if (Option.isNone(query)) return yield* listSaved(format === "json");
      const [sql, values] = yield* resolved(query.value, yield* parseValues(params));
      const result = yield* runQuery(out, sql, values);
      yield* printStream(RESULT_FORMATS[format](result, process.stdout.isTTY));
    }),
});
