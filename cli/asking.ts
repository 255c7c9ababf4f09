/** The flags that say how cases are asked and scored, and what `eval` says when not all were answered soundly. */
import { Effect, Schema } from "effect";
import { runErrorLines } from "../report/findings.js";
import { Concurrency, Retries } from "../schemas/evaluation/config.js";
import { METRIC_NAMES, MetricName } from "../schemas/evaluation/metric-names.js";
import { UNKNOWN_ID_RULE } from "../schemas/evaluation/protocol.js";
import type { Report } from "../schemas/evaluation/report.js";
import { NegativeResult } from "./command.js";
import { type CliParameter, decoded, Flag, integer, text } from "./parameters.js";
import { printable, table } from "./table.js";

export const metricsOption: CliParameter<Array<string>> = Flag.repeated(
  "metric",
  decoded(text("NAME"), MetricName),
  "Also report this metric, at any k up to 100, such as recall@20",
);

export const askingOptions = {
  metrics: metricsOption,
  sample: Flag.optional(
    "sample",
    decoded(integer("N"), Schema.Positive, "--sample takes a number of cases, 1 or more"),
    "Ask only this many cases of each data set, and load only the projects that they search",
  ),
  seed: Flag.optional("seed", integer("N"), "Which sample to draw (default: 1)"),
  concurrency: Flag.optional(
    "concurrency",
    decoded(integer("N"), Concurrency, "--concurrency takes a number from 1 to 64"),
    "Ask an outside backend this many cases at once, each in its own process",
  ),
  retries: Flag.optional(
    "retries",
    decoded(integer("N"), Retries, "--retries takes a number from 0 to 10"),
    "Ask an outside backend again after an error, up to this many times a case",
  ),
  rerunErrors: Flag.optional(
    "rerun-errors",
    text("RUN"),
    "Ask only the cases that erred in that run, and keep its other answers",
  ),
  scorer: Flag.optional("scorer", text("COMMAND"), "Also have this command line score each case"),
};

/** The summary lists a metric at an unusual cutoff by itself, but not a usual one, nor one that no case has. */
export const askedMetrics = ({ results }: Report, names: ReadonlyArray<string>): string => {
  const rows = results.flatMap(({ backend, metrics }) =>
    [...new Set(names)]
      .filter((name) => METRIC_NAMES.includes(name) || !(name in metrics))
      .map((name) => [backend, name, metrics[name]?.toFixed(4) ?? "no case has it"]),
  );
  return rows.length > 0 ? `${table(["backend", "metric", "value"], rows)}\n\n` : "";
};

/** Figures over cases that erred, or over ids that mean nothing, measure something else than the ranking. */
export const requireSoundAnswers = (report: Report): Effect.Effect<void, NegativeResult> => {
  const lines = runErrorLines(report).map(printable);
  if (lines.length === 0) return Effect.void;
  const isUnexplained =
    report.results.some(({ unknownIds }) => unknownIds) && !lines.some((line) => line.includes(UNKNOWN_ID_RULE));
  return new NegativeResult({ message: [...lines, ...(isUnexplained ? [UNKNOWN_ID_RULE] : [])].join("\n") });
};
