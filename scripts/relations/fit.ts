/**
 * Fits the classifier of relations. A label says what a message is and not which clause makes it so, and the odds of a
 * message are the sum of its clauses'. That is no plain logistic model, so it has a fitter of its own: full-batch Adam with
 * an L2 penalty. The result does not depend on chance.
 */
import { isSettled, type Model } from "../../text/relations/classifier.js";
import { type Lexicon, type Row, rowsOf } from "../../text/relations/features.js";
import { CLASSIFIED } from "../../text/relations/forms.js";
import { type Prose, proseOf, wordsOf } from "../../text/relations/prose.js";
import { stemOf } from "../../text/words.js";
import type { Example } from "./examples.js";

const PENALTY = 5;
const STEPS = 120;
const FIRST_STEP = 0.15;
const [MOMENTUM, MEMORY] = [0.8, 0.99];
/** Halfway, features with less weight than this are dropped, which keeps the model small. */
const LEAST_WEIGHT = 0.08;
/** A feature must occur in so many different texts. */
const LEAST_TEXTS = 3;
/** An example that has the relation counts for more, since F1 is best served by accepting it at less than even odds. */
const POSITIVE_WEIGHT = 1.5;
/** A real message counts for more than a written one, which is tidier than real ones are. */
const WORTH: Readonly<Record<Example["source"], number>> = { session: 3, wording: 1, exchange: 0.7 };
/** After the first steps, a plain wording that is not right by these odds gains weight at each step. */
const [PATIENCE, SAFE_ODDS, GAIN] = [30, 5, 1.15];

/**
 * The fit gets nearly every real correction right that it is shown, and so is too strict with new ones. This doubles their
 * odds after a turn of some length, which has something in it to correct, and which no plain wording follows.
 */
const LENIENCY = { relation: "correction", feature: "told:long", weight: Math.LN2 };

interface Bag {
  /** The numbers of the features of each clause. */
  readonly rows: ReadonlyArray<Int32Array>;
  readonly isTrue: boolean;
  readonly mustBeRight: boolean;
  weight: number;
}

/** Most clauses are soon far on the right side, and leaving out their slopes saves time. */
const LEAST_SHARE = 1e-3;

/** Adds the slope of the bag's loss to `gradient`, and gives its odds. */
const addSlope = ({ rows, isTrue, weight }: Bag, weights: Float64Array, gradient: Float64Array): number => {
  const ofRows = rows.map((row) => {
    let score = 0;
    for (let at = 0; at < row.length; at++) score += weights[row[at] ?? 0] ?? 0;
    return Math.exp(score);
  });
  const odds = ofRows.reduce((sum, one) => sum + one, Number.MIN_VALUE);
  const error = weight * (odds / (1 + odds) - Number(isTrue));
  for (const [nth, row] of rows.entries()) {
    const share = (error * (ofRows[nth] ?? 0)) / odds;
    if (Math.abs(share) < LEAST_SHARE) continue;
    for (let at = 0; at < row.length; at++) gradient[row[at] ?? 0] = (gradient[row[at] ?? 0] ?? 0) + share;
  }
  return odds;
};

const descend = (bags: ReadonlyArray<Bag>, width: number): Float64Array => {
  let weights = new Float64Array(width);
  let [mean, square] = [weights, weights];
  let isKept = weights.map(() => 1);
  for (let step = 1; step <= STEPS; step++) {
    const gradient = weights.map((weight) => PENALTY * weight);
    for (const bag of bags) {
      const odds = addSlope(bag, weights, gradient);
      if (bag.mustBeRight && step > PATIENCE && (bag.isTrue ? odds : 1 / odds) < SAFE_ODDS) bag.weight *= GAIN;
    }
    mean = gradient.map((slope, at) => MOMENTUM * (mean[at] ?? 0) + (1 - MOMENTUM) * slope);
    square = gradient.map((slope, at) => MEMORY * (square[at] ?? 0) + (1 - MEMORY) * slope ** 2);
    if (step === STEPS / 2) isKept = weights.map((weight) => Number(Math.abs(weight) >= LEAST_WEIGHT));
    const length = (FIRST_STEP * (1 - (0.8 * step) / STEPS) * Math.sqrt(1 - MEMORY ** step)) / (1 - MOMENTUM ** step);
    weights = weights.map(
      (weight, at) => (isKept[at] ?? 0) * (weight - (length * (mean[at] ?? 0)) / (Math.sqrt(square[at] ?? 0) + 1e-3)),
    );
  }
  return weights;
};

interface Read extends Example {
  readonly prose: Prose;
  readonly rows: ReadonlyArray<Row>;
}

/** A feature may name only words of the written examples, so that the model knows no word of any real project. */
const featuresOf = (examples: ReadonlyArray<Read>): ReadonlyArray<string> => {
  const written = new Set(
    examples
      .flatMap(({ source, prose }) => (source === "session" ? [] : prose.sentences.flatMap(wordsOf)))
      .flatMap((word) => [word, stemOf(word)]),
  );
  const isGeneral = (part: string): boolean => written.has(part) || /[A-Z:^$,]/.test(part);
  const texts = new Map<string, Set<string>>();
  for (const { rows, text } of examples)
    for (const feature of rows.flat()) texts.set(feature, (texts.get(feature) ?? new Set<string>()).add(text));
  return [...texts]
    .flatMap(([feature, { size }]) => (size >= LEAST_TEXTS && feature.split(" ").every(isGeneral) ? [feature] : []))
    .sort();
};

export const fitModel = (given: ReadonlyArray<Example>, lexicon: Lexicon): Model => {
  const examples = given.map((example): Read => {
    const prose = proseOf(example.text);
    return { ...example, prose, rows: rowsOf(prose, example, lexicon) };
  });
  const features = featuresOf(examples);
  const numbers = new Map(features.map((feature, at) => [feature, at]));
  const numbered = examples.map(({ rows }) =>
    rows.map((row) => Int32Array.from(row.flatMap((one) => numbers.get(one) ?? []))),
  );
  const columns = CLASSIFIED.map((relation) => {
    const bags = examples.flatMap(({ relations, mayBe, weight, source, prose }, at): Array<Bag> => {
      const isTrue = relations.includes(relation);
      if (!isTrue && mayBe.includes(relation)) return [];
      const mustBeRight = source === "wording" && !isSettled(relation, prose);
      const factor = (isTrue ? POSITIVE_WEIGHT : 1) * WORTH[source];
      return [{ rows: numbered[at] ?? [], isTrue, mustBeRight, weight: weight * factor }];
    });
    const isLenient = (at: number): boolean => relation === LENIENCY.relation && features[at] === LENIENCY.feature;
    return descend(bags, features.length).map((weight, at) => weight + (isLenient(at) ? LENIENCY.weight : 0));
  });
  const weights = features
    .map((feature, at) => [feature, columns.map((column) => Math.round(100 * (column[at] ?? 0)) / 100)] as const)
    .filter(([, row]) => row.some((weight) => weight !== 0));
  return { ...lexicon, weights: new Map(weights) };
};
