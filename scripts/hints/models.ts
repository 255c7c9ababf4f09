/** Fits each of the models of hints, from wordings and from what the search found for each trial. */
import { type Evidence, evidenceIn, excerptSize } from "../../archive/hints/evidence.js";
import {
  clausesOf,
  type Intent,
  type IntentModel,
  mayNeedHistory,
  wordingFeatures,
  wordsOf,
} from "../../archive/hints/intent.js";
import { type Judgement, judged } from "../../archive/hints/judgement.js";
import type { DecisionWeights, HintModel } from "../../archive/hints/model.js";
import { namesIn, recurringIn } from "../../archive/hints/names.js";
import type { Findings, Source } from "../../archive/hints/retrieval.js";
import { latestRevision } from "../../archive/hints/revisions.js";
import { excerptsOf, type Span } from "../../archive/search/search.js";
import { itemAt } from "../../corpus-gen/random.js";
import { holdsAnswer } from "../../text/answers.js";
import type { Features, Weights } from "../../text/linear-model.js";
import { type Example, fitLogistic } from "../fitting/logistic.js";
import { fitSoftmax } from "../fitting/softmax.js";
import { FOLDS, type Trial, type Wording } from "./histories.js";
import type { Outcome } from "./report.js";

/** A trial that has been searched for. Its intent is by a model that has not seen its fold. */
export interface Searched {
  readonly trial: Trial;
  readonly intent: Intent;
  readonly findings: Findings;
}

/** What one message counts for. The real coding questions are the fewest, and the most like what hints are for. */
const SHARES: Readonly<Record<Wording["origin"], number>> = {
  coding: 1,
  written: 1,
  prompts: 0.3,
  locomo: 0.3,
  generated: 0.3,
};

const PENALTIES = { intent: 0.3, excerpt: 0.05, source: 0.01, confidence: 0.003, marker: 0.0005 };
/** A word or a pair gets a weight if so many messages have it. */
const LEAST_MESSAGES = 4;
const LEAST_WEIGHT = 0.05;

const rounded = (weights: Weights, digits: number): Weights =>
  Object.fromEntries(Object.entries(weights).map(([name, weight]) => [name, Number(weight.toFixed(digits))]));

/** The names that enough of the lists have, from more than one origin. */
const widespread = (wordings: ReadonlyArray<Wording>, namesOf: (at: number) => Iterable<string>): Set<string> => {
  const uses = new Map<string, Array<string>>();
  for (const [at, { origin }] of wordings.entries())
    for (const name of new Set(namesOf(at))) {
      const origins = uses.get(name) ?? [];
      uses.set(name, origins);
      // The coding history's prompts and its questions are about the same project.
      origins.push(origin === "prompts" ? "coding" : origin);
    }
  const isWidespread = (origins: ReadonlyArray<string>): boolean =>
    origins.length >= LEAST_MESSAGES && new Set(origins).size > 1;
  return new Set([...uses].flatMap(([name, origins]) => (isWidespread(origins) ? [name] : [])));
};

export const fitIntent = (given: ReadonlyArray<Wording>): IntentModel => {
  // What holds for all of a message holds for each of its clauses.
  const clauses = given.flatMap((one) => {
    const parts = one.intent.onlyPast ? clausesOf(one.message) : [];
    return parts.length > 1 ? parts.map((message) => ({ ...one, message, intent: { onlyPast: true } })) : [];
  });
  const wordings: ReadonlyArray<Wording> = [
    ...given.filter(({ intent }) => Object.keys(intent).length > 0),
    ...clauses,
  ];
  const known = widespread(wordings, (at) =>
    clausesOf(wordings[at]?.message.toLowerCase() ?? "").flatMap((clause) => wordsOf(clause)),
  );
  const rows = wordings.map(({ message }) => wordingFeatures(message, (word) => known.has(word)));
  const kept = widespread(wordings, (at) => Object.keys(rows[at] ?? {}));
  const features = rows.map((row) => Object.fromEntries(Object.entries(row).filter(([name]) => kept.has(name))));
  const fit = (head: keyof Intent): Weights => {
    const examples = wordings.flatMap(({ intent: { [head]: isTrue }, origin }, at) =>
      isTrue === undefined ? [] : [{ features: features[at] ?? {}, isTrue, weight: SHARES[origin] }],
    );
    const weights = Object.entries(fitLogistic(examples, { penalty: PENALTIES.intent }))
      .filter(([name, weight]) => Math.abs(weight) >= LEAST_WEIGHT || (head === "history" && known.has(name)))
      .sort(([one], [other]) => (one < other ? -1 : 1));
    return rounded(Object.fromEntries(weights), 2);
  };
  return { history: fit("history"), onlyPast: fit("onlyPast"), onlyPresent: fit("onlyPresent"), work: fit("work") };
};

interface Alternatives {
  readonly rows: ReadonlyArray<Features>;
  readonly areRight: ReadonlyArray<boolean>;
  readonly weight: number;
}

const fitChoice = (lists: ReadonlyArray<Alternatives>, penalty: number): Weights => {
  const telling = lists.filter(({ areRight }) => areRight.includes(true) && areRight.includes(false));
  const names = [...new Set(telling.flatMap(({ rows }) => rows.flatMap((row) => Object.keys(row))))];
  const choices = telling.map(({ rows, areRight, weight }) => ({
    rows: rows.map((row) => Float64Array.from(names, (name) => row[name] ?? 0)),
    targets: [areRight.flatMap((isRight, at) => (isRight ? [at] : []))],
    weight,
  }));
  const weights = fitSoftmax(choices, { penalty });
  return rounded(Object.fromEntries(names.map((name, at) => [name, weights[at] ?? 0])), 3);
};

const fitYesOrNo = (examples: ReadonlyArray<Example>, penalty: number): Weights =>
  fitChoice(
    examples.map(({ features, isTrue, weight = 1 }) => ({ rows: [features, {}], areRight: [isTrue, !isTrue], weight })),
    penalty,
  );

const isRight = ({ answers, documents }: Trial, { text, record }: Source["window"], span: Span): boolean =>
  (answers !== undefined || documents !== undefined) &&
  (documents?.includes(record.fields.id) ?? true) &&
  (answers === undefined || holdsAnswer(text.slice(span.start, span.end), answers));

/** From every window that was found and holds an answer to a real question. */
export const fitExcerpt = (searched: ReadonlyArray<Searched>): Weights =>
  fitChoice(
    searched.flatMap(({ trial, findings }) => {
      if (trial.answers === undefined) return [];
      const holders = findings.sources.filter(({ window }) => isRight(trial, window, { start: 0, end: Infinity }));
      return holders.map(({ window, occurrences }) => {
        const candidates = excerptsOf(window.text, occurrences, excerptSize(window.text));
        return {
          rows: candidates.map(({ features }) => features),
          areRight: candidates.map((span) => isRight(trial, window, span)),
          weight: SHARES[trial.origin] / Math.sqrt(holders.length),
        };
      });
    }),
    PENALTIES.excerpt,
  );

export interface Weighed extends Searched {
  readonly evidence: ReadonlyArray<Evidence>;
}

export const weighed = (searched: Searched, excerpt: Weights): Weighed => ({
  ...searched,
  evidence: evidenceIn(searched.findings, excerpt),
});

const holdsTheAnswer = ({ trial, findings }: Searched, { order }: Judgement): boolean => {
  const shown = order[0] && latestRevision(findings.subject, order[0], order);
  return shown !== undefined && isRight(trial, shown.window, shown.excerpt);
};

export const fitSourceAndConfidence = (
  trials: ReadonlyArray<Weighed>,
  judge: (trial: Weighed, weights: DecisionWeights) => Judgement,
): DecisionWeights => {
  const source = fitChoice(
    trials.map(({ trial, evidence }) => ({
      rows: evidence.map(({ features }) => features),
      areRight: evidence.map(({ window, excerpt }) => isRight(trial, window, excerpt)),
      weight: SHARES[trial.origin],
    })),
    PENALTIES.source,
  );
  const examples = trials.flatMap((one) => {
    const judgement = judge(one, { source, confidence: {} });
    const example = { features: judgement.features, isTrue: holdsTheAnswer(one, judgement) };
    return judgement.order.length > 0 ? [{ ...example, weight: SHARES[one.trial.origin] }] : [];
  });
  return { source, confidence: fitYesOrNo(examples, PENALTIES.confidence) };
};

const namesOf = ({ trial: { marked, origin, answers }, intent, findings }: Searched): ReadonlyArray<Example> =>
  marked === undefined || answers !== undefined
    ? []
    : recurringIn(findings, intent).map(({ features, start, end }) => ({
        features,
        isTrue: marked?.includes(findings.message.slice(start, end)) ?? false,
        weight: SHARES[origin],
      }));

export const fitDecisions = (trials: ReadonlyArray<Weighed>): Pick<HintModel, "source" | "confidence" | "marker"> => ({
  ...fitSourceAndConfidence(trials, ({ findings, intent, evidence }, weights) =>
    judged(findings, intent, evidence, weights),
  ),
  marker: fitYesOrNo(trials.flatMap(namesOf), PENALTIES.marker),
});

/** What the preflight would do, but for the exact cut of the excerpt and a second search for revisions. */
export const outcomeOf = (
  one: Weighed,
  model: HintModel,
  judgement: Judgement = judged(one.findings, one.intent, one.evidence, model),
): Outcome => {
  const { trial, findings, intent } = one;
  if (!mayNeedHistory(intent)) return { trial, confidence: 0, isRight: false, marker: undefined };
  const names = namesIn(findings, intent, model.marker).map(({ start, end }) => trial.message.slice(start, end));
  const marker = names.join("\n") || undefined;
  return { trial, confidence: judgement.confidence, isRight: holdsTheAnswer(one, judgement), marker };
};

/** Fits on all the items, and for each fold on all but its own. */
export const fitPerFold = <A, Model>(
  items: ReadonlyArray<A>,
  foldOf: (item: A) => number,
  fit: (some: ReadonlyArray<A>) => Model,
): { readonly all: Model; readonly without: (fold: number) => Model } => {
  const models = Array.from({ length: FOLDS }, (_, fold) => fit(items.filter((item) => foldOf(item) !== fold)));
  return { all: fit(items), without: (fold) => itemAt(models, fold) };
};
