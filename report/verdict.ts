/** What every form of a report says first: the outcome, its cause, and how each gate stands. */
import type { GateResult } from "../schemas/evaluation/gate.js";
import type { Report } from "../schemas/evaluation/report.js";
import { sum } from "../scoring/statistics.js";
import { amount, signed } from "./tables.js";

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

export const causeOf = ({ status, gates, results, selftest }: Report): string => {
  if (status === null) {
    const suites = new Set(results.map(({ suite }) => suite)).size;
    return `${counting(sum(results.map(({ cases }) => cases)), "case")} of ${counting(suites, "suite")}; no gate was decided.`;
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
