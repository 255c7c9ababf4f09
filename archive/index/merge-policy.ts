/**
 * Chooses what to merge. Segments of about the same size form a tier, and a full tier merges into one segment of the
 * next, so a posting is rewritten a logarithmic number of times. Only neighbours merge, which keeps the order of
 * admission.
 */
import { type Segment, windowCount } from "./segment.js";

const TIER_WIDTH = 8;
/** All segments smaller than this are one tier. */
const FLOOR_BYTES = 16 * 1024;
/** Bounds the memory and the time of one merge. */
const MOST_WINDOWS = 400_000;

const levelOf = (segment: Segment): number => Math.log(Math.max(segment.bytes, FLOOR_BYTES)) / Math.log(TIER_WIDTH);

/** Neighbours to merge, or none. */
export const chooseMerge = (segments: ReadonlyArray<Segment>): ReadonlyArray<Segment> => {
  const levels = segments.map(levelOf);
  for (let first = 0; first < segments.length; ) {
    const lowest = Math.max(...levels.slice(first)) - 0.75;
    const end = levels.findLastIndex((level) => level >= lowest) + 1;
    for (let from = first; from + TIER_WIDTH <= end; from++) {
      const run = segments.slice(from, from + TIER_WIDTH);
      if (run.reduce((sum, segment) => sum + windowCount(segment), 0) <= MOST_WINDOWS) return run;
    }
    first = end;
  }
  return [];
};
