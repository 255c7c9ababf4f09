/** What each ranking signal adds on repository tasks: `npm run bench:compiler-signals -- TASKS REPOS [CACHE]`. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Effect, Record as Records, Stream } from "effect";
import { wholeFileBm25 } from "../backends/repository.js";
import { table } from "../cli/table.js";
import { type Ranking, ranker } from "../compiler/ranking/rank.js";
import { WEIGHTS, type Weights } from "../compiler/ranking/weights.js";
import { locate } from "../compiler/repository/git.js";
import { analysisVersion, makeReader, type RepositoryReader } from "../compiler/snapshot.js";
import { cloneOf, withTheirClones } from "../datasets/repository-tasks.js";
import { symbolId } from "../stages/compiler/facts.js";
import { goldSymbols } from "../stages/compiler/repository-tasks.js";

const [path, repos, kept] = process.argv.slice(2);
if (path === undefined || repos === undefined) throw new Error("usage: TASKS REPOS [CACHE]");
const cache = kept ?? mkdtempSync(join(tmpdir(), "recallgate-signals-"));

const VARIANTS: ReadonlyArray<readonly [string, Weights]> = [
  ["every signal", WEIGHTS],
  ...Records.keys(WEIGHTS.file).map(
    (name) => [`no file ${name}`, { ...WEIGHTS, file: { ...WEIGHTS.file, [name]: 0 } }] as const,
  ),
  ...Records.keys(WEIGHTS.unit).map(
    (name) => [`no symbol ${name}`, { ...WEIGHTS, unit: { ...WEIGHTS.unit, [name]: 0 } }] as const,
  ),
];

const recall = (gold: ReadonlyArray<string>, found: ReadonlyArray<string>): number =>
  gold.filter((item) => found.includes(item)).length / gold.length;

const symbolsOf = ({ units }: Ranking): Array<string> =>
  units.flatMap(({ file, symbol }) => (symbol ? [symbolId({ ...file, ...symbol })] : []));

/** For each row of the table, each task's three scores. A task without gold symbols has NaN for the last. */
const rows = new Map<string, Array<ReadonlyArray<number>>>();
const readers = new Map<string, RepositoryReader>();

await Stream.runForEach(withTheirClones(path, repos), (task) =>
  Effect.gen(function* () {
    const reader = readers.get(task.repo) ?? makeReader(yield* locate(cloneOf(repos, task)), cache, analysisVersion());
    readers.set(task.repo, reader);
    const snapshot = yield* reader.snapshot(task.base_commit);
    const rank = ranker(snapshot, yield* reader.history(snapshot.commit), task.problem_statement);
    const gold = goldSymbols(snapshot, task);
    const score = (row: string, files: ReadonlyArray<string>, symbols?: ReadonlyArray<string>): void => {
      const hit = Number(task.gold_files.includes(files[0] ?? ""));
      rows.set(row, [
        ...(rows.get(row) ?? []),
        [hit, recall(task.gold_files, files.slice(0, 5)), symbols ? recall(gold, symbols.slice(0, 8)) : Number.NaN],
      ]);
    };
    for (const [name, weights] of VARIANTS) {
      const ranking = rank(weights);
      for (const row of weights === WEIGHTS ? [name, task.repo] : [name])
        score(
          row,
          ranking.files.map(({ file }) => file.path),
          symbolsOf(ranking),
        );
    }
    const baseline = wholeFileBm25(snapshot, task.problem_statement);
    for (const row of ["BM25", `BM25, ${task.repo}`]) score(row, baseline);
  }),
).pipe(Effect.runPromise);

const mean = (values: ReadonlyArray<number | undefined>): string => {
  const known = values.flatMap((value) => (value === undefined || Number.isNaN(value) ? [] : [value]));
  return known.length > 0 ? (known.reduce((sum, value) => sum + value) / known.length).toFixed(3) : "-";
};
console.log(
  table(
    ["", "tasks", "file hit@1", "file recall@5", "symbol recall@8"],
    [...rows].map(([name, tasks]) => [
      name,
      tasks.length,
      ...[0, 1, 2].map((at) => mean(tasks.map((scores) => scores[at]))),
    ]),
  ),
);
if (kept === undefined) rmSync(cache, { recursive: true });
