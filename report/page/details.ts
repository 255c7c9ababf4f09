/** The tables at the foot of the page: metrics, figures, the selftest, stages and the conditions of the run. */
import type { Report } from "../../schemas/evaluation/report.js";
import { figureTable } from "../bench-summary.js";
import { FAULT_HEADER, faultRows, selftestLines } from "../selftest-summary.js";
import { checkTable, leftOutNotes, resultTable, type TextTable } from "../tables.js";
import { fold, type Section, textTable } from "./parts.js";

const stageTable = ({ stages }: Report): TextTable => {
  const onCluster = stages.some(({ runner }) => runner);
  return {
    header: ["stage", "seconds", ...(onCluster ? ["runner"] : [])],
    rows: stages
      .toSorted((a, b) => b.milliseconds - a.milliseconds)
      .map(({ key, milliseconds, runner }) => [
        ...[key.replaceAll("_", " "), (milliseconds / 1000).toFixed(1)],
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
      ...report.outside.map(({ name, version }) => [`backend ${name}`, version ?? "no version given"]),
      ...report.suites.map(({ name, fingerprint }) => [`suite ${name}`, fingerprint]),
      ...report.corpora.map(({ scale, fingerprint }) => [`corpus ${scale}`, fingerprint]),
      ...leftOutNotes(report).map((note) => ["left out", note]),
    ],
  };
};

export const detailSection = (report: Report): Section => {
  const { selftest } = report;
  const body = [
    fold("Retrieval", "means over the cases", textTable(resultTable(report)), true),
    fold("Checks", false, textTable(checkTable(report)), report.status === null),
    fold("Performance", "the archive's figures", textTable(figureTable(report)), true),
    selftest &&
      fold("Selftest", selftestLines(selftest).at(-1), textTable({ header: FAULT_HEADER, rows: faultRows(selftest) })),
    fold("Stages", "slowest first", textTable(stageTable(report))),
    fold("Conditions", "machine, versions and fingerprints", textTable(conditions(report))),
  ];
  return { id: "results", title: "Results", lead: false, body };
};
