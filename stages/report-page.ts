/** `report.html`: one file that loads nothing and runs no script. */
import type { Report } from "../schemas/evaluation/report.js";
import { figureTable } from "./bench/summary.js";
import { checkTable, gateTable, leftOutNotes, resultTable, type TextTable, verdict } from "./report-tables.js";

const STYLE = `
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif; }
body { margin: 2rem auto; max-width: 72rem; padding: 0 1rem; }
h1 { font-size: 1.4rem; }
section { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { border-bottom: 1px solid #8884; padding: 0.2rem 1.2rem 0.2rem 0; text-align: left; }`;

const escaped = (text: string): string => text.replace(/[&<>"']/g, (found) => `&#${found.charCodeAt(0)};`);

const element = (tag: string, text: string): string => `<${tag}>${escaped(text)}</${tag}>`;

const section = (title: string, { header, rows }: TextTable): string => {
  const line = (tag: string, cells: ReadonlyArray<string>): string =>
    `<tr>${cells.map((cell) => element(tag, cell)).join("")}</tr>`;
  const lines = [line("th", header), ...rows.map((row) => line("td", row))];
  return rows.length === 0 ? "" : `<section>${element("h2", title)}<table>\n${lines.join("\n")}\n</table></section>`;
};

const facts = (report: Report): TextTable => {
  const { os, cpu, cores, memoryBytes, filesystem, versions } = report.environment;
  return {
    header: ["name", "value"],
    rows: [
      ["pipeline", [report.pipeline, ...report.only.map((prefix) => `--only ${prefix}`)].join(" ")],
      ["time", `${report.startedAt} to ${report.finishedAt}`],
      ["threshold version", String(report.thresholdVersion)],
      ["machine", `${cpu}, ${cores} cores, ${(memoryBytes / 2 ** 30).toFixed(1)} GiB, ${filesystem}, ${os}`],
      ...Object.entries(versions),
      ...report.suites.map(({ name, fingerprint }) => [`suite ${name}`, fingerprint]),
      ...report.corpora.map(({ scale, fingerprint }) => [`corpus ${scale}`, fingerprint]),
    ],
  };
};

export const reportPage = (report: Report): string => `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
${element("title", `recallgate ${report.runId}`)}
<style>${STYLE}</style>
${element("h1", verdict(report))}
${section("Gates", gateTable(report.gates.filter(({ status }) => status !== "not-measured")))}
${section("Performance", figureTable(report))}
${section("Metrics", resultTable(report))}
${section("Checks", checkTable(report))}
${leftOutNotes(report)
  .map((text) => element("p", text))
  .join("\n")}
${section("Not measured, or failed by wrong answers", {
  header: ["gate", "required", "reason"],
  rows: report.gates.flatMap(({ id, required, reason }) =>
    reason === null ? [] : [[id, required ? "yes" : "no", reason]],
  ),
})}
${section("Conditions", facts(report))}
</html>
`;
