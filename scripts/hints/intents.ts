/** Fits the models of intent, from wordings alone. */
import {
  clauseFeatures,
  clauseRowsOf,
  clausesOf,
  type IntentModel,
  type IntentScores,
  messageFeatures,
  wordsOf,
} from "../../archive/hints/intent.js";
import type { Weights } from "../../text/linear-model.js";
import { fitLogistic } from "../fitting/logistic.js";
import type { Wording } from "./histories.js";

/** What one message counts for. LoCoMo's questions and the users' prompts are many, and much alike. */
const SHARES: Readonly<Record<Wording["origin"], number>> = {
  coding: 1,
  written: 1,
  generated: 1,
  prompts: 0.3,
  locomo: 0.2,
};
const PENALTY = 0.3;
/** A word or a pair gets a weight if so many messages have it. */
const LEAST_MESSAGES = 4;
const LEAST_WEIGHT = 0.05;

/** For each name, the origins of the messages that have it. */
const usesOf = (
  wordings: ReadonlyArray<Wording>,
  namesOf: (at: number) => Iterable<string>,
): Map<string, Array<string>> => {
  const uses = new Map<string, Array<string>>();
  for (const [at, { origin }] of wordings.entries())
    for (const name of new Set(namesOf(at))) {
      const origins = uses.get(name) ?? [];
      uses.set(name, origins);
      // The coding history's prompts and its questions are about the same project.
      origins.push(origin === "prompts" ? "coding" : origin);
    }
  return uses;
};

const isWidespread = (origins: ReadonlyArray<string> = []): boolean =>
  origins.length >= LEAST_MESSAGES && origins.some((origin) => origin !== origins[0]);

export const fitIntent = (wordings: ReadonlyArray<Wording>): IntentModel => {
  const words = usesOf(wordings, (at) =>
    clausesOf(wordings[at]?.message.toLowerCase() ?? "").flatMap((clause) => wordsOf(clause)),
  );
  const known = new Set([...words.keys()].filter((word) => isWidespread(words.get(word))));
  const isKnown = (word: string): boolean => known.has(word);
  const rows = wordings.map(({ message, isLast }) =>
    isLast === undefined
      ? messageFeatures(clauseRowsOf(clausesOf(message), isKnown))
      : clauseFeatures(message, isLast, isKnown),
  );
  const uses = usesOf(wordings, (at) => Object.keys(rows[at] ?? {}));
  const kept = new Set([...uses.keys()].filter((name) => isWidespread(uses.get(name))));
  const features = rows.map((row) => Object.fromEntries(Object.entries(row).filter(([name]) => kept.has(name))));
  const fit = (head: keyof IntentScores): Weights => {
    const examples = wordings.flatMap(({ intent: { [head]: isTrue }, origin }, at) =>
      isTrue === undefined ? [] : [{ features: features[at] ?? {}, isTrue, weight: SHARES[origin] }],
    );
    const weights = Object.entries(fitLogistic(examples, { penalty: PENALTY }))
      .filter(([name, weight]) => Math.abs(weight) >= LEAST_WEIGHT || (head === "history" && known.has(name)))
      .sort(([one], [other]) => (one < other ? -1 : 1));
    return Object.fromEntries(weights.map(([name, weight]) => [name, Number(weight.toFixed(2))]));
  };
  return {
    history: fit("history"),
    onlyPast: fit("onlyPast"),
    onlyPresent: fit("onlyPresent"),
    work: fit("work"),
    checks: fit("checks"),
  };
};
