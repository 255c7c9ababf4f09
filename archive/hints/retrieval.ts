/** The windows that might answer a message, each with the turn that led to it. */
import { Effect } from "effect";
import { MEMORY_KIND } from "../../schemas/document.js";
import { type Address, parseQuery, type Searcher, type Searching, type WindowText } from "../search/search.js";
import { isEverydayTerm } from "./everyday-words.js";
import type { Compound } from "./names.js";
import type { TimedHintRequest } from "./policy.js";
import { type MessageSubject, withoutFraming } from "./subject.js";
import { edgesOf, type Wording } from "./wording.js";

/** What is known of a message before any source is looked at. */
export interface Inquiry {
  readonly asked: TimedHintRequest;
  readonly wording: Wording;
  readonly subject: MessageSubject;
  readonly compounds: ReadonlyArray<Compound>;
}

export interface RetrievedWindow {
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

/** The sets of terms of which one line of a long window may hold all: the known, the uncommon, and the compounds. */
const conjunctionsOf = ({ subject, compounds }: Inquiry): ReadonlyArray<ReadonlyArray<string>> => {
  const known = [...subject].filter(([, { inFocus, isKnown }]) => inFocus && isKnown);
  const uncommon = known.filter(([term]) => !isEverydayTerm(term));
  const named = compounds.length > 1 ? known.filter(([term]) => compounds.flat().includes(term)) : [];
  return [known, ...[uncommon, named].filter(({ length }) => length < known.length)]
    .filter(({ length }) => length > 1)
    .map((terms) =>
      terms
        .toSorted(([, one], [, other]) => other.weight - one.weight)
        .slice(0, WITH_ALL_TERMS.terms)
        .map(([term]) => term),
    );
};

/** Windows with the words of a statement. One that revises it need share none with the message. */
export const sourcesLike = (searcher: Searcher, statement: string): Searching<ReadonlyArray<RetrievedWindow>> =>
  Effect.map(searcher.rank({ ...parseQuery(withoutFraming(statement)), literals: [] }, RESTATEMENTS), (hits) =>
    hits.flatMap((source) =>
      source.record.fields.kind === MEMORY_KIND ? [] : [{ source, before: undefined, rank: 0 }],
    ),
  );

/** `turns` is the same view, with only the conversation's messages in scope. */
export const sourcesFor = (searcher: Searcher, turns: Searcher, inquiry: Inquiry): Searching<Array<RetrievedWindow>> =>
  Effect.gen(function* () {
    const message = edgesOf(inquiry.asked.message);
    const { terms, words } = parseQuery(withoutFraming(message));
    const hits = yield* searcher.rank({ ...parseQuery(message), terms, words }, HITS);
    const best = Math.max(...hits.map(({ candidate }) => candidate.score));
    const ranks = new Map(hits.map(({ candidate }) => [candidate.address, candidate.score / best]));
    const raise = (address: Address, least: number): unknown =>
      ranks.set(address, Math.max(ranks.get(address) ?? 0, least));

    for (const terms of conjunctionsOf(inquiry))
      for (const address of yield* searcher.withAll(terms, WITH_ALL_TERMS.windows)) raise(address, WITH_ALL_TERMS.rank);
    const befores = new Map([...ranks.keys()].map((address) => [address, turns.turnBefore(address)]));
    // A reply need not share a word with the message, if the question that it answers does.
    for (const { candidate, record } of hits.filter(({ record }) => record.fields.role === "user")) {
      for (const reply of yield* turns.repliesTo(candidate.address, record)) {
        raise(reply, (REPLY_RANK * candidate.score) / best);
        befores.set(reply, candidate.address);
      }
    }

    const addresses = new Set([...befores].flat().filter((address) => address !== undefined));
    const texts = yield* searcher.read([...addresses]);
    return [...ranks].flatMap(([address, share]) => {
      const source = texts.get(address);
      if (source === undefined || source.record.fields.kind === MEMORY_KIND) return [];
      return [{ source, before: texts.get(befores.get(address) ?? -1), rank: share }];
    });
  });
