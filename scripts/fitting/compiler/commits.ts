/**
 * Tasks mined from the commits before a repository's issues. A run of consecutive commits shares one base, the parent of
 * its oldest, so that one snapshot serves them all and its history holds none of them.
 */
import { Array as Arrays, Effect } from "effect";
import { git, PLAIN_DIFF } from "../../../compiler/repository/git.js";
import { commitTasks } from "../../../datasets/mining/repository.js";
import type { GitError, Lines } from "../../../schemas/compiler/code.js";
import type { RepositoryTask } from "../../../schemas/evaluation/suite.js";

export const MINING = { commitsARepository: 200, commitsARun: 40 };

/** Where a line of a patch's new side lies on its old side. A line that the patch wrote lies where its hunk starts. */
const lineBefore = (patch: string, line: number): number => {
  let shift = 0;
  for (const hunk of patch.matchAll(/^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? /gm)) {
    const [oldStart = 0, oldCount = 0, newStart = 0, newCount = 0] = hunk.slice(1).map((part) => Number(part ?? 1));
    if (line < newStart + Number(newCount === 0)) break;
    if (line < newStart + newCount) return Math.max(1, oldStart);
    shift += oldCount - newCount;
  }
  return line + shift;
};

/** None if the base lacks one of the task's files. */
const movedTo = (root: string, base: string, task: RepositoryTask): Effect.Effect<Array<RepositoryTask>, GitError> =>
  Effect.gen(function* () {
    const diff = ["--literal-pathspecs", "diff-tree", "-r", "-U0", "--no-renames", ...PLAIN_DIFF];
    const gold_lines: Record<string, Array<Lines>> = {};
    for (const [path, ranges] of Object.entries(task.gold_lines ?? {})) {
      const patch = yield* git(root, [...diff, base, task.base_commit, "--", path]);
      if (/^new file mode/m.test(patch)) return [];
      gold_lines[path] = ranges.map(([first, last]) => [lineBefore(patch, first), lineBefore(patch, last)]);
    }
    return [{ ...task, base_commit: base, gold_lines }];
  });

/** From the common ancestor of all the issues' base commits, backwards. */
export const earlierCommits = (
  root: string,
  issues: ReadonlyArray<RepositoryTask>,
): Effect.Effect<Array<RepositoryTask>, GitError> =>
  Effect.gen(function* () {
    const ancestor = yield* git(root, ["merge-base", "--octopus", ...issues.map(({ base_commit }) => base_commit)]);
    const { tasks } = yield* commitTasks(root, ancestor.trim(), MINING.commitsARepository);
    const moved: Array<RepositoryTask> = [];
    for (const run of Arrays.chunksOf(tasks, MINING.commitsARun))
      for (const task of run) moved.push(...(yield* movedTo(root, Arrays.lastNonEmpty(run).base_commit, task)));
    return moved;
  });
