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
import { exchangesOf, turnKindOf, turnsBeside } from "./exchanges.js";
import { firstWindowOf, placeOf, type ScopedView } from "./scope.js";
import type { CandidateWindow, RankingFeature, RankingSource, Searching } from "./steps.js";
import { brevityOf } from "./turns.js";
import { HEAD, saturation } from "./weights.js";

/** The turns around the best windows by BM25, and the prompts and replies of all their exchanges. */
export const neighbourSource: RankingSource = {
  name: "neighbours",
  propose: (context) =>
    Effect.sync(() => {
      const { view, proposals } = context;
      const best = context.answers() > 0 ? [] : (proposals.get(bm25Source)?.addresses ?? []);
      const around = (at: Address): Array<Address> => [...turnsBeside(context, at, -1), ...turnsBeside(context, at, 1)];
      const addresses = best.slice(0, HEAD).flatMap(around);
      const places = best.map((address) => placeOf(view, address));
      for (const { prompt, reply } of new Set(exchangesOf(context, places).values())) {
        if (prompt) addresses.push(prompt.address);
        if (reply) addresses.push(reply.address);
      }
      return { addresses };
    }),
};

type Lender = CandidateWindow | undefined;

/** What one or two other windows add to a window's score, term by term. Repeating its words adds nothing. */
const added = ({ termScores }: CandidateWindow, one: Lender, other?: Lender): number => {
  if (one === undefined && other === undefined) return 0;
  let sum = 0;
  for (let term = 0; term < termScores.length; term++)
    sum += Math.max(0, Math.max(one?.termScores[term] ?? 0, other?.termScores[term] ?? 0) - (termScores[term] ?? 0));
  return sum;
};

const asks = (candidate: Lender): boolean => ((candidate?.columns.flags[candidate.window] ?? 0) & ASKS) !== 0;

/** A short turn leans on its neighbours, and a long one stands by itself. */
export const neighbourFeature: RankingFeature = {
  name: "neighbours",
  measure:
    (context, { at, unit }) =>
    (candidate) => {
      const [previous, secondPrevious] = turnsBeside(context, candidate.address, -1).map(at);
      const [next, secondNext] = turnsBeside(context, candidate.address, 1).map(at);
      const fromPrevious = added(candidate, previous) / unit;
      const brevity = brevityOf(candidate);
      return {
        previous: fromPrevious * brevity,
        twoAway: (added(candidate, secondPrevious, secondNext) / unit) * brevity,
        briefBeside: (added(candidate, previous, next) / unit) * (previous ? brevityOf(previous) : 0),
        previousAsks: asks(previous) ? fromPrevious : 0,
        call: turnKindOf(candidate.columns, candidate.window) === "result" ? fromPrevious : 0,
      };
    },
};

/** A reply is about what its prompt asked, and the work before a reply is about what that reports. */
export const exchangeFeature: RankingFeature = {
  name: "exchange",
  measure:
    (_, { at, exchangeOf, unit }) =>
    (candidate) => {
      const exchange = exchangeOf(candidate);
      const [prompt, reply] = [at(exchange.prompt?.address), at(exchange.reply?.address)];
      const isPrompt = exchange.prompt?.sequence === candidate.sequence;
      const isReply = exchange.reply?.sequence === candidate.sequence;
      const isAnswer = turnKindOf(candidate.columns, candidate.window) === "answer";
      return {
        promptAdds: isAnswer ? added(candidate, prompt) / unit : 0,
        promptOfReply: isReply ? (prompt?.bm25 ?? 0) / unit : 0,
        replyAdds: isPrompt ? added(candidate, reply) / unit : 0,
        replyToWork: isPrompt || isReply ? 0 : (reply?.bm25 ?? 0) / unit,
      };
    },
};

/** A message that ends in a question is seldom the evidence. */
export const questionFeature: RankingFeature = {
  name: "question",
  measure: () => (candidate) => ({ asks: Number(asks(candidate)) }),
};

interface SessionMatch {
  /** By term: how often the pool's windows have it, and their best score for it. */
  readonly frequencies: Float64Array;
  readonly best: Float64Array;
  bestWindow: number;
}

/**
 * How well a window's session matches, as far as the pool shows, and relative to the best session. A window never counts
 * as in a worse session than it is a match itself, so a note that stands alone loses nothing.
 */
export const sessionFeature: RankingFeature = {
  name: "session",
  measure: ({ view, plan: { clauses } }, { candidates, unit }) => {
    const sessions = new Map<number, SessionMatch>();
    const zeros = (): Float64Array => new Float64Array(clauses.length);
    for (const { columns, window, frequencies, termScores, bm25 } of candidates) {
      const session = sessionOf(columns, window);
      const match = sessions.get(session) ?? { frequencies: zeros(), best: zeros(), bestWindow: 0 };
      sessions.set(session, match);
      match.bestWindow = Math.max(match.bestWindow, bm25);
      for (let term = 0; term < clauses.length; term++) {
        match.frequencies[term] = (match.frequencies[term] ?? 0) + (frequencies[term] ?? 0);
        match.best[term] = Math.max(match.best[term] ?? 0, termScores[term] ?? 0);
      }
    }
    const scored = new Map(
      Array.from(sessions, ([session, { frequencies, best, bestWindow }]) => {
        const length = view.sessionLength(session) / view.averageSessionLength;
        const whole = clauses.reduce(
          (sum, { weight }, at) => sum + weight * saturation(frequencies[at] ?? 0, length),
          0,
        );
        return [session, { whole, terms: best.reduce((sum, score) => sum + score, 0), bestWindow, length }];
      }),
    );
    const [bestWhole = 1, bestTerms = 1] = (["whole", "terms"] as const).map((key) =>
      [...scored.values()].reduce((best, one) => Math.max(best, one[key]), Number.MIN_VALUE),
    );
    return ({ columns, window, bm25 }) => {
      const { whole = 0, terms = 0, bestWindow = 0, length = 0 } = scored.get(sessionOf(columns, window)) ?? {};
      return {
        whole: Math.max(whole / bestWhole, bm25 / unit),
        terms: Math.max(terms / bestTerms, bm25 / unit),
        bestWindow: bestWindow / unit,
        length: Math.log1p(length),
      };
    };
  },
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
