/** `recallgate eval`: one data set on each backend, with no gate. */
import * as Options from "@effect/cli/Options";
import { Effect } from "effect";
import { backendNames } from "../../pipelines/plan/backends.js";
import { clusterOption } from "../cluster-option.js";
import { type CliCommand, defineCommand } from "../command.js";
import { jsonOption, outOption } from "../options.js";
import { print, printJson } from "../output.js";
import {
  backendOption,
  configOption,
  keepTextOption,
  reposOption,
  runIdOption,
  runWithProgress,
  summaryOf,
  timeoutOption,
} from "../pipeline.js";

export const command: CliCommand = defineCommand({
  summary: "Measure retrieval on one data set",
  examples: [
    "recallgate eval --dataset locomo10.json --backend archive",
    'recallgate eval --dataset locomo10.json --backend "cmd:python3 backend.py"',
  ],
  config: {
    dataset: Options.text("dataset").pipe(
      Options.withPseudoName("PATH"),
      Options.withDescription(
        "A suite, a LoCoMo or LongMemEval file, a BEIR folder, repository tasks, or a configured name",
      ),
    ),
    backends: backendOption,
    timeout: timeoutOption,
    repos: reposOption,
    config: configOption,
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
      // A script finds a backend under what it typed. The run's files keep no command line.
      const typed = new Map(Array.from(backendNames(request.backends), ([given, name]) => [name, given]));
      const backends = Object.fromEntries(
        results.map(({ backend, cases, errors, metrics }) => [
          typed.get(backend) ?? backend,
          { cases, errors, metrics },
        ]),
      );
      yield* printJson({ runId, backends, dataset: suites[0] });
    }),
});
