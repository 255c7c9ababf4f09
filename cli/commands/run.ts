/** The commands that run a pipeline: `run`, `eval` and `bench`. */
import { Effect } from "effect";
import { backendNames } from "../../pipelines/plan/backends.js";
import { recordHost } from "../../stages/harness/environment.js";
import { askedMetrics, askingOptions, requireSoundAnswers } from "../asking.js";
import { runAndAttest } from "../attest.js";
import { type CliCommand, defineCommand } from "../command.js";
import { clusterOption, jsonOption, outOption, pipelineName } from "../options.js";
import { note, print, printJson } from "../output.js";
import { Argument, Flag, text } from "../parameters.js";
import {
  allowPartialOption,
  backendOption,
  configOption,
  keepTextOption,
  labelOption,
  onlyOption,
  referenceOption,
  reposOption,
  runAndEnforce,
  runIdOption,
  runWithProgress,
  scalesOption,
  summaryOf,
  thresholdsOption,
  timeoutOption,
  verboseOption,
} from "../pipeline.js";
import { readingOptions } from "../reading.js";
import { printable } from "../table.js";

export const runCommand: CliCommand = defineCommand({
  summary: "Run the test cases and decide the gates; exit 1 if one fails",
  examples: [
    "recallgate run quick --allow-partial",
    "recallgate run nightly --scale 100k --only retrieval --run-id friday",
    "recallgate run release --evidence-dir ~/evidence/1.4.0",
  ],
  config: {
    pipeline: Argument.required(pipelineName, "quick runs at 10k windows, the others at every scale"),
    scales: scalesOption,
    datasets: Flag.repeated("dataset", text("PATH"), "Also evaluate this data set, in any form that eval takes"),
    reading: readingOptions,
    backends: backendOption,
    repos: reposOption,
    timeout: timeoutOption,
    ...askingOptions,
    config: configOption,
    only: onlyOption,
    thresholds: thresholdsOption,
    reference: referenceOption,
    evidenceDir: Flag.optional(
      "evidence-dir",
      text("DIR"),
      "For release: run the held-out cases too, and keep the evidence in this new folder",
    ),
    allowPartial: allowPartialOption,
    runId: runIdOption,
    labels: labelOption,
    keepText: keepTextOption,
    cluster: clusterOption,
    out: outOption,
    verbose: verboseOption,
    json: jsonOption,
  },
  handler: ({ evidenceDir, ...request }) => {
    if (evidenceDir !== undefined) return runAndAttest(request, evidenceDir);
    const warning = "without --evidence-dir this is a rehearsal: it runs no held-out case and attests nothing";
    return Effect.zipRight(request.pipeline === "release" ? note(warning) : Effect.void, runAndEnforce(request));
  },
});

export const evalCommand: CliCommand = defineCommand({
  summary: "Measure backends on one data set, without gates",
  examples: [
    "recallgate eval --dataset locomo10.json --backend archive",
    'recallgate eval --dataset questions.csv --documents docs --backend "cmd:python3 backend.py"',
  ],
  config: {
    dataset: Flag.required(
      "dataset",
      text("PATH"),
      "A name from datasets list or the configuration, a table of questions, a suite, or a public data set's files",
    ),
    reading: readingOptions,
    backends: backendOption,
    timeout: timeoutOption,
    ...askingOptions,
    repos: reposOption,
    config: configOption,
    runId: runIdOption,
    labels: labelOption,
    keepText: keepTextOption,
    cluster: clusterOption,
    out: outOption,
    verbose: verboseOption,
    json: jsonOption,
  },
  handler: ({ json, dataset, ...request }) =>
    Effect.gen(function* () {
      const outcome = yield* runWithProgress({ ...request, pipeline: "eval", datasets: [dataset] });
      const { runId, results, suites } = outcome.report;
      // A script finds a backend under what it typed. The run's files keep no command line.
      const typed = new Map(Array.from(backendNames(request.backends), ([given, name]) => [name, given]));
      const backends = Object.fromEntries(
        results.map(({ suite: _suite, scale: _scale, backend, ...result }) => [typed.get(backend) ?? backend, result]),
      );
      const summary = askedMetrics(outcome.report, request.metrics) + summaryOf(outcome);
      yield* json ? printJson({ runId, backends, dataset: suites[0] }) : print(summary);
      yield* requireSoundAnswers(outcome.report);
    }),
});

export const benchCommand: CliCommand = defineCommand({
  summary: "Measure the archive's speed, memory and disk against SQLite and tantivy",
  examples: [
    "recallgate bench --allow-partial",
    "recallgate bench --scale 100k --scale 1m",
    "recallgate bench --record-host",
  ],
  config: {
    scales: scalesOption,
    only: onlyOption,
    thresholds: thresholdsOption,
    config: configOption,
    allowPartial: allowPartialOption,
    recording: Flag.switch(
      "record-host",
      "Require the absolute times on this machine from now on; runs only with --scale",
    ),
    runId: runIdOption,
    labels: labelOption,
    cluster: clusterOption,
    out: outOption,
    verbose: verboseOption,
    json: jsonOption,
  },
  handler: ({ recording, ...request }) =>
    Effect.gen(function* () {
      if (recording) {
        const record = yield* recordHost;
        yield* note(printable(`This machine is the benchmark host until ${record} is deleted.`));
        if (request.scales.length === 0) return yield* request.json ? printJson({ record }) : Effect.void;
      }
      yield* runAndEnforce({ ...request, pipeline: "bench", keepText: false });
    }),
});
