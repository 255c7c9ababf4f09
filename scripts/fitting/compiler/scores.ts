/** Scores one issue under given weights, with the compiler's own ranking and packing and the evaluator's measures. */
import { Effect } from "effect";
import type { Cursors } from "../../../compiler/packet/cursor.js";
import { pack } from "../../../compiler/packet/pack.js";
import type { Ranking } from "../../../compiler/ranking/rank.js";
import type { CompilerError, GitError } from "../../../schemas/compiler/code.js";
import { countLines, symbolId, unseenLines } from "../../../stages/compiler/facts.js";
import { goldSymbols } from "../../../stages/compiler/repository-tasks.js";
import type { LoadedTask } from "./tasks.js";

export const RANKING_METRICS = ["file hit@1", "file recall@5", "symbol recall@8"];

const recall = (gold: ReadonlyArray<string>, found: ReadonlyArray<string>): number =>
  gold.filter((item) => found.includes(item)).length / gold.length;

/** NaN where the task has no gold of that kind. */
export const rankingScores = (
  { task, snapshot }: LoadedTask,
  { files, units }: Ranking,
): Effect.Effect<Array<number>, CompilerError> => {
  const paths = files.map(({ file }) => file.path);
  const symbols = units.flatMap(({ file: { path }, symbol }) => (symbol ? symbolId({ path, ...symbol }) : []));
  return Effect.map(goldSymbols(snapshot, task), (gold) => [
    Number(task.gold_files.includes(paths[0] ?? "")),
    recall(task.gold_files, paths.slice(0, 5)),
    recall(gold, symbols.slice(0, 8)),
  ]);
};

export const lineRecall = (
  { task: { gold_lines = {} }, snapshot, texts: lines }: LoadedTask,
  ranking: Ranking,
  budget: number,
  cursors: Cursors,
): Effect.Effect<number, GitError> =>
  Effect.gen(function* () {
    const position = { subject: "", page: 1, files: [], shown: [] };
    const nothingStored = { memories: [], withheld: [], windows: [], warnings: [] };
    const packed = yield* pack({ snapshot, ranking, position, ...nothingStored, redact: String }, budget, cursors);
    const unseen = unseenLines(gold_lines, { ...packed, files: [], symbols: [] }, { ...snapshot, lines });
    return 1 - unseen / countLines(gold_lines);
  });
