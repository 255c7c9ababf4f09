/** Weighs a query's terms by what the index knows of them, and loads the postings of those worth scoring. */
import { Effect } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import { findTerms, loadPostings, type TermEntries, type TermPostings } from "../index/lookup.js";
import { type TermId, termId } from "../index/term-ids.js";
import type { IndexView } from "../index/view.js";
import type { Rocks } from "../store/rocks.js";
import { type Clause, rarity } from "./bm25.js";
import { windowsWithAll } from "./conjunction.js";
import type { SegmentFilter } from "./filter.js";
import type { Literal } from "./literal.js";
import type { Query } from "./query.js";
import { WEIGHTS } from "./weights.js";

export interface LiteralPlan {
  readonly literal: Literal;
  /** Its rarest keys. Undefined if one of its keys is in no window, so that neither is the literal. */
  readonly terms: ReadonlyArray<TermPostings> | undefined;
  readonly rarity: number;
}

export interface Plan {
  readonly clauses: ReadonlyArray<Clause>;
  /** The weight of each text term that is scored. */
  readonly weights: ReadonlyMap<string, number>;
  readonly literals: ReadonlyArray<LiteralPlan>;
}

/** Of a longer query, the weightiest terms are scored. */
const MOST_TEXT_CLAUSES = 64;
/** More keys than these few rarest ones hardly narrow the search for a literal. */
const KEYS_TO_INTERSECT = 6;
/** Nor does a key in this many windows, given two rarer ones, repay the reading of its list. */
const COMMON = 150_000;
const NOWHERE: TermEntries = { count: 0, lists: [] };

export const planQuery = (
  view: IndexView,
  query: Query,
  filters: ReadonlyArray<SegmentFilter>,
): Effect.Effect<Plan, StoreError, Rocks> =>
  Effect.gen(function* () {
    const names = [...new Set(view.hasAuthors ? query.words : [])].map((word) => ({
      word,
      id: termId("author", word),
    }));
    const words = [...query.terms].map(([term, share]) => ({ term, share, id: termId("text", term) }));
    const others = [...names.map(({ id }) => id), ...query.dates];
    const ids = [...new Set([...words.map(({ id }) => id), ...others, ...query.literals.flatMap(({ keys }) => keys)])];
    const entries = new Map((yield* findTerms(view, ids)).map((found, at) => [ids[at], found]));
    const count = (id: TermId): number => entries.get(id)?.count ?? 0;
    const rarityOf = (id: TermId): number => rarity(view.windows, count(id));

    const scored = words
      .filter(({ id }) => count(id) > 0)
      .sort((one, other) => other.share * rarityOf(other.id) - one.share * rarityOf(one.id))
      .slice(0, MOST_TEXT_CLAUSES);
    const literalKeys = query.literals.map(({ keys }) =>
      keys.some((id) => count(id) === 0)
        ? undefined
        : keys
            .toSorted((one, other) => count(one) - count(other))
            .filter((id, at) => at < 2 || (at < KEYS_TO_INTERSECT && count(id) < COMMON)),
    );
    const wanted = [
      ...new Set([...scored.map(({ id }) => id), ...others, ...literalKeys.flatMap((keys) => keys ?? [])]),
    ];
    const loaded = yield* loadPostings(
      view,
      wanted.map((id) => entries.get(id) ?? NOWHERE),
    );
    const postings = new Map(loaded.map((found, at) => [wanted[at], found]));
    const postingsOf = (id: TermId): TermPostings => postings.get(id) ?? NOWHERE;
    const clause = (field: Clause["field"], id: TermId, factor: number): Clause => ({
      ...postingsOf(id),
      field,
      weight: factor * rarityOf(id),
    });

    const authors = names.filter(
      ({ id }) => count(id) > 0 && windowsWithAll(view, [postingsOf(id)], filters, 1).length > 0,
    );
    const text = scored.map(({ term, share, id }): [string, Clause] => {
      const isName = authors.some(({ word }) => word === term);
      return [term, clause("text", id, share * (isName ? WEIGHTS.nameInText : 1))];
    });
    return {
      clauses: [
        ...text.map(([, one]) => one),
        ...authors.map(({ id }) => clause("author", id, WEIGHTS.author)),
        ...query.dates.map((id) => clause("date", id, WEIGHTS.date)),
      ],
      weights: new Map(text.map(([term, { weight }]) => [term, weight])),
      literals: query.literals.map((literal, at) => ({
        literal,
        terms: literalKeys[at]?.map(postingsOf),
        rarity: Math.max(0, ...literal.keys.map(rarityOf)),
      })),
    };
  });
