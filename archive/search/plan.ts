/** Plans a query: weighs its terms by what the index knows of them, and loads the postings of those worth scoring. */
import { Array as Arrays, Effect, identity } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import { type Translation, translationOf } from "../index/formats.js";
import { findTerms, loadPostings, shortListsOf, type TermEntries, type TermPostings } from "../index/lookup.js";
import { type TermId, termId, textId } from "../index/term-ids.js";
import type { Rocks } from "../store/rocks.js";
import type { Literal, SearchQuery } from "./query.js";
import type { ScopedView } from "./scope.js";
import { occursInScope, type ScoredTerm } from "./top-k.js";
import { addsToWord, unionOf, variantsOf } from "./variants.js";
import { idf, WEIGHTS } from "./weights.js";

/** One term of a query. */
export interface Clause extends TermPostings, ScoredTerm {
  /** A term of the text that says what the query is about, and not when. */
  readonly isSubject: boolean;
}

export interface LiteralPlan {
  readonly literal: Literal;
  /** Its rarest keys. Undefined if one of its keys is in no window, so that neither is the literal. */
  readonly terms: ReadonlyArray<TermPostings> | undefined;
  /** Of its rarest key. */
  readonly idf: number;
}

export interface QueryPlan {
  readonly clauses: ReadonlyArray<Clause>;
  /** The weight of each text term that is scored. */
  readonly weights: ReadonlyMap<string, number>;
  /** Stems of other languages, each with the term that it counts as. */
  readonly variants: ReadonlyMap<string, string>;
  readonly literals: ReadonlyArray<LiteralPlan>;
}

/** Of a longer query, the weightiest terms are scored. */
const MOST_TEXT_CLAUSES = 48;
/** Beyond its weightiest few terms, a query scores no more postings than this, so that a large store does not swell it. */
const BUDGET = { terms: 8, postings: 2_000_000 };
/** More keys than these few rarest ones hardly narrow the search for a literal. */
const KEYS_TO_INTERSECT = 6;
/** Nor does a key in this many windows repay the reading of its list, once rarer ones leave about so few. */
const COMMON = { windows: 150_000, left: 4 };
const NOWHERE: TermEntries & TermPostings = { count: 0, lists: [] };

/** Terms are looked up this many at a time, since each reads a block of every segment. */
const LOOKUPS_AT_ONCE = 128;

interface QueryTerm {
  readonly term: string;
  readonly share: number;
  readonly id: TermId;
}

/** Which terms are worth reading is decided by this, before their lists are there. */
const weightOf = ({ share }: QueryTerm, windows: number, count: number): number =>
  count > 0 ? share * idf(windows, count) : 0;

/** A rare term that only other projects have would take a place and find nothing. */
const weightiest: (
  scoped: ScopedView,
  terms: ReadonlyArray<QueryTerm>,
  idIn: Translation,
) => Effect.Effect<ReadonlyArray<QueryTerm>, StoreError, Rocks> = Effect.fnUntraced(function* (scoped, terms, idIn) {
  const weighed: Array<QueryTerm & { readonly weight: number }> = [];
  for (const batch of Arrays.chunksOf(terms, LOOKUPS_AT_ONCE)) {
    const found = yield* findTerms(
      scoped.view,
      batch.map(({ id }) => id),
      idIn,
    );
    for (const [term, entries] of Arrays.zip(batch, found)) {
      const hasLongList = entries.lists.some((entry) => entry?.apart !== undefined);
      if (hasLongList || occursInScope(scoped, shortListsOf(entries)))
        weighed.push({ ...term, weight: weightOf(term, scoped.view.windows, entries.count) });
    }
  }
  return weighed.sort((one, other) => other.weight - one.weight).slice(0, MOST_TEXT_CLAUSES);
});

/** How many windows have a term. */
type Count = (id: TermId) => number;

/** Leaves out the commonest terms of a long query, which cost most and tell least. */
export const affordable = (
  terms: ReadonlyArray<QueryTerm>,
  windows: number,
  count: Count,
): ReadonlyArray<QueryTerm> => {
  const weight = (term: QueryTerm): number => weightOf(term, windows, count(term.id));
  const kept = new Set<QueryTerm>();
  let postings = 0;
  for (const term of terms.toSorted((one, other) => weight(other) - weight(one))) {
    if (kept.size >= BUDGET.terms && count(term.id) > Math.max(0, BUDGET.postings - postings)) continue;
    kept.add(term);
    postings += count(term.id);
  }
  return terms.filter((term) => kept.has(term));
};

type Stem = readonly [stem: string, term: string];

const stemsOf = (terms: ReadonlyArray<QueryTerm>, stems: ReadonlyArray<Stem>): ReadonlyArray<Stem> =>
  stems.filter(([, of]) => terms.some(({ term }) => term === of));

/** The rarest first. How many windows they leave is estimated as if they were independent. */
export const keysToIntersect = (keys: ReadonlyArray<TermId>, windows: number, count: Count): ReadonlyArray<TermId> => {
  let left = windows;
  return keys
    .toSorted((one, other) => count(one) - count(other))
    .slice(0, KEYS_TO_INTERSECT)
    .filter((id, at) => {
      const isWorthReading = at < 2 || count(id) < COMMON.windows || left > COMMON.left;
      left *= count(id) / windows;
      return isWorthReading;
    });
};

export interface TermStatistics {
  /** How many windows of the store have it. */
  readonly count: number;
  readonly isInScope: boolean;
}

const withShortestList = ({ count, lists }: TermEntries): TermEntries => {
  const least = Math.min(...lists.map((entry) => (entry?.apart === undefined ? count : entry.count)));
  return { count, lists: lists.map((entry) => (entry?.count === least ? entry : undefined)) };
};

/** The lists of a common word are long, and any one of them mostly shows that the scope has it. */
export const statisticsOf: (
  scoped: ScopedView,
  ids: ReadonlyArray<TermId>,
) => Effect.Effect<Array<TermStatistics>, StoreError, Rocks> = Effect.fnUntraced(function* (scoped, ids) {
  const entries = yield* findTerms(scoped.view, ids);
  let unseen = entries.filter((one) => !occursInScope(scoped, shortListsOf(one)));
  for (const narrowed of [withShortestList, identity]) {
    const loaded = yield* loadPostings(scoped.view, unseen.map(narrowed), (at) => !scoped.filters[at]?.isEmpty);
    unseen = unseen.filter((_, at) => !occursInScope(scoped, loaded[at] ?? NOWHERE));
  }
  return entries.map((one) => ({ count: one.count, isInScope: !unseen.includes(one) }));
});

export const planQuery: (scoped: ScopedView, query: SearchQuery) => Effect.Effect<QueryPlan, StoreError, Rocks> =
  Effect.fnUntraced(function* (scoped, query) {
    const { view } = scoped;
    const idIn = translationOf(query.text);
    const possibleNames = view.hasAuthors ? [...new Set(query.words)] : [];
    const names = possibleNames.map((word) => ({ word, id: termId("author", word) }));
    const all = [...query.terms].map(([term, share]) => ({ term, share, id: textId(term) }));
    const sought = all.length > MOST_TEXT_CLAUSES ? yield* weightiest(scoped, all, idIn) : all;
    const stems = stemsOf(sought, [...variantsOf(view, query.text)]);
    const allKeys = query.literals.flatMap(({ keys }) => keys);
    const ids = [
      ...new Set([...[...sought, ...names].map(({ id }) => id), ...stems.map(([stem]) => textId(stem)), ...allKeys]),
    ];
    const entries = new Map((yield* findTerms(view, ids, idIn)).map((found, at) => [ids[at], found]));
    const count: Count = (id) => entries.get(id)?.count ?? 0;
    const idfOf = (id: TermId): number => idf(view.windows, count(id));
    const words = affordable(sought, view.windows, count);
    const plain = [...words, ...names].map(({ id }) => id);
    const variants = new Map(
      stemsOf(words, stems).filter(([stem, of]) => addsToWord(count(textId(stem)), count(textId(of)))),
    );

    const literalKeys = query.literals.map(({ keys }) =>
      keys.some((id) => count(id) === 0) ? undefined : keysToIntersect(keys, view.windows, count),
    );
    const keys = literalKeys.flatMap((some) => some ?? []);
    const wanted = [...new Set([...plain, ...[...variants.keys()].map(textId), ...keys])];
    const wantedEntries = wanted.map((id) => entries.get(id) ?? NOWHERE);
    // A word and its stems are counted as one term, for which all their lists are needed.
    const loaded = yield* loadPostings(view, wantedEntries, (at) => variants.size > 0 || !scoped.filters[at]?.isEmpty);
    const postings = new Map(loaded.map((found, at) => [wanted[at], found]));
    const postingsOf = (id: TermId): TermPostings => postings.get(id) ?? NOWHERE;

    const scored = words
      .map(({ term, share, id }) => {
        const forms = [...variants].flatMap(([stem, of]) => (of === term ? [postingsOf(textId(stem))] : []));
        const found = forms.length > 0 ? unionOf(view, [postingsOf(id), ...forms]) : postingsOf(id);
        return { term, share, found, idf: idf(view.windows, found.count) };
      })
      .filter(({ found }) => found.count > 0)
      .sort((one, other) => other.share * other.idf - one.share * one.idf);
    // However rare a word of time is, it must not outweigh the subject.
    const subject = scored.filter(({ term }) => !query.timeTerms.has(term));
    const mostIdf = subject.length > 0 ? Math.max(...subject.map((one) => one.idf)) : Number.POSITIVE_INFINITY;
    const authors = names.filter(({ id }) => occursInScope(scoped, postingsOf(id)));
    const text = scored.map(({ term, share, found, idf }): [string, Clause] => {
      const isName = authors.some(({ word }) => word === term);
      const weight = share * (isName ? WEIGHTS.nameInText * idf : Math.min(idf, mostIdf));
      return [term, { ...found, field: "text", weight, isSubject: !query.timeTerms.has(term) }];
    });
    const byAuthors = authors.map(
      ({ id }): Clause => ({
        ...postingsOf(id),
        field: "author",
        weight: WEIGHTS.author * idfOf(id),
        isSubject: false,
      }),
    );
    return {
      clauses: [...text.map(([, one]) => one), ...byAuthors],
      weights: new Map(text.map(([term, { weight }]) => [term, weight])),
      variants,
      literals: query.literals.map((literal, at) => ({
        literal,
        terms: literalKeys[at]?.map(postingsOf),
        idf: Math.max(0, ...literal.keys.map(idfOf)),
      })),
    };
  });
