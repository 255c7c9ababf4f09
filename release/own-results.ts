/**
 * The part of a results page that is about a team's own backends, data sets and gates. It names them as the
 * configuration does. A name must fit a pattern that no path, command line or markup fits, or it is left out.
 */

import { Array as Arrays, Record, Schema } from "effect";
import { Name } from "../schemas/evaluation/config.js";
import { Comparison, type GateResult, GateStatus } from "../schemas/evaluation/gate.js";
import { METRIC_MEANINGS } from "../schemas/evaluation/metric-meanings.js";
import { sum } from "../scoring/statistics.js";
import { count, figure, limit, statusCell, table } from "./markdown.js";
import type { StoredRun } from "./stored-run.js";

const matching = (pattern: RegExp): Schema.Schema<string> => Schema.String.pipe(Schema.pattern(pattern));

const Count = Schema.NonNegativeInt;
const DatasetName = matching(/^[A-Za-z0-9][\w-]{0,63}(:held-out)?$/);
const MetricName = matching(/^[a-z][a-z0-9-]*(@\d+|:[\w.-]{1,64})?$/);
const Words = matching(/^[\p{L}\p{N}][\p{L}\p{N} _.,:+()=-]{0,79}$/u);
const ShortHash = matching(/^[0-9a-f]{12}$/);

export const OwnResults = Schema.Struct({
  day: Schema.NullOr(matching(/^\d{4}-\d\d-\d\d$/)),
  /** Of the repository under test, where the evidence attests one. */
  commit: Schema.NullOr(ShortHash),
  backends: Schema.Array(Schema.Struct({ name: Name, version: Schema.NullOr(Words) })),
  datasets: Schema.Array(
    Schema.Struct({
      name: DatasetName,
      documents: Count,
      cases: Count,
      leftOut: Count,
      fingerprint: Schema.NullOr(ShortHash),
    }),
  ),
  scores: Schema.Array(
    Schema.Struct({
      dataset: DatasetName,
      backend: Name,
      errors: Count,
      metrics: Schema.Record({ key: MetricName, value: Schema.Finite }),
    }),
  ),
  gates: Schema.Array(
    Schema.Struct({
      dataset: DatasetName,
      backend: Name,
      metric: MetricName,
      tag: Schema.NullOr(Words),
      status: GateStatus,
      required: Schema.Boolean,
      value: Schema.NullOr(Schema.Finite),
      comparison: Comparison,
      threshold: Schema.NullOr(Schema.Finite),
      cases: Count,
      /** Null for a fixed bound. `before` is null where there was no run to compare with. */
      change: Schema.NullOr(
        Schema.Struct({ allowed: Schema.Finite, before: Schema.NullOr(Schema.Finite), significant: Schema.Boolean }),
      ),
    }),
  ),
});
export type OwnResults = typeof OwnResults.Type;

const admitted = <A>(schema: Schema.Schema<A>, value: unknown): A | null => (Schema.is(schema)(value) ? value : null);

export const backendName = (name: string | null): string => admitted(Name, name) ?? "outside";

const USUAL = [
  ...["recall@3", "recall@10", "ndcg@10", "mrr", "answer-hit@3", "session-hit@5", "abstention", "forbidden@10"],
  ...["file-hit@1", "file-recall@5", "returned-tokens@10", "latency-p50-ms", "latency-p95-ms"],
];

/** Null for a run with neither an outside backend nor a gate of its own. */
export const ownResultsOf = ({ plan, report }: StoredRun, gates: ReadonlyArray<GateResult>): OwnResults | null => {
  if (plan.outside.length === 0 && plan.ownGates.length === 0) return null;
  // Only the configuration's names are meant to be seen. A data set that was given by its path is named after its file.
  const isNamed = (suite: string): boolean =>
    Schema.is(DatasetName)(suite) && plan.ownGates.some(({ dataset }) => dataset === suite);
  const shown = [...USUAL, ...plan.ownGates.map(({ metric }) => metric)].filter(Schema.is(MetricName));
  const versionOf = (name: string): string | undefined =>
    (plan.outside.find((backend) => backend.name === name) ?? { version: report.environment.versions.recallgate })
      .version;
  return {
    day: admitted(OwnResults.fields.day, report.startedAt.slice(0, 10)),
    commit: admitted(ShortHash, plan.run.revision?.slice(0, 12)),
    backends: Arrays.dedupe([...plan.policy.subjects, ...plan.ownGates.map(({ backend }) => backend)]).map((name) => ({
      name: backendName(name),
      version: admitted(Words, versionOf(name)),
    })),
    datasets: report.suites
      .filter(({ name }) => isNamed(name))
      .map(({ name, documents, cases, leftOut, fingerprint }) => ({
        name,
        documents,
        cases,
        leftOut: sum(Object.values(leftOut)),
        fingerprint: name.endsWith(":held-out") ? null : admitted(ShortHash, fingerprint.slice(0, 12)),
      })),
    scores: report.results
      .filter(({ suite }) => isNamed(suite))
      .map(({ suite, backend, errors, metrics }) => ({
        dataset: suite,
        backend: backendName(backend),
        errors,
        metrics: Object.fromEntries(shown.flatMap((name) => (name in metrics ? [[name, metrics[name] ?? 0]] : []))),
      })),
    gates: gates.flatMap(({ id, reads, backend, reference, status, required, value, comparison, threshold, cases }) => {
      const metric = admitted(MetricName, reads?.metric);
      if (reads === undefined || metric === null || !isNamed(reads.suite)) return [];
      const { kind, bound = 0, significant = false } = plan.ownGates.find((gate) => gate.id === id) ?? {};
      const isChange = kind === "maxDrop" || kind === "maxRise";
      return {
        dataset: reads.suite,
        backend: backendName(backend),
        metric,
        tag: reads.tag === undefined ? null : (admitted(Words, reads.tag) ?? "one tag"),
        status,
        required,
        value,
        comparison,
        threshold,
        cases,
        change: isChange ? { allowed: bound, before: reference?.value ?? null, significant } : null,
      };
    }),
  };
};

const code = (name: string): string => `\`${name}\``;

/** A tenth of a millisecond or of a token is all that a reader can use. */
const figureOf = (metric: string, value: number | null): string =>
  value !== null && /-(ms$|tokens)/.test(metric) ? value.toFixed(1) : figure(value);

const ruleOf = (gate: OwnResults["gates"][number]): string => {
  const { change, comparison } = gate;
  if (change === null) return limit(gate);
  const rule = `${comparison === ">=" ? "falls" : "rises"} by at most ${figure(change.allowed)}`;
  if (change.before === null) return `${rule}; **not tested**, as there was no run to compare with`;
  return `${rule} from ${figure(change.before)}${change.significant ? ", or not significantly" : ""}`;
};

const section = (title: string, header: ReadonlyArray<string>, rows: ReadonlyArray<ReadonlyArray<string>>): string[] =>
  rows.length > 0 ? [`## ${title}`, table(header, rows)] : [];

/** The blocks of Markdown. */
export const ownSections = ({ backends, datasets, scores, gates }: OwnResults): ReadonlyArray<string> => {
  const names = Arrays.dedupe(scores.flatMap(({ metrics }) => Record.keys(metrics)));
  return [
    ...section(
      "Backends",
      ["Backend", "Version"],
      backends.map(({ name, version }) => [code(name), version === null ? "not given" : code(version)]),
    ),
    ...section(
      "Data sets",
      ["Data set", "Documents", "Cases", "Questions left out", "Fingerprint"],
      datasets.map(({ name, documents, cases, leftOut, fingerprint }) => [
        code(name),
        ...[documents, cases, leftOut].map(count),
        fingerprint === null ? "-" : code(fingerprint),
      ]),
    ),
    ...section(
      "Gates on these data sets",
      ["Data set", "Backend", "Metric", "Status", "Value", "Rule", "Cases"],
      gates.map((gate) => [
        `${code(gate.dataset)}${gate.tag === null ? "" : `, tagged ${code(gate.tag)}`}`,
        code(gate.backend),
        code(gate.metric),
        statusCell(gate),
        figureOf(gate.metric, gate.value),
        ruleOf(gate),
        count(gate.cases),
      ]),
    ),
    ...section(
      "Scores",
      ["Metric", ...scores.map(({ dataset, backend }) => `${code(backend)} on ${code(dataset)}`), "Meaning"],
      names.map((name) => [
        code(name),
        ...scores.map(({ metrics }) => figureOf(name, metrics[name] ?? null)),
        METRIC_MEANINGS[name.replace(/[@:].*/, "")]?.replace(/\bk\b/, name.replace(/.*@/, "")) ?? "",
      ]),
    ),
  ];
};
