/** The steps that the optional models add to the ranking. Without `query.meaning` they propose and measure nothing. */
import { Effect } from "effect";
import { ASKS, sessionOf } from "../index/segment.js";
import { turnKindOf, turnsBeside } from "./exchanges.js";
import { NEAREST_WINDOWS } from "./meaning.js";
import type { Stretch } from "./occurrences.js";
import { passagesOf } from "./passages.js";
import { placeOf, rangeOf, type WindowPlace } from "./scope.js";
import {
  type CandidateWindow,
  measureEach,
  type RankingContext,
  type RankingFeature,
  type RankingSource,
  type RankingSteps,
} from "./steps.js";
import { brevityOf } from "./turns.js";
import { HEAD } from "./weights.js";

/** Some window is always the nearest, but one below this cosine has nothing to do with the query. */
const LEAST_COSINE = 0.2;

/** The windows nearest to the query, and the turns after the very nearest, which may answer them in other words. */
export const vectorSource: RankingSource = {
  name: "meaning",
  propose: (context) =>
    Effect.gen(function* () {
      const { meaning } = context.query;
      if (meaning === undefined || context.query.isOnlyDate) return { addresses: [] };
      const nearest = (yield* meaning.nearest(context, Math.max(NEAREST_WINDOWS, context.limit))).filter(
        (address) => (meaning.similarityOf(placeOf(context.view, address))?.best ?? 0) >= LEAST_COSINE,
      );
      const next = nearest.slice(0, HEAD).flatMap((address) => turnsBeside(context, address, 1).slice(0, 1));
      return { addresses: [...nearest, ...next], areHits: true };
    }),
};

/** Reads the vectors that `meaningFeature` needs, so it runs after all other sources. It proposes nothing. */
export const vectorReader: RankingSource = {
  name: "vectors",
  propose: (context) => {
    const pooled = new Set([...context.proposals.values()].flatMap(({ addresses }) => addresses));
    const places = [...pooled]
      .flatMap((address) => [address, ...turnsBeside(context, address, -1).slice(0, 1)])
      .map((address) => placeOf(context.view, address));
    return Effect.as(context.query.meaning?.read(places) ?? Effect.void, { addresses: [] });
  },
};

/** Cosines are counted in tenths, so that their weights are about as large as the others. */
const TENTHS = 10;

const meanOf = (values: ReadonlyArray<number>): number =>
  values.reduce((sum, value) => sum + value, 0) / (values.length || 1);

/**
 * How near a window is to the query, and how near the turns that it belongs with are. Cosines count from their mean in
 * the pool, so a window without a vector, such as a tool's output or what was just written, neither gains nor loses.
 */
export const meaningFeature: RankingFeature = {
  name: "meaning",
  measure: (context, pool) => {
    const { candidates } = pool;
    const { meaning } = context.query;
    if (meaning === undefined) return {};
    const known = candidates.flatMap((candidate) => meaning.similarityOf(candidate) ?? []);
    const usual = { best: meanOf(known.map(({ best }) => best)), whole: meanOf(known.map(({ whole }) => whole)) };
    const nearness = (place: WindowPlace | undefined, of: keyof typeof usual = "best"): number =>
      TENTHS * (((place && meaning.similarityOf(place))?.[of] ?? usual[of]) - usual[of]);

    const sessions = new Map<number, { best: number; sum: number }>();
    for (const candidate of candidates) {
      const [session, own] = [sessionOf(candidate.columns, candidate.window), nearness(candidate)];
      const { best = own, sum = 0 } = sessions.get(session) ?? {};
      sessions.set(session, { best: Math.max(best, own), sum: sum + Math.max(0, own) });
    }

    return measureEach(pool, (candidate) => {
      const { address, columns, window, sequence } = candidate;
      const [before] = turnsBeside(context, address, -1).map((turn) => placeOf(context.view, turn));
      const { prompt, reply } = pool.exchangeOf(candidate);
      const { best = 0, sum = 0 } = sessions.get(sessionOf(columns, window)) ?? {};
      const [own, whole, brevity] = [nearness(candidate), nearness(candidate, "whole"), brevityOf(candidate)];
      const isInside = prompt?.sequence !== sequence && reply?.sequence !== sequence;
      return {
        passage: own,
        whole,
        wholeIfLong: whole * (1 - brevity),
        // Only the opening of an assistant's message is embedded.
        opening: turnKindOf(columns, window) === "answer" ? own : 0,
        previous: nearness(before) * brevity,
        previousAsks: before && (before.columns.flags[before.window] ?? 0) & ASKS ? nearness(before) : 0,
        prompt: prompt?.sequence === sequence ? 0 : nearness(prompt),
        reply: isInside ? nearness(reply) : 0,
        sessionBest: best,
        sessionSum: Math.log1p(sum),
      };
    });
  },
};

/** Where the passage nearest in meaning stands in a window's text, if that has fewer than two of the query's terms. */
const nearestPassage = (
  { query, texts, occurrencesAt }: RankingContext,
  found: CandidateWindow,
): Stretch | undefined => {
  const passage = query.meaning?.similarityOf(found)?.passage;
  if (passage === undefined || new Set(occurrencesAt(found.address).map(({ term }) => term)).size > 1) return undefined;
  const bytes = Buffer.from(texts.get(found.address)?.text ?? "");
  const [start, end] = [passage.start - rangeOf(found).start, passage.end - rangeOf(found).start];
  return { at: bytes.toString("utf8", 0, start).length, length: bytes.toString("utf8", start, end).length };
};

/** A hit that was found by its meaning shows the passage that has it. */
export const passagesByMeaning =
  (length?: number): RankingSteps["passages"] =>
  (context, best) =>
    Effect.flatMap(context.texts.read(best), () => {
      for (const candidate of best) candidate.match ??= nearestPassage(context, candidate);
      return passagesOf(length)(context, best);
    });
