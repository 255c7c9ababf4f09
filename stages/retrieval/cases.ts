/**
 * Asks a store every case of a suite that it is able to answer. Most cases are rankings. A case with `recall` is a
 * check: the first hit must be one window that holds the gold, and recalling it must give the passage.
 */

import { access } from "node:fs/promises";
import { Effect, Schema, Stream } from "effect";
import { tablePath, workPath } from "../../analysis/layout.js";
import type { Backend, BackendError, BackendHit } from "../../backends/backend.js";
import { openScorer, type Scorer } from "../../backends/command/scorer.js";
import { RecordedResult, Store, SuiteFile } from "../../schemas/evaluation/artifact.js";
import { atCutoff, LARGEST_CUTOFF, METRIC_NAMES, REPORTED, SCORED } from "../../schemas/evaluation/metric-names.js";
import { type Figures, type ScoreRequest, UNKNOWN_ID_RULE } from "../../schemas/evaluation/protocol.js";
import type { CaseRecord, ObservedHit, TableRow } from "../../schemas/evaluation/records.js";
import type { Gold, SuiteCase } from "../../schemas/evaluation/suite.js";
import { LARGEST_HIT } from "../../text/answers.js";
import { onDisk } from "../../text/files.js";
import { countTokens } from "../../text/tokens.js";
import { attemptCase, betweenCases, type Check, type Mask, recordCases, runCheck } from "../harness/cases.js";
import { suiteCases, suiteHeader, unlessLoadFailed } from "../harness/ingest.js";
import { openBackendOf } from "../harness/outside.js";
import { defineStage, type StageContext, type StageFailure } from "../harness/stage.js";
import { askingOf, soundRecords } from "./asking.js";
import { openDocuments, type SuiteDocuments } from "./documents.js";
import { RECALL_RULES } from "./gates.js";
import { bytesOf, digestsOf, type Judging, judge, messageMasker } from "./judging.js";
import { type Retrying, retrying } from "./retries.js";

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

interface Asker extends Judging {
  readonly backend: Backend;
  readonly retry: Retrying;
  readonly scorer: Scorer | undefined;
}

type Ranked = Omit<CaseRecord, "suite" | "backend">;

const scoreRequest = (
  question: SuiteCase,
  hits: Answer["hits"],
  { expected }: Ranked,
  { documents }: Judging,
): ScoreRequest => {
  const { id, query, project, tags = [], answers = [], mustNot = [] } = question;
  const textOf = (passage: Omit<BackendHit, "score">): string =>
    bytesOf(passage, project, documents).toString("utf8", 0, LARGEST_HIT);
  const gold = expected.map((item) => ({
    documentId: item.documentId,
    relevance: item.relevance ?? 1,
    text: textOf(item),
  }));
  return {
    case: { id, query, tags, answers, mustNot, gold },
    hits: hits.map((hit) => ({
      documentId: hit.documentId ?? null,
      sources: hit.sources ?? [],
      score: hit.score,
      text: textOf(hit),
    })),
  };
};

/** Whatever the backend and the scorer do, the case gets a record. */
const rank = (question: SuiteCase, asker: Asker, mask: Mask): Effect.Effect<Ranked, BackendError> =>
  Effect.gen(function* () {
    const { id, query, project, goldSessions = [], tags = [] } = question;
    const { backend, retry, scorer, keepText, isWholeStore } = asker;
    const attempt = yield* retry(attemptCase(search(backend, question), keepText, { mask }));
    const { answer = { hits: [], figures: {} }, ...outcome } = attempt;
    const hits =
      backend.withSessions && !isWholeStore && goldSessions.length > 0
        ? yield* backend.withSessions(project, answer.hits)
        : answer.hits;
    const judged = judge(question, hits, asker);
    const figures = asMetrics(REPORTED, answer.figures);
    const record: Ranked = {
      caseId: id,
      tags,
      ...judged,
      ...outcome,
      ...unknownIdError(judged.observed),
      query: keepText ? query : null,
      ...(Object.keys(figures).length > 0 && { figures }),
    };
    if (scorer === undefined || record.error !== null) return record;
    return yield* Effect.match(scorer(scoreRequest(question, hits, record, asker)), {
      onSuccess: (scores) => ({ ...record, figures: { ...figures, ...asMetrics(SCORED, scores) } }),
      onFailure: ({ reason }) => ({ ...record, error: "scorer error", errorMessage: keepText ? reason : mask(reason) }),
    });
  });

const canAnswer = (backend: Backend, { latest, recall }: SuiteCase): boolean =>
  (latest === undefined || backend.latest !== undefined) && (recall === undefined || backend.recallFirst !== undefined);

/** The records whose case is still among `cases`, with the same content and the same documents to search. */
const unchanged = (
  records: Stream.Stream<TableRow<"cases">, StageFailure>,
  cases: Stream.Stream<SuiteCase, StageFailure>,
  documents: SuiteDocuments,
): Stream.Stream<TableRow<"cases">, StageFailure> =>
  Stream.runFold(
    cases,
    new Map<string, { digest: string; haystack: string; tags: ReadonlyArray<string> }>(),
    (known, question) => known.set(question.id, { ...digestsOf(question, documents), tags: question.tags ?? [] }),
  ).pipe(
    Effect.map((known) =>
      Stream.mapConcat(records, (record) => {
        const now = known.get(record.caseId);
        return now && now.digest === record.digest && now.haystack === record.haystack
          ? [{ ...record, tags: now.tags }]
          : [];
      }),
    ),
    Stream.unwrap,
  );

/** How many cases may wait, for each that is being asked, behind a slow one whose record must come first. */
const WAITING = 8;

/** Asks an open backend, and streams its answers to the stage's table. */
export const askSuite = (
  backend: Backend,
  { store, suite }: { readonly store: Pick<Store, "backend" | "scale">; readonly suite: SuiteFile },
  context: StageContext,
): Effect.Effect<RecordedResult, StageFailure> =>
  Effect.gen(function* () {
    const subject = { suite: suite.name, backend: store.backend, scale: store.scale };
    const { run, key, progress } = context;
    const { scorers, rerunOf } = yield* askingOf(run);
    const scoring = scorers.find(({ name }) => name === suite.name);
    const documents = yield* openDocuments(suite, workPath(run, "documents", `${key}.db`));
    const asker: Asker = {
      backend,
      retry: retrying(backend),
      scorer: scoring && (yield* openScorer(scoring)),
      documents,
      isWholeStore: store.scale === null,
      keepText: run.keepText,
    };
    const masked = messageMasker(documents);
    const named = new Set([...((yield* suiteHeader(suite))?.metrics ?? []), ...(run.metrics ?? [])]);
    const extras = [...named].filter((name) => atCutoff(name) && !METRIC_NAMES.includes(name));
    const extraMetrics = extras.length > 0 ? extras : undefined;
    let done = 0;
    const ask = (question: SuiteCase): Effect.Effect<TableRow<"cases">, StageFailure> =>
      Effect.gen(function* () {
        yield* betweenCases;
        const mask: Mask = (message) => masked(message, question);
        const [gold] = question.recall === undefined ? [] : judge(question, [], asker).expected;
        const check = gold && backend.recallFirst && recallCheck(backend.recallFirst, question, gold);
        const seen = check
          ? yield* asker.retry(runCheck({ ...check, suite: suite.name, mask }, RECALL_RULES, run.keepText))
          : { ...(yield* rank(question, asker, mask)), extraMetrics };
        progress(++done, suite.cases);
        return { ...seen, ...subject, ...digestsOf(question, documents) };
      });

    const answerable = Stream.filter(suiteCases(suite), (question) => canAnswer(backend, question));
    const kept = new Set<string>();
    const keptRecords = Stream.map(
      rerunOf && asker.isWholeStore ? unchanged(soundRecords(rerunOf, subject), answerable, documents) : Stream.empty,
      (record) => {
        kept.add(record.caseId);
        progress(++done, suite.cases);
        return { ...record, extraMetrics };
      },
    );
    const unasked = Stream.filter(answerable, ({ id }) => !kept.has(id));
    const { concurrency = 1 } = backend;
    const limited = (yield* Effect.makeSemaphore(concurrency)).withPermits(1);
    const newRecords =
      concurrency > 1
        ? Stream.mapEffect(unasked, (question) => limited(ask(question)), { concurrency: WAITING * concurrency })
        : Stream.mapEffect(unasked, ask);
    const [result] = yield* recordCases(Stream.concat(keptRecords, newRecords), context);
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
