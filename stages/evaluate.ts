/** Asks a store every case of a suite that it is able to answer, and streams what it answered to Parquet. */
import { access } from "node:fs/promises";
import { Effect, Schema, Stream } from "effect";
import { tablePath } from "../analysis/layout.js";
import { writeTable } from "../analysis/tables.js";
import type { Backend } from "../backends/backend.js";
import { RecordedResult, Store, SuiteFile } from "../schemas/evaluation/artifact.js";
import type { CaseRecord, TableRow } from "../schemas/evaluation/records.js";
import type { SuiteCase } from "../schemas/evaluation/suite.js";
import { caseMetrics, MetricTotals } from "../scoring/metrics.js";
import { checkMetrics } from "../scoring/rules.js";
import { onDisk } from "../text/files.js";
import { attemptCase, betweenCases } from "./attempt-case.js";
import { runCheck } from "./check.js";
import { openBackendOf } from "./outside/commands.js";
import { unlessLoadFailed } from "./outside/failed-load.js";
import { RECALL_RULES, recallCheck } from "./recall-case.js";
import { defineStage, type StageContext } from "./stage.js";
import { suiteCases } from "./stored-lines.js";

const SEARCH_LIMIT = 100;

/** Whatever the backend does, the case gets a record. */
export const observe = (
  backend: Backend,
  { id, query, project, before, latest, gold, goldSessions = [], tags = [] }: SuiteCase,
  keepText: boolean,
): Effect.Effect<Omit<CaseRecord, "suite" | "backend">> =>
  Effect.map(
    attemptCase(
      Effect.suspend(() => {
        const scope = { project, before, limit: SEARCH_LIMIT };
        return latest && backend.latest ? backend.latest({ ...latest, ...scope }) : backend.search({ query, ...scope });
      }),
      keepText,
    ),
    ({ answer = [], ...outcome }) => ({
      caseId: id,
      tags,
      expected: gold,
      expectedSessions: goldSessions,
      observed: answer.slice(0, SEARCH_LIMIT),
      ...outcome,
      query: keepText ? query : null,
    }),
  );

const canAnswer = (backend: Backend, { latest, recall }: SuiteCase): boolean =>
  (latest === undefined || backend.latest !== undefined) && (recall === undefined || backend.recallFirst !== undefined);

/** Asks an open backend, and streams its answers to the stage's table. */
export const askSuite = (
  backend: Backend,
  { store, suite }: { readonly store: Pick<Store, "backend" | "scale">; readonly suite: SuiteFile },
  { run, key, progress }: StageContext,
): Effect.Effect<RecordedResult, Error> =>
  Effect.gen(function* () {
    const subject = { suite: suite.name, backend: store.backend, scale: store.scale };
    const totals = new MetricTotals(RECALL_RULES);
    const counts = { cases: 0, errors: 0 };
    const rank = (question: SuiteCase): Effect.Effect<Omit<CaseRecord, "suite" | "backend">, Error> =>
      Effect.flatMap(observe(backend, question, run.keepText), (seen) =>
        backend.withSessions && seen.expectedSessions.length > 0
          ? Effect.map(backend.withSessions(question.project, seen.observed), (observed) => ({ ...seen, observed }))
          : Effect.succeed(seen),
      );
    const ask = (question: SuiteCase): Effect.Effect<TableRow<"cases">, Error> =>
      Effect.gen(function* () {
        yield* betweenCases;
        if (backend.ready) yield* backend.ready;
        const seen = yield* question.recall !== undefined && backend.recallFirst
          ? runCheck({ ...recallCheck(backend.recallFirst, question), suite: suite.name }, RECALL_RULES, run.keepText)
          : rank(question);
        const record = { ...seen, ...subject };
        totals.add("rules" in record ? checkMetrics(record) : caseMetrics(record));
        counts.errors += record.error === null ? 0 : 1;
        progress(++counts.cases, suite.cases);
        return record;
      });
    const records = tablePath(run, "cases", key);
    const answerable = Stream.filter(suiteCases(suite), (question) => canAnswer(backend, question));
    yield* writeTable("cases", Stream.mapEffect(answerable, ask), records);
    return { ...subject, ...counts, metrics: totals.values(), records };
  });

export const evaluate = defineStage({
  name: "evaluate",
  input: Schema.Struct({ store: Store, suite: SuiteFile }),
  result: RecordedResult,
  subject: ({ store, suite }) => ({ suite: suite.name, backend: store.backend, scale: store.scale }),
  run: ({ store, suite }, context) =>
    Effect.gen(function* () {
      // Opening a folder that has gone would make an empty store, and every case would miss.
      yield* onDisk(() => access(store.folder));
      const backend = yield* openBackendOf(context.run, store.backend, store.folder);
      return yield* askSuite(yield* unlessLoadFailed(store.folder, backend), { store, suite }, context);
    }),
});
