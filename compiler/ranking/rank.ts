/**
 * Ranks in three steps, each a softmax over a weighted sum of signals: the chance that a task changes a file, a unit of
 * that file, and a line of that unit. Ties keep the order of paths and of lines.
 */
import { Effect, Record as Records } from "effect";
import type { Definition } from "../../schemas/compiler/analysis.js";
import type { GitError, Lines } from "../../schemas/compiler/code.js";
import type { History } from "../repository/history.js";
import type { RepositorySnapshot, SourceFile } from "../snapshot.js";
import { addTo, columnOf, placesOfBest, relative } from "./bm25.js";
import { fileSignals, isRelated } from "./file-signals.js";
import { commentSignals, type FileLines, lineSignals, type UnitText, withComments } from "./line-signals.js";
import { matchesOf, type QueryMatches } from "./matches.js";
import type { TaskQuery } from "./query.js";
import { unitSignals } from "./unit-signals.js";
import { type Columns, type Signal, WEIGHTS, type Weights } from "./weights.js";

const LISTED_FILES = 20;
const LISTED_UNITS = 500;
/** A longer unit holds more of a fix's lines when it changes, by this power of its length. */
const LINES_BY_LENGTH = 0.2;
/** In terms. What a unit counts for besides its own. */
export const UNIT_OVERHEAD = 20;

export interface RankedFile {
  readonly file: SourceFile;
  /** Its place in the snapshot. */
  readonly at: number;
  /** None if it has changed since the snapshot. */
  readonly content: FileLines;
  readonly score: number;
  readonly parts: Readonly<Record<Signal<"file">, number>>;
}

export interface RankedUnit {
  readonly file: SourceFile;
  /** Its file's place in the snapshot, and its own among that file's units. */
  readonly at: number;
  readonly index: number;
  /** Undefined for lines outside every symbol. */
  readonly symbol: Definition | undefined;
  readonly lines: Lines;
  /** Its file's score, and the logarithm of its share of that file. */
  readonly score: number;
  /** The share of the task's changed lines that is expected in it. */
  readonly worth: number;
}

export interface Ranking {
  readonly query: TaskQuery;
  readonly matches: QueryMatches;
  readonly weights: Weights;
  readonly files: ReadonlyArray<RankedFile>;
  readonly units: ReadonlyArray<RankedUnit>;
}

const weightedSums = <Name extends string>(
  columns: Columns<Name>,
  weights: Record<NoInfer<Name>, number>,
): Float64Array => {
  const sums = new Float64Array(Records.values(columns)[0]?.length ?? 0);
  for (const [name, column] of Records.toEntries(columns)) {
    const weight = weights[name];
    for (let at = 0; at < sums.length; at++) addTo(sums, at, weight * (column[at] ?? 0));
  }
  return sums;
};

const softmax = (scores: Float64Array): Float64Array => {
  const odds = new Float64Array(scores.length);
  let [top, total] = [Number.NEGATIVE_INFINITY, 0];
  for (let at = 0; at < scores.length; at++) top = Math.max(top, scores[at] ?? 0);
  for (let at = 0; at < scores.length; at++) {
    odds[at] = Math.exp((scores[at] ?? 0) - top);
    total += odds[at] ?? 0;
  }
  return relative(odds, total);
};

const byScore = (a: { readonly score: number }, b: { readonly score: number }): number => b.score - a.score;

export const rank = (
  snapshot: RepositorySnapshot,
  history: History,
  query: TaskQuery,
  weights: Weights = WEIGHTS,
): Effect.Effect<Ranking, GitError> =>
  Effect.gen(function* () {
    const matches = matchesOf(snapshot, query);
    const columns = fileSignals(snapshot, history, matches);
    const scores = weightedSums(columns, weights.file);
    const odds = columnOf(scores.length, (at) => isRelated(columns, at) && Math.exp(scores[at] ?? 0));
    const best = placesOfBest(odds, LISTED_FILES).flatMap((at) => {
      const file = snapshot.files[at];
      return file ? [{ file, at, score: scores[at] ?? 0 }] : [];
    });
    const parsed = yield* snapshot.parsed(best.map(({ file }) => file));
    const texts = yield* snapshot.read(parsed);
    const files = best.map(({ file, at, score }, place) => ({
      file: parsed[place] ?? file,
      at,
      content: withComments(texts.get(file.path)),
      score,
      parts: Records.map(columns, (column, name) => weights.file[name] * (column[at] ?? 0)),
    }));
    const chances = softmax(Float64Array.from(files, ({ score }) => score));
    const units = files.flatMap(({ file, at, content, score }, place) => {
      const { symbols, ranges, lengths } = file.analysis;
      const shares = softmax(weightedSums(unitSignals(matches, at, file.analysis, content), weights.unit));
      const changed = shares.map((share, unit) => share * (UNIT_OVERHEAD + (lengths[unit] ?? 0)) ** LINES_BY_LENGTH);
      const total = changed.reduce((sum, one) => sum + one, 0);
      return [...symbols.map(({ lines }) => lines), ...ranges].map((lines, index) => {
        const share = shares[index] ?? 0;
        const worth = ((chances[place] ?? 0) * (changed[index] ?? 0)) / total;
        return { file, at, index, symbol: symbols[index], lines, score: score + Math.log(share), worth };
      });
    });
    return { query, matches, weights, files, units: units.sort(byScore).slice(0, LISTED_UNITS) };
  });

/** For each of a unit's own lines, its share of the unit's worth. */
export const lineChances = ({ matches, weights }: Ranking, unit: UnitText): Float64Array =>
  softmax(weightedSums(lineSignals(matches, unit), weights.line));

/** The same without reading the lines: all are alike, but for the comments. */
export const evenChances = ({ weights }: Ranking, unit: UnitText): Float64Array =>
  softmax(weightedSums(commentSignals(unit), weights.line));
