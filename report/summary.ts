/** `summary.md`: the report in short, as GitHub-flavoured Markdown for a job summary or a comment. */
import type { GateResult } from "../schemas/evaluation/gate.js";
import type { Report } from "../schemas/evaluation/report.js";
import { clipped, spelled } from "../text/printable.js";
import {
  causeLine,
  noticeLines,
  provenanceChangeTable,
  provenanceRows,
  runErrorLines,
  tagChangeTable,
  tagTable,
  uncompared,
} from "./findings.js";
import {
  caseChangeTable,
  causeOf,
  comparisonLine,
  decidingRows,
  figureTable,
  limitText,
  loweredNotes,
  marginText,
  metricChangeTable,
  notableChanges,
  outcomeOf,
  placeOf,
  resultTable,
  selftestLines,
  type TextTable,
  valueText,
} from "./text.js";

const LONGEST_TEXT = 400;
const ROWS = { open: 15, folded: 100 };
const SIGNS = { pass: "✅", fail: "❌", partial: "⚠️" };

/** What no dialect reads as markup, a link, a mention or an emoji. */
const PLAIN = /^(?:[\p{L}\p{N} .,;%()+=/≥≤…-]|: |<(?=\d)|(?<=\p{L})@(?=\d+$))*$/u;

/** Anything else goes in a code span, where only a backtick and a table's bar could still end it. */
export const inert = (text: string): string => {
  const shown = clipped(text, LONGEST_TEXT).trim();
  return PLAIN.test(shown) && !/www\./i.test(shown) ? shown : `\`${shown.replace(/[`|]/g, spelled)}\``;
};

const more = (left: number): ReadonlyArray<string> => (left > 0 ? ["", `And ${left} more.`] : []);

export const grid = ({ header, rows }: TextTable, most: number, all: number = rows.length): string => {
  const line = (cells: ReadonlyArray<string>): string => `| ${cells.map(inert).join(" | ")} |`;
  const shown = rows.slice(0, most);
  return [line(header), `|${" --- |".repeat(header.length)}`, ...shown.map(line), ...more(all - shown.length)].join(
    "\n",
  );
};

const open = (title: string, table: TextTable, all?: number): ReadonlyArray<string> =>
  table.rows.length > 0 ? [`### ${title}`, grid(table, ROWS.open, all)] : [];

const folded = (title: string, table: TextTable): ReadonlyArray<string> =>
  table.rows.length > 0 ? [`<details><summary>${title}</summary>`, grid(table, ROWS.folded), "</details>"] : [];

const listed = (title: string, lines: ReadonlyArray<string>): ReadonlyArray<string> => {
  const items = lines.slice(0, ROWS.open).map((line) => `- ${inert(line)}`);
  return lines.length > 0 ? [`### ${title}`, [...items, ...more(lines.length - items.length)].join("\n")] : [];
};

const gateRows = (gates: ReadonlyArray<GateResult>): TextTable => ({
  header: ["gate", "on", "status", "value", "threshold", "margin", "note"],
  rows: gates.map((gate) => [
    gate.id,
    placeOf(gate),
    gate.required ? gate.status : `${gate.status} (not required)`,
    valueText(gate),
    limitText(gate),
    marginText(gate),
    gate.reason ?? "",
  ]),
});

export const markdownSummary = (report: Report): string => {
  const { runId, pipeline, status, gates, comparison, selftest } = report;
  const origin = provenanceRows(report.provenance).map(([name, value]) => `${inert(name)}: ${inert(value)}`);
  const blocks = [
    `## ${status === null ? "" : `${SIGNS[status]} `}recallgate ${pipeline}: ${outcomeOf(report)}`,
    `${causeOf(report)} Run ${inert(runId)}, threshold version ${inert(String(report.thresholdVersion))}.`,
    ...(origin.length > 0 ? [origin.join("; ")] : []),
    ...listed("Errors", runErrorLines(report)),
    ...open("Failed gates", gateRows(gates.filter((gate) => gate.status === "fail"))),
    ...listed(
      "Why they failed",
      report.causes.map((cause) => `${cause.id}: ${causeLine(cause)}`),
    ),
    ...listed(
      "Gates that compared nothing",
      uncompared(gates).map(({ id, reason }) => `${id}: ${reason}`),
    ),
    ...listed("Lowered thresholds", loweredNotes(report)),
    ...listed("Notes", noticeLines(report)),
    ...listed("Selftest", selftest ? selftestLines(selftest) : []),
    ...(comparison
      ? [
          ...listed("Since the last passing run", [comparisonLine(comparison), ...comparison.notes]),
          ...open("Metrics that moved", metricChangeTable(notableChanges(comparison))),
          ...open("Changes by tag", tagChangeTable(comparison)),
          ...open("Cases that got worse", caseChangeTable(comparison.worse), comparison.cases.worse),
          ...folded("The two runs", provenanceChangeTable(comparison)),
        ]
      : []),
    ...open("Retrieval", resultTable(report)),
    ...folded("By tag", tagTable(report)),
    ...folded("Performance", figureTable(report)),
    ...folded("Every gate, by its worst row", gateRows(decidingRows(gates))),
  ];
  return `${blocks.join("\n\n")}\n`;
};
