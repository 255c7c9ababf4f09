/**
 * Fits the compiler's ranking, and judges it by leaving one repository out: `npm run fit:compiler -- TASKS REPOS [CACHE]`.
 * Writes weights.json and issue-words.json in compiler/ranking/. With `--dry-run` it only prints. A folder given as CACHE
 * makes the next fit faster.
 */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { Array as Arrays, Effect, Stream } from "effect";
import { table } from "../../../cli/table.js";
import { makeCursors } from "../../../compiler/packet/cursor.js";
import { queryOf } from "../../../compiler/ranking/query.js";
import { rank } from "../../../compiler/ranking/rank.js";
import { grammarOf } from "../../../compiler/symbols/grammars.js";
import { withTheirClones } from "../../../datasets/repository-tasks.js";
import { packagePath } from "../../../schemas/package.js";
import { type Example, exampleOf } from "./examples.js";
import { fitWeights, issueWordsOf } from "./fit.js";
import { lineRecall, RANKING_METRICS, rankingScores } from "./scores.js";
import { type LoadedTask, loadedTasks } from "./tasks.js";

const BUDGETS = [2000, 8000, 32_000];

const { positionals, values } = parseArgs({ allowPositionals: true, options: { "dry-run": { type: "boolean" } } });
const [path, repos, kept] = positionals;
if (path === undefined || repos === undefined) throw new Error("usage: TASKS REPOS [CACHE] [--dry-run]");
const cache = kept ?? mkdtempSync(join(tmpdir(), "recallgate-fit-"));

const mean = (scores: ReadonlyArray<number | undefined>): string => {
  const known = scores.flatMap((score) => (score === undefined || Number.isNaN(score) ? [] : score));
  return known.length > 0 ? (known.reduce((sum, score) => sum + score) / known.length).toFixed(3) : "-";
};

const save = (name: string, data: unknown): void =>
  writeFileSync(packagePath("compiler", "ranking", name), `${JSON.stringify(data, null, 2)}\n`);

await Effect.gen(function* () {
  const issues = [...(yield* Stream.runCollect(withTheirClones(path, repos)))];
  const issueWords = new Set(issueWordsOf(issues));
  const examples: Array<Example> = [];
  const judged: Array<LoadedTask> = [];
  for (const [repo, own] of Object.entries(Arrays.groupBy(issues, ({ repo }) => repo))) {
    const loaded = yield* loadedTasks(own, repos, cache);
    for (const one of loaded) examples.push(yield* exampleOf(one, issueWords));
    judged.push(...loaded.filter(({ isCommit }) => !isCommit));
    console.error(`${repo}: ${own.length} issues, ${loaded.length - own.length} commits`);
  }

  const weights = fitWeights(examples);
  if (!values["dry-run"]) {
    save("weights.json", weights);
    save("issue-words.json", [...issueWords]);
  }

  const rows = new Map<string, Array<ReadonlyArray<number>>>();
  for (const [repo, own] of Object.entries(Arrays.groupBy(judged, ({ task }) => task.repo))) {
    const others = examples.filter((example) => example.repo !== repo);
    const without = fitWeights(others, weights);
    const families = own.map(({ task }) => grammarOf(task.gold_files[0])?.family ?? "other");
    const [language = "other"] =
      Object.values(Arrays.groupBy(families, String)).sort((a, b) => b.length - a.length)[0] ?? [];
    for (const loaded of own) {
      const query = queryOf(loaded.task.problem_statement, issueWords);
      const ranking = yield* rank(loaded.snapshot, loaded.history, query, without);
      const recalls = yield* Effect.forEach(BUDGETS, (budget) =>
        lineRecall(loaded, ranking, budget, makeCursors(cache)),
      );
      const scores = [...(yield* rankingScores(loaded, ranking)), ...recalls];
      for (const row of ["all", language, `${language}: ${repo}`]) rows.set(row, [...(rows.get(row) ?? []), scores]);
    }
  }
  const metrics = [...RANKING_METRICS, ...BUDGETS.map((budget) => `line recall, ${budget}`)];
  console.log(
    table(
      ["left out", "tasks", ...metrics],
      [...rows]
        .sort(([a], [b]) => a.localeCompare(b))
        .map(([name, tasks]) => [name, tasks.length, ...metrics.map((_, at) => mean(tasks.map((one) => one[at])))]),
    ),
  );
}).pipe(Effect.runPromise);
if (kept === undefined) rmSync(cache, { recursive: true });
