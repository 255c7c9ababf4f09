/**
 * Two words that a project keeps using as one name, such as "parcel tracker". They prove less than two unrelated words
 * do, and a text about the "parcel sorter" has one of them by no merit.
 */
import { Effect } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import { findTerms, loadPostings } from "../index/lookup.js";
import { pairId, termId } from "../index/term-ids.js";
import type { Searched } from "../search/candidate.js";
import { windowsWithAll } from "../search/conjunction.js";
import type { Rocks } from "../store/rocks.js";
import { phrasesOf } from "./phrases.js";
import type { Subject } from "./subject.js";

export type Compound = readonly [first: string, second: string];

const LEAST_USES = 4;
const MOST_PAIRS = 24;
/** What is left of an excerpt's coverage if it names a sibling of the thing asked about, not that thing, or only that. */
const SHARE = { sibling: 0.4, unnamed: 0.8, nameOnly: 0.8 };

/** After an article, or as the label of a line. */
const AS_NAME = /(?<=\bthe )\S+ \S+|^\S+ \S+:/gim;

const pairsOf = (text: string): ReadonlyArray<Compound> =>
  phrasesOf(text).flatMap(({ keys: [first, second, third] }) => (first && second && !third ? [[first, second]] : []));

export const hasCompound = (text: string, [first, second]: Compound): boolean =>
  pairsOf(text).some((pair) => pair[0] === first && pair[1] === second);

export const compoundsIn = (
  { view, filters }: Searched,
  message: string,
  subject: Subject,
): Effect.Effect<ReadonlyArray<Compound>, StoreError, Rocks> =>
  Effect.gen(function* () {
    const pairs = pairsOf(message)
      .filter((pair) => pair.every((term) => subject.get(term)?.isKnown))
      .slice(0, MOST_PAIRS);
    const ids = pairs.map(([first, second]) => pairId(termId("text", first), termId("text", second)));
    const found = yield* loadPostings(view, yield* findTerms(view, ids));
    return pairs.filter((pair, at) => {
      const lists = [found[at], ...pair.map((term) => subject.get(term)?.postings)].flatMap((list) => list ?? []);
      return windowsWithAll(view, lists, filters, LEAST_USES).length === LEAST_USES;
    });
  });

/** What to multiply an excerpt's coverage by. `covered` are the message's terms that count for it. */
export const discountFor = (
  compounds: ReadonlyArray<Compound>,
  excerpt: string,
  before: string,
  covered: ReadonlySet<string>,
  subject: Subject,
): number => {
  if (compounds.length === 0) return 1;
  const pairs = pairsOf(excerpt);
  const named = (excerpt.match(AS_NAME) ?? []).flatMap(pairsOf);
  const namesSibling = ([first, second]: Compound): boolean =>
    covered.has(first) && covered.has(second)
      ? // The "claims exporter" is no "claims validator" for also saying "valid".
        named.some((pair) => pair[0] === first) && !hasCompound(`${before}\n${excerpt}`, [first, second])
      : pairs.some((pair) => (covered.has(second) ? pair[1] === second : pair[0] === first));
  if (compounds.some(namesSibling)) return SHARE.sibling;
  if (compounds.some((name) => !name.some((term) => covered.has(term)))) return SHARE.unnamed;
  const asked = [...subject].filter(([, { inFocus }]) => inFocus).map(([term]) => term);
  const isNameOnly = (name: Compound): boolean =>
    asked.some((term) => !name.includes(term)) && asked.every((term) => name.includes(term) === covered.has(term));
  return compounds.some(isNameOnly) ? SHARE.nameOnly : 1;
};
