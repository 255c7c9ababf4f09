/** Every gate by family, with its margin and its course over the runs. */
import { Array as Arrays } from "effect";
import type { GateResult } from "../../schemas/evaluation/gate.js";
import type { PastRun, Report } from "../../schemas/evaluation/report.js";
import { familyOf, gatesWithIds } from "../../scoring/gates/catalogue.js";
import { ROUNDING } from "../../scoring/gates/decide.js";
import { type Content, type Markup, markup } from "../markup.js";
import { amount } from "../tables.js";
import { decidingRows, limitText, marginOf, marginText, placeOf, valueText } from "../verdict.js";
import { divergingBar, sparkline } from "./charts.js";
import { fold, leftOut, MOST_ROWS, type Section, sign } from "./parts.js";

const MOST_FAMILIES = 12;
const MOST_UNFOLDED = 12;
const THINNEST = 5;

export const sameRow = ({ gates }: PastRun, { id, backend, scale }: GateResult): GateResult | undefined =>
  gates.find((gate) => gate.id === id && gate.backend === backend && gate.scale === scale);

/** The margin as a share of the threshold, from -1 to 1. */
const relativeMargin = (gate: GateResult): number =>
  Math.max(-1, Math.min((marginOf(gate) ?? 0) / Math.abs(gate.threshold || 1), 1));

/** Its length is the root of that share, so that a thin margin can still be seen. */
const marginBar = (gate: GateResult): Content => {
  const share = relativeMargin(gate);
  return marginOf(gate) !== undefined && divergingBar(gate.status, 0, Math.sign(share) * Math.sqrt(Math.abs(share)));
};

const rowOf = (gate: GateResult, { lowered }: Report, runs: ReadonlyArray<PastRun>): Markup => {
  const badges = [
    !gate.required && markup`<span class="badge">not required</span>`,
    lowered.some(({ id }) => id === gate.id) && markup`<span class="badge partial">lowered</span>`,
  ];
  const meaning = gate.reason ?? gatesWithIds([gate.id])[0]?.holds.replaceAll("`", "");
  return markup`<tr class="${gate.status}"><td class="icon">${sign(gate.status)}</td><td class="name"><b>${gate.id}</b>${badges}<small>${meaning}</small></td><td class="place">${placeOf(gate)}</td><td class="n value">${valueText(gate)}</td><td class="n limit">${limitText(gate)}</td><td class="n margin">${marginText(gate)}</td><td class="drawn">${marginBar(gate)}</td><td class="wide trend">${sparkline(runs.map((run) => sameRow(run, gate)?.value ?? undefined))}</td><td class="n wide">${amount(gate.cases)}</td></tr>\n`;
};

const HEAD = markup`<thead><tr><th class="icon"></th><th>Gate</th><th class="place">On</th><th class="n value">Value</th><th class="n limit">Threshold</th><th class="n margin">Margin</th><th class="drawn"></th><th class="wide trend">Trend</th><th class="n wide count">Cases</th></tr></thead>`;

const hasFailure = (gates: ReadonlyArray<GateResult>): boolean => gates.some(({ status }) => status === "fail");

const failedFirst = (a: ReadonlyArray<GateResult>, b: ReadonlyArray<GateResult>): number =>
  Number(hasFailure(b)) - Number(hasFailure(a));

export const gateSection = (report: Report, runs: ReadonlyArray<PastRun>): Section | undefined => {
  const tableOf = (gates: ReadonlyArray<GateResult>): Content => {
    const rows = gates.slice(0, MOST_ROWS).map((gate) => rowOf(gate, report, runs));
    const table = markup`<table class="gates${runs.length < 2 && " first-run"}">${HEAD}<tbody>${rows}</tbody></table>`;
    return gates.length > 0 && [table, leftOut(gates.length - MOST_ROWS)];
  };
  const isShort = report.gates.length <= MOST_UNFOLDED;
  const families = Object.values(Arrays.groupBy(report.gates, ({ id }) => familyOf(id))).sort(failedFirst);
  const folds = families.slice(0, MOST_FAMILIES).map((gates) => {
    const deciding = decidingRows(gates);
    const passed = deciding.filter(({ status }) => status === "pass").length;
    const marks = deciding
      .slice(0, MOST_ROWS)
      .map(({ id, status }) => markup`<i class="${status}" title="${id}: ${status}"></i>`);
    const aside = markup`<span class="marks">${marks}</span><span class="tally">${passed} of ${deciding.length}</span>`;
    return fold(familyOf(gates[0].id), aside, tableOf(gates), isShort || hasFailure(gates));
  });
  // A gate that must hold exactly has no margin to lose.
  const thinnest = decidingRows(isShort ? [] : report.gates)
    .filter((gate) => gate.status === "pass" && relativeMargin(gate) > ROUNDING)
    .sort((a, b) => relativeMargin(a) - relativeMargin(b))
    .slice(0, THINNEST);
  const isGreen = !hasFailure(report.gates);
  const closest = fold("Thinnest margins", "among the gates that passed", tableOf(thinnest), isGreen);
  const lead = "The margin is how far a value lies on the good side of its threshold.";
  const body = [isGreen ? [closest, folds] : [folds, closest], leftOut(families.length - MOST_FAMILIES)];
  return families.length > 0 ? { id: "gates", title: "Gates", lead, body } : undefined;
};
