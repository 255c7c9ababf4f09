/** `report.html`: one file that loads nothing and runs no script. Every list in it has a limit. */

import type { Findings } from "../../analysis/findings.js";
import type { PastRun, Report } from "../../schemas/evaluation/report.js";
import { markup } from "../markup.js";
import { outcomeOf } from "../verdict.js";
import { caseSection } from "./cases.js";
import { changeSection } from "./changes.js";
import { detailSection } from "./details.js";
import { gateSection } from "./gates.js";
import { latencySection } from "./latency.js";
import { timeText } from "./parts.js";
import { scaleSection } from "./scale.js";
import { STYLE } from "./style.js";
import { trendSection } from "./trends.js";
import { verdictOf } from "./verdict.js";

const MOST_RUNS = 60;

/** `earlier` is newest first. */
export const reportPage = (report: Report, earlier: ReadonlyArray<PastRun>, findings: Findings): string => {
  const { runId, pipeline, startedAt, status } = report;
  const runs = [report, ...earlier.filter((past) => past.pipeline === pipeline)].slice(0, MOST_RUNS).reverse();
  const middle = [
    gateSection(report, runs),
    changeSection(report),
    trendSection(report, runs),
    latencySection(findings.distributions),
    scaleSection(report),
    caseSection(report, findings.shortfalls),
  ].filter((section) => section !== undefined);
  // Without gates, the metrics are what the reader came for.
  const sections = status === null ? [detailSection(report), ...middle] : [...middle, detailSection(report)];
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${outcomeOf(report)}: recallgate ${pipeline} ${runId}</title>
<style>${STYLE}</style>
<header><p><b>recallgate</b><span class="badge">${pipeline}</span></p><p class="aside"><code>${runId}</code> ${timeText(startedAt)}</p></header>
<main>
${verdictOf(report, runs)}
<nav>${sections.map(({ id, title }) => markup`<a href="#${id}">${title}</a>`)}</nav>
${sections.map(({ id, title, lead, body }) => markup`<section id="${id}"><h2>${title}</h2>${lead && markup`<p class="lead">${lead}</p>`}\n${body}</section>\n`)}
</main>
</html>
`.source;
};
