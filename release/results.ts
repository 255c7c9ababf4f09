/**
 * `evaluation-results.md`, the summary of a run that is fit to commit. Every field of its schema is a number, a
 * boolean, a word of a closed list or a version number, and only what has passed the schema is rendered. So no path,
 * id, hash or text of a run can reach the file. A team's own backends and data sets are named by own-results.ts.
 */
import { Effect, type ParseResult, Schema, Struct } from "effect";
import { Scale } from "../schemas/evaluation/artifact.js";
import { Name } from "../schemas/evaluation/config.js";
import { type Finding, Validator } from "../schemas/evaluation/evidence.js";
import { Comparison, type GateResult, GateStatus, RunStatus } from "../schemas/evaluation/gate.js";
import { PipelineName } from "../schemas/evaluation/plan.js";
import { familyOf } from "../scoring/gates.js";
import { GATES_WITH_PARTS } from "../stages/evaluations.js";
import { type FileError, writeWhole } from "../text/files.js";
import { contextOf, figureSection, ResultContext, regressionSections, tunedValue } from "./context.js";
import { count, figure, limit, statusCell, table } from "./markdown.js";
import { backendName, OwnResults, ownResultsOf, ownSections } from "./own-results.js";
import type { StoredRun } from "./stored-run.js";

const Count = Schema.NonNegativeInt;
const Version = Schema.String.pipe(Schema.pattern(/^\d{1,4}(\.\d{1,4}){1,2}$/));
/** Any other is a word of the user's own, which does not belong in these results. */
const ThresholdVersion = Schema.Union(Schema.Int, Version);
const Engine = Schema.Literal("recallgate", "node", "rocksdb", "sqlite");

const GateId = Schema.Literal("own", ...GATES_WITH_PARTS.map(({ id }) => id));

const ResultRow = Schema.Struct({
  id: GateId,
  status: GateStatus,
  required: Schema.Boolean,
  backend: Name,
  scale: Schema.NullOr(Scale),
  value: Schema.NullOr(Schema.Finite),
  comparison: Comparison,
  threshold: Schema.NullOr(Schema.Finite),
  cases: Count,
});

export const PublicResults = Schema.Struct({
  pipeline: PipelineName,
  status: RunStatus,
  /** Whether it comes from release evidence, which is of a clean revision. */
  attested: Schema.Boolean,
  narrowed: Schema.Boolean,
  /** Null for a version that is no number. */
  thresholdVersion: Schema.NullOr(ThresholdVersion),
  seconds: Count,
  cases: Count,
  errors: Count,
  cores: Count,
  memoryBytes: Count,
  versions: Schema.Array(Schema.Tuple(Engine, Version)),
  corpora: Schema.Array(Schema.Struct({ scale: Scale, documents: Count, windows: Count, bytes: Count })),
  selftest: Schema.NullOr(Schema.Struct({ faults: Count, caught: Count })),
  findings: Schema.Array(Schema.Tuple(Validator, Count)),
  gates: Schema.Array(ResultRow),
  context: ResultContext,
  own: Schema.NullOr(OwnResults),
});
export type PublicResults = typeof PublicResults.Type;

interface ReleaseVerdict {
  readonly status: RunStatus;
  readonly gates: ReadonlyArray<GateResult>;
  readonly findings: ReadonlyArray<Finding>;
}

export const resultsOf = (run: StoredRun, { status, gates, findings }: ReleaseVerdict): PublicResults => {
  const { plan, report } = run;
  const { environment, results, selftest } = report;
  const total = (field: "cases" | "errors"): number => results.reduce((sum, result) => sum + result[field], 0);
  return {
    pipeline: plan.pipeline,
    status,
    attested: plan.run.revision !== undefined,
    narrowed: plan.only.length > 0,
    thresholdVersion: Schema.is(ThresholdVersion)(report.thresholdVersion) ? report.thresholdVersion : null,
    seconds: Math.round(report.stages.reduce((sum, { milliseconds }) => sum + milliseconds, 0) / 1000),
    cases: total("cases"),
    errors: total("errors"),
    cores: environment.cores,
    memoryBytes: environment.memoryBytes,
    versions: Engine.literals.flatMap((name) => {
      const version = environment.versions[name];
      return Schema.is(Version)(version) ? [[name, version] as const] : [];
    }),
    corpora: report.corpora.map(({ scale, documents, windows, bytes }) => ({ scale, documents, windows, bytes })),
    selftest: selftest
      ? { faults: selftest.faults.length, caught: selftest.faults.filter(({ outcome }) => outcome === "caught").length }
      : null,
    findings: Validator.literals.flatMap((name) => {
      const count = findings.filter(({ validator }) => validator === name).length;
      return count > 0 ? [[name, count] as const] : [];
    }),
    gates: gates.map(({ id, backend, ...row }) => ({
      ...Struct.pick(row, "status", "required", "scale", "value", "comparison", "threshold", "cases"),
      id: Schema.is(GateId)(id) ? id : "own",
      backend: backendName(backend),
    })),
    context: contextOf(report),
    own: ownResultsOf(run, gates),
  };
};

const overview = (results: PublicResults): string => {
  const { pipeline, narrowed, attested, status, selftest, findings, gates, own } = results;
  const hasBuiltIn = gates.some(({ id }) => id !== "own");
  const rows: ReadonlyArray<readonly [string, string | number | null | undefined]> = [
    ["Commit", own?.commit && `\`${own.commit}\``],
    ["Day", own?.day],
    ["Pipeline", `${pipeline}${narrowed && hasBuiltIn ? ", narrowed to some gates" : ""}`],
    ["Evidence", attested ? "release evidence of a clean revision" : "local, without held-out cases"],
    ["Exit status, without `--allow-partial`", status === "pass" ? 0 : 1],
    ["Threshold version", hasBuiltIn ? (results.thresholdVersion ?? "custom") : null],
    ["Case records", count(results.cases)],
    ["Cases that ended in an error", count(results.errors)],
    ["Planted faults caught", selftest ? `${selftest.caught} of ${selftest.faults}` : own ? null : "not run"],
    ["Findings of the validators", findings.map(([name, number]) => `${name}: ${number}`).join(", ") || "none"],
    ["Seconds in stages", count(results.seconds)],
    ["Machine", `${results.cores} cores, ${(results.memoryBytes / 2 ** 30).toFixed(1)} GiB`],
    ["Versions of the evaluator", results.versions.map((pair) => pair.join(" ")).join(", ")],
  ];
  return table(
    ["Run", "Value"],
    rows.flatMap(([name, value]) => (value === null || value === undefined ? [] : [[name, value]])),
  );
};

const metricOf = (id: string): string => {
  const gate = GATES_WITH_PARTS.find((one) => one.id === id);
  return gate ? `${gate.metric} on ${gate.suite}` : "-";
};

const gateTable = (gates: PublicResults["gates"]): string =>
  table(
    ["Gate", "Status", "Backend", "Scale", "Value", "Threshold", "Cases", "Metric"],
    gates.map((gate) => [
      `\`${gate.id}\``,
      statusCell(gate),
      gate.backend,
      gate.scale ?? "-",
      figure(gate.value),
      limit(gate),
      count(gate.cases),
      metricOf(gate.id),
    ]),
  );

const realTable = (gates: PublicResults["gates"], context: ResultContext): string =>
  table(
    ["Gate", "Status", "Backend", "Value", "sqlite-tuned", "Threshold", "Cases", "Metric"],
    gates.map((gate) => [
      `\`${gate.id}\``,
      statusCell(gate),
      gate.backend,
      figure(gate.value),
      figure(gate.value === null ? null : tunedValue(context, gate.id)),
      limit(gate),
      count(gate.cases),
      metricOf(gate.id),
    ]),
  );

const section = (
  title: string,
  gates: PublicResults["gates"],
  blocks: (gates: PublicResults["gates"]) => ReadonlyArray<string>,
): ReadonlyArray<string> => (gates.length > 0 ? [`## ${title}`, ...blocks(gates)] : []);

const page = (results: PublicResults): string => {
  const { status, gates, corpora, context, own } = results;
  const rows = (wanted: string): number => gates.filter((gate) => gate.required && gate.status === wanted).length;
  const sizes = corpora.map(({ scale, documents, windows, bytes }) => [
    scale,
    count(documents),
    count(windows),
    count(bytes),
  ]);
  const builtIn = gates.filter(({ id }) => id !== "own");
  // An own gate whose names could not be admitted must still be listed.
  const listed = builtIn.length + (own?.gates.length ?? 0) === gates.length ? builtIn : gates;
  const ofFamily = (family: string): typeof gates => listed.filter(({ id }) => familyOf(id) === family);
  const [real, perf] = [ofFamily("real"), ofFamily("perf")];
  const others = listed.filter((gate) => !real.includes(gate) && !perf.includes(gate));
  const blocks = [
    "# Evaluation results",
    `Status: **${status}**. Required gate rows: ${rows("pass")} passed, ${rows("fail")} failed, ${rows("not-measured")} not measured.`,
    "Written by recallgate, which decided each gate again from the run's case records and raw timings. It holds aggregates only.",
    ...(own ? ownSections(own) : []),
    ...section("Real data", real, (rows) => [
      "Only these rows say how good it is. A threshold is the gate's floor or the value of `sqlite-tuned`, whichever is higher.",
      realTable(rows, context),
    ]),
    ...section("Speed, memory and disk", perf, (rows) => [gateTable(rows), ...figureSection(context)]),
    ...section("Regression checks", others, (rows) => [...regressionSections(context), gateTable(rows)]),
    "## The run",
    overview(results),
    ...(sizes.length > 0 ? [table(["Scale of the corpus", "Documents", "Windows", "Bytes"], sizes)] : []),
  ];
  return `${blocks.join("\n\n")}\n`;
};

export const writeResults = (
  path: string,
  results: PublicResults,
): Effect.Effect<void, FileError | ParseResult.ParseError> =>
  Schema.validate(PublicResults, { onExcessProperty: "error" })(results).pipe(
    Effect.flatMap((admitted) => writeWhole(path, page(admitted))),
  );
