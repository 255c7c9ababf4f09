/** The top of the page: the outcome, what caused it, and the runs before. */
import type { PastRun, Report } from "../../schemas/evaluation/report.js";
import { sum } from "../../scoring/statistics.js";
import { type Content, type Markup, markup } from "../markup.js";
import { selftestLines } from "../selftest-summary.js";
import { amount, loweredNotes } from "../tables.js";
import { causeOf, counting, decidingRows, explained, outcomeOf, placeOf } from "../verdict.js";
import { durationText, leftOut, sign, timeText } from "./parts.js";

const MOST_ALERTS = 10;
const MOST_RUNS = 30;

const tile = (name: string, value: Content, detail: string): Markup =>
  markup`<div><dt>${name}</dt><dd><b>${value}</b>${detail}</dd></div>`;

const tiles = ({ gates, results, comparison, stages, startedAt, finishedAt, thresholdVersion }: Report): Markup => {
  const deciding = decidingRows(gates);
  const passed = deciding.filter(({ status }) => status === "pass").length;
  const optional = deciding.filter(({ required }) => !required).length;
  const errors = sum(results.map((result) => result.errors));
  const isCompared = comparison !== null && comparison.cases.paired > 0;
  return markup`<dl class="tiles">${[
    gates.length > 0 &&
      tile(
        "Gates passed",
        markup`${passed} <small>of ${deciding.length}</small>`,
        `${optional > 0 ? `${optional} not required; ` : ""}threshold version ${thresholdVersion}`,
      ),
    tile("Cases", amount(sum(results.map(({ cases }) => cases))), errors > 0 ? counting(errors, "error") : "no errors"),
    gates.length > 0 &&
      (isCompared
        ? tile("Cases that got worse", amount(comparison.cases.worse), `${amount(comparison.cases.better)} got better`)
        : tile("Cases that got worse", "–", "no run to compare with")),
    tile("Duration", durationText(Date.parse(finishedAt) - Date.parse(startedAt)), counting(stages.length, "stage")),
  ]}</dl>`;
};

const strip = (runs: ReadonlyArray<PastRun>): Content => {
  const shown = runs.filter(({ status }) => status !== null).slice(-MOST_RUNS);
  const marks = shown.map(
    (run) => markup`<i class="${run.status}" title="${run.runId}, ${timeText(run.startedAt)}: ${run.status}"></i>`,
  );
  const passed = shown.filter(({ status }) => status === "pass").length;
  return (
    shown.length > 1 &&
    markup`<div class="strip"><div>${marks}</div><span>${passed} of the last ${shown.length} runs passed</span></div>`
  );
};

const alert = (tone: string, title: string, items: ReadonlyArray<Content>): Content =>
  items.length > 0 &&
  markup`<div class="alert ${tone}"><h2>${title}</h2><ul>${items.slice(0, MOST_ALERTS).map((item) => markup`<li>${item}</li>`)}</ul>${leftOut(items.length - MOST_ALERTS)}</div>\n`;

/** `runs` is oldest first, and ends with this one. */
export const verdictOf = (report: Report, runs: ReadonlyArray<PastRun>): Markup => {
  const { status, gates, selftest, only } = report;
  const failed = gates
    .filter((gate) => gate.required && gate.status === "fail")
    .map((gate) => markup`<a href="#gates"><b>${gate.id}</b></a> (${placeOf(gate)}): ${explained(gate)}`);
  const narrowed =
    only.length > 0 && markup`<p class="aside">Only the gates ${only.map((prefix) => `${prefix}*`).join(", ")}</p>`;
  return markup`<div class="card verdict ${status}"><div class="outcome">${status && sign(status)}<div><h1>${outcomeOf(report)}</h1><p>${causeOf(report)}</p>${narrowed}</div>${strip(runs)}</div>${tiles(report)}</div>
${alert("fail", "Failed gates", failed)}${alert("fail", "Selftest", selftest?.status === "fail" ? selftestLines(selftest) : [])}${alert("partial", "Lowered thresholds", loweredNotes(report))}`;
};
