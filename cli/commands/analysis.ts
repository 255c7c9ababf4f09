/** The commands that work on stored runs: `sql`, `compare`, `trec` and `prune`. */

import { Array as Arrays, Effect, Either, Record, Stream } from "effect";
import { compareRuns, DEFAULT_SEED, type Side } from "../../analysis/compare.js";
import { type NamedRun, namedRun, nameOf } from "../../analysis/history.js";
import { caveatsOf } from "../../analysis/pairing.js";
import { type QueryValues, requireFolder, runQuery, savedQueries, valuesFor } from "../../analysis/query.js";
import { exportTrec } from "../../analysis/trec-export.js";
import { recordInspection, watchRows } from "../../pipelines/inspection.js";
import { prune } from "../../pipelines/prune.js";
import { comparedErrorLines, provenanceChangeTable, tagChangeTable } from "../../report/findings.js";
import type { TextTable } from "../../report/text.js";
import {
  caseChangeTable,
  comparisonLine,
  gateChangeTable,
  metricChangeTable,
  notableChanges,
} from "../../report/text.js";
import { isSearchMetric } from "../../schemas/evaluation/metric-names.js";
import type { RunComparison } from "../../schemas/evaluation/report.js";
import { InputError } from "../../schemas/input-error.js";
import { sum } from "../../scoring/statistics.js";
import type { FileError } from "../../text/files.js";
import { type CliCommand, defineCommand, type ReportedError } from "../command.js";
import { jsonOption, outOption, parseDays } from "../options.js";
import { note, noteAll, print, printJson, printStream } from "../output.js";
import { Argument, type CliParameter, choice, Flag, integer, text } from "../parameters.js";
import { RESULT_FORMATS } from "../result-formats.js";
import { counted, mebibytes, printable, table } from "../table.js";

const parseValues = (pairs: ReadonlyArray<string>): Either.Either<QueryValues, InputError> => {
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
const resolved = (query: string, given: QueryValues): Either.Either<readonly [string, QueryValues], InputError> => {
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

const listSaved = (json: boolean): Effect.Effect<void, FileError> => {
  if (json) return printJson(savedQueries());
  const rows = savedQueries().flatMap(({ name, question, parameters }) => [
    [name, question],
    ...parameters.map((one) => ["", `  --param ${one.name}=${one.default ?? "…"}: ${one.meaning}`]),
  ]);
  return print(table([], rows));
};

export const sqlCommand: CliCommand = defineCommand({
  summary: "Query the stored runs with DuckDB SQL, or run a saved query",
  examples: [
    `recallgate sql "SELECT run_id, id, value, threshold FROM gates WHERE status = 'fail'"`,
    "recallgate sql --list",
    "recallgate sql metric-moves --param metric=mrr --format csv",
  ],
  config: {
    query: Argument.optional(
      text("QUERY"),
      "A saved query's name, or SQL over runs, cases, case_metrics, case_outcomes, metrics, gates and timings",
    ),
    params: Flag.repeated("param", text("NAME=VALUE"), "Bind text to $NAME in the query"),
    list: Flag.switch("list", "List the saved queries and their parameters"),
    out: outOption,
    format: Flag.optional("format", choice(Record.keys(RESULT_FORMATS)), "How to print the rows (default: table)"),
    json: jsonOption,
  },
  handler: ({ query, params, list, out, format: asked, json }) =>
    Effect.gen(function* () {
      const format = asked ?? (json ? "json" : "table");
      if (json && format !== "json") {
        return yield* new InputError({ reason: `--json and --format ${format} contradict each other; give one` });
      }
      if (list === (query !== undefined)) return yield* new InputError({ reason: "give either a query or --list" });
      if (query === undefined) return yield* listSaved(format === "json");
      const [sql, values] = yield* resolved(query, yield* parseValues(params));
      const { columns, rows: all } = yield* runQuery(out, sql, values);
      const watch = yield* watchRows(out, { sql, values: Object.values(values) });
      const rows = Stream.mapChunksEffect(all, (some) => Effect.as(Effect.flatMap(watch(some), noteAll), some));
      yield* printStream(RESULT_FORMATS[format]({ columns, rows }, process.stdout.isTTY));
    }),
});

const LISTED_CASES = 20;

/** No id holds a colon. One that a slash follows belongs to a Windows path. */
const RUN_AND_BACKEND = /^(.+?):(?![\\/])(.+)$/s;

const requireKnown = (
  what: string,
  name: string | undefined,
  known: ReadonlyArray<string>,
  { runId }: Side["run"],
): Effect.Effect<void, InputError> =>
  name === undefined || known.includes(name)
    ? Effect.void
    : new InputError({ reason: `run ${runId} has no ${what} "${name}"; it has ${Arrays.dedupe(known).join(", ")}` });

export const sideOf = (out: string, word: string): Effect.Effect<Side & NamedRun, ReportedError> =>
  Effect.gen(function* () {
    const [, name = word, backend] = RUN_AND_BACKEND.exec(word) ?? [];
    const named = yield* namedRun(out, name);
    const backends = named.run.results.map((result) => result.backend);
    yield* requireKnown("backend", backend, backends, named.run);
    return { ...named, backend };
  });

const described = (comparison: RunComparison, everyMetric: boolean, limit: number): string => {
  const { cases, worse, better, notes } = comparison;
  const titled = (title: string, { header, rows }: TextTable, all = rows.length): ReadonlyArray<string> => {
    const rest = rows.length < limit ? "the others are held out; --held-out inspects them" : "--limit lists more";
    const part = all > rows.length ? ` (${rows.length} of ${all}; ${rest})` : "";
    return rows.length > 0 ? [`${title}${part}\n${table(header, rows)}`] : [];
  };
  const metrics = everyMetric ? comparison.metrics : notableChanges(comparison);
  return [
    ...titled("The two runs", provenanceChangeTable(comparison)),
    ...titled(everyMetric ? "Metrics" : "Metrics that moved", metricChangeTable(metrics)),
    ...titled("By tag", tagChangeTable(comparison)),
    ...titled("Cases that got worse", caseChangeTable(worse), cases.worse),
    ...titled("Cases that got better", caseChangeTable(better), cases.better),
    ...titled("Gates that changed", gateChangeTable(comparison)),
    [
      ...comparedErrorLines(comparison),
      ...notes.map((text) => `Not compared: ${text}`),
      ...comparison.pairing.flatMap((result) => caveatsOf(result).map((text) => `Note: in ${nameOf(result)}, ${text}`)),
      comparisonLine(comparison),
    ]
      .map(printable)
      .join("\n"),
  ].join("\n\n");
};

export const compareCommand: CliCommand = defineCommand({
  summary: "Compare two runs case by case, with a randomisation test",
  examples: [
    "recallgate compare last-passing latest",
    "recallgate compare latest:sqlite latest:archive --metric ndcg@10",
  ],
  config: {
    before: Argument.required(
      text("BEFORE"),
      "An id, a run's folder, latest, previous or last-passing; add :BACKEND for one backend",
    ),
    after: Argument.required(text("AFTER"), "The run to compare with it, named in the same way"),
    suites: Flag.repeated("suite", text("NAME"), "Compare only this suite"),
    metric: Flag.optional("metric", text("NAME"), "Compare only this metric"),
    limit: Flag.optional(
      "limit",
      integer("N"),
      `List this many worse and better cases (default: ${LISTED_CASES}; with --json, all)`,
    ),
    heldOut: Flag.switch("held-out", "List held-out cases too, after which they no longer count as held-out"),
    seed: Flag.withDefault(
      "seed",
      integer("N"),
      `The seed of the test's random draws (default: ${DEFAULT_SEED})`,
      DEFAULT_SEED,
    ),
    out: outOption,
    json: jsonOption,
  },
  handler: ({
    out,
    json,
    suites,
    metric,
    seed,
    heldOut,
    limit = json ? Number.POSITIVE_INFINITY : LISTED_CASES,
    ...words
  }) =>
    Effect.gen(function* () {
      if (limit < 0) return yield* new InputError({ reason: "--limit must be 0 or more" });
      const [before, after] = [yield* sideOf(out, words.before), yield* sideOf(out, words.after)];
      if ((before.backend === undefined) !== (after.backend === undefined))
        return yield* new InputError({ reason: "name a backend for both runs, or for neither" });
      for (const { run } of [before, after]) {
        const names = run.results.map(({ suite }) => suite);
        yield* Effect.forEach(suites, (suite) => requireKnown("suite", suite, names, run));
        const metrics = run.results.flatMap((result) => Object.keys(result.metrics));
        if (!isSearchMetric(metric ?? "")) yield* requireKnown("metric", metric, metrics, run);
      }

      const { comparison, conflicts } = yield* compareRuns(before, after, { seed, limit, metric, suites, heldOut });
      const runs = `runs ${comparison.before} and ${comparison.after}`;
      if (conflicts.length > 0) {
        const remedy = comparison.cases.paired > 0 ? "; choose the suites that are the same with --suite" : "";
        return yield* new InputError({ reason: `${runs} are of different suites: ${conflicts.join("; ")}${remedy}` });
      }
      if (comparison.cases.paired === 0) {
        if (comparison.pairing.length > 0)
          return yield* new InputError({ reason: `the cases that ${runs} share have no metric ${metric}` });
        const reason = `${runs} have no cases of the same suite, backend and scale: ${comparison.notes.join("; ")}`;
        return yield* new InputError({ reason: `${reason}\nTo compare two backends, name each as RUN:BACKEND` });
      }
      if (before.run.runId === after.run.runId && before.out === after.out && before.backend === after.backend)
        yield* note(
          `Both names stand for run ${before.run.runId}, so nothing can differ. "previous" is the run before the latest.`,
        );
      const listed = Arrays.dedupe([...comparison.worse, ...comparison.better].map(({ suite }) => suite));
      const shown = [before, after].flatMap(({ out, run }) =>
        listed.map((suite) => ({ out, runId: run.runId, suite })),
      );
      yield* noteAll(yield* recordInspection(shown));
      yield* json ? printJson(comparison) : print(described(comparison, metric !== undefined, limit));
    }),
});

export const trecCommand: CliCommand = defineCommand({
  summary: "Export a run's rankings as TREC judgements and results",
  examples: ["recallgate trec latest --output trec"],
  config: {
    run: Argument.required(text("RUN"), "An id, a run's folder, latest, previous or last-passing"),
    output: Flag.required(
      "output",
      text("DIR"),
      "The folder for a .qrels and a .run file of each suite, backend and scale",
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

const WHY = {
  "last-passing": "later runs are compared with it (--last-passing deletes it too)",
  unfinished: "it is not finished (--unfinished deletes it too, unless it is running)",
  running: "it is running",
};

const flag = (name: string, description: string): CliParameter<boolean> => Flag.switch(name, description);

export const pruneCommand: CliCommand = defineCommand({
  summary: "Delete old runs",
  examples: ["recallgate prune --keep 30 --dry-run", "recallgate prune --older-than 90d --cases-only"],
  config: {
    keep: Flag.optional("keep", integer("N"), "Keep the newest N runs of each pipeline"),
    olderThan: Flag.optional("older-than", text("AGE"), "Keep the runs that are younger than this, such as 90d"),
    casesOnly: flag("cases-only", "Delete only the case records; reports, metrics, gates and trends stay"),
    lastPassing: flag("last-passing", "Do not spare the last passing runs"),
    unfinished: flag("unfinished", "Also delete runs that were stopped, and could be resumed"),
    dryRun: flag("dry-run", "Say what would go, and delete nothing"),
    out: outOption,
    json: jsonOption,
  },
  handler: ({ olderThan, json, ...pruning }) =>
    Effect.gen(function* () {
      const { keep, out, dryRun, casesOnly } = pruning;
      if (keep === undefined && olderThan === undefined)
        return yield* new InputError({ reason: "say what to keep, with --keep N, --older-than AGE or both" });
      if (keep !== undefined && keep < 0) return yield* new InputError({ reason: "--keep must be 0 or more" });
      const olderThanDays = olderThan === undefined ? undefined : yield* parseDays(olderThan);
      yield* requireFolder(out);
      const { removed, spared } = yield* prune({ ...pruning, olderThanDays });
      const bytes = sum(removed.map((run) => run.bytes));
      if (json) return yield* printJson({ removed, spared, bytes, dryRun });
      const done = `${dryRun ? "Would delete" : "Deleted"} ${casesOnly ? "the case records of " : ""}`;
      yield* print(
        [
          ...removed.map(({ runId }) => `${done}${runId}`),
          ...spared.map(({ runId, reason }) => `Kept ${runId}: ${WHY[reason]}`),
          `${done}${counted(removed.length, "run")}, ${mebibytes(bytes)}`,
        ].join("\n"),
      );
    }),
});
