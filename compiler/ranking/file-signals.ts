/** The evidence for each file, as one column of numbers for each signal. */
import type { History } from "../repository/history.js";
import type { Snapshot, SourceFile } from "../snapshot.js";
import { DEFINITION, NAME, PHRASE, TEXT } from "../symbols/keys.js";
import { eachPosting, type Findings, greatest, raise, rarity, saturated, unitFactor } from "./matches.js";
import { mentionsIn } from "./mentions.js";
import { pastChanges } from "./past-changes.js";
import type { Query } from "./query.js";
import type { FileSignal } from "./weights.js";

const USUAL_SYMBOLS = 25;
const FOLDER_SHARE = 0.5;
/** Tests and documents repeat a task's words, so they outrank source only when they match this many times better. */
const OTHERS_LEAD = { usual: 1.5, decisive: 3 };
/** A test imports much that it does not test. */
const TEST_IMPORT_SHARE = 0.25;

type Columns<Name extends FileSignal> = Readonly<Record<Name, Float64Array>>;

const pathScores = (files: ReadonlyArray<SourceFile>, { keys, weights }: Query): Float64Array => {
  const weightOf = new Map(keys.map((key, at) => [key, weights[at] ?? 0]));
  const shared = files.map(({ pathKeys }) => pathKeys.filter((key) => weightOf.has(key)));
  const inSources = shared.filter((_, at) => files[at]?.role === "source");
  const holders = new Map<number, number>();
  for (const own of inSources) for (const key of own) holders.set(key, (holders.get(key) ?? 0) + 1);
  const scores = files.map(({ nameKeys }, at) => {
    let sum = 0;
    for (const key of shared[at] ?? []) {
      const share = nameKeys.includes(key) ? 1 / Math.sqrt(nameKeys.length) : FOLDER_SHARE;
      sum += (weightOf.get(key) ?? 0) * rarity(holders.get(key) ?? 0, inSources.length) * share;
    }
    return sum;
  });
  return new Float64Array(scores);
};

const contentScores = (
  files: ReadonlyArray<SourceFile>,
  { query, pairs, worth, shares }: Findings,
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
      const value = worth[place] ?? 0;
      if (field === TEXT) raise(units, unit, value * unitFactor(count, analysis.lengths[unit] ?? 0));
      total += count;
      if (!isLast) return;
      if (field === TEXT) raise(text, file, value * saturated(total, analysis.length / usualLength));
      if (field === NAME) raise(names, file, value * saturated(total, analysis.symbols.length / USUAL_SYMBOLS, 0.5));
      if (field === DEFINITION) raise(definitions, file, shares[place] ?? 0);
      if (field === PHRASE) raise(phrases, file, shares[place] ?? 0);
      total = 0;
    });
    passage[file] = greatest(units.subarray(0, analysis.lengths.length));
    units.fill(0, 0, analysis.lengths.length);
  }
  return { text, passage, names, definitions, phrases };
};

/** A file that everything imports gains little from any one of them. */
const importScores = ({ files, imports, importers }: Snapshot, text: Float64Array): Float64Array => {
  const scores = new Float64Array(files.length);
  for (const [from, imported] of imports.entries()) {
    const lent = Math.min(1, text[from] ?? 0) ** 3 * (files[from]?.role === "source" ? 1 : TEST_IMPORT_SHARE);
    for (const to of imported) scores[to] = Math.max(scores[to] ?? 0, lent / Math.sqrt(importers[to] ?? 1));
  }
  return scores;
};

export const fileSignals = (snapshot: Snapshot, history: History, findings: Findings): Columns<FileSignal> => {
  const { files } = snapshot;
  const { query, mentions } = findings;
  const each = (value: (file: SourceFile, at: number) => number): Float64Array => new Float64Array(files.map(value));
  const sources = [...files.keys()].filter((at) => files[at]?.role === "source");
  /** As a share of the best source file's value. */
  const relative = (values: Float64Array, isMatch = true): Float64Array => {
    const [best, bestSource] = [greatest(values), sources.reduce((most, at) => Math.max(most, values[at] ?? 0), 0)];
    const isDecisive = isMatch && best > bestSource * OTHERS_LEAD.decisive;
    const scale = (isDecisive ? best / OTHERS_LEAD.decisive : bestSource || best) || 1;
    return each((_, at) => Math.min((values[at] ?? 0) / scale, isDecisive ? OTHERS_LEAD.decisive : OTHERS_LEAD.usual));
  };
  const content = contentScores(files, findings);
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
