/** The places in a snapshot that match a query. */

import type { Analysis } from "../../schemas/compiler/analysis.js";
import type { RepositorySnapshot } from "../snapshot.js";
import { COUNT_BITS, MOST_COUNTED } from "../symbols/analysis.js";
import { TEXT } from "../symbols/keys.js";
import { addTo, idf, unitTf } from "./bm25.js";
import { type Mention, mentionsIn } from "./mentions.js";
import type { TaskQuery } from "./query.js";
import { usedByNamed } from "./references.js";

/** Where one file matches. */
export interface FileMatches {
  readonly analysis: Analysis;
  /** Pairs of a key's place in the query and its place in the file's index. */
  readonly pairs: ReadonlyArray<number>;
  /** The BM25 of each of its units. */
  readonly passages: Float64Array;
}

export interface QueryMatches {
  readonly query: TaskQuery;
  readonly mentions: ReadonlyMap<number, Mention>;
  /** For each file of the snapshot. */
  readonly files: ReadonlyArray<FileMatches>;
  /** The same for a file that has been parsed since. */
  readonly within: (analysis: Analysis) => FileMatches;
  /** For each key of the query, its IDF among the source files, and one over the number of those that hold it. */
  readonly idfs: Float64Array;
  readonly shares: Float64Array;
  /** By file, how much the symbols that the task names use each of its units. */
  readonly used: ReadonlyMap<number, Float64Array>;
}

const FILTER_MASK = 0x3ffff;

/** `filter` is 1 at the low bits of each of the query's keys. */
const pairsIn = (keys: Uint32Array, filter: Uint8Array, places: TaskQuery["places"]): Array<number> => {
  const pairs: Array<number> = [];
  for (let at = 0; at < keys.length; at++) {
    const key = keys[at] ?? 0;
    const place = filter[key & FILTER_MASK] === 1 ? places.get(key) : undefined;
    if (place !== undefined) pairs.push(place, at);
  }
  return pairs;
};

/** `values` holds what each key of the query is worth. */
const scored = (analysis: Analysis, pairs: Array<number>, values: Float64Array): FileMatches => {
  const { starts, postings, lengths } = analysis;
  const passages = new Float64Array(lengths.length);
  for (let pair = 0; pair < pairs.length; pair += 2) {
    const value = values[pairs[pair] ?? 0] ?? 0;
    const key = pairs[pair + 1] ?? 0;
    for (let at = starts[key] ?? 0; value > 0 && at < (starts[key + 1] ?? 0); at++) {
      const posting = postings[at] ?? 0;
      const unit = posting >>> COUNT_BITS;
      addTo(passages, unit, value * unitTf(posting & MOST_COUNTED, lengths[unit] ?? 0));
    }
  }
  return { analysis, pairs, passages };
};

/** One pass over every file's keys. At a few milliseconds, it needs no index shared between files. */
export const matchesOf = (snapshot: RepositorySnapshot, query: TaskQuery): QueryMatches => {
  const { files } = snapshot;
  const { keys, places, fields, weights } = query;
  const filter = new Uint8Array(FILTER_MASK + 1);
  for (const key of keys) filter[key & FILTER_MASK] = 1;
  const df = new Float64Array(keys.length);
  const inSource = new Float64Array(keys.length);
  const found = files.map(({ analysis, role }) => {
    const pairs = pairsIn(analysis.keys, filter, places);
    for (let pair = 0; pair < pairs.length; pair += 2) {
      addTo(df, pairs[pair] ?? 0, 1);
      if (role === "source") addTo(inSource, pairs[pair] ?? 0, 1);
    }
    return pairs;
  });
  const sources = files.filter(({ role }) => role === "source").length;
  const [counted, all] = sources > 0 ? [inSource, sources] : [df, files.length];
  const idfs = counted.map((holders) => idf(holders, all));
  const values = weights.map((weight, place) => (fields[place] === TEXT ? weight * (idfs[place] ?? 0) : 0));
  return {
    query,
    files: files.map(({ analysis }, file) => scored(analysis, found[file] ?? [], values)),
    within: (analysis) => scored(analysis, pairsIn(analysis.keys, filter, places), values),
    idfs,
    shares: counted.map((holders, at) => 1 / Math.max(1, holders || (df[at] ?? 0))),
    used: usedByNamed(snapshot, query),
    mentions: mentionsIn(query.text, snapshot),
  };
};

/** Visits each key of the query that a file holds, with the range of its postings there. */
export const eachMatch = (
  { pairs, analysis: { starts } }: FileMatches,
  visit: (place: number, start: number, end: number) => void,
): void => {
  for (let pair = 0; pair < pairs.length; pair += 2) {
    const key = pairs[pair + 1] ?? 0;
    visit(pairs[pair] ?? 0, starts[key] ?? 0, starts[key + 1] ?? 0);
  }
};
