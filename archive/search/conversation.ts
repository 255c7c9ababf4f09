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
import {
  answersSoFar,
  type CandidatePool,
  type CandidateWindow,
  HEAD,
  type RankingContext,
  type RankingFeature,
  type RankingSource,
  type Searching,
} from "./steps.js";
import { saturation, WEIGHTS } from "./weights.js";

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
  propose: (context) =>
    Effect.sync(() => {
      const best = answersSoFar(context) > 0 ? [] : (context.proposals.get(bm25Source)?.addresses ?? []);
      const addresses = best
        .slice(0, HEAD)
        .flatMap((address) => [...turnsBeside(context, address, -1), ...turnsBeside(context, address, 1)]);
      return { addresses };
    }),
};

const asks = (candidate: CandidateWindow | undefined): boolean =>
  ((candidate?.columns.flags[candidate.window] ?? 0) & ASKS) !== 0;

/** For each term, the most that a neighbour lends. Repeating a neighbour's words gains little; completing them, much. */
const lentScore = (scoped: ScopedView, pool: CandidatePool, candidate: CandidateWindow): number => {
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
};

export const neighbourFeature: RankingFeature = {
  name: "neighbours",
  scorer: (context, pool) => (candidate) => lentScore(context, pool, candidate),
};

/** BM25 of each session as one text. Its frequencies are counted in the pool, which holds its best matches. */
const sessionScores = ({ view, plan: { clauses } }: RankingContext, pool: CandidatePool): Map<number, number> => {
  const frequencies = new Map<number, ReadonlyArray<number>>();
  for (const candidate of pool.values()) {
    const session = sessionOf(candidate.columns, candidate.window);
    const sum = frequencies.get(session);
    frequencies.set(
      session,
      sum?.map((count, term) => count + (candidate.frequencies[term] ?? 0)) ?? candidate.frequencies,
    );
  }
  return new Map(
    [...frequencies].map(([session, counts]) => {
      const relativeLength = view.sessionLength(session) / view.averageSessionLength;
      return [
        session,
        clauses.reduce((sum, { weight }, term) => sum + weight * saturation(counts[term] ?? 0, relativeLength), 0),
      ];
    }),
  );
};

export const sessionFeature: RankingFeature = {
  name: "session",
  scorer: (context, pool) => {
    const sessions = sessionScores(context, pool);
    return ({ columns, window }) => WEIGHTS.session * (sessions.get(sessionOf(columns, window)) ?? 0);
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

/** What superseded the reply to a prompt. The index drops that reply, so it is known only as the next record. */
const supersedingReply = (turns: ScopedView, prompt: StoredRecord): Searching<ReadonlyArray<Address>> =>
  Effect.gen(function* () {
    const states = yield* Liveness;
    // Two documents may supersede each other.
    const chain = new Set([prompt.sequence + 1]);
    for (const sequence of chain) chain.add(states.successor(sequence) ?? sequence);
    if (chain.size === 1) return [];
    const [reply] = yield* (yield* Records).get([prompt.sequence + 1]);
    const { project, session } = prompt.fields;
    const isReply =
      reply?.fields.role === "assistant" && reply.fields.project === project && reply.fields.session === session;
    return isReply ? [...chain].slice(-1).flatMap((last) => firstWindowOf(turns, last)) : [];
  });

/** The replies to a prompt as they stand now. `turns` must have only the conversation's messages in scope. */
export const repliesTo = (
  turns: ScopedView,
  address: Address,
  prompt: StoredRecord,
): Searching<ReadonlyArray<Address>> =>
  Effect.map(supersedingReply(turns, prompt), (newer) => [...liveReplies(turns, address), ...newer]);
