/**
 * Asks a store every case of a suite that it is able to answer. Most cases are rankings. A case with `recall` is a
 * check: the first hit must be one window that holds the gold, and recalling it must give the passage.
 */

import { access } from "node:fs/promises";
import { Effect, Schema, Stream } from "effect";
import { tablePath } from "../../analysis/layout.js";
import type { Backend } from "../../backends/backend.js";
import { RecordedResult, Store, SuiteFile } from "../../schemas/evaluation/artifact.js";
import type { CaseRecord, TableRow } from "../../schemas/evaluation/records.js";
import type { SuiteCase } from "../../schemas/evaluation/suite.js";
import { onDisk } from "../../text/files.js";
import { countTokens } from "../../text/tokens.js";
import { attemptCase, betweenCases, type Check, recordCases, runCheck } from "../harness/cases.js";
import { suiteCases, unlessLoadFailed } from "../harness/ingest.js";
import { openBackendOf } from "../harness/outside.js";
import { defineStage, type StageContext, type StageFailure } from "../harness/stage.js";
import { RECALL_RULES } from "./gates.js";

/** A fixed size, so that no backend can be right by calling a whole output its window. */
const LARGEST_WINDOW = 8192;

const recallCheck = (
  recallFirst: NonNullable<Backend["recallFirst"]>,
  { id, query, project, before, gold: [gold], recall = "", tags = [] }: SuiteCase,
): Omit<Check, "suite"> => {
  const { documentId, start: from = 0, end: to = from } = gold;
  return {
    id,
    tags,
    text: query,
    expected: { documentId, goldHeld: [from, to], oneWindow: true, passageRecalled: true },
    observe: Effect.map(
      Effect.suspend(() => recallFirst({ query, project, before })),
      (found) => {
        if (found === undefined) return { documentId: null, tokens: 0 };
        const { start = 0, end = Buffer.byteLength(found.text) } = found.hit;
        const held = [Math.max(start, from), Math.min(end, to)] as const;
        return {
          documentId: found.hit.documentId,
          window: [start, end],
          goldHeld: gold.start === undefined ? [from, to] : held[0] < held[1] ? held : null,
          oneWindow: end - start <= LARGEST_WINDOW,
          passageRecalled: found.text.includes(recall),
          tokens: countTokens(found.text),
        };
      },
    ),
  };
};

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
  context: StageContext,
): Effect.Effect<RecordedResult, StageFailure> =>
  Effect.gen(function* () {
    const subject = { suite: suite.name, backend: store.backend, scale: store.scale };
    const { run, key, progress } = context;
    let done = 0;
    const rank = (question: SuiteCase): Effect.Effect<Omit<CaseRecord, "suite" | "backend">, StageFailure> =>
      Effect.flatMap(observe(backend, question, run.keepText), (seen) =>
        backend.withSessions && seen.expectedSessions.length > 0
          ? Effect.map(backend.withSessions(question.project, seen.observed), (observed) => ({ ...seen, observed }))
          : Effect.succeed(seen),
      );
    const ask = (question: SuiteCase): Effect.Effect<TableRow<"cases">, StageFailure> =>
      Effect.gen(function* () {
        yield* betweenCases;
        if (backend.ready) yield* backend.ready;
        const seen = yield* question.recall !== undefined && backend.recallFirst
          ? runCheck({ ...recallCheck(backend.recallFirst, question), suite: suite.name }, RECALL_RULES, run.keepText)
          : rank(question);
        progress(++done, suite.cases);
        return { ...seen, ...subject };
      });
    const answerable = Stream.filter(suiteCases(suite), (question) => canAnswer(backend, question));
    const [result] = yield* recordCases(Stream.mapEffect(answerable, ask), context);
    return result ?? { ...subject, cases: 0, errors: 0, metrics: {}, records: tablePath(run, "cases", key) };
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
