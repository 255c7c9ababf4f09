import { cpSync, readFileSync } from "node:fs";
import { Array as Arrays, Effect, Schema, Stream } from "effect";
import { reportPath, tablePath } from "../../analysis/layout.js";
import { runQuery } from "../../analysis/query.js";
import { writeTable } from "../../analysis/tables.js";
import { Report } from "../../schemas/evaluation/report.js";
import { caseMetrics, MetricTotals } from "../../scoring/metrics.js";
import { checkMetrics } from "../../scoring/rules.js";
import { writeJson } from "../../text/files.js";
import { tempFolder } from "./files.js";

export const KEPT = "fixtures/runs/format-1";

export const keptReport = Schema.decodeUnknownSync(Schema.parseJson(Report))(
  readFileSync(`${KEPT}/runs/kept/report.json`, "utf8"),
);

export const copyOfKept = () => {
  const out = tempFolder();
  cpSync(KEPT, out, { recursive: true });
  return out;
};

export const gateRow = (fields = {}) => ({
  id: "retrieval.exact-recall",
  status: "pass",
  required: true,
  scale: null,
  backend: "backend",
  value: 1,
  comparison: ">=",
  threshold: 1,
  cases: 3,
  reason: null,
  ...fields,
});

const resultsOf = (records) =>
  Object.values(Arrays.groupBy(records, ({ suite, backend }) => `${suite} ${backend}`)).map((own) => {
    const [{ suite, backend, rules }] = own;
    const totals = own.reduce(
      (all, one) => all.add(rules ? checkMetrics(one) : caseMetrics(one), rules),
      new MetricTotals(),
    );
    const errors = own.filter(({ error }) => error !== null).length;
    return { suite, backend, scale: null, cases: own.length, errors, metrics: totals.values() };
  });

/** The report of a run of these records that began on a day of January 2020. */
export const reportOf = (runId, day, records = [], fields = {}) => {
  const startedAt = new Date(Date.UTC(2020, 0, day)).toISOString();
  const times = { startedAt, finishedAt: startedAt };
  return { ...keptReport, runId, ...times, gates: [], suites: [], results: resultsOf(records), ...fields };
};

/** Stores that report, with the case records and whichever other tables are named. */
export const storeRun = async (out, id, day, records = [], fields = {}, others = []) => {
  const report = reportOf(id, day, records, fields);
  const tables = {
    cases: records,
    runs: [{ ...report, startedAt: Date.parse(report.startedAt), finishedAt: null, version: "1" }],
    gates: report.gates,
    metrics: report.results.flatMap((result) =>
      Object.entries(result.metrics).map(([metric, value]) => ({ ...result, metric, value })),
    ),
  };
  for (const table of [...(records.length > 0 ? ["cases"] : []), ...others])
    await Effect.runPromise(
      writeTable(table, Stream.fromIterable(tables[table]), tablePath({ out, id }, table, "all")),
    );
  await Effect.runPromise(writeJson(reportPath({ out, id }), Report, report));
  return { out, run: report };
};

export const rowsFrom = (out, sql, values = {}) =>
  Effect.gen(function* () {
    const { columns, rows } = yield* runQuery(out, sql, values);
    const named = (row) => Object.fromEntries(row.map(({ json }, at) => [columns[at], JSON.parse(json)]));
    return Array.from(yield* Stream.runCollect(rows), named);
  }).pipe(Effect.scoped, Effect.runPromise);
