/** One pass over every file's keys finds where a query's keys occur. At a few milliseconds, it needs no shared index. */
import type { Snapshot } from "../snapshot.js";
import { type Analysis, COUNT_BITS, MOST_COUNTED } from "../symbols/analysis.js";
import { type Mention, mentionsIn } from "./mentions.js";
import type { Query } from "./query.js";

export interface Findings {
  readonly query: Query;
  readonly mentions: ReadonlyMap<number, Mention>;
  /** For each file, pairs of a key's place in the query and its place in the file's index. */
  readonly pairs: ReadonlyArray<ReadonlyArray<number>>;
  /** For each key of the query, its weight times its rarity among the source files. */
  readonly worth: Float64Array;
  /** For each key of the query, its weight shared among the files that hold it. */
  readonly shares: Float64Array;
}

const FILTER_MASK = 0x3ffff;
const K1 = 1.2;
const USUAL_UNIT_TERMS = 120;

export const raise = (values: Float64Array, at: number, amount: number): void => {
  values[at] = (values[at] ?? 0) + amount;
};

export const greatest = (values: Float64Array): number => {
  let most = 0;
  for (let at = 0; at < values.length; at++) most = Math.max(most, values[at] ?? 0);
  return most;
};

export const rarity = (holders: number, all: number): number => Math.log(1 + (all - holders + 0.5) / (holders + 0.5));

/** BM25's factor for a count in a text of `relativeLength` times the usual length. */
export const saturated = (count: number, relativeLength: number, b = 0.75): number =>
  (count * (K1 + 1)) / (count + K1 * (1 - b + b * relativeLength));

export const unitFactor = (count: number, length: number): number => saturated(count, length / USUAL_UNIT_TERMS);

export const findingsOf = (snapshot: Snapshot, query: Query): Findings => {
  const { files } = snapshot;
  const { keys, weights } = query;
  const places = new Map(keys.map((key, at) => [key, at]));
  const filter = new Uint8Array(FILTER_MASK + 1);
  for (const key of keys) filter[key & FILTER_MASK] = 1;
  const holders = new Uint32Array(keys.length);
  const inSource = new Uint32Array(keys.length);
  const pairs = files.map(({ analysis, role }) => {
    const found: Array<number> = [];
    const own = analysis.keys;
    for (let at = 0; at < own.length; at++) {
      const key = own[at] ?? 0;
      const place = filter[key & FILTER_MASK] === 1 ? places.get(key) : undefined;
      if (place === undefined) continue;
      found.push(place, at);
      holders[place] = (holders[place] ?? 0) + 1;
      if (role === "source") inSource[place] = (inSource[place] ?? 0) + 1;
    }
    return found;
  });
  const sources = files.filter(({ role }) => role === "source").length;
  const [counted, all] = sources > 0 ? [inSource, sources] : [holders, files.length];
  return {
    query,
    pairs,
    worth: Float64Array.from(weights, (weight, at) => weight * rarity(counted[at] ?? 0, all)),
    shares: Float64Array.from(weights, (weight, at) => weight / Math.max(1, counted[at] || (holders[at] ?? 0))),
    mentions: mentionsIn(query.text, snapshot),
  };
};

export const eachPosting = (
  { starts, postings }: Analysis,
  pairs: ReadonlyArray<number>,
  visit: (place: number, unit: number, count: number, isLast: boolean) => void,
): void => {
  for (let pair = 0; pair < pairs.length; pair += 2) {
    const [place, key] = [pairs[pair] ?? 0, pairs[pair + 1] ?? 0];
    for (let at = starts[key] ?? 0, end = starts[key + 1] ?? 0; at < end; at++) {
      const posting = postings[at] ?? 0;
      visit(place, posting >>> COUNT_BITS, posting & MOST_COUNTED, at === end - 1);
    }
  }
};
