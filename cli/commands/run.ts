/** `recallgate run`: a pipeline, from corpus to gate report. */
import * as Args from "@effect/cli/Args";
import * as Options from "@effect/cli/Options";
import { Effect } from "effect";
import { runAndAttest } from "../attest.js";
import { clusterOption } from "../cluster-option.js";
import { type CliCommand, defineCommand } from "../command.js";
import { jsonOption, outOption } from "../options.js";
import { note } from "../output.js";
import {
  allowPartialOption,
  backendOption,
  configOption,
  keepTextOption,
  onlyOption,
  reposOption,
  runAndEnforce,
  runIdOption,
  scalesOption,
  thresholdsOption,
  timeoutOption,
} from "../pipeline.js";
import { pipelineArgument } from "../pipeline-argument.js";

export const command: CliCommand = defineCommand({
  summary: "Run a pipeline and decide its gates",
  examples: [
    "recallgate run quick --allow-partial",
    "recallgate run nightly --scale 100k --only retrieval --run-id friday",
    "recallgate run release --evidence-dir ~/evidence/1.4.0",
  ],
  config: {
    pipeline: pipelineArgument.pipe(Args.withDescription("quick runs at 10k windows, the others at every scale")),
    scales: scalesOption,
    datasets: Options.text("dataset").pipe(
      Options.withPseudoName("PATH"),
      Options.withDescription("Also evaluate this data set, in any form that eval takes"),
      Options.repeated,
    ),
    backends: backendOption,
    repos: reposOption,
    timeout: timeoutOption,
    config: configOption,
    only: onlyOption,
    thresholds: thresholdsOption,
    evidenceDir: Options.text("evidence-dir").pipe(
      Options.withPseudoName("DIR"),
      Options.withDescription("For release: run the held-out cases too, and keep the evidence in this new folder"),
      Options.withDefault(undefined),
    ),
    allowPartial: allowPartialOption,
    runId: runIdOption,
    keepText: keepTextOption,
    cluster: clusterOption,
    out: outOption,
    json: jsonOption,
  },
  handler: ({ evidenceDir, ...request }) => {
    if (evidenceDir !== undefined) return runAndAttest(request, evidenceDir);
    const warning = "without --evidence-dir this is a rehearsal: it runs no held-out case and attests nothing";
    return Effect.zipRight(request.pipeline === "release" ? note(warning) : Effect.void, runAndEnforce(request));
  },
});
