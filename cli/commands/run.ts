/** `recallgate run`: a pipeline, from corpus to gate report. */
import * as Args from "@effect/cli/Args";
import * as Options from "@effect/cli/Options";
import { clusterOption } from "../cluster-option.js";
import { type CliCommand, defineCommand } from "../command.js";
import { jsonOption, outOption } from "../options.js";
import {
  allowPartialOption,
  backendOption,
  keepTextOption,
  onlyOption,
  reposOption,
  runAndEnforce,
  runIdOption,
  scalesOption,
  thresholdsOption,
} from "../pipeline.js";

const PIPELINES = ["quick", "nightly", "release"] as const;

export const command: CliCommand = defineCommand({
  summary: "Run a pipeline and decide its gates",
  examples: [
    "recallgate run quick --allow-partial",
    "recallgate run nightly --scale 100k --only retrieval --run-id friday",
  ],
  config: {
    pipeline: Args.choice(
      PIPELINES.map((name): [string, typeof name] => [name, name]),
      { name: "pipeline" },
    ).pipe(Args.withDescription("quick runs at 10k windows, the others at every scale")),
    scales: scalesOption,
    datasets: Options.text("dataset").pipe(
      Options.withPseudoName("PATH"),
      Options.withDescription("Also evaluate a suite, a LoCoMo or LongMemEval file or a BEIR folder"),
      Options.repeated,
    ),
    backends: backendOption,
    repos: reposOption,
    only: onlyOption,
    thresholds: thresholdsOption,
    allowPartial: allowPartialOption,
    runId: runIdOption,
    keepText: keepTextOption,
    cluster: clusterOption,
    out: outOption,
    json: jsonOption,
  },
  handler: runAndEnforce,
});
