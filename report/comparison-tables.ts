/** A comparison of two runs as rows of text, shared by the terminal, the page and the summary. */

import { sameKey } from "../analysis/history.js";
import type { CaseChange, MetricChange, RunComparison } from "../schemas/evaluation/comparison.js";
import { METRIC_NAMES } from "../scoring/metrics.js";
import { SIGNIFICANCE } from "../scoring/paired.js";
import { amount, HEADLINE_METRICS, signed, type TextTable } from "./tables.js";

const MOST_TELLING = { worse: 0, better: 1, changed: 2, same: 3 };

/**
 * The metrics that moved, the proven falls first. The 23 of a ranking move together, so only its headline ones are
 * listed, and another where it shows a fall or rise that they do not.
 */
export const notableChanges = ({ metrics }: RunComparison): ReadonlyArray<MetricChange> => {
  const moved = metrics.filter(({ worse, better, p }) => worse + better > 0 || (p ?? 1) < SIGNIFICANCE);
  const isHeadline = ({ metric }: MetricChange): boolean =>
    HEADLINE_METRICS.includes(metric) || !METRIC_NAMES.includes(metric);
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
    ...["suite", "scale", "backend", "metric", "before", "after", "difference"],
    ...["95% interval", "p", "worse", "better", "verdict"],
  ],
  rows: changes.map((row) => [
    ...[row.suite, row.scale ?? "-", row.backend, row.metric, amount(row.before), amount(row.after)],
    ...[signed(row.difference), intervalText(row), pValue(row.p), String(row.worse), String(row.better), row.verdict],
  ]),
});

export const caseChangeTable = (changes: ReadonlyArray<CaseChange>): TextTable => ({
  header: ["suite", "scale", "backend", "case", "metric", "before", "after"],
  rows: changes.map(({ suite, scale, backend, caseId, metrics: [{ metric, before, after }] }) => [
    ...[suite, scale ?? "-", backend, caseId],
    ...[metric, amount(before), amount(after)],
  ]),
});

export const gateChangeTable = ({ gates }: RunComparison): TextTable => ({
  header: ["gate", "backend", "scale", "before", "after"],
  rows: gates.map(({ id, backend, scale, before, after }) => [
    ...[id, backend ?? "-", scale ?? "-"],
    ...[before, after].map(({ status, value }) => (value === null ? status : `${status} (${amount(value)})`)),
  ]),
});

export const comparisonLine = ({ before, cases: { paired, worse, better } }: RunComparison): string => {
  if (paired === 0) return `No case could be compared with run ${before}.`;
  const outcome = worse + better === 0 ? "none changed" : `${amount(worse)} got worse and ${amount(better)} got better`;
  return `Of ${amount(paired)} ${paired === 1 ? "case" : "cases"} paired with run ${before}, ${outcome}.`;
};
