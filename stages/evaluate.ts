/** Asks a store every case of a suite, and streams what it answered to Parquet. */
import { access } from "node:fs/promises";
import { setImmediate } from "node:timers/promises";
import { Cause, Duration, Effect, Either, Schema, Stream } from "effect";
import { type Backend, BackendError } from "../backends/backend.js";
import { openBackend } from "../backends/registry.js";
import { Evaluation, Store, SuiteFile } from "../schemas/evaluation/artifact.js";
import type { CaseRecord } from "../schemas/evaluation/case-record.js";
import type { SuiteCase } from "../schemas/evaluation/suite.js";
import { caseMetrics, MetricMeans } from "../scoring/metrics.js";
import { writeTable } from "./analysis/write-table.js";
import { onDisk } from "./files.js";
import { suiteInTables, tablePath } from "./layout.js";
import { defineStage } from "./stage.js";
import { suiteCases } from "./stored-lines.js";

const SEARCH_LIMIT = 100;
const CASE_TIMEOUT = Duration.seconds(60);

/** An error's message may quote the query or a document, so without `keepText` only its kind is kept. */
const describe = (cause: Cause.Cause<unknown>, keepText: boolean): string => {
  const error = Cause.squash(cause);
  if (Cause.isTimeoutException(error)) return "timeout";
  const kind = error instanceof BackendError ? "backend error" : "crash";
  return keepText ? `${kind}: ${error instanceof Error ? error.message : String(error)}` : kind;
};

/** Whatever the backend does, the case gets a record. */
export const observe = (
  backend: Backend,
  { id, query, project, before, gold, goldSessions = [], tags = [] }: SuiteCase,
  keepText: boolean,
): Effect.Effect<Omit<CaseRecord, "suite" | "backend">> =>
  Effect.suspend(() => backend.search({ query, project, before, limit: SEARCH_LIMIT })).pipe(
    Effect.timeout(CASE_TIMEOUT),
    Effect.sandbox,
    Effect.either,
    Effect.timed,
    Effect.map(([elapsed, answer]) => {
      // No timer can interrupt a backend that blocks the thread.
      const outcome = Duration.greaterThan(elapsed, CASE_TIMEOUT)
        ? Either.left(Cause.fail(new Cause.TimeoutException()))
        : answer;
      return {
        caseId: id,
        tags,
        expected: gold,
        expectedSessions: goldSessions,
        observed: Either.isRight(outcome) ? outcome.right.slice(0, SEARCH_LIMIT) : [],
        latencyMs: Duration.toMillis(elapsed),
        error: Either.isLeft(outcome) ? describe(outcome.left, keepText) : null,
        query: keepText ? query : null,
      };
    }),
  );

export const evaluate = defineStage({
  name: "evaluate",
  input: Schema.Struct({ store: Store, suite: SuiteFile }),
  result: Evaluation,
  subject: ({ store, suite }) => ({ suite: suite.name, backend: store.backend, scale: store.scale }),
  run: ({ store, suite }, { run, key, progress }) =>
    Effect.gen(function* () {
      // Opening a folder that has gone would make an empty store, and every case would miss.
      yield* onDisk(() => access(store.folder));
      const backend = yield* openBackend(store.backend, store.folder);
      const subject = { suite: suite.name, backend: store.backend, scale: store.scale };
      const means = new MetricMeans();
      const counts = { cases: 0, errors: 0 };
      const ask = (question: SuiteCase): Effect.Effect<CaseRecord> =>
        Effect.gen(function* () {
          // Lets signals and timers in between the cases of a backend that never waits.
          yield* Effect.promise(() => setImmediate());
          const seen = yield* observe(backend, question, run.keepText);
          const record = { ...seen, suite: suiteInTables(suite.name, store.scale), backend: store.backend };
          means.add(caseMetrics(record));
          counts.errors += record.error === null ? 0 : 1;
          progress(++counts.cases, suite.cases);
          return record;
        });
      const records = tablePath(run, "cases", key);
      yield* writeTable("cases", Stream.mapEffect(suiteCases(suite), ask), records);
      return { ...subject, ...counts, metrics: means.means(), records };
    }),
});
