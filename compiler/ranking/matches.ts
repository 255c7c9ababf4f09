/** The places in a snapshot that match a query. */

import type { Analysis } from "../../schemas/compiler/analysis.js";
import type { RepositorySnapshot } from "../snapshot.js";
import { COUNT_BITS, MOST_COUNTED } from "../symbols/analysis.js";
import { TEXT } from "../symbols/keys.js";
import { addTo, idf, unitTf } from "./bm25.js";
import { type Mention, mentionsIn } from "./mentions.js";
import type { TaskQuery } from "./query.js";
import { usedByNamed } from "./references.js";

export interface QueryMatches {
  readonly query: TaskQuery;
  readonly mentions: ReadonlyMap<number, Mention>;
  /** For each file, pairs of a key's place in the query and its place in the file's index. */
  readonly pairs: ReadonlyArray<ReadonlyArray<number>>;
  /** For each key of the query, its IDF among the source files, and one over the number of those that hold it. */
  readonly idfs: Float64Array;
  readonly shares: Float64Array;
  /** For each file, the BM25 of each of its units. */
  readonly passages: ReadonlyArray<Float64Array>;
  /** By file, how much the symbols that the task names use each of its units. */
  readonly used: ReadonlyMap<number, Float64Array>;
}

const FILTER_MASK = 0x3ffff;

/** One pass over every file's keys. At a few milliseconds, it needs no index shared between files. */
export const matchesOf = (snapshot: RepositorySnapshot, query: TaskQuery): QueryMatches => {
  const { files } = snapshot;
  const { keys, places, fields, weights } = query;
  const filter = new Uint8Array(FILTER_MASK + 1);
  for (const key of keys) filter[key & FILTER_MASK] = 1;
  const df = new Float64Array(keys.length);
  const inSource = new Float64Array(keys.length);
  const pairs = files.map(({ analysis, role }) => {
    const found: Array<number> = [];
    const own = analysis.keys;
    for (let at = 0; at < own.length; at++) {
      const key = own[at] ?? 0;
      const place = filter[key & FILTER_MASK] === 1 ? places.get(key) : undefined;
      if (place === undefined) continue;
      found.push(place, at);
      addTo(df, place, 1);
      if (role === "source") addTo(inSource, place, 1);
    }
    return found;
  });
  const sources = files.filter(({ role }) => role === "source").length;
  const [counted, all] = sources > 0 ? [inSource, sources] : [df, files.length];
  const idfs = counted.map((holders) => idf(holders, all));
  const everyUnit = new Float64Array(files.reduce((sum, { analysis }) => sum + analysis.lengths.length, 0));
  let end = 0;
  const passages = files.map(({ analysis: { starts, postings, lengths } }, file) => {
    end += lengths.length;
    const scores = everyUnit.subarray(end - lengths.length, end);
    const own = pairs[file] ?? [];
    for (let pair = 0; pair < own.length; pair += 2) {
      const place = own[pair] ?? 0;
      const key = own[pair + 1] ?? 0;
      const value = fields[place] === TEXT ? (weights[place] ?? 0) * (idfs[place] ?? 0) : 0;
      for (let at = starts[key] ?? 0; value > 0 && at < (starts[key + 1] ?? 0); at++) {
        const posting = postings[at] ?? 0;
        const unit = posting >>> COUNT_BITS;
        addTo(scores, unit, value * unitTf(posting & MOST_COUNTED, lengths[unit] ?? 0));
      }
    }
    return scores;
  });
  return {
    query,
    pairs,
    idfs,
    passages,
    shares: counted.map((holders, at) => 1 / Math.max(1, holders || (df[at] ?? 0))),
    used: usedByNamed(snapshot, query),
    mentions: mentionsIn(query.text, snapshot),
  };
};

/** Visits each key of the query that a file holds, with the range of its postings there. */
export const eachMatch = (
  { pairs }: QueryMatches,
  file: number,
  { starts }: Analysis,
  visit: (place: number, start: number, end: number) => void,
): void => {
  const own = pairs[file] ?? [];
  for (let pair = 0; pair < own.length; pair += 2) {
    const key = own[pair + 1] ?? 0;
    visit(own[pair] ?? 0, starts[key] ?? 0, starts[key + 1] ?? 0);
  }
};
