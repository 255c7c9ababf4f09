/** Fits the models that decide from what the search found for each trial. */
import { Record } from "effect";
import { type Evidence, evidenceIn, excerptSize } from "../../archive/hints/evidence.js";
import { confidenceOf, type Judge, type Judgement } from "../../archive/hints/judgement.js";
import type { DecisionWeights, GrowingWeights } from "../../archive/hints/model.js";
import { mayHaveNames, namesIn, recurringIn } from "../../archive/hints/names.js";
import type { Findings, Source } from "../../archive/hints/retrieval.js";
import { latestRevision } from "../../archive/hints/revisions.js";
import { excerptsOf, type Span } from "../../archive/search/search.js";
import { itemAt } from "../../corpus-gen/random.js";
import { holdsAnswer } from "../../text/answers.js";
import type { Features, Weights } from "../../text/linear-model.js";
import { fitSoftmax } from "../fitting/softmax.js";
import { FOLDS, type Trial, type Wording } from "./histories.js";
import type { Outcome } from "./report.js";

/** A trial that has been searched for. Its intent is by a model that has not seen its fold. */
export interface Searched {
  readonly trial: Trial;
  readonly findings: Findings;
}

export interface Fitting {
  /** What one message counts for. The real coding questions are the fewest, and the most like what hints are for. */
  readonly shares: Readonly<Record<Wording["origin"], number>>;
  readonly penalty: number;
}

const SHARES: Fitting["shares"] = { coding: 1, written: 1, prompts: 0.6, locomo: 0.2, generated: 0.2 };

const FITTINGS = {
  excerpt: { shares: { ...SHARES, generated: 0.3 }, penalty: 0.05 },
  source: { shares: SHARES, penalty: 0.01 },
  answerable: { shares: { ...SHARES, prompts: 1, locomo: 1, generated: 0.3 }, penalty: 0.0003 },
  // A generated answer is nearly always shown, which would make the model too sure of real ones.
  shown: { shares: { ...SHARES, written: 0.3, locomo: 0.3, generated: 0.03 }, penalty: 0.02 },
  marker: { shares: { ...SHARES, generated: 0.5 }, penalty: 0.0003 },
} satisfies Record<string, Fitting>;

interface Alternatives {
  readonly trial: Trial;
  readonly rows: ReadonlyArray<Features>;
  readonly areRight: ReadonlyArray<boolean>;
  /** Of the store, if that matters. */
  readonly smallness?: number;
  /** 1 if absent. */
  readonly weight?: number;
}

/** Starting from the weights of a like fit only saves time. */
const fitChoice = (
  lists: ReadonlyArray<Alternatives>,
  { shares, penalty }: Fitting,
  like?: GrowingWeights,
): GrowingWeights => {
  const telling = lists.filter(({ areRight }) => areRight.includes(true) && areRight.includes(false));
  const names = [...new Set(telling.flatMap(({ rows }) => rows.flatMap((row) => Object.keys(row))))];
  const isGrowing = telling.some(({ smallness }) => smallness !== undefined);
  const columnsOf = (always: Features, young: Features, factor: number): Array<number> => [
    ...names.map((name) => always[name] ?? 0),
    ...(isGrowing ? names.map((name) => factor * (young[name] ?? 0)) : []),
  ];
  const choices = telling.map(({ trial, rows, areRight, smallness = 0, weight = 1 }) => ({
    rows: rows.map((row) => columnsOf(row, row, smallness)),
    targets: [areRight.flatMap((isRight, at) => (isRight ? [at] : []))],
    weight: weight * shares[trial.origin],
  }));
  const weights = fitSoftmax(choices, { penalty, start: columnsOf(like?.always ?? {}, like?.young ?? {}, 1) });
  const tableAt = (first: number): Weights =>
    Record.filter(
      Object.fromEntries(names.map((name, at) => [name, Number((weights[first + at] ?? 0).toFixed(3))])),
      (weight) => weight !== 0,
    );
  return { always: tableAt(0), young: tableAt(names.length) };
};

const yesOrNo = (features: Features, isTrue: boolean): Pick<Alternatives, "rows" | "areRight"> => ({
  rows: [features, {}],
  areRight: [isTrue, !isTrue],
});

const isAnswerable = ({ answers, documents }: Trial): boolean => answers !== undefined || documents !== undefined;

const isRight = (trial: Trial, { text, record }: Source["window"], span: Span): boolean =>
  isAnswerable(trial) &&
  (trial.documents?.includes(record.fields.id) ?? true) &&
  (trial.answers === undefined || holdsAnswer(text.slice(span.start, span.end), trial.answers));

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
          trial,
          weight: 1 / Math.sqrt(holders.length),
        };
      });
    }),
    FITTINGS.excerpt,
  ).always;

export interface Weighed extends Searched {
  readonly evidence: ReadonlyArray<Evidence>;
}

export const weighed = (searched: Searched, excerpt: Weights): Weighed => ({
  ...searched,
  evidence: searched.findings.intent.mayAsk ? evidenceIn(searched.findings, excerpt) : [],
});

export interface PerFold<Model> {
  readonly all: Model;
  readonly without: (fold: number) => Model;
}

/** Fits on all the items, and for each fold on all but its own. Those fits are given the first, to start from. */
export const fitPerFold = <A, Model>(
  items: ReadonlyArray<A>,
  foldOf: (item: A) => number,
  fit: (some: ReadonlyArray<A>, like?: Model) => Model,
): PerFold<Model> => {
  const all = fit(items);
  const models = Array.from({ length: FOLDS }, (_, fold) =>
    fit(
      items.filter((item) => foldOf(item) !== fold),
      all,
    ),
  );
  return { all, without: (fold) => itemAt(models, fold) };
};

export const foldOfTrial = ({ trial }: Pick<Searched, "trial">): number => trial.fold;

const holdsTheAnswer = ({ trial, findings }: Searched, { order }: Judgement): boolean => {
  const shown = order[0] && latestRevision(findings.subject, order[0], order);
  return shown !== undefined && isRight(trial, shown.window, shown.excerpt);
};

/** More messages have no answer in use than among the trials. */
const NEGATIVE_WEIGHT = 2.5;

const UNFITTED: GrowingWeights = { always: {}, young: {} };

/** What is disclosed for a trial, at any threshold up to its confidence, by weights that have not seen its fold. */
export type Disclosures = ReadonlyMap<Trial, Pick<Outcome, "confidence" | "isRight">>;

/**
 * The confidence is fitted on sources that were chosen without their fold. A choice that has seen the answer is right
 * more often than any will be in use.
 */
export const fitDecisions = (
  trials: ReadonlyArray<Weighed>,
  judge: Judge,
): PerFold<DecisionWeights> & { readonly disclosures: Disclosures } => {
  const fitted = (name: keyof DecisionWeights, lists: ReadonlyArray<Alternatives>): PerFold<GrowingWeights> =>
    fitPerFold(lists, foldOfTrial, (some, like) => fitChoice(some, FITTINGS[name], like));
  const found = trials.filter(({ evidence }) => evidence.length > 0);
  const source = fitted(
    "source",
    found.map(({ trial, findings: { smallness }, evidence }) => ({
      trial,
      smallness,
      rows: evidence.map(({ features }) => features),
      areRight: evidence.map(({ window, excerpt }) => isRight(trial, window, excerpt)),
    })),
  );
  const chosen = found.map((one) => {
    const { trial, findings, evidence } = one;
    const judgement = judge(findings, evidence, {
      source: source.without(trial.fold),
      answerable: UNFITTED,
      shown: UNFITTED,
    });
    return {
      trial,
      smallness: findings.smallness,
      features: judgement.features,
      isRight: holdsTheAnswer(one, judgement),
    };
  });
  const answerable = fitted(
    "answerable",
    chosen.map((one) => ({
      ...one,
      ...yesOrNo(one.features, isAnswerable(one.trial)),
      weight: isAnswerable(one.trial) ? 1 : NEGATIVE_WEIGHT,
    })),
  );
  const shown = fitted(
    "shown",
    chosen.filter(({ trial }) => isAnswerable(trial)).map((one) => ({ ...one, ...yesOrNo(one.features, one.isRight) })),
  );
  const without = (fold: number): DecisionWeights =>
    Record.map({ source, answerable, shown }, (one) => one.without(fold));
  const disclosures = new Map(
    chosen.map(({ trial, smallness, features, isRight }) => [
      trial,
      { confidence: confidenceOf(features, without(trial.fold), smallness), isRight },
    ]),
  );
  return { all: { source: source.all, answerable: answerable.all, shown: shown.all }, without, disclosures };
};

export const fitMarker = (searched: ReadonlyArray<Searched>): Weights =>
  fitChoice(
    searched.flatMap(({ trial, findings }) =>
      (trial.marked === undefined || isAnswerable(trial) ? [] : recurringIn(findings)).map(
        ({ features, start, end }) => ({
          trial,
          ...yesOrNo(features, trial.marked?.includes(findings.message.slice(start, end)) ?? false),
        }),
      ),
    ),
    FITTINGS.marker,
  ).always;

export const markerFor = ({ findings }: Searched, weights: Weights): string | undefined => {
  const names = findings.intent.mayAsk || mayHaveNames(findings, weights) ? namesIn(findings, weights) : [];
  return names.map(({ start, end }) => findings.message.slice(start, end)).join("\n") || undefined;
};
