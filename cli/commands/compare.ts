/** `recallgate compare`: two runs of the same suites, case by case. */
import * as Args from "@effect/cli/Args";
import * as Options from "@effect/cli/Options";
import { Array as Arrays, Effect } from "effect";
import { compareRuns, DEFAULT_SEED, type Side } from "../../analysis/compare.js";
import { namedRun } from "../../analysis/named-run.js";
import {
  caseChangeTable,
  comparisonLine,
  gateChangeTable,
  metricChangeTable,
  notableChanges,
} from "../../report/comparison-tables.js";
import type { TextTable } from "../../report/tables.js";
import type { RunComparison } from "../../schemas/evaluation/comparison.js";
import { InputError } from "../../schemas/input-error.js";
import { type CliCommand, defineCommand } from "../command.js";
import { jsonOption, outOption } from "../options.js";
import { note, print, printJson } from "../output.js";
import { optionalText } from "../store-options.js";
import { printable, table } from "../table.js";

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

const sideOf = (out: string, word: string): Effect.Effect<Side, Error> =>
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
    const rest = rows.length < limit ? "the others are held out" : "--limit lists more";
    const part = all > rows.length ? ` (${rows.length} of ${all}; ${rest})` : "";
    return rows.length > 0 ? [`${title}${part}\n${table(header, rows)}`] : [];
  };
  const metrics = everyMetric ? comparison.metrics : notableChanges(comparison);
  return [
    ...titled(everyMetric ? "Metrics" : "Metrics that moved", metricChangeTable(metrics)),
    ...titled("Cases that got worse", caseChangeTable(worse), cases.worse),
    ...titled("Cases that got better", caseChangeTable(better), cases.better),
    ...titled("Gates that changed", gateChangeTable(comparison)),
    [...notes.map((text) => `Not compared: ${text}`), comparisonLine(comparison)].map(printable).join("\n"),
  ].join("\n\n");
};

export const command: CliCommand = defineCommand({
  summary: "Compare two runs case by case, with a randomisation test",
  examples: [
    "recallgate compare last-passing latest",
    "recallgate compare latest:sqlite latest:archive --metric ndcg@10",
  ],
  config: {
    before: Args.text({ name: "before" }).pipe(
      Args.withDescription("An id, a run's folder, latest, previous or last-passing; add :BACKEND for one backend"),
    ),
    after: Args.text({ name: "after" }).pipe(Args.withDescription("The run to hold against it, named likewise")),
    suites: Options.text("suite").pipe(
      Options.withPseudoName("NAME"),
      Options.withDescription("Compare only this suite"),
      Options.repeated,
    ),
    metric: optionalText("metric", "NAME", "Compare only this metric"),
    limit: Options.integer("limit").pipe(
      Options.withPseudoName("N"),
      Options.withDescription(`List this many worse and better cases (default: ${LISTED_CASES}; with --json, all)`),
      Options.withDefault(undefined),
    ),
    seed: Options.integer("seed").pipe(
      Options.withPseudoName("N"),
      Options.withDescription(`Of the test's random draws (default: ${DEFAULT_SEED})`),
      Options.withDefault(DEFAULT_SEED),
    ),
    out: outOption,
    json: jsonOption,
  },
  handler: ({ out, json, suites, metric, seed, limit = json ? Number.POSITIVE_INFINITY : LISTED_CASES, ...words }) =>
    Effect.gen(function* () {
      if (limit < 0) return yield* new InputError({ reason: "--limit must be 0 or more" });
      const [before, after] = [yield* sideOf(out, words.before), yield* sideOf(out, words.after)];
      if ((before.backend === undefined) !== (after.backend === undefined))
        return yield* new InputError({ reason: "name a backend for both runs, or for neither" });
      for (const { run } of [before, after]) {
        const names = run.results.map(({ suite }) => suite);
        yield* Effect.forEach(suites, (suite) => requireKnown("suite", suite, names, run));
        const metrics = run.results.flatMap((result) => Object.keys(result.metrics));
        yield* requireKnown("metric", metric, metrics, run);
      }

      const { comparison, conflicts } = yield* compareRuns(before, after, { seed, limit, metric, suites });
      const runs = `runs ${comparison.before} and ${comparison.after}`;
      if (conflicts.length > 0) {
        const remedy = comparison.cases.paired > 0 ? "; choose the suites that are the same with --suite" : "";
        return yield* new InputError({ reason: `${runs} are of different suites: ${conflicts.join("; ")}${remedy}` });
      }
      if (comparison.cases.paired === 0) {
        const reason = `${runs} have no cases of the same suite, backend and scale: ${comparison.notes.join("; ")}`;
        return yield* new InputError({ reason: `${reason}\nTo compare two backends, name each as RUN:BACKEND` });
      }
      if (before.run.runId === after.run.runId && before.out === after.out && before.backend === after.backend)
        yield* note(
          `Both names stand for run ${before.run.runId}, so nothing can differ. "previous" is the run before the latest.`,
        );
      yield* json ? printJson(comparison) : print(described(comparison, metric !== undefined, limit));
    }),
});
