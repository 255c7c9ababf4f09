/**
 * The classifier of users' messages. For each relation, a clause's odds are those of a logistic model over its features,
 * and a message's odds are the sum of its clauses', so one clause that plainly asks for something is enough.
 */
import { readFileSync } from "node:fs";
import { packagePath } from "../../schemas/package.js";
import { type Context, type Lexicon, type Row, rowsOf } from "./features.js";
import { CLASSIFIED, type Classified, hasForm, QUESTION_MARK } from "./forms.js";
import { type Prose, proseOf } from "./prose.js";

export interface Model extends Lexicon {
  /** For each feature, a weight for each relation of `CLASSIFIED`. */
  readonly weights: ReadonlyMap<string, ReadonlyArray<number>>;
}

/** As `npm run fit:relations` writes it. Its words are joined by spaces. */
export interface ModelFile {
  readonly verbs: string;
  readonly verbsAndNouns: string;
  readonly weights: Readonly<Record<string, ReadonlyArray<number>>>;
}

export const modelPath = (): string => packagePath("text", "relations", "model.json");

let packaged: Model | undefined;

/** Read on first use, since most processes never classify a message. */
const packagedModel = (): Model => {
  if (packaged !== undefined) return packaged;
  const { verbs, verbsAndNouns, weights }: ModelFile = JSON.parse(readFileSync(modelPath(), "utf8"));
  packaged = {
    verbs: new Set(verbs.split(" ")),
    verbsAndNouns: new Set(verbsAndNouns.split(" ")),
    weights: new Map(Object.entries(weights)),
  };
  return packaged;
};

/** In a longer message a form may be part of something pasted, so there it is only one feature among the others. */
const SHORT_MESSAGE = 160;

/** Whether a form settles it that the message has the relation. */
export const isSettled = (relation: Classified, { sentences, length, hasLog }: Prose): boolean =>
  sentences.some((sentence) =>
    length <= SHORT_MESSAGE && !hasLog
      ? hasForm(relation, sentence)
      : relation === "question" && QUESTION_MARK.test(sentence),
  );

const oddsOf = (rows: ReadonlyArray<Row>, { weights }: Model, column: number): number =>
  rows
    .map((row) => row.reduce((score, feature) => score + (weights.get(feature)?.[column] ?? 0), 0))
    .reduce((odds, score) => odds + Math.exp(score), 0);

export const classify = (text: string, context: Context, model = packagedModel()): ReadonlyArray<Classified> => {
  const prose = proseOf(text);
  const rows = rowsOf(prose, context, model);
  return CLASSIFIED.filter((relation, column) => isSettled(relation, prose) || oddsOf(rows, model, column) > 1);
};
