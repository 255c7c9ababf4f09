/** The columns of each table: their SQL types, and how a row fills them. */
import type { CaseRecord } from "../schemas/evaluation/case-record.js";
import type { CheckRecord } from "../schemas/evaluation/check-record.js";
import type { TableName, TableRow } from "../schemas/evaluation/tables.js";

export type Column<Row> = readonly [name: string, sqlType: string, value: (row: Row) => unknown];

const RANGE = "start_byte BIGINT, end_byte BIGINT";

const instant = (millis: number | null | undefined): string | null =>
  typeof millis === "number" ? new Date(millis).toISOString() : null;

type CaseValue = (row: TableRow<"cases">) => unknown;

const ofRanking =
  (value: (row: CaseRecord) => unknown): CaseValue =>
  (row) =>
    "rules" in row ? null : value(row);

const ofCheck =
  (value: (row: CheckRecord) => unknown): CaseValue =>
  (row) =>
    "rules" in row ? value(row) : null;

export const COLUMNS: { readonly [Table in TableName]: ReadonlyArray<Column<TableRow<Table>>> } = {
  runs: [
    ["pipeline", "VARCHAR", (row) => row.pipeline],
    ["status", "VARCHAR", (row) => row.status],
    ["started_at", "TIMESTAMP", (row) => instant(row.startedAt)],
    ["finished_at", "TIMESTAMP", (row) => instant(row.finishedAt)],
    ["version", "VARCHAR", (row) => row.version],
    ["environment", "JSON", (row) => row.environment],
  ],
  cases: [
    ["suite", "VARCHAR", (row) => row.suite],
    ["backend", "VARCHAR", (row) => row.backend],
    ["scale", "VARCHAR", (row) => row.scale],
    ["case_id", "VARCHAR", (row) => row.caseId],
    ["kind", "VARCHAR", (row) => ("rules" in row ? "check" : "ranking")],
    ["tags", "VARCHAR[]", (row) => row.tags],
    [
      "expected",
      `STRUCT(document_id VARCHAR, ${RANGE}, relevance BIGINT)[]`,
      ofRanking((row) =>
        row.expected.map(({ documentId, start, end, relevance = 1 }) => ({
          document_id: documentId,
          start_byte: start,
          end_byte: end,
          relevance,
        })),
      ),
    ],
    ["expected_sessions", "VARCHAR[]", ofRanking((row) => row.expectedSessions)],
    [
      "observed",
      `STRUCT(document_id VARCHAR, session VARCHAR, score DOUBLE, ${RANGE})[]`,
      ofRanking((row) =>
        row.observed.map(({ documentId, session, score, start, end }) => ({
          document_id: documentId,
          session,
          score,
          start_byte: start,
          end_byte: end,
        })),
      ),
    ],
    ["expected_facts", "JSON", ofCheck((row) => row.expectedFacts)],
    ["observed_facts", "JSON", ofCheck((row) => row.observedFacts)],
    [
      "rules",
      "STRUCT(metric VARCHAR, total VARCHAR, measure VARCHAR, fact VARCHAR, k BIGINT, tag VARCHAR, if_failed DOUBLE)[]",
      ofCheck((row) => row.rules.map(({ ifFailed, ...rule }) => ({ ...rule, if_failed: ifFailed }))),
    ],
    ["latency_ms", "DOUBLE", (row) => row.latencyMs],
    ["error", "VARCHAR", (row) => row.error],
    ["query", "VARCHAR", (row) => row.query],
  ],
  metrics: [
    ["suite", "VARCHAR", (row) => row.suite],
    ["backend", "VARCHAR", (row) => row.backend],
    ["scale", "VARCHAR", (row) => row.scale],
    ["metric", "VARCHAR", (row) => row.metric],
    ["value", "DOUBLE", (row) => row.value],
    ["cases", "BIGINT", (row) => row.cases],
    ["low", "DOUBLE", (row) => row.interval?.[0]],
    ["high", "DOUBLE", (row) => row.interval?.[1]],
  ],
  gates: [
    ["id", "VARCHAR", (row) => row.id],
    ["status", "VARCHAR", (row) => row.status],
    ["required", "BOOLEAN", (row) => row.required],
    ["scale", "VARCHAR", (row) => row.scale],
    ["backend", "VARCHAR", (row) => row.backend],
    ["value", "DOUBLE", (row) => row.value],
    ["threshold", "DOUBLE", (row) => row.threshold],
    ["cases", "BIGINT", (row) => row.cases],
    ["comparison", "VARCHAR", (row) => row.comparison],
    ["reason", "VARCHAR", (row) => row.reason],
  ],
  timings: [
    ["stage", "VARCHAR", (row) => row.stage],
    ["operation", "VARCHAR", (row) => row.operation],
    ["backend", "VARCHAR", (row) => row.backend],
    ["scale", "VARCHAR", (row) => row.scale],
    ["milliseconds", "DOUBLE", (row) => row.milliseconds],
    ["round", "BIGINT", (row) => row.round],
    ["bytes", "BIGINT", (row) => row.bytes],
    ["correct", "BOOLEAN", (row) => row.correct],
    ["runner", "VARCHAR", (row) => row.runner],
    ["documents", "BIGINT", (row) => row.documents],
  ],
};
