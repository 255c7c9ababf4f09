/** The real data sets that the ranking is fitted on, each in a store that is opened in this process. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Context, Effect, Layer, Schema, type Scope, Stream } from "effect";
import { archiveOver } from "../../api/archive.js";
import { handle } from "../../archive/handlers.js";
import * as Parts from "../../archive/parts.js";
import { meaningOf } from "../../archive/search/meaning.js";
import { parseQuery } from "../../archive/search/query.js";
import { rank } from "../../archive/search/ranking.js";
import { inScope, momentOf } from "../../archive/search/search.js";
import type { RankedPassage, RankingSteps } from "../../archive/search/steps.js";
import { findCached } from "../../datasets/catalogue/cache.js";
import { openDataset } from "../../datasets/dataset.js";
import { mineHistory } from "../../datasets/mining/history.js";
import type { ObservedHit } from "../../schemas/evaluation/records.js";
import { SuiteCase } from "../../schemas/evaluation/suite.js";
import { InputError } from "../../schemas/input-error.js";
import { caseMetrics, MetricTotals } from "../../scoring/metrics.js";
import { holdsAnswer } from "../../text/answers.js";
import { readJson, remove, writeJson } from "../../text/files.js";

interface FittedDataset {
  readonly name: string;
  /** Its share in the fit, however many cases it has. */
  readonly weight: number;
  readonly metrics: ReadonlyArray<string>;
}

/** The coding history counts most, since it is what the archive is for. The set with only 48 cases counts least. */
export const DATASETS: ReadonlyArray<FittedDataset> = [
  { name: "coding-history", weight: 3, metrics: ["answer-hit@3", "answer-hit@10", "snippet-hit@3"] },
  { name: "swe-contextbench", weight: 1, metrics: ["session-hit@5"] },
  { name: "longmemeval", weight: 2, metrics: ["recall@10", "session-recall-all@5"] },
  { name: "locomo", weight: 2, metrics: ["recall@10"] },
  { name: "scifact", weight: 2, metrics: ["ndcg@10"] },
];

export interface StoredDataset extends FittedDataset {
  readonly cases: ReadonlyArray<SuiteCase>;
  readonly parts: Context.Context<Parts.Parts>;
}

const Cases = Schema.Array(SuiteCase);
const BATCH = 1000;

/** The store stays in `folder` for the next run. Its file of cases is written last, and so marks it as whole. */
export const storedDataset = (
  dataset: FittedDataset,
  folder: string,
  withModels: boolean,
): Effect.Effect<StoredDataset, unknown, Scope.Scope> =>
  Effect.gen(function* () {
    const { name } = dataset;
    const cached = yield* findCached(name);
    if (cached === undefined)
      return yield* new InputError({ path: name, reason: `is not at hand; run: recallgate datasets get ${name}` });
    const store = join(folder, `${name}-${cached.fingerprint.slice(0, 12)}`);
    const casesFile = `${store}.json`;
    const isWhole = existsSync(casesFile);
    if (!isWhole) yield* remove(store);
    const parts = yield* Layer.build(Parts.layer(store));
    const archive = archiveOver((method, request, bytes) => Effect.provide(handle(method, request, bytes), parts));
    if (!isWhole) {
      const cases: Array<SuiteCase> = [];
      yield* Stream.runForEach(Stream.grouped((yield* openDataset(cached.path)).lines, BATCH), (batch) => {
        const lines = [...batch];
        cases.push(...lines.filter((line) => line.type === "case"));
        const documents = lines.filter((line) => line.type === "document").map(({ type: _, ...rest }) => rest);
        return archive.put(documents, { inParts: true });
      });
      yield* writeJson(casesFile, Cases, cases);
    }
    yield* archive.settle();
    const outputCache = join(folder, "model-outputs.sqlite");
    yield* withModels ? archive.enableModels({ wait: true, outputCache }) : archive.disableModels();
    return { ...dataset, cases: yield* readJson(casesFile, Cases), parts };
  });

/** The same store, asked with its users' own prompts. The gold is what the agent went on to use, as `mine` finds it. */
export const minedPrompts = (dataset: StoredDataset, folder: string): Effect.Effect<StoredDataset, unknown> =>
  Effect.gen(function* () {
    const output = join(folder, `${dataset.name}-prompts.jsonl`);
    const archive = archiveOver((method, request, bytes) =>
      Effect.provide(handle(method, request, bytes), dataset.parts),
    );
    yield* mineHistory(archive.export(), { output, only: "later-use", limit: 400, windowTokens: 10_000 });
    const lines = yield* Stream.runCollect(
      Stream.filter((yield* openDataset(output)).lines, (line) => line.type === "case"),
    );
    return { ...dataset, name: `${dataset.name} prompts`, metrics: ["recall@3", "recall@10"], cases: [...lines] };
  });

const MODEL_WAIT_MS = 120_000;

export const ask = (
  { parts }: StoredDataset,
  { query, project, before, now = before }: SuiteCase,
  limit: number,
  steps: RankingSteps,
): Effect.Effect<ReadonlyArray<RankedPassage>, unknown> =>
  inScope({ project, ...(before !== undefined && { before }) }, (scoped) =>
    Effect.gen(function* () {
      const moment = momentOf({ timeZone: "UTC" }, now ?? scoped.visible.now);
      const meaning = yield* Effect.flatten(meaningOf(query, MODEL_WAIT_MS));
      return { hits: yield* rank(scoped, { ...parseQuery(query, moment), meaning }, limit, steps) };
    }),
  ).pipe(
    Effect.map(({ hits }) => hits),
    Effect.provide(parts),
  );

/** Enough to fill five sessions, where the metrics count those. */
export const hitsWanted = ({ metrics }: FittedDataset): number =>
  metrics.some((metric) => metric.startsWith("session-")) ? 50 : 10;

export interface AnsweredCase {
  readonly question: SuiteCase;
  readonly observed: ReadonlyArray<ObservedHit>;
}

/** As `recallgate eval` computes them. */
export const metricsOf = (
  metrics: ReadonlyArray<string>,
  answered: ReadonlyArray<AnsweredCase>,
): ReadonlyArray<number> => {
  const totals = new MetricTotals();
  for (const { question, observed } of answered) {
    const { gold, goldSessions = [], answers = [] } = question;
    const record = { expected: gold, expectedSessions: goldSessions, answers: answers.length, observed, error: null };
    totals.add(caseMetrics(record, { extra: metrics }));
  }
  const values = totals.values();
  return metrics.map((metric) => values[metric] ?? Number.NaN);
};

/** Searches for every case, and gives the data set's `metrics`. */
export const evaluate = (dataset: StoredDataset, steps: RankingSteps): Effect.Effect<ReadonlyArray<number>, unknown> =>
  Effect.forEach(dataset.cases, (question) =>
    Effect.map(ask(dataset, question, hitsWanted(dataset), steps), (hits) => ({
      question,
      observed: hits.map(({ record, candidate, text, snippet }) => ({
        documentId: record.fields.id,
        session: record.fields.session,
        score: candidate.score,
        holdsAnswer: holdsAnswer(text, question.answers ?? []),
        showsAnswer: holdsAnswer(snippet, question.answers ?? []),
      })),
    })),
  ).pipe(Effect.map((answered) => metricsOf(dataset.metrics, answered)));
