/** The issues and the commits before them, each with the repository as it was then. */
import { resolve } from "node:path";
import { Array as Arrays, Effect, Schema } from "effect";
import { diskCache } from "../../../compiler/cache.js";
import { locate } from "../../../compiler/repository/git.js";
import type { History } from "../../../compiler/repository/history.js";
import { analysisVersion, makeReader, type RepositorySnapshot } from "../../../compiler/snapshot.js";
import type { CompilerError } from "../../../schemas/compiler/code.js";
import { RepositoryTask } from "../../../schemas/evaluation/suite.js";
import { earlierCommits, MINING } from "./commits.js";

export interface LoadedTask {
  readonly task: RepositoryTask;
  readonly isCommit: boolean;
  readonly snapshot: RepositorySnapshot;
  readonly history: History;
  /** The lines of its gold files, by path. */
  readonly texts: ReadonlyMap<string, ReadonlyArray<string>>;
}

/** For the issues of one repository. `cache` keeps the mined commits and the files' analyses for the next fit. */
export const loadedTasks = (
  issues: Arrays.NonEmptyReadonlyArray<RepositoryTask>,
  repos: string,
  cache: string,
): Effect.Effect<Array<LoadedTask>, CompilerError> =>
  Effect.gen(function* () {
    const { repo } = issues[0];
    const repository = yield* locate(resolve(repos, repo));
    const mined = diskCache(cache, `commits ${JSON.stringify(MINING)}`, Schema.Array(RepositoryTask));
    const key = issues.map(({ base_commit }) => base_commit).join(" ");
    const commits = mined.get(key) ?? (yield* earlierCommits(repository.root, issues));
    mined.set(key, commits);
    const reader = makeReader(repository, cache, analysisVersion());
    const loaded: Array<LoadedTask> = [];
    for (const tasks of Object.values(Arrays.groupBy([...commits.toReversed(), ...issues], (one) => one.base_commit))) {
      const [snapshot, history] = yield* reader.withHistory(tasks[0].base_commit);
      const gold = new Set(tasks.flatMap(({ gold_files }) => gold_files));
      const texts = yield* snapshot.read(snapshot.files.filter(({ path }) => gold.has(path)));
      // A commit names its repository as the issues do, wherever its clone lies.
      for (const task of tasks)
        loaded.push({ task: { ...task, repo }, isCommit: !issues.includes(task), snapshot, history, texts });
    }
    return loaded;
  });
