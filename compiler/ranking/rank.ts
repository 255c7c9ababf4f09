/** Ranks the files for a task, and then the symbols and line ranges of the best files. Ties keep the order of paths. */
import { Record as Records } from "effect";
import type { History } from "../repository/history.js";
import type { RepositorySnapshot } from "../snapshot.js";
import { matchesOf, queryOf, type TaskQuery } from "./query.js";
import { fileSignals, type ScoredFile, type Unit, unitSignals } from "./signals.js";
import { type FileSignal, WEIGHTS, type Weights } from "./weights.js";

const LISTED_FILES = 20;
const LISTED_UNITS = 60;
/** A file with none of these has nothing to do with the task, whatever else speaks for it. */
const MATCHES: ReadonlyArray<FileSignal> = ["text", "path", "mentions"];

export interface RankedUnit extends Unit {
  readonly score: number;
}

export interface Ranking {
  readonly query: TaskQuery;
  readonly files: ReadonlyArray<ScoredFile & { readonly parts: Readonly<Record<FileSignal, number>> }>;
  readonly units: ReadonlyArray<RankedUnit>;
}

const byScore = (a: { readonly score: number }, b: { readonly score: number }): number => b.score - a.score;

/** Gathers the evidence once, and ranks by any weights. */
export const ranker = (
  snapshot: RepositorySnapshot,
  history: History,
  task: string,
): ((weights: Weights) => Ranking) => {
  const query = queryOf(task);
  const matches = matchesOf(snapshot, query);
  const columns = fileSignals(snapshot, history, matches);
  return (weights) => {
    const weighted = Records.collect(columns, (name, column) => ({ column, weight: weights.file[name] }));
    const files = snapshot.files
      .map((file, at) => ({
        file,
        at,
        score: weighted.reduce((sum, { column, weight }) => sum + weight * (column[at] ?? 0), 0),
      }))
      .filter(({ at }) => MATCHES.some((name) => (columns[name][at] ?? 0) > 0))
      .sort(byScore)
      .slice(0, LISTED_FILES)
      .map((scored) => ({
        ...scored,
        parts: Records.map(columns, (column, name) => weights.file[name] * (column[scored.at] ?? 0)),
      }));
    const names = Records.keys(weights.unit);
    const units = unitSignals(files, matches)
      .map(({ file, symbol, lines, signals }) => ({
        file,
        symbol,
        lines,
        score: names.reduce((sum, name) => sum + weights.unit[name] * signals[name], 0),
      }))
      .sort(byScore)
      .slice(0, LISTED_UNITS);
    return { query, files, units };
  };
};

export const rank = (snapshot: RepositorySnapshot, history: History, task: string): Ranking =>
  ranker(snapshot, history, task)(WEIGHTS);
