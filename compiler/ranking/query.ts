/**
 * From a task's text to a query of weighted keys, and from that to the places in a snapshot that match it, with the
 * parts of BM25 by which the signals score them.
 */
import { stripVTControlCharacters } from "node:util";
import { isStopWord } from "../../text/stop-words.js";
import { RAW_WORD, wordTerms } from "../../text/words.js";
import type { RepositorySnapshot } from "../snapshot.js";
import {
  type Analysis,
  COUNT_BITS,
  DEFINITION,
  keyOf,
  keysOf,
  MOST_COUNTED,
  NAME,
  PHRASE,
  phraseKeys,
  TEXT,
} from "../symbols/analysis.js";

export interface TaskQuery {
  /** The task, less what its author did not write. */
  readonly text: string;
  /** Its first line. */
  readonly title: string;
  readonly keys: ReadonlyArray<number>;
  readonly fields: ReadonlyArray<number>;
  readonly weights: ReadonlyArray<number>;
}

/** What one occurrence counts for. In prose it is 1. */
const COUNTS = { title: 4, pasted: 0.5 };
/** A plain word is seldom meant as the identifier of the same spelling. */
const PLAIN_WORD = 0.2;
/** Common in prose and rare in code, so their IDF overstates them. They are no stop words, since hooks bear them as names. */
const WEAK_WORD =
  /^(before|after|out|up|down|over|under|off|not|no|only|again|still|until|without|although|more|same|other)$/i;
const WEAK_SHARE = 0.3;
const SATURATION = 4;
const TITLE_CHARACTERS = 300;
const FENCE = /^\s*(```|~~~)/;
const FORM_HEADING = /^\s*(#{1,6} [\w /'-]{1,40}|\*\*[^*]{1,40}\*\*):?\s*$/;
const IDENTIFIER = /[\p{L}_$][\p{L}\p{N}_$]*/gu;

/** Comments come from issue templates, and colour codes from pasted output. */
const cleaned = (task: string): string =>
  stripVTControlCharacters(task)
    .replace(/<!--[\s\S]{0,2000}?-->/g, "")
    .replace(/\r\n?/g, "\n")
    .trim();

/** An address says little besides its last part. */
const withoutAddresses = (line: string): string =>
  line.replace(/https?:\/\/[^\s)>"]+/g, (address) => /[\w.#-]{0,60}$/.exec(address.split("?")[0] ?? "")?.[0] ?? "");

/** By its spelling, or by the marks around it. */
const looksLikeCode = (line: string, word: string, at: number): boolean =>
  /_|\p{Ll}\p{Lu}|\p{Lu}{2}\p{Ll}/u.test(word) ||
  /[`.]/.test(line[at - 1] ?? "") ||
  /^([`(]|\.\w)/.test(line.slice(at + word.length, at + word.length + 2));

/** The first line of a task weighs most, and pasted code and output least. */
export const queryOf = (task: string): TaskQuery => {
  const text = cleaned(task);
  const found = new Map<number, { field: number; count: number }>();
  const add = (field: number, keys: ReadonlyArray<number>, count: number): void => {
    for (const key of keys) found.set(key, { field, count: (found.get(key)?.count ?? 0) + count });
  };
  const onlyStopWords = (text.match(RAW_WORD) ?? []).every(isStopWord);
  let fenced = false;
  for (const [row, whole] of text.split("\n").entries()) {
    if (FENCE.test(whole)) fenced = !fenced;
    if (row > 0 && !fenced && FORM_HEADING.test(whole)) continue;
    const line = withoutAddresses(whole);
    const weightAt = (at: number): number =>
      row === 0 && at < TITLE_CHARACTERS ? COUNTS.title : fenced ? COUNTS.pasted : 1;
    let previous = "";
    for (const { 0: word, index } of line.matchAll(RAW_WORD)) {
      const skipped = isStopWord(word) && !onlyStopWords;
      // "border radius" is how people say borderRadius.
      const joined = previous && !skipped ? wordTerms(`${previous}_${word}`).terms.slice(-1) : [];
      for (const field of skipped ? [] : [TEXT, NAME]) {
        add(field, keysOf(field, word), weightAt(index) * (WEAK_WORD.test(word) ? WEAK_SHARE : 1));
        add(
          field,
          joined.map((term) => keyOf(field, term)),
          weightAt(index),
        );
      }
      previous = skipped || !/^[a-z]+$/i.test(word) ? "" : word;
    }
    for (const { 0: word, index } of line.matchAll(IDENTIFIER)) {
      add(DEFINITION, [keyOf(DEFINITION, word)], weightAt(index) * (looksLikeCode(line, word, index) ? 1 : PLAIN_WORD));
    }
    add(PHRASE, phraseKeys(line), 1);
  }
  const entries = [...found.values()];
  return {
    text,
    title: (text.split("\n", 1)[0] ?? "").slice(0, TITLE_CHARACTERS),
    keys: [...found.keys()],
    fields: entries.map(({ field }) => field),
    weights: entries.map(({ count }) => (count * (SATURATION + 1)) / (count + SATURATION)),
  };
};

interface Mention {
  /** From 0 to 1. */
  readonly strength: number;
  /** By its path, and not only as a module. */
  readonly isPath: boolean;
  readonly lines: ReadonlyArray<number>;
}

const PATH_OR_MODULE = /[\p{L}\p{N}_@$./\\-]+(::\w+)*/gu;
/** What follows a path in the traces of Python, of most other languages, of tsc, and in a link. */
const LINE = /^(?:", line |:|\(|#L)(\d+)/;
const LONGEST_PATH = 400;
/** A dotted name is often that of something which the task only uses. */
const MODULE_STRENGTH = 0.6;

/** The files and lines that a text points at: by paths, links, module names and the frames of stack traces. */
export const mentionsIn = (text: string, { modules }: RepositorySnapshot): ReadonlyMap<number, Mention> => {
  const mentions = new Map<number, { strength: number; isPath: boolean; lines: Array<number> }>();
  for (const { 0: written, index } of text.matchAll(PATH_OR_MODULE)) {
    if (written.length > LONGEST_PATH) continue;
    const name = written.replaceAll("\\", "/").replace(/^\.\/|[./-]+$/g, "");
    const byPath = /[./]|^[A-Z][a-z]+file$|^[A-Z]{6,}$/.test(name) ? modules.ending(name.replace(/::.*/, "")) : [];
    const files = byPath.length > 0 ? byPath : modules.module(name.replace(/\.|::/g, "/"), 2);
    const line = LINE.exec(text.slice(index + written.length, index + written.length + 20))?.[1];
    for (const file of files) {
      const mention = mentions.get(file) ?? { strength: 0, isPath: false, lines: [] };
      mention.strength = Math.max(mention.strength, (byPath.length > 0 ? 1 : MODULE_STRENGTH) / files.length);
      mention.isPath ||= byPath.length > 0;
      if (line !== undefined) mention.lines.push(Number(line));
      mentions.set(file, mention);
    }
  }
  // One file named alone says more than each of the twenty in a trace.
  const crowd =
    Math.max(
      1,
      [...mentions.values()].reduce((sum, { strength }) => sum + strength, 0),
    ) ** 0.5;
  return new Map([...mentions].map(([file, mention]) => [file, { ...mention, strength: mention.strength / crowd }]));
};

export interface QueryMatches {
  readonly query: TaskQuery;
  readonly mentions: ReadonlyMap<number, Mention>;
  /** For each file, pairs of a key's place in the query and its place in the file's index. */
  readonly pairs: ReadonlyArray<ReadonlyArray<number>>;
  /** For each key of the query, its weight times its IDF among the source files. */
  readonly idfWeights: Float64Array;
  /** For each key of the query, its weight shared among the files that hold it. */
  readonly shares: Float64Array;
}

const FILTER_MASK = 0x3ffff;
const K1 = 1.2;
const USUAL_UNIT_TERMS = 120;

export const addTo = (values: Float64Array, at: number, amount: number): void => {
  values[at] = (values[at] ?? 0) + amount;
};

export const greatest = (values: Float64Array): number => {
  let most = 0;
  for (let at = 0; at < values.length; at++) most = Math.max(most, values[at] ?? 0);
  return most;
};

/** BM25's inverse document frequency, of a term that `df` of `all` texts hold. */
export const idf = (df: number, all: number): number => Math.log(1 + (all - df + 0.5) / (df + 0.5));

/** BM25's factor for a count in a text of `relativeLength` times the usual length. */
export const saturatedTf = (count: number, relativeLength: number, b = 0.75): number =>
  (count * (K1 + 1)) / (count + K1 * (1 - b + b * relativeLength));

export const unitTf = (count: number, length: number): number => saturatedTf(count, length / USUAL_UNIT_TERMS);

/** One pass over every file's keys. At a few milliseconds, it needs no index shared between files. */
export const matchesOf = (snapshot: RepositorySnapshot, query: TaskQuery): QueryMatches => {
  const { files } = snapshot;
  const { keys, weights } = query;
  const places = new Map(keys.map((key, at) => [key, at]));
  const filter = new Uint8Array(FILTER_MASK + 1);
  for (const key of keys) filter[key & FILTER_MASK] = 1;
  const df = new Uint32Array(keys.length);
  const inSource = new Uint32Array(keys.length);
  const pairs = files.map(({ analysis, role }) => {
    const found: Array<number> = [];
    const own = analysis.keys;
    for (let at = 0; at < own.length; at++) {
      const key = own[at] ?? 0;
      const place = filter[key & FILTER_MASK] === 1 ? places.get(key) : undefined;
      if (place === undefined) continue;
      found.push(place, at);
      df[place] = (df[place] ?? 0) + 1;
      if (role === "source") inSource[place] = (inSource[place] ?? 0) + 1;
    }
    return found;
  });
  const sources = files.filter(({ role }) => role === "source").length;
  const [counted, all] = sources > 0 ? [inSource, sources] : [df, files.length];
  return {
    query,
    pairs,
    idfWeights: Float64Array.from(weights, (weight, at) => weight * idf(counted[at] ?? 0, all)),
    shares: Float64Array.from(weights, (weight, at) => weight / Math.max(1, counted[at] || (df[at] ?? 0))),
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
