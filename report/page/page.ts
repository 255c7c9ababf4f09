/**
 * `report.html`: one file that loads nothing and runs no script, and in which every list has a limit. This file draws
 * its top (the outcome, its cause and the runs before) and the tables at its foot, and puts the other sections between
 * them.
 */

import type { RunDigest } from "../../analysis/digest.js";
import type { PastRun, Report } from "../../schemas/evaluation/report.js";
import type { Gate } from "../../scoring/gates.js";
import { OWN_FAMILY } from "../../scoring/own-gates.js";
import { sum } from "../../scoring/statistics.js";
import { noticeLines, provenanceLine, provenanceRows, runErrorLines, tagTable, uncompared } from "../findings.js";
import { type Content, type Markup, markup } from "../markup.js";
import {
  amount,
  causeOf,
  checkTable,
  counting,
  decidingRows,
  explained,
  FAULT_HEADER,
  faultRows,
  figureTable,
  leftOutNotes,
  loweredNotes,
  outcomeOf,
  placeOf,
  resultTable,
  selftestLines,
  type TextTable,
} from "../text.js";
import { caseSection } from "./cases.js";
import { causeAnchor, causeSection } from "./causes.js";
import { changeSection, gateSection, trendSection } from "./gates.js";
import { durationText, fold, leftOut, type PageSection, STYLE, sign, textTable, timeText } from "./parts.js";
import { latencySection, scaleSection } from "./performance.js";

const MOST_ALERTS = 10;
const MOST_STRIP_RUNS = 30;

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
  const shown = runs.filter(({ status }) => status !== null).slice(-MOST_STRIP_RUNS);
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
const verdictOf = (report: Report, runs: ReadonlyArray<PastRun>): Markup => {
  const { status, gates, selftest, only } = report;
  const failed = gates
    .filter((gate) => gate.required && gate.status === "fail")
    .map((gate) => {
      const anchor = causeAnchor(report, gate);
      const link = anchor && markup`. <a href="#${anchor}">See its cases</a>`;
      return markup`<a href="#${anchor ?? "gates"}"><b>${gate.id}</b></a> (${placeOf(gate)}): ${explained(gate)}${link}`;
    });
  const origin = provenanceLine(report);
  const idle = uncompared(gates).map(({ id, reason }) => markup`<b>${id}</b>: ${reason}`);
  const narrowed =
    only.some((prefix) => prefix !== OWN_FAMILY) &&
    markup`<p class="aside">Only the gates ${only.map((prefix) => `${prefix}*`).join(", ")}</p>`;
  return markup`<div class="card verdict ${status}"><div class="outcome">${status && sign(status)}<div><h1>${outcomeOf(report)}</h1><p>${causeOf(report)}</p>${narrowed}${origin && markup`<p class="aside">${origin}</p>`}</div>${strip(runs)}</div>${tiles(report)}</div>
${alert("fail", "Errors", runErrorLines(report))}${alert("fail", "Failed gates", failed)}${alert("partial", "Gates that compared nothing", idle)}${alert("fail", "Selftest", selftest?.status === "fail" ? selftestLines(selftest) : [])}${alert("partial", "Lowered thresholds", loweredNotes(report))}${alert("partial", "Notes", noticeLines(report))}`;
};

const stageTable = ({ stages }: Report): TextTable => {
  const onCluster = stages.some(({ runner }) => runner);
  return {
    header: ["stage", "seconds", ...(onCluster ? ["runner"] : [])],
    rows: stages
      .toSorted((a, b) => b.milliseconds - a.milliseconds)
      .map(({ key, milliseconds, runner }) => [
        key.replaceAll("_", " "),
        (milliseconds / 1000).toFixed(1),
        ...(onCluster ? [runner ?? "-"] : []),
      ]),
  };
};

const conditions = (report: Report): TextTable => {
  const { os, cpu, cores, memoryBytes, filesystem, versions } = report.environment;
  return {
    header: ["name", "value"],
    rows: [
      ["time", `${report.startedAt} to ${report.finishedAt}`],
      ["threshold version", String(report.thresholdVersion)],
      ["machine", `${cpu}, ${cores} cores, ${(memoryBytes / 2 ** 30).toFixed(1)} GiB, ${filesystem}, ${os}`],
      ...Object.entries(versions),
      ...provenanceRows(report.provenance),
      ...report.suites.map(({ name, fingerprint }) => [`suite ${name}`, fingerprint]),
      ...report.corpora.map(({ scale, fingerprint }) => [`corpus ${scale}`, fingerprint]),
      ...leftOutNotes(report).map((note) => ["left out", note]),
    ],
  };
};

const detailSection = (report: Report): PageSection => {
  const { selftest } = report;
  const body = [
    fold("Retrieval", "means over the cases", textTable(resultTable(report)), true),
    fold("By tag", "means over each tag's cases", textTable(tagTable(report)), report.corpora.length === 0),
    fold("Checks", false, textTable(checkTable(report)), report.status === null),
    fold("Performance", "the archive's figures", textTable(figureTable(report)), true),
    selftest &&
      fold("Selftest", selftestLines(selftest).at(-1), textTable({ header: FAULT_HEADER, rows: faultRows(selftest) })),
    fold("Stages", "slowest first", textTable(stageTable(report))),
    fold("Conditions", "machine, versions and fingerprints", textTable(conditions(report))),
  ];
  return { id: "results", title: "Results", lead: false, body };
};

const MOST_RUNS = 60;

/** `earlier` is newest first. */
export const reportPage = (
  report: Report,
  earlier: ReadonlyArray<PastRun>,
  digest: RunDigest,
  definitions: ReadonlyArray<Gate> = [],
): string => {
  const { runId, pipeline, startedAt, status } = report;
  const runs = [report, ...earlier.filter((past) => past.pipeline === pipeline)].slice(0, MOST_RUNS).reverse();
  const middle = [
    causeSection(report),
    gateSection(report, runs, definitions),
    changeSection(report),
    trendSection(report, runs),
    latencySection(digest.distributions),
    scaleSection(report),
    caseSection(report, digest.failingCases, definitions),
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
