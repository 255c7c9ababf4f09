/**
 * A report as plain sentences and rows of text, which the terminal, the page, the Markdown summary and JUnit share:
 * the outcome and its cause, gates, metrics, benchmark figures, the comparison with another run, and the selftest.
 */

import { sameKey } from "../analysis/history.js";
import { type Measurement, Scale } from "../schemas/evaluation/artifact.js";
import type { GateResult } from "../schemas/evaluation/gate.js";
import { HEADLINE_METRICS, SERVICE_METRICS } from "../schemas/evaluation/metric-names.js";
import type { CaseChange, MetricChange, Report, RunComparison, Selftest } from "../schemas/evaluation/report.js";
import { ROUNDING } from "../scoring/gates.js";
import { METRIC_NAMES } from "../scoring/metrics.js";
import { SIGNIFICANCE } from "../scoring/paired.js";
import { PASS_RATE } from "../scoring/rules.js";
import { sum } from "../scoring/statistics.js";

export interface TextTable {
  readonly header: ReadonlyArray<string>;
  readonly rows: ReadonlyArray<ReadonlyArray<string>>;
}

const figure = (value: number | null | undefined): string => (typeof value === "number" ? value.toFixed(4) : "-");

const WHOLE = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** Four significant digits and at most four decimals, but every digit of a large number and one of a small one. */
export const amount = (value: number): string => {
  if (Math.abs(value) >= 1000) return WHOLE.format(value);
  const near = Number(value.toPrecision(4)).toFixed(4);
  return String(Number(near) || (Math.abs(value) > ROUNDING ? Number(value.toPrecision(1)) : 0));
};

export const signed = (value: number): string => (value > 0 && amount(value) !== "0" ? "+" : "") + amount(value);

export const loweredNotes = ({ lowered, thresholdVersion }: Report): ReadonlyArray<string> =>
  lowered.map(({ id, from, to, fromVersion, fromRun }) => {
    const source = fromRun === null ? "packaged" : `run ${fromRun}`;
    return `${id} was eased from ${from} (version ${fromVersion}, ${source}) to ${to} (version ${thresholdVersion})`;
  });

export const gateTable = (gates: ReadonlyArray<GateResult>): TextTable => ({
  header: ["gate", "status", "backend", "scale", "value", "threshold", "cases"],
  rows: gates.map(({ id, status, required, backend, scale, value, comparison, threshold, cases }) => [
    id,
    required ? status : `${status} (not required)`,
    backend ?? "-",
    scale ?? "-",
    figure(value),
    threshold === null ? "-" : `${comparison} ${figure(threshold)}`,
    String(cases),
  ]),
});

export const resultTable = ({ results }: Report): TextTable => {
  const names = HEADLINE_METRICS.filter((name) => results.some(({ metrics }) => name in metrics));
  const order = results.map(({ suite }) => suite);
  return {
    header: ["suite", "scale", "backend", "cases", "errors", ...names],
    rows: results
      .filter(({ metrics }) => names.some((name) => name in metrics))
      .toSorted((a, b) => order.indexOf(a.suite) - order.indexOf(b.suite))
      .map(({ suite, scale, backend, cases, errors, metrics }) => [
        suite,
        scale ?? "-",
        backend,
        String(cases),
        String(errors),
        ...names.map((name) => figure(metrics[name])),
      ]),
  };
};

/** The metrics of checks, one a row. A pass rate is left to its gate. */
export const checkTable = ({ results }: Report): TextTable => ({
  header: ["suite", "scale", "backend", "cases", "errors", "metric", "value"],
  rows: results.flatMap(({ suite, scale, backend, cases, errors, metrics }) =>
    Object.entries(metrics)
      .filter(([name]) => !METRIC_NAMES.includes(name) && name !== PASS_RATE.metric)
      .map(([name, value]) => [suite, scale ?? "-", backend, String(cases), String(errors), name, figure(value)]),
  ),
});

export const leftOutNotes = ({ suites }: Report): ReadonlyArray<string> =>
  suites.flatMap(({ name, leftOut }) =>
    Object.entries(leftOut).map(([reason, count]) => `${name}: ${count} left out (${reason})`),
  );

export const verdict = ({ runId, status, gates, selftest }: Report): string => {
  if (status === null) return `Run ${runId}`;
  const count = (wanted: string): number => gates.filter((gate) => gate.required && gate.status === wanted).length;
  const unproven = selftest?.status === "fail" ? " The selftest failed." : "";
  return `Run ${runId}: ${status}. Required: ${count("pass")} passed, ${count("fail")} failed, ${count("not-measured")} not measured.${unproven}`;
};

const TITLES = { pass: "Passed", fail: "Failed", partial: "Partial" };

export const outcomeOf = ({ status }: Pick<Report, "status">): string =>
  status === null ? "Evaluated" : TITLES[status];

export const counting = (count: number, noun: string): string => `${amount(count)} ${noun}${count === 1 ? "" : "s"}`;

/** A gate has a row for each backend and scale, and the first one, which is its worst, decides. */
export const decidingRows = (gates: ReadonlyArray<GateResult>): ReadonlyArray<GateResult> => {
  const first = new Map<string, GateResult>();
  for (const gate of gates) if (!first.has(gate.id)) first.set(gate.id, gate);
  return [...first.values()];
};

const errorSentence = (results: Report["results"]): string => {
  const errors = sum(results.map((result) => result.errors));
  return errors > 0 ? `${counting(errors, "case")} erred.` : "";
};

export const causeOf = ({ status, gates, results, selftest }: Report): string => {
  if (status === null) {
    const suites = new Set(results.map(({ suite }) => suite)).size;
    return `${counting(sum(results.map(({ cases }) => cases)), "case")} of ${counting(suites, "suite")}; no gate was decided. ${errorSentence(results)}`.trim();
  }
  const required = decidingRows(gates.filter((gate) => gate.required));
  const count = (wanted: GateResult["status"]): number => required.filter((gate) => gate.status === wanted).length;
  const all = counting(required.length, "required gate");
  const [failed, unmeasured] = [count("fail"), count("not-measured")];
  const parts = [
    required.length === 0 && "No chosen gate is required.",
    failed > 0 && `${failed} of ${all} failed.`,
    failed === 0 && required.length > 0 && `${count("pass")} of ${all} passed.`,
    unmeasured > 0 && `${unmeasured} ${unmeasured === 1 ? "was" : "were"} not measured.`,
    errorSentence(results),
    selftest?.status === "fail" && "The selftest failed, so some gates are not proved able to fail.",
  ];
  return parts.filter(Boolean).join(" ");
};

/** How far the value is on the good side of the threshold. */
export const marginOf = ({ value, threshold, comparison }: GateResult): number | undefined =>
  value === null || threshold === null ? undefined : (value - threshold) * (comparison === ">=" ? 1 : -1);

export const marginText = (gate: GateResult): string => {
  const margin = marginOf(gate);
  return margin === undefined ? "-" : signed(margin);
};

export const valueText = ({ value }: GateResult): string => (value === null ? "-" : amount(value));

export const limitText = ({ comparison, threshold }: GateResult): string =>
  threshold === null ? "-" : `${comparison === ">=" ? "≥" : "≤"} ${amount(threshold)}`;

export const placeOf = ({ backend, scale }: Pick<GateResult, "backend" | "scale">): string =>
  [backend, scale].filter((part) => part !== null).join(", ");

export const explained = (gate: GateResult): string => {
  const measured = `${valueText(gate)} over ${counting(gate.cases, "case")}; it must be ${limitText(gate)}`;
  return [marginOf(gate) !== undefined && measured, gate.reason].filter(Boolean).join("; ");
};

type Headline = readonly [label: string, suite: string, metric: string];

const compared = (label: string, suite: string, metric: string): ReadonlyArray<Headline> => [
  [`${label}, in process`, suite, metric],
  ["  through the socket", suite, `socket-${metric}`],
];

const untilSearchable = (suite: string): ReadonlyArray<Headline> => [
  ["  until searchable, in process", suite, "searchable-throughput-ratio"],
  ["  until searchable, through the socket", suite, "socket-searchable-throughput-ratio"],
];

const byScope = (label: string, suite: string, metric: string): ReadonlyArray<Headline> => [
  [label, suite, metric],
  ["  in one project", suite, `scoped-${metric}`],
  ["  across projects", suite, `unscoped-${metric}`],
];

export const HEADLINE_FIGURES: ReadonlyArray<Headline> = [
  ...compared("append p95 / SQLite, 1 client", "append-1", "p95-ratio"),
  ...compared("append p95 / SQLite, 8 clients", "append-8", "p95-ratio"),
  ...compared("throughput / SQLite, 1 MiB", "ingest-1mib", "throughput-ratio"),
  ...untilSearchable("ingest-1mib"),
  ...compared("throughput / SQLite, 10 KiB", "ingest-10kib", "throughput-ratio"),
  ...untilSearchable("ingest-10kib"),
  ["bulk load time / FTS5", "bulk-load", "time-ratio"],
  ["load per window, microseconds", "bulk-load", "us-per-window"],
  ["  / the scale before", "bulk-load", "growth-ratio"],
  ["BM25 p95, ms", "bm25-search", "p95-ms"],
  ...compared("BM25, times as fast as FTS5", "bm25-search", "speed-up"),
  ["whole-message p95, ms", "message-search", "p95-ms"],
  ["exact p95, ms", "exact-search", "p95-ms"],
  ["hint preflight p95, ms", "hint-preflight", "p95-ms"],
  ...byScope("keyword p95 / tantivy's", "bm25-search", "tantivy-ratio"),
  ...byScope("whole-message p95 / tantivy's", "message-search", "tantivy-ratio"),
  ...byScope("hint p95 / tantivy's whole-message p95", "hint-preflight", "tantivy-ratio"),
  ...byScope("exact p95 / tantivy's keyword p95", "exact-search", "tantivy-keyword-ratio"),
  ["exact p95 / tantivy's phrase p95", "exact-search", "tantivy-ratio"],
  ["three-window recall p95, ms", "recall", "p95-ms"],
  ["steady RSS, MiB", "steady-state", "rss-mib"],
  ["worst-plan RSS, MiB", "worst-plans", "rss-mib"],
  ["disk / source bytes", "disk", "source-ratio"],
  ["disk / sqlite-tuned, which stores its text once", "disk", "sqlite-ratio"],
  ["disk freed by forgetting half", "reclaim", "freed-share"],
];

const rounded = (value: number): string => (value >= 100 ? value.toFixed(0) : value.toPrecision(3));

export const figureText = (figure: Measurement | undefined): string => {
  if (figure === undefined) return "-";
  const { value, interval, errors } = figure;
  const spread = interval ? ` (${interval.map(rounded).join(" to ")})` : "";
  return `${rounded(value)}${spread}${errors > 0 ? `, ${errors} wrong` : ""}`;
};

/** The figures without a scale are those of the coding history. */
export const figureTable = ({ figures }: Pick<Report, "figures">): TextTable => {
  const scales = [...Scale.literals, null].filter((scale) => figures.some((figure) => figure.scale === scale));
  const cellOf = (suite: string, metric: string, scale: Scale | null): string => {
    const own = figures.filter((one) => one.suite === suite && one.scale === scale && one.backend === "archive");
    const figure = own.find((one) => one.metric === metric);
    const lacksPeer = figure === undefined && metric.startsWith("tantivy-") && own.length > 0;
    return lacksPeer ? "not measured: no tantivy" : figureText(figure);
  };
  return {
    header: ["figure (95% interval)", ...scales.map((scale) => scale ?? "coding history")],
    rows: HEADLINE_FIGURES.flatMap(([label, suite, metric]) => {
      const cells = scales.map((scale) => cellOf(suite, metric, scale));
      return cells.some((text) => text !== figureText(undefined)) ? [[label, ...cells]] : [];
    }),
  };
};

const MOST_TELLING = { worse: 0, better: 1, changed: 2, same: 3 };

/** Times always differ, so one is worth a row only where it doubled or halved, by 5 ms or more. */
const hasMoved = ({ metric, before, after, worse, better, p }: MetricChange): boolean =>
  metric.startsWith("latency-p")
    ? Math.abs(after - before) >= Math.max(5, Math.min(before, after))
    : worse + better > 0 || (p ?? 1) < SIGNIFICANCE;

/**
 * The metrics that moved, the proven falls first. Those of a ranking move together, so only its headline ones are
 * listed, and another where it shows a fall or rise that they do not.
 */
export const notableChanges = ({ metrics }: RunComparison): ReadonlyArray<MetricChange> => {
  const moved = metrics.filter(hasMoved);
  const isHeadline = ({ metric }: MetricChange): boolean =>
    [...HEADLINE_METRICS, ...SERVICE_METRICS, "returned-tokens@10"].includes(metric) || !METRIC_NAMES.includes(metric);
  const chosen = moved.filter(isHeadline);
  for (const row of moved) {
    const beside = chosen.filter((other) => sameKey(other, row));
    if (!beside.some(({ verdict }) => verdict === row.verdict || row.verdict === "changed")) chosen.push(row);
  }
  return chosen.sort((a, b) => MOST_TELLING[a.verdict] - MOST_TELLING[b.verdict]);
};

export const pValue = (p: number | null): string => (p === null ? "-" : p < 0.001 ? "<0.001" : p.toFixed(3));

export const intervalText = ({ interval }: MetricChange): string => interval?.map(signed).join(" to ") ?? "-";

export const metricChangeTable = (changes: ReadonlyArray<MetricChange>): TextTable => ({
  header: [
    "suite",
    "scale",
    "backend",
    "metric",
    "before",
    "after",
    "difference",
    "95% interval",
    "p",
    "worse",
    "better",
    "verdict",
  ],
  rows: changes.map((row) => [
    row.suite,
    row.scale ?? "-",
    row.backend,
    row.metric,
    amount(row.before),
    amount(row.after),
    signed(row.difference),
    intervalText(row),
    pValue(row.p),
    String(row.worse),
    String(row.better),
    row.verdict,
  ]),
});

export const caseChangeTable = (changes: ReadonlyArray<CaseChange>): TextTable => ({
  header: ["suite", "scale", "backend", "case", "metric", "before", "after"],
  rows: changes.map(({ suite, scale, backend, caseId, metrics: [{ metric, before, after }] }) => [
    suite,
    scale ?? "-",
    backend,
    caseId,
    metric,
    amount(before),
    amount(after),
  ]),
});

export const gateChangeTable = ({ gates }: RunComparison): TextTable => ({
  header: ["gate", "backend", "scale", "before", "after"],
  rows: gates.map(({ id, backend, scale, before, after }) => [
    id,
    backend ?? "-",
    scale ?? "-",
    ...[before, after].map(({ status, value }) => (value === null ? status : `${status} (${amount(value)})`)),
  ]),
});

export const comparisonLine = ({ before, cases: { paired, worse, better }, pairing }: RunComparison): string => {
  if (paired === 0) return `No case could be compared with run ${before}.`;
  const erred = sum(pairing.map((result) => result.erred));
  const changes = worse + better === 0 ? "none changed" : `${amount(worse)} got worse and ${amount(better)} got better`;
  const outage = `${amount(erred)} erred in one of the two runs`;
  const outcome = erred === 0 ? changes : erred === paired ? outage : `${outage}; of the others, ${changes}`;
  return `Of ${counting(paired, "case")} paired with run ${before}, ${outcome}.`;
};

const shown = (value: number | null | undefined): string =>
  typeof value === "number" ? String(Number(value.toFixed(3))) : "-";

const limitOf = (row: GateResult | null): string => (row ? `${row.comparison} ${shown(row.threshold)}` : "-");

export const FAULT_HEADER: ReadonlyArray<string> = ["gate", "outcome", "control", "planted", "threshold", "fault"];

export const faultRows = ({ faults }: Selftest): ReadonlyArray<ReadonlyArray<string>> =>
  faults.map(({ gate, outcome, control, planted, fault }) => [
    gate,
    outcome,
    shown(control?.value),
    shown(planted?.value),
    limitOf(planted),
    fault ?? "-",
  ]);

/** The gates that were not shown to be able to fail. */
export const unprovenGates = ({ faults }: Selftest): ReadonlyArray<string> => [
  ...new Set(faults.filter(({ outcome }) => outcome !== "caught").map(({ gate }) => gate)),
];

/** A line for each fault that was not caught, and then the verdict. */
export const selftestLines = ({ status, faults }: Selftest): ReadonlyArray<string> => {
  const uncaught = faults.filter(({ outcome }) => outcome !== "caught");
  const planted = faults.filter(({ fault }) => fault !== null).length;
  const gates = new Set(faults.map(({ gate }) => gate)).size;
  return [
    ...uncaught.map(({ gate, outcome, reason }) => `${gate} (${outcome}): ${reason}`),
    `Selftest: ${status}. Gates: ${gates}. Planted faults caught: ${faults.length - uncaught.length} of ${planted}.`,
  ];
};
