/** A report as rows of text, shared by the terminal and the page. */
import type { GateResult } from "../schemas/evaluation/gate.js";
import type { Report } from "../schemas/evaluation/report.js";
import { ROUNDING } from "../scoring/gates/decide.js";
import { METRIC_NAMES } from "../scoring/metrics.js";
import { PASS_RATE } from "../scoring/rules.js";

export interface TextTable {
  readonly header: ReadonlyArray<string>;
  readonly rows: ReadonlyArray<ReadonlyArray<string>>;
}

export const HEADLINE_METRICS: ReadonlyArray<string> = ["recall@3", "recall@10", "ndcg@10", "mrr", "session-hit@1"];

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
        ...[suite, scale ?? "-", backend, String(cases), String(errors)],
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
