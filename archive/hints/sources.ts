/** The windows that might answer a message, each with the turn that led to it. */
import { Effect } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import { MEMORY_KIND } from "../../schemas/document.js";
import { RELATION_BITS } from "../index/flags.js";
import type { Address } from "../index/view.js";
import { placeOf, type Searched, scoreOf } from "../search/candidate.js";
import { windowsWithAll } from "../search/conjunction.js";
import { neighboursOf } from "../search/context.js";
import { parseQuery } from "../search/query.js";
import { rank } from "../search/rank.js";
import { type WindowText, WindowTexts } from "../search/window-texts.js";
import type { Records } from "../store/records.js";
import type { Rocks } from "../store/rocks.js";
import { type Subject, withoutFraming } from "./subject.js";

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
const LONGEST_REPLY = 16;

/** The assistant's first and last message before the user's next: one may only announce the work, or only close it. */
const repliesTo = (turns: Searched, address: Address): ReadonlyArray<Address> => {
  const replies: Array<Address> = [];
  for (let at = address; replies.length < LONGEST_REPLY; ) {
    const next = neighboursOf(turns, at).find((one) => one > at);
    if (next === undefined) break;
    const { columns, window } = placeOf(turns.view, next);
    if (((columns.flags[window] ?? 0) & RELATION_BITS.answer) === 0) break;
    replies.push(next);
    at = next;
  }
  return replies.filter((_, at) => at === 0 || at === replies.length - 1);
};

/** `turns` is the same view, with only the conversation's messages in scope. */
export const sourcesFor = (
  searched: Searched,
  turns: Searched,
  message: string,
  subject: Subject,
): Effect.Effect<ReadonlyArray<Source>, StoreError, Rocks | Records> =>
  Effect.gen(function* () {
    const { terms, words } = parseQuery(withoutFraming(message));
    const hits = yield* rank(searched, { ...parseQuery(message), terms, words }, HITS);
    const best = Math.max(...hits.map(({ candidate }) => scoreOf(candidate)));
    const ranks = new Map(hits.map(({ candidate }) => [candidate.address, scoreOf(candidate) / best]));
    const raise = (address: Address, least: number): unknown =>
      ranks.set(address, Math.max(ranks.get(address) ?? 0, least));

    const weightiest = [...subject.values()]
      .filter(({ inFocus, isKnown }) => inFocus && isKnown)
      .sort((one, other) => other.weight - one.weight)
      .slice(0, WITH_ALL_TERMS.terms)
      .map(({ postings }) => postings);
    if (weightiest.length > 1) {
      for (const { address } of windowsWithAll(searched.view, weightiest, searched.filters, WITH_ALL_TERMS.windows))
        raise(address, WITH_ALL_TERMS.rank);
    }
    const befores = new Map(
      [...ranks.keys()].map((address) => [address, neighboursOf(turns, address).find((one) => one < address)]),
    );
    // A reply need not share a word with the message, if the question that it answers does.
    for (const { candidate } of hits.filter(({ record }) => record.fields.role === "user")) {
      for (const reply of repliesTo(turns, candidate.address)) {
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
