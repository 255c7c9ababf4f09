/**
 * The signals that ranking adds up: first a column of numbers for each signal over all files, then a row of them for
 * each unit (a symbol or a range of lines) of the best files. weights.ts says what each one means.
 */

import type { Lines } from "../../schemas/compiler/code.js";
import type { History } from "../repository/history.js";
import type { RepositorySnapshot, SourceFile } from "../snapshot.js";
import { DEFINITION, NAME, PHRASE, TEXT } from "../symbols/analysis.js";
import type { Definition } from "../symbols/syntax.js";
import {
  addTo,
  eachPosting,
  greatest,
  idf,
  mentionsIn,
  type QueryMatches,
  saturatedTf,
  type TaskQuery,
  unitTf,
} from "./query.js";
import type { FileSignal, UnitSignal } from "./weights.js";

/** In commits: after so many, a change counts half. */
const HALF_LIFE = { activity: 300, precedent: 3000 };
const PRECEDENTS = 30;
const USUAL_MESSAGE_TERMS = 12;

interface PastChanges {
  readonly activity: Float64Array;
  readonly precedent: Float64Array;
}

/** What history says of each file: how much it has been changing, and whether commits like the task touched it. */
const pastChanges = (history: History, { files, byPath }: RepositorySnapshot, query: TaskQuery): PastChanges => {
  const weights = new Map(query.keys.map((key, at) => [key, query.weights[at] ?? 0]));
  const shared = history.map(({ keys }) => keys.filter((key) => weights.has(key)));
  const df = new Map<number, number>();
  for (const keys of shared) for (const key of keys) df.set(key, (df.get(key) ?? 0) + 1);
  const idfWeights = new Map([...df].map(([key, n]) => [key, (weights.get(key) ?? 0) * idf(n, history.length)]));

  const activity = new Float64Array(files.length);
  const precedent = new Float64Array(files.length);
  const credit = (totals: Float64Array, paths: ReadonlyArray<string>, amount: number): void => {
    for (const path of paths) {
      const file = byPath.get(path);
      if (file !== undefined) addTo(totals, file, amount / Math.sqrt(paths.length));
    }
  };
  const alike = history.map(({ keys, paths }, age) => {
    credit(activity, paths, 0.5 ** (age / HALF_LIFE.activity));
    const sum = (shared[age] ?? []).reduce((total, key) => total + (idfWeights.get(key) ?? 0), 0);
    return {
      paths,
      similarity: sum * saturatedTf(1, keys.length / USUAL_MESSAGE_TERMS, 0.5) * 0.5 ** (age / HALF_LIFE.precedent),
    };
  });
  for (const { paths, similarity } of alike.sort((a, b) => b.similarity - a.similarity).slice(0, PRECEDENTS)) {
    credit(precedent, paths, similarity ** 2);
  }
  return { activity: activity.map(Math.log1p), precedent: precedent.map(Math.sqrt) };
};

const USUAL_SYMBOLS = 25;
const FOLDER_SHARE = 0.5;
/** Tests and documents repeat a task's words, so they outrank source only when they match this many times better. */
const OTHERS_LEAD = { usual: 1.5, decisive: 3 };
/** A test imports much that it does not test. */
const TEST_IMPORT_SHARE = 0.25;

type Columns<Name extends FileSignal> = Readonly<Record<Name, Float64Array>>;

const pathScores = (files: ReadonlyArray<SourceFile>, { keys, weights }: TaskQuery): Float64Array => {
  const weightOf = new Map(keys.map((key, at) => [key, weights[at] ?? 0]));
  const shared = files.map(({ pathKeys }) => pathKeys.filter((key) => weightOf.has(key)));
  const inSources = shared.filter((_, at) => files[at]?.role === "source");
  const df = new Map<number, number>();
  for (const own of inSources) for (const key of own) df.set(key, (df.get(key) ?? 0) + 1);
  const scores = files.map(({ nameKeys }, at) => {
    let sum = 0;
    for (const key of shared[at] ?? []) {
      const share = nameKeys.includes(key) ? 1 / Math.sqrt(nameKeys.length) : FOLDER_SHARE;
      sum += (weightOf.get(key) ?? 0) * idf(df.get(key) ?? 0, inSources.length) * share;
    }
    return sum;
  });
  return new Float64Array(scores);
};

const contentScores = (
  files: ReadonlyArray<SourceFile>,
  { query, pairs, idfWeights, shares }: QueryMatches,
): Columns<"text" | "passage" | "names" | "definitions" | "phrases"> => {
  const column = (): Float64Array => new Float64Array(files.length);
  const [text, passage, names, definitions, phrases] = [column(), column(), column(), column(), column()];
  const sources = files.filter(({ role }) => role === "source");
  const usual = sources.length > 0 ? sources : files;
  const usualLength = usual.reduce((sum, { analysis }) => sum + analysis.length, 1) / usual.length;
  const units = new Float64Array(files.reduce((most, { analysis }) => Math.max(most, analysis.lengths.length), 0));
  for (const [file, { analysis }] of files.entries()) {
    let total = 0;
    eachPosting(analysis, pairs[file] ?? [], (place, unit, count, isLast) => {
      const field = query.fields[place];
      const value = idfWeights[place] ?? 0;
      if (field === TEXT) addTo(units, unit, value * unitTf(count, analysis.lengths[unit] ?? 0));
      total += count;
      if (!isLast) return;
      if (field === TEXT) addTo(text, file, value * saturatedTf(total, analysis.length / usualLength));
      if (field === NAME) addTo(names, file, value * saturatedTf(total, analysis.symbols.length / USUAL_SYMBOLS, 0.5));
      if (field === DEFINITION) addTo(definitions, file, shares[place] ?? 0);
      if (field === PHRASE) addTo(phrases, file, shares[place] ?? 0);
      total = 0;
    });
    passage[file] = greatest(units.subarray(0, analysis.lengths.length));
    units.fill(0, 0, analysis.lengths.length);
  }
  return { text, passage, names, definitions, phrases };
};

/** A file that everything imports gains little from any one of them. */
const importScores = ({ files, imports, importers }: RepositorySnapshot, text: Float64Array): Float64Array => {
  const scores = new Float64Array(files.length);
  for (const [from, imported] of imports.entries()) {
    const lent = Math.min(1, text[from] ?? 0) ** 3 * (files[from]?.role === "source" ? 1 : TEST_IMPORT_SHARE);
    for (const to of imported) scores[to] = Math.max(scores[to] ?? 0, lent / Math.sqrt(importers[to] ?? 1));
  }
  return scores;
};

export const fileSignals = (
  snapshot: RepositorySnapshot,
  history: History,
  matches: QueryMatches,
): Columns<FileSignal> => {
  const { files } = snapshot;
  const { query, mentions } = matches;
  const each = (value: (file: SourceFile, at: number) => number): Float64Array => new Float64Array(files.map(value));
  const sources = [...files.keys()].filter((at) => files[at]?.role === "source");
  /** As a share of the best source file's value. */
  const relative = (values: Float64Array, isMatch = true): Float64Array => {
    const [best, bestSource] = [greatest(values), sources.reduce((most, at) => Math.max(most, values[at] ?? 0), 0)];
    const isDecisive = isMatch && best > bestSource * OTHERS_LEAD.decisive;
    const scale = (isDecisive ? best / OTHERS_LEAD.decisive : bestSource || best) || 1;
    return each((_, at) => Math.min((values[at] ?? 0) / scale, isDecisive ? OTHERS_LEAD.decisive : OTHERS_LEAD.usual));
  };
  const content = contentScores(files, matches);
  const text = relative(content.text);
  const { activity, precedent } = pastChanges(history, snapshot, query);
  const titled = mentionsIn(query.title, snapshot);
  return {
    text,
    passage: relative(content.passage),
    names: relative(content.names, false),
    path: relative(pathScores(files, query), false),
    definitions: each((_, at) => Math.log1p(content.definitions[at] ?? 0)),
    phrases: each((_, at) => Math.log1p(content.phrases[at] ?? 0)),
    mentions: each((_, at) => mentions.get(at)?.strength ?? 0),
    titled: each((_, at) => Number(titled.get(at)?.isPath ?? false) * (titled.get(at)?.strength ?? 0)),
    imports: importScores(snapshot, text),
    activity: relative(activity, false),
    precedent: relative(precedent, false),
    size: each(({ analysis }) => Math.log1p(analysis.length)),
    source: each(({ role }, at) => Number(role === "source" || titled.get(at)?.isPath === true)),
  };
};

export interface Unit {
  readonly file: SourceFile;
  /** Undefined for lines outside every symbol. */
  readonly symbol: Definition | undefined;
  readonly lines: Lines;
}

interface UnitCandidate extends Unit {
  readonly signals: Record<UnitSignal, number>;
}

export interface ScoredFile {
  readonly file: SourceFile;
  /** Its place in the snapshot. */
  readonly at: number;
  readonly score: number;
}

const RELATIVE: ReadonlyArray<UnitSignal> = ["text", "names", "container"];

const unitsOf = (
  { file, at, score }: ScoredFile,
  { query, pairs, idfWeights, shares, mentions }: QueryMatches,
): Array<UnitCandidate> => {
  const { symbols, ranges, lengths } = file.analysis;
  const units = [
    ...symbols.map((symbol) => ({ symbol, lines: symbol.lines })),
    ...ranges.map((lines) => ({ symbol: undefined, lines })),
  ].map((unit, index): UnitCandidate => {
    const callable = Number(unit.symbol?.kind === "function" || unit.symbol?.kind === "method");
    const size = Math.log1p(lengths[index] ?? 0);
    return {
      file,
      ...unit,
      signals: { file: score, text: 0, names: 0, definitions: 0, phrases: 0, container: 0, frames: 0, size, callable },
    };
  });
  eachPosting(file.analysis, pairs[at] ?? [], (place, unit, count) => {
    const [signals, field] = [units[unit]?.signals, query.fields[place]];
    if (signals === undefined) return;
    if (field === TEXT) signals.text += (idfWeights[place] ?? 0) * unitTf(count, lengths[unit] ?? 0);
    if (field === NAME) signals.names += idfWeights[place] ?? 0;
    if (field === DEFINITION) signals.definitions += shares[place] ?? 0;
    if (field === PHRASE) signals.phrases += shares[place] ?? 0;
  });
  for (const line of new Set(mentions.get(at)?.lines)) {
    const around = units.findLast(({ lines }) => lines[0] <= line && line <= lines[1]);
    if (around) around.signals.frames = 1;
  }
  const byName = new Map(units.map(({ symbol, signals }) => [symbol?.qualifiedName, signals]));
  for (const { symbol, signals } of units) {
    signals.container = symbol ? (byName.get(symbol.qualifiedName.slice(0, -symbol.name.length - 1))?.names ?? 0) : 0;
    signals.definitions = Math.log1p(signals.definitions);
    signals.phrases = Math.log1p(signals.phrases);
  }
  return units;
};

export const unitSignals = (files: ReadonlyArray<ScoredFile>, matches: QueryMatches): ReadonlyArray<UnitCandidate> => {
  const units = files.flatMap((file) => unitsOf(file, matches));
  for (const name of RELATIVE) {
    const best = units.reduce((most, { signals }) => Math.max(most, signals[name]), 0) || 1;
    for (const { signals } of units) signals[name] /= best;
  }
  return units;
};
