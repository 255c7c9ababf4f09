/**
 * The turns around a window in its session, and what it gains from them. In a conversation, the words of a question are
 * spread over several turns: the turn that answers often repeats none of those in the turn that asked.
 */
import { Effect } from "effect";
import type { Address } from "../index/catalog.js";
import { ASKS, RELATION_BITS, sessionOf } from "../index/segment.js";
import { Liveness } from "../store/liveness.js";
import type { StoredRecord } from "../store/record.js";
import { Records } from "../store/records.js";
import { bm25Source } from "./bm25.js";
import { firstWindowOf, placeOf, type ScopedView } from "./scope.js";
import type { CandidateWindow, RankingFeature, RankingSource, Searching } from "./steps.js";
import { HEAD, saturation, WEIGHTS } from "./weights.js";

/** How many windows of other sessions may lie between two turns that still count as neighbours. */
const REACH = 64;

/** The nearest visible window of each of the two documents before (-1) or after (1) a window in its session. */
export const turnsBeside = ({ view, filters }: ScopedView, address: Address, step: -1 | 1): Array<Address> => {
  const place = placeOf(view, address);
  const session = sessionOf(place.columns, place.window);
  const found: Array<Address> = [];
  let { sequence } = place;
  for (let at = view.segmentAt(address), next = address + step; found.length < 2; at += step) {
    const filter = filters[at];
    if (filter === undefined) break;
    const { columns } = filter;
    const base = view.bases[at] ?? 0;
    let otherGroup = -1;
    for (; next >= base && next < base + columns.group.length && found.length < 2; next += step) {
      if (Math.abs(next - address) > REACH) return found;
      const window = next - base;
      if (columns.sequence[window] === sequence || columns.group[window] === otherGroup) continue;
      if (sessionOf(columns, window) !== session) otherGroup = columns.group[window] ?? -1;
      else if (filter.allows(window)) {
        sequence = columns.sequence[window] ?? 0;
        found.push(next);
      }
    }
  }
  return found;
};

/** The turns around the best windows by BM25. */
export const neighbourSource: RankingSource = {
  name: "neighbours",
  propose: (context) => {
    const best = context.answers() > 0 ? [] : (context.proposals.get(bm25Source)?.addresses ?? []);
    const around = (at: Address): Array<Address> => [...turnsBeside(context, at, -1), ...turnsBeside(context, at, 1)];
    return Effect.succeed({ addresses: best.slice(0, HEAD).flatMap(around) });
  },
};

const asks = (candidate: CandidateWindow | undefined): boolean =>
  ((candidate?.columns.flags[candidate.window] ?? 0) & ASKS) !== 0;

/** For each term, the most that a neighbour lends. Repeating its words gains little, and completing them much. */
export const neighbourFeature: RankingFeature = {
  name: "neighbours",
  scorer: (scoped, pool) => (candidate) => {
    const [previous, secondPrevious] = turnsBeside(scoped, candidate.address, -1).map((address) => pool.get(address));
    const [next, secondNext] = turnsBeside(scoped, candidate.address, 1).map((address) => pool.get(address));
    const fromPrevious = asks(previous) ? WEIGHTS.lentToAnswer : WEIGHTS.lentToNext;
    return candidate.termScores.reduce((sum, own, term) => {
      const lent = Math.max(
        fromPrevious * (previous?.termScores[term] ?? 0),
        WEIGHTS.lentToPrevious * (next?.termScores[term] ?? 0),
        WEIGHTS.lentTwoAway * Math.max(secondPrevious?.termScores[term] ?? 0, secondNext?.termScores[term] ?? 0),
      );
      return sum + Math.max(0, lent - WEIGHTS.ownOffset * own);
    }, 0);
  },
};

/** BM25 of each session as one text. Its frequencies are counted in the pool, which holds its best matches. */
export const sessionFeature: RankingFeature = {
  name: "session",
  scorer: ({ view, plan }, pool) => {
    const counts = new Map<number, ReadonlyArray<number>>();
    for (const { columns, window, frequencies } of pool.values()) {
      const session = sessionOf(columns, window);
      counts.set(session, counts.get(session)?.map((count, term) => count + (frequencies[term] ?? 0)) ?? frequencies);
    }
    const scores = new Map<number, number>();
    for (const [session, own] of counts) {
      const length = view.sessionLength(session) / view.averageSessionLength;
      const bm25 = plan.clauses.reduce((sum, { weight }, term) => sum + weight * saturation(own[term] ?? 0, length), 0);
      scores.set(session, WEIGHTS.session * bm25);
    }
    return ({ columns, window }) => scores.get(sessionOf(columns, window)) ?? 0;
  },
};

/** It takes a share of the score so far, so it comes after the features that it should scale. */
export const questionFeature: RankingFeature = {
  name: "question",
  scorer: () => (candidate) => (asks(candidate) ? -WEIGHTS.question * candidate.score : 0),
};

const LONGEST_REPLY = 16;

/** The assistant's first and last message before the user's next: one may only announce the work, or only close it. */
const liveReplies = (turns: ScopedView, address: Address): ReadonlyArray<Address> => {
  const replies: Array<Address> = [];
  for (let at = address; replies.length < LONGEST_REPLY; ) {
    const [next] = turnsBeside(turns, at, 1);
    if (next === undefined) break;
    const { columns, window } = placeOf(turns.view, next);
    if (((columns.flags[window] ?? 0) & RELATION_BITS.answer) === 0) break;
    replies.push(next);
    at = next;
  }
  return replies.filter((_, at) => at === 0 || at === replies.length - 1);
};

/**
 * The replies to a prompt as they stand now. `turns` must have only the conversation's messages in scope. The index
 * drops a reply that was superseded, so that is known only as the record after the prompt, and its successor takes its
 * place.
 */
export const repliesTo = (turns: ScopedView, at: Address, prompt: StoredRecord): Searching<ReadonlyArray<Address>> =>
  Effect.gen(function* () {
    const states = yield* Liveness;
    // Two documents may supersede each other.
    const chain = new Set([prompt.sequence + 1]);
    for (const sequence of chain) chain.add(states.successor(sequence) ?? sequence);
    const [next] = chain.size > 1 ? yield* (yield* Records).get([prompt.sequence + 1]) : [];
    const { project, session } = prompt.fields;
    const isReply =
      next?.fields.role === "assistant" && next.fields.project === project && next.fields.session === session;
    return [...liveReplies(turns, at), ...(isReply ? firstWindowOf(turns, [...chain].at(-1) ?? 0) : [])];
  });
