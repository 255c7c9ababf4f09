/** The windows that might answer a message, each with the turn that led to it. */
import { Effect } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import { MEMORY_KIND } from "../../schemas/document.js";
import type { Address } from "../index/view.js";
import { placeOf, type Searched, scoreOf } from "../search/candidate.js";
import { windowsWithAll } from "../search/conjunction.js";
import { neighboursOf } from "../search/context.js";
import { parseQuery } from "../search/query.js";
import { rank } from "../search/rank.js";
import { type WindowText, WindowTexts } from "../search/window-texts.js";
import type { Liveness } from "../store/liveness.js";
import type { Records } from "../store/records.js";
import type { Rocks } from "../store/rocks.js";
import type { Compound } from "./compounds.js";
import { isEverydayTerm } from "./everyday-words.js";
import { repliesTo } from "./replies.js";
import { type Subject, type Term, withoutFraming } from "./subject.js";

export interface Source {
  readonly source: WindowText;
  readonly before: WindowText | undefined;
  /** Its score in the search, as a share of the best. */
  readonly rank: number;
}

const HITS = 8;
/** A long window ranks low for its length, though one of its lines may hold every word. */
const WITH_ALL_TERMS = { windows: 3, terms: 6, rank: 0.8 };
const REPLY_RANK = 0.9;
const RESTATEMENTS = 6;

/** The sets of terms of which one line of a long window may hold all: the known, the telling, and the names. */
const conjunctionsOf = (subject: Subject, compounds: ReadonlyArray<Compound>): ReadonlyArray<ReadonlyArray<Term>> => {
  const known = [...subject].filter(([, { inFocus, isKnown }]) => inFocus && isKnown);
  const telling = known.filter(([term]) => !isEverydayTerm(term));
  const named = compounds.length > 1 ? known.filter(([term]) => compounds.flat().includes(term)) : [];
  return [known, ...[telling, named].filter(({ length }) => length < known.length)]
    .filter(({ length }) => length > 1)
    .map((terms) =>
      terms
        .map(([, term]) => term)
        .sort((one, other) => other.weight - one.weight)
        .slice(0, WITH_ALL_TERMS.terms),
    );
};

/** Windows with the words of a statement. One that revises it need share none with the message. */
export const sourcesLike = (
  searched: Searched,
  statement: string,
): Effect.Effect<ReadonlyArray<Source>, StoreError, Rocks | Records> =>
  Effect.map(rank(searched, { ...parseQuery(withoutFraming(statement)), literals: [] }, RESTATEMENTS), (hits) =>
    hits.flatMap((source) =>
      source.record.fields.kind === MEMORY_KIND ? [] : [{ source, before: undefined, rank: 0 }],
    ),
  );

/** `turns` is the same view, with only the conversation's messages in scope. */
export const sourcesFor = (
  searched: Searched,
  turns: Searched,
  message: string,
  subject: Subject,
  compounds: ReadonlyArray<Compound>,
): Effect.Effect<ReadonlyArray<Source>, StoreError, Rocks | Records | Liveness> =>
  Effect.gen(function* () {
    const { terms, words } = parseQuery(withoutFraming(message));
    const hits = yield* rank(searched, { ...parseQuery(message), terms, words }, HITS);
    const best = Math.max(...hits.map(({ candidate }) => scoreOf(candidate)));
    const ranks = new Map(hits.map(({ candidate }) => [candidate.address, scoreOf(candidate) / best]));
    const raise = (address: Address, least: number): unknown =>
      ranks.set(address, Math.max(ranks.get(address) ?? 0, least));

    for (const terms of conjunctionsOf(subject, compounds)) {
      const lists = terms.map(({ postings }) => postings);
      for (const { address } of windowsWithAll(searched.view, lists, searched.filters, WITH_ALL_TERMS.windows))
        raise(address, WITH_ALL_TERMS.rank);
    }
    const befores = new Map(
      [...ranks.keys()].map((address) => [address, neighboursOf(turns, address).find((one) => one < address)]),
    );
    // A reply need not share a word with the message, if the question that it answers does.
    for (const { candidate, record } of hits.filter(({ record }) => record.fields.role === "user")) {
      for (const reply of yield* repliesTo(turns, candidate.address, record)) {
        raise(reply, (REPLY_RANK * scoreOf(candidate)) / best);
        befores.set(reply, candidate.address);
      }
    }

    const texts = new WindowTexts();
    const addresses = new Set([...befores].flat().filter((address) => address !== undefined));
    yield* texts.read([...addresses].map((address) => placeOf(searched.view, address)));
    return [...ranks].flatMap(([address, share]) => {
      const source = texts.get(address);
      if (source === undefined || source.record.fields.kind === MEMORY_KIND) return [];
      return [{ source, before: texts.get(befores.get(address) ?? -1), rank: share }];
    });
  });
