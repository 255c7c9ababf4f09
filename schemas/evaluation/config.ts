/** `recallgate.config.json`. The published JSON Schema is generated from this, descriptions included. */
import { Schema } from "effect";
import { FULL_SCALES } from "./artifact.js";
import { Reading } from "./origin.js";
import { DEFAULT_SECONDS, LONGEST_CASE_SECONDS } from "./protocol.js";

export const CONFIG_FILE = "recallgate.config.json";
export const CONFIG_SCHEMA_FILE = "recallgate.config.schema.json";
/** Version 2 only added keys, so a file of either version may have any of them. */
export const CONFIG_FORMAT = 2;

const DAY_SECONDS = 86_400;

const field = <A, I>(schema: Schema.Schema<A, I>, description: string): Schema.optional<Schema.Schema<A, I>> =>
  Schema.optional(schema).annotations({ description });

const Text = Schema.String.pipe(
  Schema.pattern(/\S/, { message: () => "is empty" }),
  Schema.filter((text) => !text.includes("\0") || "holds a NUL character", { jsonSchema: {} }),
);

const seconds = (most: number): Schema.Schema<number> =>
  Schema.Number.pipe(
    Schema.filter((value) => (value > 0 && value <= most) || `expected seconds, above 0 and at most ${most}`, {
      jsonSchema: { exclusiveMinimum: 0, maximum: most },
    }),
  );

export const CaseSeconds = seconds(LONGEST_CASE_SECONDS);

const count = (least: number, most: number): Schema.Schema<number> =>
  Schema.Number.pipe(
    Schema.filter(
      (value) =>
        (Number.isInteger(value) && value >= least && value <= most) ||
        `expected a whole number from ${least} to ${most}`,
      { jsonSchema: { type: "integer", minimum: least, maximum: most } },
    ),
  );

export const Concurrency = count(1, 64);
export const Retries = count(0, 10);

/** It becomes part of gate ids, whose parts dots divide. */
export const Name = Schema.String.pipe(
  Schema.pattern(/^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$/, { description: "a name of up to 64 letters, digits, _ and -" }),
);

const Backend = Schema.Struct({
  command: field(Text, "A shell command line, run in this file's folder. Left out for a built-in backend."),
  timeoutSeconds: field(CaseSeconds, `The time for one case's answer. Default: ${DEFAULT_SECONDS}.`),
  startSeconds: field(
    seconds(DAY_SECONDS),
    `The time to start and tell its capabilities. Default: ${DEFAULT_SECONDS}.`,
  ),
  loadSeconds: field(seconds(DAY_SECONDS), "The time for one put or settle. Default: ten times timeoutSeconds."),
  concurrency: field(Concurrency, "How many cases are asked at once, each in its own process. Default: 1."),
  retries: field(Retries, "How often a case or a put that failed is tried again. Default: 0."),
});

const Dataset = Schema.Struct({
  path: Schema.propertySignature(Text).annotations({
    description: "A data set's file or folder, relative to this file, or its name in recallgate datasets list.",
  }),
  repos: field(Text, "For repository tasks: the folder with their clones at <owner>/<name>."),
  scorer: field(Text, "A shell command line that scores each case, run in this file's folder."),
  ...Reading.fields,
});

const Bound = Schema.Number.pipe(
  Schema.filter((value) => Number.isFinite(value) || "is too large", { jsonSchema: {} }),
);

const Gate = Schema.Struct({
  dataset: Schema.propertySignature(Schema.String).annotations({ description: "A key of datasets." }),
  backend: Schema.propertySignature(Schema.String).annotations({
    description: "A key of backends, or a built-in one.",
  }),
  metric: Schema.propertySignature(Schema.String).annotations({ description: "Such as recall@10, ndcg@10 or mrr." }),
  tag: field(Text, "Only the cases with this tag count."),
  min: field(Bound, "The least value that passes."),
  max: field(Bound, "The greatest value that passes."),
  maxDrop: field(Bound.pipe(Schema.nonNegative()), "How far the value may lie below that of the reference run."),
  maxRise: field(Bound.pipe(Schema.nonNegative()), "How far a cost may lie above that of the reference run."),
  significant: field(Schema.Boolean, "With true, maxDrop and maxRise fail only where a paired test gives p < 0.05."),
  required: field(Schema.Boolean, "With false it is reported, but does not decide the run. Default: true."),
});

export const Config = Schema.Struct({
  $schema: field(Schema.String, "For editors."),
  format: field(Schema.Literal(1, CONFIG_FORMAT), "The version of this format."),
  backends: field(Schema.Record({ key: Name, value: Backend }), "The backends under test, by name."),
  datasets: field(Schema.Record({ key: Name, value: Dataset }), "The data sets that every run evaluates, by name."),
  scales: field(
    Schema.NonEmptyArray(Schema.Literal(...FULL_SCALES)),
    "The sizes of the generated corpus. Default: those of the pipeline.",
  ),
  required: field(Schema.Array(Text), "The built-in gates to decide, as ids or their beginnings. [] is none."),
  thresholds: field(Schema.Record({ key: Schema.String, value: Bound }), "Thresholds of built-in gates, by id."),
  gates: field(Schema.Array(Gate), "Gates of your own."),
  reference: field(
    Text,
    "The run that maxDrop and maxRise compare with: an id, or a run's folder relative to this file. Default: the last run that passed.",
  ),
}).annotations({ title: CONFIG_FILE });
export type Config = typeof Config.Type;
export type ConfiguredGate = typeof Gate.Type;
