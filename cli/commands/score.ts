/** `recallgate score`: the metrics of a TREC run, equal to trec_eval's. */

import { Effect } from "effect";
import { ENGINES, scoreCases } from "../../analysis/recompute.js";
import { readQrels, readRun, trecCases } from "../../datasets/trec.js";
import { InputError } from "../../schemas/input-error.js";
import { type Metrics, MetricTotals } from "../../scoring/metrics.js";
import { metricsOption } from "../asking.js";
import { type CliCommand, defineCommand } from "../command.js";
import { jsonOption } from "../options.js";
import { note, print, printJson } from "../output.js";
import { Argument, choice, Flag, integer, text } from "../parameters.js";
import { table } from "../table.js";

/** As C prints it: a value exactly halfway, which is an odd number of 32nds, goes to the even digit. */
const fourDecimals = (value: number): string =>
  ((value * 32) % 2 === 1 ? Math.round(value * 5000) / 5000 : value).toFixed(4);

const rowsOf = ([query, metrics]: readonly [string, Metrics]): Array<Array<string>> =>
  Object.entries(metrics).map(([metric, value]) => [metric, query, fourDecimals(value)]);

export const scoreCommand: CliCommand = defineCommand({
  summary: "Score a TREC run against its judgements, as trec_eval does",
  examples: ["recallgate score qrels.txt run.txt", "recallgate score qrels.txt run.txt --per-query --complete --json"],
  config: {
    qrels: Argument.required(text("QRELS"), "Judgements: query, iteration, document, relevance"),
    run: Argument.required(text("RUN"), "Results: query, iteration, document, rank, score, tag"),
    perQuery: Flag.switch("per-query", "Also give the metrics of each query"),
    complete: Flag.switch("complete", "Count a judged query that the run lacks as zero, instead of leaving it out"),
    minRelevance: Flag.withDefault(
      "min-relevance",
      integer("N"),
      "The lowest grade that is relevant; nDCG ignores it (default: 1)",
      1,
    ),
    extra: metricsOption,
    engine: Flag.withDefault(
      "engine",
      choice(ENGINES),
      "Which implementation computes the metrics (default: typescript)",
      ENGINES[0],
    ),
    json: jsonOption,
  },
  handler: ({ qrels, run: runPath, perQuery, complete, minRelevance, extra, engine, json }) =>
    Effect.gen(function* () {
      if (minRelevance < 0) {
        return yield* new InputError({ reason: "--min-relevance must be 0 or more: a negative grade means unjudged" });
      }
      const judgements = yield* readQrels(qrels);
      const run = yield* readRun(runPath);
      const unjudged = [...run.keys()].filter((query) => !judgements.has(query)).length;
      const unanswered = judgements.size - (run.size - unjudged);
      if (unjudged === run.size && !complete) {
        const [[asked], [judged]] = [run.keys(), judgements.keys()];
        const reason = `none of its queries is judged in ${qrels}; its ids look like "${asked}", the judged ones like "${judged}"`;
        return yield* new InputError({ path: runPath, reason });
      }
      if (unjudged > 0) yield* note(`Queries of the run without judgements, left out: ${unjudged}`);
      if (unanswered > 0 && !complete) {
        yield* note(`Judged queries that the run lacks, left out: ${unanswered} (--complete counts them as zero)`);
      }

      const scores = yield* scoreCases(trecCases(judgements, run, complete), engine, { minRelevance, extra });
      const metrics = [...scores.values()].reduce((means, each) => means.add(each), new MetricTotals()).values();
      const lacking = extra.find((name) => !(name in metrics));
      if (lacking !== undefined)
        return yield* new InputError({ reason: `${lacking} needs more than TREC files hold; evaluate a suite for it` });
      if (json) {
        return yield* printJson({
          metrics,
          queries: scores.size,
          ...(perQuery && { perQuery: Object.fromEntries(scores) }),
        });
      }
      const rows = [...(perQuery ? scores : []), ["all", metrics] as const].flatMap(rowsOf);
      yield* print(table(["metric", "query", "value"], [...rows, ["queries", "all", scores.size]]));
    }),
});
