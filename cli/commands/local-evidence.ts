/** `recallgate local-evidence`: a run of which nothing is kept but aggregates. */
import * as Args from "@effect/cli/Args";
import * as Options from "@effect/cli/Options";
import { Effect } from "effect";
import { type CliCommand, defineCommand } from "../command.js";
import { jsonOption } from "../options.js";
import { print, printJson } from "../output.js";
import { requireWritable } from "../output-file.js";
import {
  allowPartialOption,
  backendOption,
  configOption,
  onlyOption,
  runWithProgress,
  scalesOption,
  thresholdsOption,
  timeoutOption,
} from "../pipeline.js";
import { pipelineArgument } from "../pipeline-argument.js";

export const command: CliCommand = defineCommand({
  summary: "Run a pipeline in a disposable folder, and keep only aggregate results",
  examples: ["recallgate local-evidence", "recallgate local-evidence quick --allow-partial"],
  config: {
    pipeline: pipelineArgument.pipe(
      Args.withDescription("Default: release, without held-out cases"),
      Args.withDefault("release" as const),
    ),
    output: Options.text("output").pipe(
      Options.withPseudoName("FILE"),
      Options.withDescription("The file to write or replace (default: evaluation-results.md)"),
      Options.withDefault("evaluation-results.md"),
    ),
    scales: scalesOption,
    backends: backendOption,
    timeout: timeoutOption,
    config: configOption,
    only: onlyOption,
    thresholds: thresholdsOption,
    allowPartial: allowPartialOption,
    json: jsonOption,
  },
  handler: ({ output, allowPartial, json, ...request }) =>
    Effect.gen(function* () {
      const { localEvidence } = yield* Effect.promise(() => import("../../release/local-evidence.js"));
      const { writeResults } = yield* Effect.promise(() => import("../../release/results.js"));
      yield* requireWritable(output);
      const results = yield* localEvidence((out) => runWithProgress({ ...request, out, keepText: false }));
      yield* writeResults(output, results);
      const { status } = results;
      yield* json ? printJson(results) : print(`Local evidence: ${status}. Results: ${output}`);
      if (status === "fail") return yield* Effect.fail(new Error(`failed: see ${output}`));
      if (status === "partial" && !allowPartial)
        return yield* Effect.fail(
          new Error("the run is partial: required gates are not measured; --allow-partial accepts that"),
        );
    }),
});
