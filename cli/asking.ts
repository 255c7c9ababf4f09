/** The flags that say how cases are asked and scored, and what `eval` says when not all were answered soundly. */
import { Effect, Schema } from "effect";
import type { SuiteResult } from "../schemas/evaluation/artifact.js";
import { Concurrency, Retries } from "../schemas/evaluation/config.js";
import { MetricName } from "../schemas/evaluation/metric-names.js";
import { UNKNOWN_ID_RULE } from "../schemas/evaluation/protocol.js";
import type { Report } from "../schemas/evaluation/report.js";
import { NegativeResult } from "./command.js";
import { type CliParameter, decoded, Flag, integer, text } from "./parameters.js";
import { printable } from "./table.js";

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
    decoded(integer("N"), Concurrency),
    "Ask an outside backend this many cases at once, each of a process of its own",
  ),
  retries: Flag.optional(
    "retries",
    decoded(integer("N"), Retries),
    "Ask an outside backend again after an error, up to this many times a case",
  ),
  rerunErrors: Flag.optional(
    "rerun-errors",
    text("RUN"),
    "Ask only the cases that erred in that run, and keep its other answers",
  ),
  scorer: Flag.optional("scorer", text("COMMAND"), "Also have this command line score each case"),
};

const faultsOf = ({ backend, cases, errors, failures = [], unknownIds }: SuiteResult): ReadonlyArray<string> => {
  const [first] = failures;
  const cause = first ? `, ${first.cases} with ${[first.error, first.message].filter(Boolean).join(": ")}` : "";
  const examples = unknownIds?.examples.map((id) => JSON.stringify(id.slice(0, 100))).join(", ");
  const rule = first?.message === UNKNOWN_ID_RULE ? "" : `: ${UNKNOWN_ID_RULE}`;
  return [
    ...(errors > 0 ? [`${backend}: ${errors} of ${cases} cases erred${cause}`] : []),
    ...(unknownIds
      ? [`${backend}: ${unknownIds.cases} of ${cases} cases have unknown ids, such as ${examples}${rule}`]
      : []),
  ];
};

/** Figures over cases that erred, or over ids that mean nothing, measure something else than the ranking. */
export const requireSoundAnswers = ({ results }: Report): Effect.Effect<void, NegativeResult> => {
  const faults = results.flatMap(faultsOf).map(printable);
  return faults.length > 0 ? new NegativeResult({ message: faults.join("\n") }) : Effect.void;
};
