/** What changed since the last passing run. */
import type { MetricChange } from "../../schemas/evaluation/comparison.js";
import type { Report } from "../../schemas/evaluation/report.js";
import {
  caseChangeTable,
  comparisonLine,
  gateChangeTable,
  intervalText,
  notableChanges,
  pValue,
} from "../comparison-tables.js";
import { type Content, type Markup, markup } from "../markup.js";
import { amount, signed } from "../tables.js";
import { placeOf } from "../verdict.js";
import { divergingBar } from "./charts.js";
import { fold, leftOut, type Section, textTable } from "./parts.js";

const MOST_METRICS = 30;
const MOST_NOTES = 10;
const TONES = { worse: "fail", better: "pass", changed: "not-measured", same: "not-measured" };

const reachOf = ({ difference, interval }: MetricChange): number =>
  Math.max(...[difference, ...(interval ?? [])].map(Math.abs));

/** Shares are drawn to one scale. A count has a scale of its own. */
const rowOf = (change: MetricChange, widestShare: number): Markup => {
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
    markup`<div class="scroll"><table><thead><tr><th>Metric</th><th class="n">Before</th><th class="n">After</th><th class="n">Difference</th><th></th><th class="n">95% interval</th><th class="n">p</th></tr></thead><tbody>${shown.map((change) => rowOf(change, widestShare))}</tbody></table></div>${leftOut(changes.length - MOST_METRICS)}`
  );
};

export const changeSection = ({ comparison }: Report): Section | undefined => {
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
    caseFolds,
    fold("Gates that changed", comparison.gates.length, textTable(gateChangeTable(comparison))),
    notes.slice(0, MOST_NOTES).map((note) => markup`<p class="note">Not compared: ${note}</p>`),
  ];
  return { id: "changes", title: "Since the last pass", lead: comparisonLine(comparison), body };
};
