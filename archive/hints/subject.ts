/** What a message is about: its terms, each weighed by how much finding it in a source would prove. */
import { Effect } from "effect";
import { chanceOf } from "../../text/linear-model.js";
import { isStopWord } from "../../text/stop-words.js";
import { rarityOf } from "../../text/vocabulary.js";
import { RAW_WORD, termsOf, UNSPACED, wordTerms } from "../../text/words.js";
import { idf, type Searcher, type Searching, type SearchQuery } from "../search/search.js";
import { clausesOf, type IntentModel, intentOf } from "./intent.js";

export interface SubjectTerm {
  /** Up to 1: less for a piece of an identifier or a word of an aside, and 0 for one that only frames the question. */
  readonly share: number;
  /** Its share, times its IDF relative to that of a word which one window holds. */
  readonly weight: number;
  /** How many windows of the store have it. */
  readonly count: number;
  /** In text at large, from 0 to 1. */
  readonly rarity: number;
  /** Written as a name, an identifier or a number. */
  readonly isName: boolean;
  /** Someone in the project wrote it, or is called so. */
  readonly isKnown: boolean;
}

/** In the order of the message. */
export type MessageSubject = ReadonlyMap<string, SubjectTerm>;

/** They frame a question or place it in time, and the answer has no reason to repeat them. */
const FRAMING = new Set(
  termsOf(`
  remind remember recall forget earlier previously ago last originally already again back ever still now currently today
  yesterday before after time decide decision agree settle conclude discuss mention say tell talk explain ask choose pick
  go come end turn figure find think know happen reason please ok no not exactly actually thing something one up out get
  give make let don didn doesn isn wasn didnt doesnt isnt wasnt whats whether many much long way`),
);

/** "Reminded" is a form of "remind", but a "reminder" is a thing, though it has the same stem. */
const isFraming = (word: string): boolean =>
  FRAMING.has(wordTerms(word).keys.join(" ")) && !/^(?!after|whether|remember|ever).*ers?$/i.test(word);

export const withoutFraming = (text: string): string =>
  text.replace(RAW_WORD, (word) => (isStopWord(word) || isFraming(word) ? "" : word));

/** Added to the archive's count of windows, so that a word in every one of three documents is not taken for common. */
const PRIOR_WINDOWS = 200;
/** From 1 for an empty store, whose counts say nothing and whose best hit has no rivals, to 0. */
export const smallnessOf = ({ windows }: Searcher): number => PRIOR_WINDOWS / (PRIOR_WINDOWS + windows);

/** Added to each clause's chance of being about history, so that no clause is ignored. */
const PRIOR_CHANCE = 0.2;
const MOST_TERMS = 48;
/** In a script without spaces, most pairs of characters that history lacks straddle two words. */
const UNKNOWN_PAIR = 0.1;
const IN_UNSPACED_SCRIPT = new RegExp(`^[${UNSPACED}]`, "u");

const isName = (word: string, opensClause: boolean): boolean => /[\p{Lu}\d_]/u.test(word.slice(Number(opensClause)));

/** In "Which port did we pick? Check that it still holds", only the first clause says what to look for. */
const termsIn = (
  query: SearchQuery,
  model: IntentModel,
): Map<string, Omit<SubjectTerm, "weight" | "count" | "isKnown">> => {
  const clauses = clausesOf(query.text);
  const chances = clauses.map((clause) => PRIOR_CHANCE + chanceOf(intentOf(clause, model).history));
  const likeliest = Math.max(...chances);
  const terms: ReturnType<typeof termsIn> = new Map();
  for (const [number, clause] of clauses.entries())
    for (const [at, word] of (clause.match(RAW_WORD) ?? []).entries()) {
      if (isStopWord(word)) continue;
      const focus = isFraming(word) ? 0 : (chances[number] ?? 0) / likeliest;
      const pieces = termsOf(word).filter((term) => query.terms.has(term) && !query.timeTerms.has(term));
      for (const term of pieces) {
        const share = focus * Math.min(1, query.terms.get(term) ?? 0);
        const known = terms.get(term);
        if (known ? known.share >= share : terms.size >= MOST_TERMS) continue;
        const rarity = Math.min(rarityOf(word), rarityOf(term));
        terms.set(term, { share, rarity, isName: isName(word, at === 0) });
      }
    }
  return terms;
};

export const subjectOf = (searcher: Searcher, query: SearchQuery, model: IntentModel): Searching<MessageSubject> => {
  const terms = termsIn(query, model);
  const telling = [...terms].flatMap(([term, { share }]) => (share > 0 ? [term] : []));
  const windows = searcher.windows + PRIOR_WINDOWS;
  return Effect.map(
    searcher.statistics(telling),
    (statistics) =>
      new Map(
        [...terms].map(([term, written]) => {
          const { count = 0, isInScope: isKnown = true } = statistics[telling.indexOf(term)] ?? {};
          const share = written.share * (!isKnown && IN_UNSPACED_SCRIPT.test(term) ? UNKNOWN_PAIR : 1);
          const weight = (share * idf(windows, isKnown ? Math.max(1, count) : 1)) / idf(windows, 1);
          return [term, { ...written, share, weight, count, isKnown }];
        }),
      ),
  );
};

export const weightsOf = (subject: MessageSubject): ReadonlyMap<string, number> =>
  new Map([...subject].map(([term, { weight }]) => [term, weight]));
