/** `recallgate run`: a pipeline, from corpus to gate report. */
import * as Args from "@effect/cli/Args";
import * as Options from "@effect/cli/Options";
import { Effect, Option } from "effect";
import { Scale } from "../../schemas/evaluation/measurement.js";
import type { Report } from "../../schemas/evaluation/report.js";
import { type CliCommand, defineCommand } from "../command.js";
import { jsonOption, outOption } from "../options.js";
import { print, printJson } from "../output.js";
import { backendOption, keepTextOption, reposOption, runIdOption, runWithProgress, summaryOf } from "../pipeline.js";

const PIPELINES = ["quick", "nightly", "release"] as const;

const enforce = ({ status, gates }: Report, allowPartial: boolean): Effect.Effect<void, Error> => {
  if (status === "fail") {
    const failed = new Set(gates.filter((gate) => gate.required && gate.status === "fail").map(({ id }) => id));
    return Effect.fail(new Error(`failed: ${[...failed].join(", ")}`));
  }
  if (status === "pass" || allowPartial) return Effect.void;
  const cause = gates.some(({ required }) => required)
    ? "required gates are not measured"
    : "no chosen gate is required";
  return Effect.fail(new Error(`the run is partial: ${cause}; --allow-partial accepts that`));
};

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
    scales: Options.choice("scale", Scale.literals).pipe(
      Options.withDescription("Run at this corpus size, in windows"),
      Options.repeated,
    ),
    datasets: Options.text("dataset").pipe(
      Options.withPseudoName("PATH"),
      Options.withDescription("Also evaluate a suite, a LoCoMo or LongMemEval file or a BEIR folder"),
      Options.repeated,
    ),
    backends: backendOption,
    repos: reposOption,
    only: Options.text("only").pipe(
      Options.withPseudoName("GATE-PREFIX"),
      Options.withDescription("Decide only the gates whose id starts so"),
      Options.repeated,
    ),
    thresholds: Options.text("thresholds").pipe(
      Options.withPseudoName("FILE"),
      Options.withDescription("Thresholds that replace the packaged ones"),
      Options.optional,
      Options.map(Option.getOrUndefined),
    ),
    allowPartial: Options.boolean("allow-partial").pipe(
      Options.withDescription("Exit 0 although required gates are not measured"),
    ),
    runId: runIdOption,
    keepText: keepTextOption,
    out: outOption,
    json: jsonOption,
  },
  handler: ({ json, allowPartial, ...request }) =>
    Effect.gen(function* () {
      const outcome = yield* runWithProgress(request);
      yield* json ? printJson(outcome.report) : print(summaryOf(outcome));
      yield* enforce(outcome.report, allowPartial);
    }),
});
