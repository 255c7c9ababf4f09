/** `recallgate eval`: one data set on each backend, with no gate. */
import * as Options from "@effect/cli/Options";
import { Effect } from "effect";
import { clusterOption } from "../cluster-option.js";
import { type CliCommand, defineCommand } from "../command.js";
import { jsonOption, outOption } from "../options.js";
import { print, printJson } from "../output.js";
import { backendOption, keepTextOption, reposOption, runIdOption, runWithProgress, summaryOf } from "../pipeline.js";

export const command: CliCommand = defineCommand({
  summary: "Measure retrieval on one data set",
  examples: ["recallgate eval --dataset locomo10.json --backend archive"],
  config: {
    dataset: Options.text("dataset").pipe(
      Options.withPseudoName("PATH"),
      Options.withDescription("A suite, a LoCoMo or LongMemEval file, a BEIR folder or repository tasks"),
    ),
    backends: backendOption,
    repos: reposOption,
    runId: runIdOption,
    keepText: keepTextOption,
    cluster: clusterOption,
    out: outOption,
    json: jsonOption,
  },
  handler: ({ json, dataset, ...request }) =>
    Effect.gen(function* () {
      const outcome = yield* runWithProgress({ ...request, pipeline: "eval", datasets: [dataset] });
      if (!json) return yield* print(summaryOf(outcome));
      const { runId, results, suites } = outcome.report;
      const backends = Object.fromEntries(
        results.map(({ backend, cases, errors, metrics }) => [backend, { cases, errors, metrics }]),
      );
      yield* printJson({ runId, backends, dataset: suites[0] });
    }),
});
