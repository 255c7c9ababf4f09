/** Hits grouped by session, for "which session was that?". One session with many hits must not hide the others. */
import { Array as Arrays, Effect } from "effect";
import { sessionOf } from "../index/segment.js";
import type { ScopedView } from "../search/scope.js";
import type { RankedPassage, Searching } from "../search/steps.js";

const sessionOfHit = ({ candidate }: RankedPassage): number => sessionOf(candidate.columns, candidate.window);

/** A ranking costs little more for this many times the hits, and they usually reach enough sessions at once. */
const OVERSAMPLING = 3;

/**
 * At most `limit` hits: the best of each session, and then others of those sessions while there is room. Sessions come
 * in the order of their best hits. The ranking is repeated without the sessions seen, until there are enough.
 */
export const bySession = (
  scoped: ScopedView,
  limit: number,
  rank: (scoped: ScopedView, limit: number) => Searching<ReadonlyArray<RankedPassage>>,
): Searching<ReadonlyArray<RankedPassage>> =>
  Effect.gen(function* () {
    const [best, others] = [new Map<number, RankedPassage>(), Arrays.empty<RankedPassage>()];
    for (let isExhausted = false; !isExhausted && best.size < limit; ) {
      const found = yield* rank(scoped.within({ exceptSessions: new Set(best.keys()) }), OVERSAMPLING * limit);
      for (const hit of found) {
        if (best.has(sessionOfHit(hit))) others.push(hit);
        else best.set(sessionOfHit(hit), hit);
      }
      isExhausted = found.length < OVERSAMPLING * limit;
    }
    const more = others.slice(0, Math.max(0, limit - best.size));
    return [...best]
      .slice(0, limit)
      .flatMap(([session, hit]) => [hit, ...more.filter((one) => sessionOfHit(one) === session)]);
  });
