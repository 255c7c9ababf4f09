/** Which phrases of a message the project has used before as names, so that they are worth a marker. */
import { chanceOf, type Features, scoreOf, type Weights } from "../../text/linear-model.js";
import type { WindowText } from "../search/search.js";
import { holdsPhrase, type Phrase } from "./phrases.js";
import type { Findings, Inquiry } from "./retrieval.js";

export interface RecurringName extends Phrase {
  /** The messages among the hits that have it. Tool output repeats everything, and does not count. */
  readonly holders: ReadonlyArray<WindowText>;
}

/** How the hits have a phrase. */
interface Held {
  readonly isInBestHit: boolean;
  readonly recurs: boolean;
}

const nameFeatures = ({ message, intent, subject, smallness }: Inquiry, phrase: Phrase, held: Held): Features => {
  const terms = phrase.keys.flatMap((key) => subject.get(key) ?? []);
  return {
    bias: 1,
    work: chanceOf(intent.work),
    notWork: -Math.log(chanceOf(intent.work)),
    history: chanceOf(intent.history),
    rarestInArchive: Math.max(...terms.map((term) => term.weight / (term.share || 1))),
    rarestAtLarge: Math.max(...terms.map(({ rarity }) => rarity)),
    commonestAtLarge: Math.min(...terms.map(({ rarity }) => rarity)),
    shareOfMessage: phrase.weight / [...subject.values()].reduce((sum, { weight }) => sum + weight, 0),
    messageLength: Math.log(message.length),
    isOneWord: Number(terms.length === 1),
    followsArticle: Number(/\b(?:the|our) $/i.test(message.slice(0, phrase.start))),
    isInBestHit: Number(held.isInBestHit),
    recurs: Number(held.recurs),
    // Pointing at a name that is everywhere in the project would tell the model nothing.
    ubiquity: Math.log(Math.max(1, phrase.uses / 3)),
    smallness,
  };
};

/** Whether a search could make a name of any phrase. For most messages the wording or the index's counts already say no. */
export const mayHaveNames = (inquiry: Inquiry, weights: Weights): boolean =>
  inquiry.intent.mayBeWork &&
  inquiry.phrases.some(
    (phrase) =>
      phrase.keys.every((key) => inquiry.subject.get(key)?.isKnown) &&
      scoreOf(weights, nameFeatures(inquiry, phrase, { isInBestHit: true, recurs: true })) >= 0,
  );

export const recurringIn = (findings: Findings): ReadonlyArray<RecurringName & { readonly features: Features }> =>
  findings.phrases.flatMap((phrase) => {
    const holding = findings.sources.filter(({ window, occurrences }) => holdsPhrase(window.text, occurrences, phrase));
    const holders = holding.flatMap(({ window }) => (window.record.fields.kind === "message" ? [window] : []));
    const held = { isInBestHit: holding[0] === findings.sources[0], recurs: holders.length > 1 };
    return holders.length === 0 ? [] : [{ ...phrase, holders, features: nameFeatures(findings, phrase, held) }];
  });

/** In the order of the message. Phrases that overlap are one longer name. */
export const namesIn = (findings: Findings, weights: Weights): ReadonlyArray<RecurringName> => {
  const names: Array<RecurringName> = [];
  for (const { features, ...phrase } of findings.intent.mayBeWork ? recurringIn(findings) : []) {
    if (scoreOf(weights, features) < 0) continue;
    const last = names.at(-1);
    if (last === undefined || last.end <= phrase.start) names.push(phrase);
    else {
      const keys = [...new Set([...last.keys, ...phrase.keys])];
      const holders = [...last.holders, ...phrase.holders];
      names[names.length - 1] = { ...last, end: Math.max(last.end, phrase.end), keys, holders };
    }
  }
  return names;
};
