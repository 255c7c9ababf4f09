/** The places in a snapshot that match a query. */

import type { Analysis } from "../../schemas/compiler/analysis.js";
import type { RepositorySnapshot } from "../snapshot.js";
import { COUNT_BITS, MOST_COUNTED } from "../symbols/analysis.js";
import { TEXT } from "../symbols/keys.js";
import { addTo, idf, unitTf } from "./bm25.js";
import { describes, layoutOf } from "./layout.js";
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
  /** Its IDF among the tests and documents. */
  readonly describingIdfs: Float64Array;
  /** By file, how much the symbols that the task names use each of its units. */
  readonly used: ReadonlyMap<number, Float64Array>;
}

/** A bit for each value of a key's low bits. It is small enough for the processor's nearest cache. */
const FILTER_WORDS = 4096;

const wordOf = (key: number): number => (key >>> 5) & (FILTER_WORDS - 1);

const filterOf = (keys: ReadonlyArray<number>): Int32Array => {
  const filter = new Int32Array(FILTER_WORDS);
  for (const key of keys) filter[wordOf(key)] = (filter[wordOf(key)] ?? 0) | (1 << key);
  return filter;
};

const pairsIn = (keys: Uint32Array, filter: Int32Array, places: TaskQuery["places"]): Array<number> => {
  const pairs: Array<number> = [];
  for (let at = 0; at < keys.length; at++) {
    const key = keys[at] ?? 0;
    const place = (filter[wordOf(key)] ?? 0) & (1 << key) ? places.get(key) : undefined;
    if (place !== undefined) pairs.push(place, at);
  }
  return pairs;
};

/** `values` holds what each key of the query is worth, and `passages` a zero for each unit. */
const scored = (
  analysis: Analysis,
  pairs: Array<number>,
  values: Float64Array,
  passages: Float64Array = new Float64Array(analysis.lengths.length),
): FileMatches => {
  const { starts, postings, lengths } = analysis;
  for (let pair = 0; pair < pairs.length; pair += 2) {
    const value = values[pairs[pair] ?? 0] ?? 0;
    const key = pairs[pair + 1] ?? 0;
    const end = value > 0 ? (starts[key + 1] ?? 0) : 0;
    for (let at = starts[key] ?? 0; at < end; at++) {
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
  const filter = filterOf(keys);
  const df = new Float64Array(keys.length);
  const inSource = new Float64Array(keys.length);
  const inDescribing = new Float64Array(keys.length);
  const found = files.map((file) => {
    const pairs = pairsIn(file.analysis.keys, filter, places);
    const ownKind = file.role === "source" ? inSource : describes(file) ? inDescribing : undefined;
    for (let pair = 0; pair < pairs.length; pair += 2) {
      addTo(df, pairs[pair] ?? 0, 1);
      if (ownKind) addTo(ownKind, pairs[pair] ?? 0, 1);
    }
    return pairs;
  });
  const { sources, describing, firstUnits } = layoutOf(snapshot);
  const [counted, all] = sources.length > 0 ? [inSource, sources.length] : [df, files.length];
  const idfs = counted.map((holders) => idf(holders, all));
  const values = weights.map((weight, place) => (fields[place] === TEXT ? weight * (idfs[place] ?? 0) : 0));
  const passages = new Float64Array(firstUnits[files.length] ?? 0);
  return {
    query,
    files: files.map(({ analysis }, file) =>
      scored(analysis, found[file] ?? [], values, passages.subarray(firstUnits[file], firstUnits[file + 1])),
    ),
    within: (analysis) => scored(analysis, pairsIn(analysis.keys, filter, places), values),
    idfs,
    shares: counted.map((holders, at) => 1 / Math.max(1, holders || (df[at] ?? 0))),
    describingIdfs: inDescribing.map((holders) => idf(holders, describing)),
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
