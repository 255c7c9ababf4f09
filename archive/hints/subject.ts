/** What a message is about: its terms, each weighed by how much finding it in a source would prove. */
import { Effect } from "effect";
import { isStopWord } from "../../text/stop-words.js";
import { rarityOf } from "../../text/vocabulary.js";
import { RAW_WORD, termsOf, UNSPACED, wordTerms } from "../../text/words.js";
import { idf, type Searcher, type Searching, type SearchQuery } from "../search/search.js";
import { classOf, type Intent } from "./intent.js";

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

/** Each term costs a look into the index, so a long message keeps only those that promise most. */
const MOST_TERMS = 20;
/** What a word keeps if the project lacks it and it comes before the asking starts: "For the audit I need the…". */
const UNKNOWN_PREAMBLE = 0.15;
/** In a script without spaces, most pairs of characters that history lacks straddle two words. */
const UNKNOWN_PAIR = 0.1;
const IN_UNSPACED_SCRIPT = new RegExp(`^[${UNSPACED}]`, "u");

const isName = (word: string, opensClause: boolean): boolean => /[\p{Lu}\d_]/u.test(word.slice(Number(opensClause)));

const startsAsking = (word: string): boolean =>
  isFraming(word) || ["<wh>", "<we>", "<was>", "<is>"].includes(classOf(word));

type WrittenTerm = Pick<SubjectTerm, "share" | "rarity" | "isName"> & { readonly isPreamble: boolean };

/** In "Which port did we pick? Check that it still holds", only the first clause says what to look for. */
const termsIn = (query: SearchQuery, { clauses }: Intent): ReadonlyArray<readonly [string, WrittenTerm]> => {
  const terms = new Map<string, WrittenTerm>();
  for (const { text, focus } of clauses) {
    const words: ReadonlyArray<string> = text.match(RAW_WORD) ?? [];
    const asking = words.findIndex(startsAsking);
    for (const [at, word] of words.entries()) {
      if (isStopWord(word)) continue;
      const frames = isFraming(word);
      // After an article it may start a name, such as "the back door", and so is kept without any weight.
      if (frames && classOf(words[at - 1] ?? "") !== "<the>") continue;
      for (const term of termsOf(word)) {
        if (!query.terms.has(term) || query.timeTerms.has(term)) continue;
        const share = frames ? 0 : focus * Math.min(1, query.terms.get(term) ?? 0);
        if (share <= (terms.get(term)?.share ?? -1)) continue;
        const rarity = Math.min(rarityOf(word), rarityOf(term));
        terms.set(term, { share, rarity, isName: isName(word, at === 0), isPreamble: at < asking });
      }
    }
  }
  const kept = new Set(
    [...terms.values()].sort((one, other) => other.share * other.rarity - one.share * one.rarity).slice(0, MOST_TERMS),
  );
  return [...terms].filter(([, written]) => kept.has(written));
};

const shareIfUnknown = (term: string, { isPreamble, isName }: WrittenTerm): number =>
  IN_UNSPACED_SCRIPT.test(term) ? UNKNOWN_PAIR : isPreamble && !isName ? UNKNOWN_PREAMBLE : 1;

export const subjectOf = (searcher: Searcher, query: SearchQuery, intent: Intent): Searching<MessageSubject> => {
  const terms = termsIn(query, intent);
  const windows = searcher.windows + PRIOR_WINDOWS;
  return Effect.map(
    searcher.statistics(terms.map(([term]) => term)),
    (statistics) =>
      new Map(
        terms.map(([term, written], at) => {
          const { count = 0, isInScope: isKnown = false } = statistics[at] ?? {};
          const share = written.share * (isKnown ? 1 : shareIfUnknown(term, written));
          const weight = (share * idf(windows, isKnown ? Math.max(1, count) : 1)) / idf(windows, 1);
          return [term, { share, weight, count, rarity: written.rarity, isName: written.isName, isKnown }];
        }),
      ),
  );
};

export const weightsOf = (subject: MessageSubject): ReadonlyMap<string, number> =>
  new Map([...subject].map(([term, { weight }]) => [term, weight]));
