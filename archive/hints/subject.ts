/** What a message is about: its terms, each weighed by how much finding it in a source would prove. */
import { Effect } from "effect";
import { RAW_WORD, UNSPACED, wordTerms } from "../../text/words.js";
import { idf, parseQuery, type Searcher, type Searching } from "../search/search.js";
import { isEverydayTerm, isFraming } from "./everyday-words.js";
import { edgesOf } from "./wording.js";

interface SubjectTerm {
  /** Up to 1, for a word that one document holds. */
  readonly weight: number;
  /** It stands in the clauses that history could answer. */
  readonly inFocus: boolean;
  /** Written as a name or an identifier. */
  readonly isName: boolean;
  /** Someone in the project wrote it, or is called so. */
  readonly isKnown: boolean;
}

export type MessageSubject = ReadonlyMap<string, SubjectTerm>;

/** Added to the archive's count of windows, so that a word in every one of three documents is not taken for common. */
const PRIOR_WINDOWS = 200;
/** The power of IDF. Above 1, so that the name of a much-discussed thing cannot outweigh the word asked about it. */
const CONTRAST = 1.5;
const EVERYDAY = 0.5;
/** An ordinary word that history lacks is often the asker's synonym for one that it has. */
const UNKNOWN_WORD = 0.7;
/** Most pairs of characters that history lacks straddle two words. */
const UNKNOWN_PAIR = 0.2;
const MOST_TERMS = 96;

const IN_UNSPACED_SCRIPT = new RegExp(`^[${UNSPACED}]`, "u");
const NAME = /(?<=[\p{L}\p{N},] )\p{Lu}\p{Ll}+|\b[a-z]+[A-Z_]\w+/gu;

export const withoutFraming = (text: string): string => text.replace(RAW_WORD, (word) => (isFraming(word) ? "" : word));

export const subjectOf = (searcher: Searcher, message: string, focus: string): Searching<MessageSubject> =>
  Effect.gen(function* () {
    const text = edgesOf(message);
    const focused = parseQuery(withoutFraming(focus)).terms;
    const shares = [...new Map([...focused, ...parseQuery(withoutFraming(text)).terms])].slice(0, MOST_TERMS);
    const names = new Set((text.match(NAME) ?? []).flatMap((name) => wordTerms(name).keys));
    const statistics = yield* searcher.statistics(shares.map(([term]) => term));
    const windows = searcher.windows + PRIOR_WINDOWS;
    return new Map(
      shares.map(([term, share], at): [string, SubjectTerm] => {
        const { count = 0, isInScope: isKnown = false } = statistics[at] ?? {};
        const isName = names.has(term) && !isEverydayTerm(term);
        const relativeIdf = idf(windows, Math.max(1, count)) / idf(windows, 1);
        const unknown = isName ? 1 : IN_UNSPACED_SCRIPT.test(term) ? UNKNOWN_PAIR : UNKNOWN_WORD;
        const weight = share * (isKnown ? relativeIdf ** CONTRAST : unknown) * (isEverydayTerm(term) ? EVERYDAY : 1);
        return [term, { weight, inFocus: focused.has(term), isName, isKnown }];
      }),
    );
  });

export const weightsOf = (subject: MessageSubject): ReadonlyMap<string, number> =>
  new Map([...subject].map(([term, { weight }]) => [term, weight]));

/** Names that the project has never heard. A question about them is not about its history. */
export const unknownNameCount = (subject: MessageSubject): number =>
  [...subject.values()].filter(({ isName, isKnown, inFocus }) => isName && inFocus && !isKnown).length;
