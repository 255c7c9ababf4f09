/**
 * Asks a store every case of a suite that it is able to answer. Most cases are rankings. A case with `recall` is a
 * check: the first hit must be one window that holds the gold, and recalling it must give the passage.
 */

import { access } from "node:fs/promises";
import { Effect, Schema, Stream } from "effect";
import { tablePath, workPath } from "../../analysis/layout.js";
import type { Backend, BackendError, BackendHit } from "../../backends/backend.js";
import { RecordedResult, Store, SuiteFile } from "../../schemas/evaluation/artifact.js";
import { atCutoff, LARGEST_CUTOFF, METRIC_NAMES, REPORTED } from "../../schemas/evaluation/metric-names.js";
import { type Figures, UNKNOWN_ID_RULE } from "../../schemas/evaluation/protocol.js";
import type { CaseRecord, ObservedHit, TableRow } from "../../schemas/evaluation/records.js";
import type { Gold, SuiteCase } from "../../schemas/evaluation/suite.js";
import { LARGEST_HIT } from "../../text/answers.js";
import { onDisk } from "../../text/files.js";
import { countTokens } from "../../text/tokens.js";
import { attemptCase, betweenCases, type Check, type Mask, recordCases, runCheck } from "../harness/cases.js";
import { suiteCases, suiteHeader, unlessLoadFailed } from "../harness/ingest.js";
import { openBackendOf } from "../harness/outside.js";
import { defineStage, type StageContext, type StageFailure } from "../harness/stage.js";
import { openDocuments } from "./documents.js";
import { RECALL_RULES } from "./gates.js";
import { digestsOf, type Judging, judge, messageMasker } from "./judging.js";

const recallCheck = (
  recallFirst: NonNullable<Backend["recallFirst"]>,
  { id, query, project, before, recall = "", tags = [] }: SuiteCase,
  gold: Gold,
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
          documentId: found.hit.documentId ?? null,
          window: [start, end],
          goldHeld: gold.start === undefined ? [from, to] : held[0] < held[1] ? held : null,
          oneWindow: end - start <= LARGEST_HIT,
          passageRecalled: found.text.includes(recall),
          tokens: countTokens(found.text),
        };
      },
    ),
  };
};

interface Answer {
  readonly hits: ReadonlyArray<BackendHit>;
  readonly figures: Figures;
}

/** Enough hits for every cutoff, after those that the case ignores are dropped. */
const search = (backend: Backend, question: SuiteCase): Effect.Effect<Answer, BackendError> =>
  Effect.gen(function* () {
    const { query, project, before, now, latest, ignore = [] } = question;
    const figures = {};
    const limit = LARGEST_CUTOFF + Math.min(ignore.length, LARGEST_CUTOFF);
    const scope = { project, before, limit, onFigures: (reported: Figures) => Object.assign(figures, reported) };
    const hits = yield* latest && backend.latest
      ? backend.latest({ ...latest, ...scope })
      : backend.search({ query, now, ...scope });
    const ignored = new Set<string | undefined>(ignore);
    return { hits: hits.filter(({ documentId }) => !ignored.has(documentId)).slice(0, LARGEST_CUTOFF), figures };
  });

const asMetrics = (prefix: string, figures: Figures): Readonly<Record<string, number>> =>
  Object.fromEntries(
    Object.entries(figures).flatMap(([name, value]) => (value === null ? [] : [[prefix + name, value]])),
  );

/** Hits that all name unknown documents are no poor ranking: the backend speaks of other ids than those it was given. */
const unknownIdError = (hits: ReadonlyArray<ObservedHit>): Partial<Pick<CaseRecord, "error" | "errorMessage">> =>
  hits.length > 0 && hits.every(({ unknownId }) => unknownId !== undefined)
    ? { error: "unknown id", errorMessage: UNKNOWN_ID_RULE }
    : {};

/** Whatever the backend does, the case gets a record. */
const rank = (
  backend: Backend,
  question: SuiteCase,
  judging: Judging,
  mask: Mask,
): Effect.Effect<Omit<CaseRecord, "suite" | "backend">, BackendError> =>
  Effect.gen(function* () {
    const { id, query, project, goldSessions = [], tags = [] } = question;
    const { keepText, isWholeStore } = judging;
    const attempt = yield* attemptCase(search(backend, question), keepText, { mask });
    const { answer = { hits: [], figures: {} }, ...outcome } = attempt;
    const hits =
      backend.withSessions && !isWholeStore && goldSessions.length > 0
        ? yield* backend.withSessions(project, answer.hits)
        : answer.hits;
    const figures = asMetrics(REPORTED, answer.figures);
    const judged = judge(question, hits, judging);
    return {
      caseId: id,
      tags,
      ...judged,
      ...outcome,
      ...unknownIdError(judged.observed),
      query: keepText ? query : null,
      ...(Object.keys(figures).length > 0 && { figures }),
    };
  });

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
    const documents = yield* openDocuments(suite, workPath(run, "documents", `${key}.db`));
    const judging = { documents, isWholeStore: store.scale === null, keepText: run.keepText };
    const masked = messageMasker(documents);
    const asked = new Set([...((yield* suiteHeader(suite))?.metrics ?? []), ...(run.metrics ?? [])]);
    const extraMetrics = [...asked].filter((name) => atCutoff(name) && !METRIC_NAMES.includes(name));
    let done = 0;
    const ask = (question: SuiteCase): Effect.Effect<TableRow<"cases">, StageFailure> =>
      Effect.gen(function* () {
        yield* betweenCases;
        if (backend.ready) yield* backend.ready;
        const mask: Mask = (message) => masked(message, question);
        const [gold] = question.recall === undefined ? [] : judge(question, [], judging).expected;
        const check = gold && backend.recallFirst && recallCheck(backend.recallFirst, question, gold);
        const seen = check
          ? yield* runCheck({ ...check, suite: suite.name, mask }, RECALL_RULES, run.keepText)
          : { ...(yield* rank(backend, question, judging, mask)), ...(extraMetrics.length > 0 && { extraMetrics }) };
        progress(++done, suite.cases);
        return { ...seen, ...subject, ...digestsOf(question, documents) };
      });
    const answerable = Stream.filter(suiteCases(suite), (question) => canAnswer(backend, question));
    const [result] = yield* recordCases(Stream.mapEffect(answerable, ask), context);
    return result ?? { ...subject, cases: 0, errors: 0, metrics: {}, records: tablePath(run, "cases", key) };
  }).pipe(Effect.scoped);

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
