/** The commands that turn a run into evidence: `release` and `local-evidence`. */
import { join } from "node:path";
import { Effect } from "effect";
import { ReleaseReport } from "../../schemas/evaluation/evidence.js";
import { InputError } from "../../schemas/input-error.js";
import { writeJson } from "../../text/files.js";
import { enforceRelease, releaseSummary } from "../attest.js";
import { type CliCommand, defineCommand, NegativeResult } from "../command.js";
import { jsonOption, pipelineName, requireWritable } from "../options.js";
import { print, printJson } from "../output.js";
import { Argument, Flag, text } from "../parameters.js";
import {
  allowPartialOption,
  backendOption,
  configOption,
  onlyOption,
  runWithProgress,
  scalesOption,
  thresholdsOption,
  timeoutOption,
  verboseOption,
} from "../pipeline.js";

export const releaseCommand: CliCommand = defineCommand({
  summary: "Validate release evidence and decide every gate again",
  examples: [
    "recallgate release --evidence-dir ~/evidence/1.4.0",
    "recallgate release --evidence-dir ~/evidence/1.4.0 --results evaluation-results.md",
  ],
  config: {
    folder: Flag.required("evidence-dir", text("DIR"), "What run release --evidence-dir wrote"),
    given: Flag.optional("output", text("FILE"), "The final report (default: DIR/release-report.json)"),
    results: Flag.optional("results", text("FILE"), "Also write the aggregates, which are fit to commit, as Markdown"),
    json: jsonOption,
  },
  handler: ({ folder, given, results, json }) =>
    Effect.gen(function* () {
      const { isEvidence, FINAL_REPORT, resultsOf, validate, writeResults } = yield* Effect.promise(async () => ({
        ...(await import("../../release/evidence.js")),
        ...(await import("../../release/validate.js")),
        ...(await import("../../release/results.js")),
      }));
      for (const path of [given, results].filter((path) => path !== undefined)) {
        if (isEvidence(path, folder))
          return yield* new InputError({ path, reason: "would change the evidence; choose another file" });
        yield* requireWritable(path);
      }
      const output = given ?? join(folder, FINAL_REPORT);
      const { report, run } = yield* validate(folder);
      yield* writeJson(output, ReleaseReport, report);
      if (results !== undefined && run !== undefined) yield* writeResults(results, resultsOf(run, report));
      yield* json ? printJson(report) : print(releaseSummary(report, output));
      yield* enforceRelease(report);
    }),
});

export const localEvidenceCommand: CliCommand = defineCommand({
  summary: "Run a pipeline in a disposable folder, and keep only aggregate results",
  examples: ["recallgate local-evidence", "recallgate local-evidence quick --allow-partial"],
  config: {
    pipeline: Argument.withDefault(pipelineName, "Default: release, without held-out cases", "release"),
    output: Flag.withDefault(
      "output",
      text("FILE"),
      "The file to write or replace (default: evaluation-results.md)",
      "evaluation-results.md",
    ),
    scales: scalesOption,
    backends: backendOption,
    timeout: timeoutOption,
    config: configOption,
    only: onlyOption,
    thresholds: thresholdsOption,
    allowPartial: allowPartialOption,
    verbose: verboseOption,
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
      if (status === "fail") return yield* Effect.fail(new NegativeResult({ message: `failed: see ${output}` }));
      if (status === "partial" && !allowPartial)
        return yield* Effect.fail(
          new NegativeResult({
            message: "the run is partial: required gates are not measured; --allow-partial accepts that",
          }),
        );
    }),
});
