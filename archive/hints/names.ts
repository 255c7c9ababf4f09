/** Which phrases of a message the project has used before as names, so that they are worth a marker. */
import { chanceOf, type Features, scoreOf, type Weights } from "../../text/linear-model.js";
import type { WindowText } from "../search/search.js";
import type { Intent } from "./intent.js";
import { holdsPhrase, type Phrase } from "./phrases.js";
import type { Findings } from "./retrieval.js";

export interface RecurringName extends Phrase {
  /** The messages among the hits that have it. Tool output repeats everything, and does not count. */
  readonly holders: ReadonlyArray<WindowText>;
}

export const recurringIn = (
  { message, subject, phrases, sources }: Findings,
  intent: Intent,
): ReadonlyArray<RecurringName & { readonly features: Features }> => {
  const whole = [...subject.values()].reduce((sum, { weight }) => sum + weight, 0);
  return phrases.flatMap((phrase) => {
    const holding = sources.filter(({ window, occurrences }) => holdsPhrase(window.text, occurrences, phrase));
    const holders = holding.flatMap(({ window }) => (window.record.fields.kind === "message" ? [window] : []));
    const terms = phrase.keys.flatMap((key) => subject.get(key) ?? []);
    if (holders.length === 0) return [];
    const features = {
      bias: 1,
      work: intent.work,
      history: intent.history,
      rarestInArchive: Math.max(...terms.map((term) => term.weight / (term.share || 1))),
      rarestAtLarge: Math.max(...terms.map(({ rarity }) => rarity)),
      commonestAtLarge: Math.min(...terms.map(({ rarity }) => rarity)),
      shareOfMessage: phrase.weight / whole,
      messageLength: Math.log(message.length),
      isOneWord: Number(terms.length === 1),
      followsArticle: Number(/\b(?:the|our) $/i.test(message.slice(0, phrase.start))),
      isInBestHit: Number(holding[0] === sources[0]),
      recurs: Number(holders.length > 1),
      // Pointing at a name that is everywhere in the project would tell the model nothing.
      ubiquity: Math.log(Math.max(1, phrase.uses / 3)),
    };
    return [{ ...phrase, holders, features }];
  });
};

/** In the order of the message. Phrases that overlap are one longer name. */
export const namesIn = (findings: Findings, intent: Intent, weights: Weights): ReadonlyArray<RecurringName> => {
  const names: Array<RecurringName> = [];
  for (const { features, ...phrase } of recurringIn(findings, intent)) {
    if (chanceOf(scoreOf(weights, features)) < 0.5) continue;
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
