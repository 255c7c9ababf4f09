/** When a hit counts as having found a piece of evidence. */
import type { ObservedHit } from "../schemas/evaluation/case-record.js";
import type { Gold } from "../schemas/evaluation/suite.js";

/**
 * Evidence longer than this may fit no window, so a hit need only hold `LONG_GOLD_PART` bytes of it. Both are fixed
 * sizes, so that no backend can change what counts by changing its windows.
 */
const LONG_GOLD = 2048;
const LONG_GOLD_PART = 1024;

const holds = (hit: ObservedHit, gold: Gold): boolean => {
  if (hit.start === undefined || hit.end === undefined) return true;
  if (gold.start === undefined || gold.end === undefined) return true;
  const length = gold.end - gold.start;
  const overlap = Math.min(hit.end, gold.end) - Math.max(hit.start, gold.start);
  return overlap >= (length > LONG_GOLD ? LONG_GOLD_PART : length);
};

/** Gives the rank, from 1, of the first hit that matches a gold item, or infinity. */
export const firstRanks = (hits: ReadonlyArray<ObservedHit>): ((gold: Gold) => number) => {
  const byDocument = new Map<string, Array<{ readonly hit: ObservedHit; readonly rank: number }>>();
  for (const [at, hit] of hits.entries()) {
    const ranked = byDocument.get(hit.documentId) ?? [];
    ranked.push({ hit, rank: at + 1 });
    byDocument.set(hit.documentId, ranked);
  }
  return (gold) =>
    byDocument.get(gold.documentId)?.find(({ hit }) => holds(hit, gold))?.rank ?? Number.POSITIVE_INFINITY;
};
