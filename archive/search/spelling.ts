/**
 * Corrects the misspelt words of a query to words that its scope has. Only a plain word that is not English and that
 * the history has hardly ever used is suspected, so identifiers, hashes, quotations and a project's own words stay.
 *
 * A word that the scope lacks is replaced. One that it has once or twice may be right, so it keeps its weight and the
 * correction is searched beside it, unless only the correction ever stands with the query's other words.
 */
import { Array as Arrays, Effect } from "effect";
import type { Correction } from "../../schemas/archive/results.js";
import { isEnglishWord } from "../../text/english.js";
import { folded } from "../../text/folding.js";
import { stopWordBits } from "../../text/languages.js";
import { plainWordsIn } from "../../text/stems.js";
import { COSTS, oneEditAway, twoEditsAway } from "../../text/typos.js";
import { HASH_LIKE, stemOf } from "../../text/words.js";
import { findTerms, shortListsOf, type TermPostings } from "../index/lookup.js";
import { termId, textId } from "../index/term-ids.js";
import type { Moment } from "./dates.js";
import { parseQuery, quotationsIn, type SearchQuery } from "./query.js";
import { placeOf, postingsInScope, type ScopedView } from "./scope.js";
import type { Searching } from "./steps.js";
import { blanked, LONGEST_QUESTION } from "./timing.js";
import { countWithAll, occursInScope, windowsWithAll } from "./top-k.js";
import { variantsOf } from "./variants.js";

/** Letters alone, with at most the first a capital, between white space and the marks of a sentence. */
const PLAIN_WORD = /(?<=^|\s|(?:^|\s)\()\p{L}\p{Ll}{3,19}(?=(?:['’]s)?[).,;:?!]*(?:\s|$))/gu;
/** Typed without its apostrophe. */
const CONTRACTION =
  /^(?:(?:is|are|was|were|do|does|did|has|have|had|[cw]ould|should)nt|(?:what|that|there|where|they|you)(?:s|re|ve|ll|d))$/i;
const MOST_SUSPECTS = 6;
/** A word in more windows is no typo. Windows overlap, and a reply often quotes the prompt. */
const RARE = { inScope: 3, inStore: 8 };
/** The share of a word for a spelling that is searched beside the likelier one. */
const BESIDE = { correction: 0.5, typo: 0.2 };

const termOf = (word: string): string => stemOf(folded(word));

const postingsOf = (scoped: ScopedView, terms: ReadonlyArray<string>): Searching<ReadonlyArray<TermPostings>> =>
  postingsInScope(scoped, terms.map(textId));

interface Suspect {
  readonly typed: string;
  readonly postings: TermPostings;
  readonly isInScope: boolean;
}

const unknownWordsIn = (query: SearchQuery): ReadonlyArray<string> =>
  [...new Set(blanked(query.text, quotationsIn(query.text)).match(PLAIN_WORD))].filter(
    (word) =>
      !(isEnglishWord(word.toLowerCase()) || CONTRACTION.test(word) || HASH_LIKE.test(word)) &&
      stopWordBits(word) === 0 &&
      query.words.includes(termOf(word)),
  );

const suspectsAmong: (scoped: ScopedView, words: ReadonlyArray<string>) => Searching<ReadonlyArray<Suspect>> =
  Effect.fnUntraced(function* (scoped, words) {
    const ids = words.flatMap((word) => [textId(termOf(word)), termId("author", termOf(word))]);
    const entries = Arrays.chunksOf(yield* findTerms(scoped.view, ids), 2);
    const suspects: Array<Suspect> = [];
    for (const [typed, [own, asAuthor]] of Arrays.zip(words, entries)) {
      if (own.count > RARE.inStore || asAuthor?.count) continue;
      // So few postings lie in their entries.
      const postings = shortListsOf(own);
      const inScope = countWithAll(scoped, [postings], RARE.inScope + 1);
      const stems = inScope > 0 ? [] : yield* postingsOf(scoped, [...variantsOf(scoped.view, typed).keys()]);
      if (inScope <= RARE.inScope && !stems.some((stem) => occursInScope(scoped, stem)))
        suspects.push({ typed, postings, isInScope: inScope > 0 });
    }
    return suspects.sort((one, other) => Number(one.isInScope) - Number(other.isInScope)).slice(0, MOST_SUSPECTS);
  });

/** The shorter a word, the more words lie one edit from it. The query's other words may speak for a costlier one. */
const budgetFor = ({ typed: { length }, isInScope }: Suspect, hasContext: boolean): number => {
  if (isInScope) return length > 4 ? COSTS.slip : 0;
  if (length <= 4) return hasContext ? COSTS.slip : 0;
  return (length <= 6 ? COSTS.near : length <= 8 ? COSTS.any : 2.5) + (hasContext ? 1 : 0);
};
const SHORTEST_WITH_TWO_EDITS = 7;

interface Guess {
  /** Those that have one term, the cheapest first. */
  readonly spellings: Arrays.NonEmptyArray<string>;
  readonly cost: number;
  readonly postings: TermPostings;
  /** It stands in one window with another word of the query. */
  readonly hasContext: boolean;
}

const MOST_GUESSES = 12;
/** In natural logarithms of how much more often a word must occur to make up for one unit of cost, or for no context. */
const ODDS = { cost: 3, context: 4 };

const likelihood = ({ postings, cost, hasContext }: Guess): number =>
  Math.log(postings.count) - ODDS.cost * cost + (hasContext ? ODDS.context : 0);

const standsWith = (scoped: ScopedView, word: TermPostings, context: ReadonlyArray<TermPostings>): boolean =>
  context.some((other) => countWithAll(scoped, [word, other], 1) > 0);

/** The spellings whose terms the scope has, the likeliest first. */
const guessesAmong: (
  scoped: ScopedView,
  suspect: Suspect,
  costs: ReadonlyMap<string, number>,
  context: ReadonlyArray<TermPostings>,
) => Searching<ReadonlyArray<Guess>> = Effect.fnUntraced(function* (scoped, suspect, costs, context) {
  const [own, most] = [termOf(suspect.typed), budgetFor(suspect, context.length > 0)];
  const known = [...costs]
    .filter(([, cost]) => cost <= most)
    .map(([spelling, cost]) => ({ spelling, cost, term: stemOf(spelling) }))
    .filter(({ term }) => term !== own && scoped.view.hasWord(textId(term)))
    .sort((one, other) => one.cost - other.cost);
  const byTerm = Object.entries(Arrays.groupBy(known, ({ term }) => term)).slice(0, MOST_GUESSES);
  const lists = yield* postingsOf(
    scoped,
    byTerm.map(([term]) => term),
  );
  return Arrays.zip(byTerm, lists)
    .filter(([, postings]) => occursInScope(scoped, postings))
    .map(([[, some], postings]) => ({
      spellings: Arrays.map(some, ({ spelling }) => spelling),
      cost: some[0].cost,
      postings,
      hasContext: standsWith(scoped, postings, context),
    }))
    .filter(({ cost, hasContext }) => cost <= budgetFor(suspect, hasContext))
    .sort((one, other) => likelihood(other) - likelihood(one));
});

const WINDOWS_READ = 6;
const SHORTEST_INFLECTED = 6;
const LONG_WORD = 9;

/** A short spelling may share its stem with a word by chance, so it must be English or stand in the text. */
const wordOf: (scoped: ScopedView, guess: Guess) => Searching<string | undefined> = Effect.fnUntraced(function* (
  scoped,
  { spellings, postings, cost, hasContext },
) {
  const english = spellings.find(
    (word) =>
      isEnglishWord(word) &&
      (word.length >= SHORTEST_INFLECTED || termOf(word) === word || (hasContext && cost <= COSTS.near)),
  );
  if (english) return english;
  const places = windowsWithAll(scoped, [postings], WINDOWS_READ).map(({ address }) => placeOf(scoped.view, address));
  yield* scoped.texts.read(places);
  const words = places.flatMap(({ address }) => plainWordsIn(scoped.texts.get(address)?.text ?? ""));
  const isOtherForm = (word: string): boolean => word.length >= LONG_WORD && termOf(word) === stemOf(spellings[0]);
  return words.find((word) => spellings.includes(folded(word))) ?? words.find(isOtherForm);
});

const correctionOf: (
  scoped: ScopedView,
  suspect: Suspect,
  context: ReadonlyArray<TermPostings>,
) => Searching<(Guess & { readonly word: string }) | undefined> = Effect.fnUntraced(
  function* (scoped, suspect, context) {
    const { typed, isInScope, postings } = suspect;
    const bare = folded(typed);
    const mayHaveTwo = !isInScope && bare.length >= SHORTEST_WITH_TWO_EDITS;
    for (const edits of mayHaveTwo ? [oneEditAway, twoEditsAway] : [oneEditAway]) {
      for (const guess of yield* guessesAmong(scoped, suspect, edits(bare), context)) {
        const word = yield* wordOf(scoped, guess);
        if (word === undefined) continue;
        // Between two words that the scope has, the correction must be the more usual one.
        if (!isInScope || guess.postings.count >= (isEnglishWord(word) ? 1 : 5) * postings.count)
          return { ...guess, word };
      }
    }
    return undefined;
  },
);

const MOST_CONTEXT = 3;
/** A word is no typo for lying outside a filter. */
const UNFILTERED = { kinds: undefined, roles: undefined, agents: undefined, sessions: undefined, after: undefined };

export interface SpelledQuery {
  readonly query: SearchQuery;
  readonly corrections: ReadonlyArray<Correction>;
}

/** Reads a query as `parseQuery` does, but with its misspellings corrected. */
export const spelledQuery: (filtered: ScopedView, text: string, moment?: Moment) => Searching<SpelledQuery> =
  Effect.fnUntraced(function* (filtered, text, moment) {
    const asTyped = parseQuery(text, moment);
    const unknown = asTyped.isLong || text.length > LONGEST_QUESTION ? [] : unknownWordsIn(asTyped);
    const scoped = unknown.length > 0 ? filtered.within(UNFILTERED) : filtered;
    const suspects = unknown.length > 0 ? yield* suspectsAmong(scoped, unknown) : [];
    if (suspects.length === 0) return { query: asTyped, corrections: [] };

    const sure = Arrays.difference(
      Arrays.dedupe(asTyped.words),
      suspects.map(({ typed }) => termOf(typed)),
    );
    const context = (yield* postingsOf(scoped, sure))
      .filter(({ count }) => count > 0)
      .sort((one, other) => one.count - other.count)
      .slice(0, MOST_CONTEXT);
    const corrections: Array<Correction> = [];
    const beside: Array<[term: string, share: number]> = [];
    for (const suspect of suspects) {
      const { typed, isInScope, postings } = suspect;
      const guess = yield* correctionOf(scoped, suspect, context);
      if (guess === undefined) continue;
      const isKept = isInScope && (!guess.hasContext || standsWith(scoped, postings, context));
      corrections.push({ typed, searched: guess.word, ...(isKept && { isKept }) });
      if (isInScope) beside.push(isKept ? [termOf(guess.word), BESIDE.correction] : [termOf(typed), BESIDE.typo]);
      context.push(guess.postings);
    }

    const replacements = new Map(
      corrections.flatMap(({ typed, searched, isKept }) => (isKept ? [] : [[typed, searched]])),
    );
    const query = parseQuery(
      text.replace(PLAIN_WORD, (word) => replacements.get(word) ?? word),
      moment,
    );
    return {
      query: { ...query, terms: new Map([...beside, ...query.terms]) },
      corrections: corrections.sort((one, other) => text.indexOf(one.typed) - text.indexOf(other.typed)),
    };
  });
