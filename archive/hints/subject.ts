/** What a message is about: its terms, each weighed by how much finding it in a source would prove. */
import { Effect } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import { RAW_WORD, UNSPACED, wordTerms } from "../../text/words.js";
import { findTerms, loadPostings, type TermPostings } from "../index/lookup.js";
import { END, PostingsCursor } from "../index/postings.js";
import { termId } from "../index/term-ids.js";
import { rarity } from "../search/bm25.js";
import type { Searched } from "../search/candidate.js";
import { parseQuery } from "../search/query.js";
import type { Rocks } from "../store/rocks.js";
import { isEverydayTerm, isFraming } from "./everyday-words.js";
import { edgesOf } from "./wording.js";

export interface Term {
  /** Up to 1, for a word that one document holds. */
  readonly weight: number;
  /** It stands in the clauses that history could answer. */
  readonly inFocus: boolean;
  /** Written as a name or an identifier. */
  readonly isName: boolean;
  /** Someone in the project wrote it, or is called so. */
  readonly isKnown: boolean;
  readonly postings: TermPostings;
}

export type Subject = ReadonlyMap<string, Term>;

/** Counted on top of the archive's own, so that a word in every one of three documents is not taken for common. */
const IMAGINED_WINDOWS = 200;
/** Above 1, so that the name of a much-discussed thing cannot outweigh the one word that says what about it. */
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

const occursInScope = ({ filters }: Searched, { lists }: TermPostings): boolean =>
  filters.some((filter, at) => {
    const cursor = lists[at] && new PostingsCursor(lists[at]);
    for (let window = cursor?.seek(0) ?? END; cursor && window < END; ) {
      const allowed = filter.next(window);
      if (allowed === window) return true;
      window = allowed < END ? cursor.seek(allowed) : END;
    }
    return false;
  });

const NOWHERE: TermPostings = { count: 0, lists: [] };

export const subjectOf = (
  searched: Searched,
  message: string,
  focus: string,
): Effect.Effect<Subject, StoreError, Rocks> =>
  Effect.gen(function* () {
    const { view } = searched;
    const text = edgesOf(message);
    const focused = parseQuery(withoutFraming(focus)).terms;
    const shares = [...new Map([...focused, ...parseQuery(withoutFraming(text)).terms])].slice(0, MOST_TERMS);
    const names = new Set((text.match(NAME) ?? []).flatMap((name) => wordTerms(name).keys));
    const ids = shares.flatMap(([term]) => [termId("text", term), termId("author", term)]);
    const found = yield* loadPostings(view, yield* findTerms(view, ids));
    const windows = view.windows + IMAGINED_WINDOWS;
    return new Map(
      shares.map(([term, share], at): [string, Term] => {
        const [postings = NOWHERE, authored = NOWHERE] = found.slice(2 * at, 2 * at + 2);
        const isKnown = occursInScope(searched, postings) || occursInScope(searched, authored);
        const isName = names.has(term) && !isEverydayTerm(term);
        const rare = rarity(windows, Math.max(1, postings.count, authored.count)) / rarity(windows, 1);
        const unknown = isName ? 1 : IN_UNSPACED_SCRIPT.test(term) ? UNKNOWN_PAIR : UNKNOWN_WORD;
        const weight = share * (isKnown ? rare ** CONTRAST : unknown) * (isEverydayTerm(term) ? EVERYDAY : 1);
        return [term, { weight, inFocus: focused.has(term), isName, isKnown, postings }];
      }),
    );
  });

export const weightsOf = (subject: Subject): ReadonlyMap<string, number> =>
  new Map([...subject].map(([term, { weight }]) => [term, weight]));

/** Names that the project has never heard. A question about them is not about its history. */
export const strangersIn = (subject: Subject): number =>
  [...subject.values()].filter(({ isName, isKnown, inFocus }) => isName && inFocus && !isKnown).length;
