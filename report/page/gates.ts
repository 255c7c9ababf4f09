/**
 * The sections on how a run stands: every gate by family with its margin, what changed since the last passing run, and
 * the course of metrics and gates over the runs.
 */

import { Array as Arrays } from "effect";
import { resultOf, suiteChange } from "../../analysis/history.js";
import type { SuiteResult } from "../../schemas/evaluation/artifact.js";
import { Scale } from "../../schemas/evaluation/artifact.js";
import type { GateResult } from "../../schemas/evaluation/gate.js";
import type { MetricChange, PastRun, Report } from "../../schemas/evaluation/report.js";
import type { Gate } from "../../scoring/gates.js";
import { familyOf, ROUNDING } from "../../scoring/gates.js";
import { divergingBar, lineChart, sparkline, toneOf } from "../charts.js";
import { provenanceChangeTable, tagChangeTable } from "../findings.js";
import { type Content, type Markup, markup } from "../markup.js";
import {
  amount,
  caseChangeTable,
  comparisonLine,
  decidingRows,
  gateChangeTable,
  intervalText,
  limitText,
  marginOf,
  marginText,
  notableChanges,
  placeOf,
  pValue,
  signed,
  valueText,
} from "../text.js";
import { causeAnchor } from "./causes.js";
import { fold, leftOut, MOST_ROWS, notice, type PageSection, panel, panels, sign, textTable } from "./parts.js";

const MOST_FAMILIES = 12;
const MOST_UNFOLDED = 12;
const THINNEST = 5;

const sameRow = ({ gates }: PastRun, { id, backend, scale }: GateResult): GateResult | undefined =>
  gates.find((gate) => gate.id === id && gate.backend === backend && gate.scale === scale);

/** The margin as a share of the threshold, from -1 to 1. */
const relativeMargin = (gate: GateResult): number =>
  Math.max(-1, Math.min((marginOf(gate) ?? 0) / Math.abs(gate.threshold || 1), 1));

/** Its length is the root of that share, so that a thin margin can still be seen. */
const marginBar = (gate: GateResult): Content => {
  const share = relativeMargin(gate);
  return marginOf(gate) !== undefined && divergingBar(gate.status, 0, Math.sign(share) * Math.sqrt(Math.abs(share)));
};

const rowOf = (
  gate: GateResult,
  report: Report,
  runs: ReadonlyArray<PastRun>,
  definitions: ReadonlyArray<Gate>,
): Markup => {
  const badges = [
    !gate.required && markup`<span class="badge">not required</span>`,
    report.lowered.some(({ id }) => id === gate.id) && markup`<span class="badge partial">lowered</span>`,
  ];
  const anchor = causeAnchor(report, gate);
  const name = anchor ? markup`<a href="#${anchor}">${gate.id}</a>` : gate.id;
  const meaning = gate.reason ?? definitions.find(({ id }) => id === gate.id)?.holds.replaceAll("`", "");
  return markup`<tr class="${gate.status}"><td class="icon">${sign(gate.status)}</td><td class="name"><b>${name}</b>${badges}<small>${meaning}</small></td><td class="place">${placeOf(gate)}</td><td class="n value">${valueText(gate)}</td><td class="n limit">${limitText(gate)}</td><td class="n margin">${marginText(gate)}</td><td class="drawn">${marginBar(gate)}</td><td class="wide trend">${sparkline(runs.map((run) => sameRow(run, gate)?.value ?? undefined))}</td><td class="n wide">${amount(gate.cases)}</td></tr>\n`;
};

const HEAD = markup`<thead><tr><th class="icon"></th><th>Gate</th><th class="place">On</th><th class="n value">Value</th><th class="n limit">Threshold</th><th class="n margin">Margin</th><th class="drawn"></th><th class="wide trend">Trend</th><th class="n wide count">Cases</th></tr></thead>`;

const hasFailure = (gates: ReadonlyArray<GateResult>): boolean => gates.some(({ status }) => status === "fail");

const failedFirst = (a: ReadonlyArray<GateResult>, b: ReadonlyArray<GateResult>): number =>
  Number(hasFailure(b)) - Number(hasFailure(a));

export const gateSection = (
  report: Report,
  runs: ReadonlyArray<PastRun>,
  definitions: ReadonlyArray<Gate>,
): PageSection | undefined => {
  const tableOf = (gates: ReadonlyArray<GateResult>): Content => {
    const rows = gates.slice(0, MOST_ROWS).map((gate) => rowOf(gate, report, runs, definitions));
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

const MOST_METRICS = 30;
const MOST_NOTES = 10;
const TONES = { worse: "fail", better: "pass", changed: "not-measured", same: "not-measured" };

const reachOf = ({ difference, interval }: MetricChange): number =>
  Math.max(...[difference, ...(interval ?? [])].map(Math.abs));

/** Shares are drawn to one scale. A count has a scale of its own. */
const changeRow = (change: MetricChange, widestShare: number): Markup => {
  const { suite, metric, before, after, difference, interval, verdict } = change;
  const reach = Math.max(reachOf(change), widestShare) || 1;
  const [low, high] = interval ?? [difference, difference];
  const bar = divergingBar(TONES[verdict], low / reach, high / reach, difference / reach);
  return markup`<tr><td class="name"><b>${metric}</b><span class="badge ${TONES[verdict]}">${verdict}</span><small>${suite}, ${placeOf(change)}</small></td><td class="n">${amount(before)}</td><td class="n">${amount(after)}</td><td class="n"><b>${signed(difference)}</b></td><td class="drawn">${bar}</td><td class="n">${intervalText(change)}</td><td class="n">${pValue(change.p)}</td></tr>\n`;
};

const metricTable = (changes: ReadonlyArray<MetricChange>): Content => {
  const shown = changes.slice(0, MOST_METRICS);
  const widestShare = Math.max(0, ...shown.map(reachOf).filter((reach) => reach <= 1));
  return (
    changes.length > 0 &&
    markup`<div class="scroll"><table><thead><tr><th>Metric</th><th class="n">Before</th><th class="n">After</th><th class="n">Difference</th><th></th><th class="n">95% interval</th><th class="n">p</th></tr></thead><tbody>${shown.map((change) => changeRow(change, widestShare))}</tbody></table></div>${leftOut(changes.length - MOST_METRICS)}`
  );
};

export const changeSection = ({ comparison }: Report): PageSection | undefined => {
  if (comparison === null) return undefined;
  const { before, after, cases, notes } = comparison;
  const remedy = markup`<code>recallgate compare ${before} ${after}</code>`;
  const caseFolds = (["worse", "better"] as const).map((way) => {
    const table = textTable(caseChangeTable(comparison[way]));
    const body = table && [table, leftOut(cases[way] - comparison[way].length, remedy)];
    return fold(`Cases that got ${way}`, amount(cases[way]), body);
  });
  const body = [
    fold("Metrics that moved", "paired randomisation test", metricTable(notableChanges(comparison)), true),
    fold("Changes by tag", false, textTable(tagChangeTable(comparison)), true),
    caseFolds,
    fold("Gates that changed", comparison.gates.length, textTable(gateChangeTable(comparison))),
    fold("The two runs", "commits, versions and labels", textTable(provenanceChangeTable(comparison))),
    notes.slice(0, MOST_NOTES).map((note) => markup`<p class="note">Not compared: ${note}</p>`),
  ];
  return { id: "changes", title: "Since the last pass", lead: comparisonLine(comparison), body };
};

const MOST_PANELS = 21;
const HEADLINES = ["ndcg@10", "file-hit@1"];

const size = ({ scale }: SuiteResult): number => (scale === null ? -1 : Scale.literals.indexOf(scale));

export const trendSection = (report: Report, runs: ReadonlyArray<PastRun>): PageSection => {
  const steps = runs.map(({ startedAt }) => `${startedAt.slice(0, 10)} ${startedAt.slice(11, 16)}`);
  const backends = Arrays.dedupe(report.results.map(({ backend }) => backend));

  const suitePanel = (results: Arrays.NonEmptyReadonlyArray<SuiteResult>): ReadonlyArray<Markup> => {
    const largest = results.reduce((best, result) => (size(result) > size(best) ? result : best));
    const metric = HEADLINES.find((name) => name in largest.metrics);
    if (metric === undefined) return [];
    const lines = results
      .filter(({ scale }) => scale === largest.scale)
      .map((key) => ({
        name: key.backend,
        tone: toneOf(key.backend, backends),
        values: runs.map((run) => {
          const result = resultOf(run, key);
          return suiteChange(run, report, key) || result?.errors ? undefined : result?.metrics[metric];
        }),
      }));
    return [panel(largest.suite, [metric, largest.scale].filter(Boolean).join(", "), lineChart(steps, lines))];
  };

  const gatePanel = (gate: GateResult): ReadonlyArray<Markup> => {
    const rows = runs.map((run) => sameRow(run, gate));
    const values = rows.map((row) => row?.value ?? undefined);
    if (new Set(values.filter((value) => value !== undefined)).size < 2) return [];
    // A threshold far from every value would flatten their line.
    const isNear = values.some((value) => value !== undefined && (gate.threshold ?? 0) <= Math.max(5 * value, 1));
    const limits = { name: "threshold", tone: "limit", values: rows.map((row) => row?.threshold ?? undefined) };
    const own = { name: "value", tone: toneOf(gate.backend ?? "archive", backends), values };
    return [panel(gate.id, placeOf(gate), lineChart(steps, isNear ? [own, limits] : [own]))];
  };

  const [others, failed] = Arrays.partition(decidingRows(report.gates), ({ status }) => status === "fail");
  const all = [
    ...failed.flatMap(gatePanel),
    ...Array.from(new Set(report.results.map(({ suite }) => suite)), (name) =>
      report.results.filter(({ suite }) => suite === name),
    )
      .filter(Arrays.isNonEmptyArray)
      .flatMap(suitePanel),
    ...others.flatMap(gatePanel),
  ];
  const section = { id: "trends", title: "Trends" };
  if (runs.length < 2)
    return {
      ...section,
      lead: false,
      body: notice(`Trends begin with the second ${report.pipeline} run in this folder.`),
    };
  const lead = `The last ${runs.length} ${report.pipeline} runs. A suite's line leaves out the runs of other versions of it, and those with errors.`;
  return { ...section, lead, body: all.length > 0 ? panels(all, MOST_PANELS) : notice("No gate's value has moved.") };
};
