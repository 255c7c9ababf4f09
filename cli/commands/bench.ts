/** `recallgate bench`: the archive against SQLite, deciding the performance gates. */
import { Effect } from "effect";
import { recordHost } from "../../stages/bench/host.js";
import { clusterOption } from "../cluster-option.js";
import { type CliCommand, defineCommand } from "../command.js";
import { jsonOption, outOption } from "../options.js";
import { note, printJson } from "../output.js";
import {
  allowPartialOption,
  configOption,
  onlyOption,
  runAndEnforce,
  runIdOption,
  scalesOption,
  thresholdsOption,
} from "../pipeline.js";
import { switchOption } from "../store-options.js";
import { printable } from "../table.js";

export const command: CliCommand = defineCommand({
  summary: "Measure the archive's speed, memory and disk against SQLite, at 10k windows unless told otherwise",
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
    recording: switchOption(
      "record-host",
      "Require the absolute times on this machine from now on; runs only with --scale",
    ),
    runId: runIdOption,
    cluster: clusterOption,
    out: outOption,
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
