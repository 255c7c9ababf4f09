/** Turns commits into repository tasks: the message is the task, the parent its base, and the edited source its gold. */
import { basename, dirname } from "node:path";
import { Effect, Stream } from "effect";
import { roleOf } from "../../compiler/repository/file-kinds.js";
import { findCommit, git, locate, PLAIN_DIFF } from "../../compiler/repository/git.js";
import type { CompilerError, GitError, Lines } from "../../schemas/compiler/code.js";
import type { RepositoryTask } from "../../schemas/evaluation/suite.js";
import { InputError } from "../../schemas/input-error.js";
import { type FileError, writeJsonLines } from "../../text/files.js";

const MOST_FILES = 5;
const LEAST_WORDS = 3;
const COMMITS_A_TASK = 25;
/** Their messages describe no behaviour that could lead anyone to the code. */
const CHORE =
  /^\W*(revert|merge|bump|release|version|prepare|wip|chore|style|ci|docs?|build|lint|format|fixup)\b|\b(typos?|whitespace)\b/i;
const TRAILER = /^([\w-]+-by|change-id|git-svn-id):.*$/gim;

interface MinedTasks {
  readonly tasks: number;
  /** How many were looked at. */
  readonly commits: number;
  /** What to give `eval` as `--repos`. */
  readonly repos: string;
  readonly fingerprint: string;
}

/** On the old side. An insertion counts as the line before it. */
const touchedLines = (patch: string): Array<Lines> =>
  [...patch.matchAll(/^@@ -(\d+)(?:,(\d+))? /gm)].map(([, start, count = "1"]) => {
    const first = Math.max(1, Number(start));
    return [first, first + Math.max(0, Number(count) - 1)];
  });

const goldOf = (root: string, parent: string, id: string): Effect.Effect<Record<string, Array<Lines>>, GitError> =>
  Effect.gen(function* () {
    const diff = ["--literal-pathspecs", "diff-tree", "-r", "--no-renames", ...PLAIN_DIFF];
    const edited = (yield* git(root, [...diff, "-z", "--name-only", "--diff-filter=M", parent, id])).split("\0");
    const sources = edited.filter((path) => roleOf(path, false) === "source");
    const patches = yield* Effect.forEach(sources.length > MOST_FILES ? [] : sources, (path) =>
      Effect.map(git(root, [...diff, "-U0", parent, id, "--", path]), (patch) => [path, touchedLines(patch)] as const),
    );
    return Object.fromEntries(patches.filter(([, lines]) => lines.length > 0));
  });

/** The tasks of `head` and its ancestors, the newest first, and how many commits were looked at. */
export const commitTasks = (
  root: string,
  head: string | undefined,
  limit: number,
): Effect.Effect<{ tasks: Array<RepositoryTask>; commits: number }, GitError> =>
  Effect.gen(function* () {
    const format = ["-z", "--no-merges", "--date-order", `--max-count=${limit * COMMITS_A_TASK}`, "--format=%H %P%n%B"];
    const log = head === undefined ? "" : yield* git(root, ["log", ...format, head, "--"]);
    const repo = [basename(dirname(root)), basename(root)].filter(Boolean).join("/");
    const tasks: Array<RepositoryTask> = [];
    let commits = 0;
    for (const record of log.split("\0")) {
      if (tasks.length === limit || record === "") break;
      commits++;
      const [ids = "", subject = "", ...body] = record.split("\n");
      const [id = "", parent] = ids.split(" ");
      const message = [subject, ...body].join("\n").replace(TRAILER, "").trim();
      if (!parent || CHORE.test(subject) || (message.match(/\p{sc=Han}|\p{L}{2,}/gu) ?? []).length < LEAST_WORDS)
        continue;
      const gold_lines = yield* goldOf(root, parent, id);
      const [first, ...others] = Object.keys(gold_lines);
      if (first === undefined) continue;
      const instance_id = `${repo.replace("/", "__")}-${id.slice(0, 12)}`;
      tasks.push({
        instance_id,
        repo,
        base_commit: parent,
        problem_statement: message,
        gold_files: [first, ...others],
        gold_lines,
      });
    }
    return { tasks, commits };
  });

export const mineRepository = (
  folder: string,
  output: string,
  limit: number,
): Effect.Effect<MinedTasks, CompilerError | FileError> =>
  Effect.gen(function* () {
    const repository = yield* locate(folder);
    const { root } = repository;
    const { tasks, commits } = yield* commitTasks(root, yield* findCommit(repository, "HEAD"), limit);
    if (tasks.length === 0) {
      const reason = `has no commit that edits 1 to ${MOST_FILES} source files and says why in ${LEAST_WORDS} words or more`;
      return yield* new InputError({ path: folder, reason });
    }
    const { fingerprint } = yield* writeJsonLines(output, Stream.fromIterable(tasks));
    return { tasks: tasks.length, commits, repos: dirname(dirname(root)), fingerprint };
  });
