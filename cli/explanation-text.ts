/** An explanation for a terminal, with runs side by side. Every control character of the case's text is spelled out. */
import { Array as Arrays } from "effect";
import { amount } from "../report/text.js";
import { excerptOf } from "../viewer/excerpt.js";
import {
  type ExplainedRun,
  type Explanation,
  factText,
  outcomeText,
  type Passage,
  placeText,
  rankTexts,
  tellingMetrics,
  USUAL_GOLD,
} from "../viewer/explanation.js";
import { printable, table, widthOf } from "./table.js";

type Lines = ReadonlyArray<string>;

const GUTTER = " │ ";
const INDENT = "    ";
const LEAST_COLUMN = 36;
const FACT_NAME = 18;
const HIT_LINES = 3;
const GOLD_LINES = 8;

/** Breaks at spaces, and inside a word that is longer than a line. */
const wrapped = (text: string, width: number, indent = ""): Lines => {
  const room = width - indent.length;
  const lines: Array<string> = [];
  let [line, used] = ["", 0];
  const add = (piece: string, gap: string): void => {
    if (used > 0 && used + gap.length + widthOf(piece) > room) {
      lines.push(line);
      [line, used] = ["", 0];
    }
    const joined = (used > 0 ? gap : "") + piece;
    [line, used] = [line + joined, used + widthOf(joined)];
  };
  for (const word of printable(text.replace(/\s+/g, " ").trim()).split(" ")) {
    const pieces = widthOf(word) > room ? [...word] : [word];
    for (const [at, piece] of pieces.entries()) add(piece, at === 0 ? " " : "");
  }
  return [...lines, line].map((one) => indent + one);
};

const sideBySide = (columns: ReadonlyArray<Lines>, width: number): Lines =>
  Array.from({ length: Math.max(...columns.map(({ length }) => length)) }, (_, row) =>
    columns
      .map(({ [row]: line = "" }) => line + " ".repeat(Math.max(0, width - widthOf(line))))
      .join(GUTTER)
      .trimEnd(),
  );

interface Layout {
  readonly width: number;
  /** Whether passages are shown whole, and not as excerpts. */
  readonly whole: boolean;
}

const passageLines = (
  { text, isCut }: Passage,
  explanation: Explanation,
  { width, whole }: Layout,
  lines: number,
): Lines => {
  if (text === null) return explanation.origin === null ? [] : [`${INDENT}(not in the data set)`];
  const shown = whole
    ? `${text}${isCut ? "…" : ""}`
    : excerptOf(text, explanation, Math.floor(0.9 * lines * (width - INDENT.length)));
  return wrapped(shown, width, INDENT);
};

/** One block for its heading, and one for each hit. */
const runBlocks = (run: ExplainedRun, explanation: Explanation, layout: Layout): ReadonlyArray<Lines> => {
  const { runId, backend, scale, error, latencyMs, hits, returned, kind } = run;
  const { width } = layout;
  const metrics = tellingMetrics(explanation.runs).flatMap((name) =>
    name in run.metrics ? [`${name} ${amount(run.metrics[name] ?? 0)}`] : [],
  );
  const heading = [
    `${runId}: ${backend}${scale ? ` at ${scale}` : ""}`,
    error === null ? `${outcomeText(run, explanation)}, in ${amount(latencyMs)} ms` : `error: ${error}`,
    ...(metrics.length > 0 ? [metrics.join(", ")] : []),
  ].flatMap((line) => wrapped(line, width));
  const blocks = hits.map((hit) => [
    ...wrapped(
      `${hit.rank}. ${hit.marks.map((mark) => `[${mark}] `).join("")}${placeText(hit)} (score ${amount(hit.score)})`,
      width,
    ),
    ...passageLines(hit, explanation, layout, HIT_LINES),
  ]);
  const rest = returned > hits.length ? [[`${returned - hits.length} more hits; --limit shows them`]] : [];
  return [heading, ["─".repeat(width)], ...blocks, ...(kind === "ranking" && returned === 0 ? [["No hits"]] : rest)];
};

const factTable = (runs: ReadonlyArray<ExplainedRun>, width: number): Lines => {
  const facts = Arrays.dedupeWith(
    runs.toReversed().flatMap((run) => run.facts),
    (a, b) => a.name === b.name,
  );
  const rows = facts.map(({ name, expected }) => [
    name,
    factText(expected),
    ...runs.map((run) => factText(run.facts.find((fact) => fact.name === name)?.observed)),
  ]);
  const header = ["fact", "expected", ...runs.map(({ runId, backend }) => `${runId}: ${backend}`)];
  const cell = Math.max(FACT_NAME, Math.floor((width - FACT_NAME) / (runs.length + 1)) - 2);
  // A long value, such as a list of files, goes on in the rows below.
  const folded = rows.flatMap((row) => {
    const cells = row.map((text, at) => (at === 0 ? [text] : wrapped(text.replaceAll('","', '", "'), cell)));
    return Arrays.makeBy(Math.max(...cells.map(({ length }) => length)), (line) =>
      cells.map((lines) => lines[line] ?? ""),
    );
  });
  return rows.length > 0 ? [table(header, folded)] : [];
};

const runSection = (runs: ReadonlyArray<ExplainedRun>, explanation: Explanation, layout: Layout): Lines => {
  const width = Math.max(LEAST_COLUMN, Math.floor((layout.width - GUTTER.length * (runs.length - 1)) / runs.length));
  const columns = runs.map((run) => runBlocks(run, explanation, { ...layout, width }));
  const rows = Math.max(...columns.map(({ length }) => length));
  const hits = Arrays.makeBy(rows, (row) =>
    sideBySide(
      columns.map((blocks) => blocks[row] ?? []),
      width,
    ),
  );
  return [...hits.flat(), ...factTable(runs, layout.width)];
};

export const explanationText = (explanation: Explanation, given: Layout): string => {
  const { caseId, suite, tags, question, answers, gold, goldSessions, forbidden, runs, notes } = explanation;
  const layout = { ...given, width: Math.max(LEAST_COLUMN, given.width) };
  const line = (text: string, indent = "  "): Lines => wrapped(text, layout.width, indent);
  const titled = (title: string, lines: Lines): Lines => (lines.length > 0 ? [title, ...lines] : []);
  const passage = (item: Passage, aside = ""): Lines => [
    ...line(placeText(item) + aside),
    ...passageLines(item, explanation, layout, GOLD_LINES),
  ];
  const goldLines = ({ relevance, ranks, ...item }: Explanation["gold"][number]): Lines => {
    const found = rankTexts(ranks, explanation).join(" | ");
    return passage(item, `${relevance === 1 ? "" : `, grade ${relevance}`}${found && ` (${found})`}`);
  };
  const shownGold = layout.whole ? gold : gold.slice(0, USUAL_GOLD);
  const moreGold =
    gold.length > shownGold.length ? line(`${gold.length - shownGold.length} more; --whole shows them`) : [];
  return [
    line(`Case ${caseId} of ${suite}${tags.length > 0 ? ` (${tags.join(", ")})` : ""}`, ""),
    notes.map((text) => `Note: ${printable(text)}`),
    titled("Question", question === null ? [] : line(question)),
    titled(
      "Answers",
      answers.flatMap((answer) => line(answer)),
    ),
    titled("Gold", [...shownGold.flatMap(goldLines), ...moreGold]),
    titled("Gold sessions", gold.length === 0 && goldSessions.length > 0 ? line(goldSessions.join(", ")) : []),
    titled(
      "Must not be returned",
      forbidden.flatMap((item) => passage(item)),
    ),
    ...Arrays.chunksOf(runs, 2).map((pair) => runSection(pair, explanation, layout)),
  ]
    .filter((block) => block.length > 0)
    .map((block) => block.join("\n"))
    .join("\n\n");
};
