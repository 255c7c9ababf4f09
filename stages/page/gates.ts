/** Every gate by family, with its margin and its course over the runs. */
import { Array as Arrays } from "effect";
import type { GateResult } from "../../schemas/evaluation/gate.js";
import type { PastRun, Report } from "../../schemas/evaluation/report.js";
import { familyOf, gatesWithIds } from "../../scoring/gates/catalogue.js";
import { type Content, type Markup, markup } from "../markup.js";
import { amount } from "../report-tables.js";
import { decidingRows, limitText, marginOf, marginText, placeOf, valueText } from "../report-verdict.js";
import { divergingBar, sparkline } from "./charts.js";
import { fold, leftOut, MOST_ROWS, type Section, sign } from "./parts.js";

const MOST_FAMILIES = 12;

export const sameRow = ({ gates }: PastRun, { id, backend, scale }: GateResult): GateResult | undefined =>
  gates.find((gate) => gate.id === id && gate.backend === backend && gate.scale === scale);

/** The root of the margin's share of the threshold, so that a thin margin can still be seen. */
const marginBar = (gate: GateResult): Content => {
  const margin = marginOf(gate);
  if (margin === undefined) return false;
  const share = Math.min(Math.abs(margin / (gate.threshold || 1)), 1);
  return divergingBar(gate.status, 0, Math.sign(margin) * Math.sqrt(share));
};

const rowOf = (gate: GateResult, { lowered }: Report, runs: ReadonlyArray<PastRun>): Markup => {
  const badges = [
    !gate.required && markup`<span class="badge">not required</span>`,
    lowered.some(({ id }) => id === gate.id) && markup`<span class="badge partial">lowered</span>`,
  ];
  const meaning = gate.reason ?? gatesWithIds([gate.id])[0]?.holds.replaceAll("`", "");
  return markup`<tr class="${gate.status}"><td class="icon">${sign(gate.status)}</td><td class="name"><b>${gate.id}</b>${badges}<small>${meaning}</small></td><td class="place">${placeOf(gate)}</td><td class="n value">${valueText(gate)}</td><td class="n limit">${limitText(gate)}</td><td class="n margin">${marginText(gate)}</td><td class="drawn">${marginBar(gate)}</td><td class="wide">${sparkline(runs.map((run) => sameRow(run, gate)?.value ?? undefined))}</td><td class="n wide">${amount(gate.cases)}</td></tr>\n`;
};

const HEAD = markup`<thead><tr><th class="icon"></th><th>Gate</th><th class="place">On</th><th class="n value">Value</th><th class="n limit">Threshold</th><th class="n margin">Margin</th><th class="drawn"></th><th class="wide trend">Trend</th><th class="n wide count">Cases</th></tr></thead>`;

const failedFirst = (a: ReadonlyArray<GateResult>, b: ReadonlyArray<GateResult>): number =>
  Number(b.some(({ status }) => status === "fail")) - Number(a.some(({ status }) => status === "fail"));

export const gateSection = (report: Report, runs: ReadonlyArray<PastRun>): Section | undefined => {
  const families = Object.values(Arrays.groupBy(report.gates, ({ id }) => familyOf(id))).sort(failedFirst);
  const folds = families.slice(0, MOST_FAMILIES).map((gates) => {
    const deciding = decidingRows(gates).slice(0, MOST_ROWS);
    const passed = deciding.filter(({ status }) => status === "pass").length;
    const marks = deciding.map(({ id, status }) => markup`<i class="${status}" title="${id}: ${status}"></i>`);
    const rows = gates.slice(0, MOST_ROWS).map((gate) => rowOf(gate, report, runs));
    // A family in which everything holds exactly has nothing to show but its marks.
    const isTelling = gates.some((gate) => gate.status === "fail" || Math.abs(marginOf(gate) ?? 0) > 1e-9);
    return fold(
      familyOf(gates[0].id),
      markup`<span class="marks">${marks}</span>${passed} of ${deciding.length}`,
      markup`<table class="gates">${HEAD}<tbody>${rows}</tbody></table>${leftOut(gates.length - MOST_ROWS)}`,
      isTelling || families.length === 1,
    );
  });
  const lead = "The margin is how far a value lies on the good side of its threshold.";
  const body = [folds, leftOut(families.length - MOST_FAMILIES)];
  return families.length > 0 ? { id: "gates", title: "Gates", lead, body } : undefined;
};
