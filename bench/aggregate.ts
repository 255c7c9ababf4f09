/**
 * Aggregates a year of nightly case records, and a tenth of that, through the views and the saved query `audit`, which
 * scores every case again. Usage: npm run bench:aggregate -- [RUNS]
 */

import { execFileSync } from "node:child_process";
import { cp } from "node:fs/promises";
import { loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { Data, Effect, Schema, Stream } from "effect";
import { type AnalysisError, packagedSql, scratchFolder } from "../analysis/duckdb.js";
import { tableFolder } from "../analysis/layout.js";
import { runQuery } from "../analysis/query.js";
import { writeTable } from "../analysis/tables.js";
import { table } from "../cli/table.js";
import { Random, times } from "../corpus-gen/random.js";
import { DocumentId } from "../schemas/document.js";
import type { CaseRecord, MetricRow } from "../schemas/evaluation/records.js";
import type { InputError } from "../schemas/input-error.js";
import { caseMetrics, MetricTotals } from "../scoring/metrics.js";
import { type FileError, onDisk } from "../text/files.js";

const SUITES = 10;
const BACKENDS = ["archive", "sqlite"];
const CASES = 1370;
const HITS = 10;
const RECORDS_A_RUN = SUITES * BACKENDS.length * CASES;
const LIMITS = { rssMib: 1024, ratio: 1.3 };

const Cost = Schema.Struct({ runs: Schema.Int, cpuMs: Schema.Number, wallMs: Schema.Number, rssMib: Schema.Number });
type Cost = typeof Cost.Type;

class WrongAggregate extends Data.TaggedError("WrongAggregate")<{ readonly message: string }> {}
class AggregateTooCostly extends Data.TaggedError("AggregateTooCostly")<{ readonly message: string }> {}

const recordOf = (random: Random, suite: string, backend: string, at: number): CaseRecord => {
  const passage = (): { documentId: DocumentId; start: number; end: number } => {
    const start = 3000 * random.below(4);
    return { documentId: DocumentId.make(`document-${random.below(1_000_000)}`), start, end: start + 1500 };
  };
  const expected = times(1 + random.below(2), passage);
  const observed = times(HITS, (rank) => ({
    ...(expected[random.below(2 + 3 * rank)] ?? passage()),
    score: random.next(),
  }));
  const seen = { expected, expectedSessions: [], observed, latencyMs: 20 * random.next(), error: null, query: null };
  return { suite, backend, scale: "1m", caseId: `case-${at}`, tags: [`kind-${at % 8}`], ...seen };
};

/** One night as the pipeline stores it: a file for each suite and backend, and the metrics that scoring/ gives. */
const writeNight = (out: string): Effect.Effect<void, AnalysisError> =>
  Effect.gen(function* () {
    const random = new Random(1, "aggregate");
    const metrics: Array<MetricRow> = [];
    for (const suite of times(SUITES, (at) => `suite-${at}`)) {
      for (const backend of BACKENDS) {
        const records = times(CASES, (at) => recordOf(random, suite, backend, at));
        const totals = records.reduce((all, record) => all.add(caseMetrics(record)), new MetricTotals());
        metrics.push(...totals.rows().map((row) => ({ ...row, suite, backend, scale: "1m" })));
        const path = join(tableFolder(out, "night-0", "cases"), `${suite}_${backend}.parquet`);
        yield* writeTable("cases", Stream.fromIterable(records), path);
      }
    }
    yield* writeTable(
      "metrics",
      Stream.fromIterable(metrics),
      join(tableFolder(out, "night-0", "metrics"), "all.parquet"),
    );
  });

/** Runs in a process of its own, so that the peak memory is that of the query. */
const measure = (out: string): Effect.Effect<Cost, InputError | AnalysisError | WrongAggregate> =>
  Effect.gen(function* () {
    const [started, before] = [performance.now(), process.cpuUsage()];
    const rows = [...(yield* Stream.runCollect((yield* runQuery(out, packagedSql("saved/audit"))).rows))];
    if (rows.some(([, , disagreeing]) => disagreeing?.text !== "0"))
      return yield* new WrongAggregate({ message: "the metrics that SQL gives differ from the stored ones" });
    const { user, system } = process.cpuUsage(before);
    const spent = { cpuMs: (user + system) / 1000, wallMs: performance.now() - started };
    return { runs: rows.length, ...spent, rssMib: process.resourceUsage().maxRSS / 1024 };
  }).pipe(Effect.scoped);

const compareSizes = (
  most: number,
): Effect.Effect<void, AnalysisError | FileError | WrongAggregate | AggregateTooCostly> =>
  Effect.gen(function* () {
    const out = yield* scratchFolder(join(tmpdir(), "recallgate-aggregate-"));
    const night = (at: number): string => join(out, "runs", `night-${at}`);
    const costAt = (runs: number): Effect.Effect<Cost, FileError | WrongAggregate> =>
      Effect.gen(function* () {
        for (let at = 1; at < runs; at++)
          yield* onDisk(() => cp(night(0), night(at), { recursive: true, force: false }));
        const printed = execFileSync(process.execPath, [process.argv[1] ?? "", "--measure", out], { encoding: "utf8" });
        const cost = Schema.decodeSync(Schema.parseJson(Cost))(printed);
        return cost.runs === runs
          ? cost
          : yield* new WrongAggregate({ message: `${cost.runs} of ${runs} runs were read` });
      });
    yield* writeNight(out);
    const [small, large] = [yield* costAt(Math.ceil(most / 10)), yield* costAt(most)];
    const each = (cost: Cost, clock: "cpuMs" | "wallMs"): number => (1000 * cost[clock]) / (cost.runs * RECORDS_A_RUN);
    const rows = [small, large].map((cost) => [
      cost.runs,
      cost.runs * RECORDS_A_RUN,
      Math.round(cost.rssMib),
      each(cost, "cpuMs").toFixed(2),
      each(cost, "wallMs").toFixed(2),
    ]);
    const [cpu, wall] = [each(large, "cpuMs") / each(small, "cpuMs"), each(large, "wallMs") / each(small, "wallMs")];
    console.log(table(["runs", "records", "peak RSS, MiB", "CPU, µs a record", "wall, µs a record"], rows));
    console.log(`cost per record, large ÷ small: ${cpu.toFixed(2)} by CPU time, ${wall.toFixed(2)} by wall clock`);
    console.log(`load average: ${loadavg()[0]?.toFixed(1)}`);
    if (large.rssMib > LIMITS.rssMib || cpu > LIMITS.ratio)
      yield* new AggregateTooCostly({ message: `the limits are ${LIMITS.rssMib} MiB and ${LIMITS.ratio} by CPU time` });
  }).pipe(Effect.scoped);

const [first = "365", folder = ""] = process.argv.slice(2);
if (first === "--measure") console.log(JSON.stringify(await Effect.runPromise(measure(folder))));
else await Effect.runPromise(compareSizes(Number(first)));
