/**
 * The turns around a window in its session, and what it gains from them. In a conversation, the words of a question are
 * spread over several turns: the turn that answers often repeats none of those in the turn that asked.
 */
import { Effect } from "effect";
import type { Address } from "../index/catalog.js";
import { ASKS, RELATION_BITS } from "../index/segment.js";
import { Liveness } from "../store/liveness.js";
import type { StoredRecord } from "../store/record.js";
import { Records } from "../store/records.js";
import { bm25Source } from "./bm25.js";
import { exchangesOf, turnKindOf, turnsBeside } from "./exchanges.js";
import { firstWindowOf, placeOf, type ScopedView } from "./scope.js";
import type {
  CandidatePool,
  CandidateWindow,
  RankingContext,
  RankingFeature,
  RankingSource,
  Searching,
} from "./steps.js";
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
const added = (
  { termScores, terms, unit }: CandidatePool,
  { row }: CandidateWindow,
  one: Lender,
  other?: Lender,
): number => {
  if (one === undefined && other === undefined) return 0;
  const first = one?.row ?? row;
  const second = other?.row ?? row;
  let sum = 0;
  for (let term = 0; term < terms; term++) {
    const own = termScores[row + term] ?? 0;
    const left = termScores[first + term] ?? 0;
    const right = termScores[second + term] ?? 0;
    if (left > own || right > own) sum += Math.max(left, right) - own;
  }
  return sum / unit;
};

const asks = (candidate: Lender): boolean =>
  candidate !== undefined && ((candidate.columns.flags[candidate.window] ?? 0) & ASKS) !== 0;

/** A short turn leans on its neighbours, and a long one stands by itself. */
export const neighbourFeature: RankingFeature = {
  name: "neighbours",
  measure: (context, pool) => {
    const values = pool.measures("previous", "twoAway", "briefBeside", "previousAsks", "call");
    let at = 0;
    for (const candidate of pool.candidates) {
      const before = turnsBeside(context, candidate.address, -1);
      const after = turnsBeside(context, candidate.address, 1);
      const previous = pool.at(before[0]);
      const brevity = brevityOf(candidate);
      if (previous) {
        const fromPrevious = added(pool, candidate, previous);
        values.previous[at] = fromPrevious * brevity;
        values.briefBeside[at] = added(pool, candidate, previous, pool.at(after[0])) * brevityOf(previous);
        if (asks(previous)) values.previousAsks[at] = fromPrevious;
        if (turnKindOf(candidate.columns, candidate.window) === "result") values.call[at] = fromPrevious;
      }
      values.twoAway[at++] = added(pool, candidate, pool.at(before[1]), pool.at(after[1])) * brevity;
    }
    return values;
  },
};

/** A reply is about what its prompt asked, and the work before a reply is about what that reports. */
export const exchangeFeature: RankingFeature = {
  name: "exchange",
  measure: (_, pool) => {
    const values = pool.measures("promptAdds", "promptOfReply", "replyAdds", "replyToWork");
    let at = 0;
    for (const candidate of pool.candidates) {
      const exchange = pool.exchangeOf(candidate);
      const prompt = pool.at(exchange.prompt?.address);
      const reply = pool.at(exchange.reply?.address);
      const isPrompt = exchange.prompt?.sequence === candidate.sequence;
      const isReply = exchange.reply?.sequence === candidate.sequence;
      if (turnKindOf(candidate.columns, candidate.window) === "answer")
        values.promptAdds[at] = added(pool, candidate, prompt);
      if (prompt && isReply) values.promptOfReply[at] = prompt.bm25 / pool.unit;
      if (isPrompt) values.replyAdds[at] = added(pool, candidate, reply);
      if (reply && !isPrompt && !isReply) values.replyToWork[at] = reply.bm25 / pool.unit;
      at++;
    }
    return values;
  },
};

/** A message that ends in a question is seldom the evidence. */
export const questionFeature: RankingFeature = {
  name: "question",
  measure: (_, pool) => {
    const values = pool.measures("asks");
    let at = 0;
    for (const candidate of pool.candidates) values.asks[at++] = Number(asks(candidate));
    return values;
  },
};

/** By session: its score as one text, the sum of its best score for each term, its best window's, and its length. */
const sessionScores = (
  { view, plan: { clauses } }: RankingContext,
  { candidates, frequencies, termScores, terms, sessions, sessionKeys }: CandidatePool,
): Record<"whole" | "terms" | "bestWindow" | "length", Float64Array> => {
  const zeros = (): Float64Array => new Float64Array(sessionKeys.length);
  const scores = { whole: zeros(), terms: zeros(), bestWindow: zeros(), length: zeros() };
  const sums = new Int32Array(sessionKeys.length * terms);
  const best = new Float64Array(sessionKeys.length * terms);
  let at = 0;
  for (const { row, bm25 } of candidates) {
    const session = sessions[at++] ?? 0;
    scores.bestWindow[session] = Math.max(scores.bestWindow[session] ?? 0, bm25);
    for (let term = 0, cell = session * terms; term < terms; term++, cell++) {
      sums[cell] = (sums[cell] ?? 0) + (frequencies[row + term] ?? 0);
      if ((termScores[row + term] ?? 0) > (best[cell] ?? 0)) best[cell] = termScores[row + term] ?? 0;
    }
  }
  for (let session = 0, cell = 0; session < sessionKeys.length; session++) {
    const length = view.sessionLength(sessionKeys[session] ?? 0) / view.averageSessionLength;
    let whole = 0;
    let ofTerms = 0;
    for (const { weight } of clauses) {
      whole += weight * saturation(sums[cell] ?? 0, length);
      ofTerms += best[cell++] ?? 0;
    }
    scores.whole[session] = whole;
    scores.terms[session] = ofTerms;
    scores.length[session] = length;
  }
  return scores;
};

/**
 * How well a window's session matches, as far as the pool shows, and relative to the best session. A window never counts
 * as in a worse session than it is a match itself, so a note that stands alone loses nothing.
 */
export const sessionFeature: RankingFeature = {
  name: "session",
  measure: (context, pool) => {
    const { candidates, sessions, unit } = pool;
    const values = pool.measures("whole", "terms", "bestWindow", "length");
    const scores = sessionScores(context, pool);
    const bestWhole = Math.max(Number.MIN_VALUE, ...scores.whole);
    const bestTerms = Math.max(Number.MIN_VALUE, ...scores.terms);
    let at = 0;
    for (const { bm25 } of candidates) {
      const session = sessions[at] ?? 0;
      values.whole[at] = Math.max((scores.whole[session] ?? 0) / bestWhole, bm25 / unit);
      values.terms[at] = Math.max((scores.terms[session] ?? 0) / bestTerms, bm25 / unit);
      values.bestWindow[at] = (scores.bestWindow[session] ?? 0) / unit;
      values.length[at++] = Math.log1p(scores.length[session] ?? 0);
    }
    return values;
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
export const repliesTo: (turns: ScopedView, at: Address, prompt: StoredRecord) => Searching<ReadonlyArray<Address>> =
  Effect.fnUntraced(function* (turns, at, prompt) {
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
