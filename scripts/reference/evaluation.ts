/** The reference of what a run reads and writes: gates, planted faults, metrics, data sets and SQL. */
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Effect, Stream } from "effect";
import { scratchFolder } from "../../analysis/duckdb.js";
import { runQuery, savedQueries } from "../../analysis/query.js";
import { CATALOGUE } from "../../datasets/catalogue/catalogue.js";
import { DOCUMENTS, QUESTIONS_WITH_TEXTS, type TableKind } from "../../datasets/tables/columns.js";
import { SEARCH_METRIC_MEANINGS } from "../../schemas/evaluation/metric-meanings.js";
import { atCutoff, METRIC_NAMES } from "../../schemas/evaluation/metric-names.js";
import type { Gate } from "../../scoring/gates.js";
import { GATES, loadFaults } from "../../stages/evaluations.js";
import { readThresholds } from "../../stages/harness/thresholds.js";
import { code, codes, fenced, paragraphs, table } from "./markdown.js";

const ruleOf = (
  { comparison, overBaseline, scale, minCases, hostBound, needs, rival }: Gate,
  threshold: number | undefined,
): string =>
  [
    `${comparison === ">=" ? "≥" : "≤"} ${overBaseline ? `baseline + ${threshold}` : threshold}`,
    rival && `and ≥ ${code(rival)}`,
    scale && `at ${scale}`,
    minCases && `over ${minCases} samples or more`,
    hostBound && "absolute time",
    needs && `needs ${needs}`,
  ]
    .filter(Boolean)
    .join(", ");

export const gates = async (): Promise<string> => {
  const { version, gates: thresholds } = await Effect.runPromise(readThresholds());
  return paragraphs([
    `The thresholds are those of version ${version}.`,
    table(
      ["Id", "Holds when", "Suite", "Metric", "Threshold"],
      GATES.map((gate) => [code(gate.id), gate.holds, gate.suite, gate.metric, ruleOf(gate, thresholds[gate.id])]),
    ),
  ]);
};

export const faults = async (): Promise<string> => {
  const all = (await loadFaults()).flatMap((group) => group.faults);
  const rows = GATES.flatMap(({ id }) =>
    all
      .filter(({ gate }) => gate === id)
      .map(({ does, fact, spoilsAnswers }) => {
        if (spoilsAnswers) return [code(id), does, "a failed check"];
        return [code(id), does, fact ? code(fact) : "the metric"];
      }),
  );
  return table(["Gate", "The faulty backend", "Must show in"], rows);
};

const metricName = (stem: string): string => {
  if (atCutoff(`${stem}@1`)) return `${stem}@k`;
  return METRIC_NAMES.includes(stem) ? stem : `${stem}:NAME`;
};

export const metrics = (): string =>
  table(
    ["Metric", "Is"],
    Object.entries(SEARCH_METRIC_MEANINGS).map(([stem, meaning]) => [code(metricName(stem)), meaning]),
  );

export const catalogue = (): string =>
  table(
    ["Name", "Data set", "Credit", "Licence", "Downloaded from"],
    CATALOGUE.map(({ name, title, credit, licence, downloads }) => {
      const hosts = new Set(downloads.map(({ url }) => new URL(url).host));
      return [code(name), title, credit, licence, codes([...hosts])];
    }),
  );

const usualNames = ({ names }: TableKind, column: string): string =>
  table(
    [column, "Usual names"],
    Object.entries(names).map(([role, usual]) => [code(role), usual.join(", ")]),
  );

export const columnNames = (): string =>
  paragraphs([usualNames(QUESTIONS_WITH_TEXTS, "Role among questions"), usualNames(DOCUMENTS, "Role among documents")]);

const VIEW_COLUMNS = `
  SELECT table_name, string_agg(column_name || ' ' || data_type, chr(10) ORDER BY column_index)
  FROM duckdb_columns() WHERE NOT internal GROUP BY table_name ORDER BY table_name`;

/** Asks DuckDB, over a folder without runs. */
export const sqlViews = (): Promise<string> =>
  Effect.gen(function* () {
    const { rows } = yield* runQuery(yield* scratchFolder(join(tmpdir(), "recallgate-docs-")), VIEW_COLUMNS);
    const views = [...(yield* Stream.runCollect(rows))];
    return paragraphs(views.flatMap(([view, columns]) => [`### ${view?.text}`, fenced(columns?.text ?? "")]));
  }).pipe(Effect.scoped, Effect.runPromise);

export const sqlQueries = (): string =>
  table(
    ["Name", "Question", "Parameters"],
    savedQueries().map(({ name, question, parameters }) => [
      code(name),
      question,
      parameters
        .map((one) => `${code(one.default === null ? one.name : `${one.name}=${one.default}`)}: ${one.meaning}`)
        .join("; "),
    ]),
  );
