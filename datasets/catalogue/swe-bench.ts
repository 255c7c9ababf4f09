/** Lays out repository tasks, such as SWE-bench's. As published they have no gold, only the patch that it is read from. */
import { join } from "node:path";
import { Effect, Schema, Stream } from "effect";
import { isCode } from "../../compiler/repository/file-kinds.js";
import { findCommit } from "../../compiler/repository/git.js";
import { RepositoryTask } from "../../schemas/evaluation/suite.js";
import { InputError } from "../../schemas/input-error.js";
import { writeJsonLines } from "../../text/files.js";
import { lackingClones, type Prepare, recordFiles, recordsOf } from "./preparation.js";

export const TASK_FIELDS = ["problem_statement", "base_commit"];

const PublishedTask = Schema.Struct({
  ...RepositoryTask.omit("gold_files", "gold_lines").fields,
  patch: Schema.String,
});

type LineRange = [first: number, last: number];

/**
 * By file, the lines that a patch removes or replaces, numbered as before it. An insertion counts as the line above
 * it. Files that the patch creates are left out, since nothing could have found them.
 */
export const touchedLines = (patch: string): ReadonlyMap<string, ReadonlyArray<LineRange>> => {
  const files = new Map<string, Array<LineRange>>();
  let ranges: Array<LineRange> = [];
  /** The next line of the old file, and how many lines the hunk still has of the old and of the new one. */
  let [line, oldLeft, newLeft] = [0, 0, 0];
  const touch = (at: number): void => {
    const last = ranges.at(-1);
    if (last && at <= last[1] + 1) last[1] = Math.max(at, last[1]);
    else ranges.push([at, at]);
  };
  for (const text of patch.split("\n")) {
    if (oldLeft + newLeft > 0) {
      if (text.startsWith("\\")) continue;
      if (text.startsWith("+")) touch(Math.max(1, line - 1));
      else oldLeft -= 1;
      if (text.startsWith("-")) touch(line);
      else newLeft -= 1;
      if (!text.startsWith("+")) line += 1;
      continue;
    }
    const [hunk, start, oldLines = "1", newLines = "1"] = /^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@/.exec(text) ?? [];
    // An empty range is numbered by the line above it.
    if (hunk) [line, oldLeft, newLeft] = [Number(start) + Number(oldLines === "0"), Number(oldLines), Number(newLines)];
    if (!text.startsWith("--- ")) continue;
    ranges = [];
    const path = /^--- a\/([^\t\r]+)/.exec(text)?.[1];
    if (path !== undefined) files.set(path, ranges);
  }
  return files;
};

/** Undefined if the fix changed no source file that existed. */
const withGold = (task: RepositoryTask | typeof PublishedTask.Type): RepositoryTask | undefined => {
  if (!("patch" in task)) return task;
  const { patch, ...rest } = task;
  const touched = [...touchedLines(patch)].filter(([path]) => isCode(path));
  const [first, ...others] = touched.map(([path]) => path);
  return first === undefined
    ? undefined
    : { ...rest, gold_files: [first, ...others], gold_lines: Object.fromEntries(touched) };
};

/** Joins every file of tasks. A task whose clone or commit is lacking is left out, and said to be. */
export const prepareTasks: Prepare = (supplies, folder) =>
  Effect.gen(function* () {
    const { name, paths, note } = supplies;
    const files = (yield* Effect.forEach(paths, (path) => recordFiles(path, TASK_FIELDS))).flat();
    const read = yield* Stream.fromIterable(files).pipe(
      Stream.flatMap((path) => recordsOf(path, Schema.Union(RepositoryTask, PublishedTask))),
      Stream.map(withGold),
      Stream.runCollect,
    );
    const usable = [...read].filter((task) => task !== undefined);
    if (usable.length === 0)
      return yield* new InputError({ path: paths[0], reason: `holds no tasks, with ${TASK_FIELDS.join(" and ")}` });
    if (usable.length < read.length)
      yield* note(`${name}: left out ${read.length - usable.length}: the fix changed no source file that existed`);

    // SWE-bench's subsets overlap. The order is fixed, so that the fingerprint does not depend on that of the files.
    const tasks = [...new Map(usable.map((task) => [task.instance_id, task])).values()].sort((one, other) =>
      one.instance_id < other.instance_id ? -1 : 1,
    );
    const kept: Array<RepositoryTask> = [];
    const lacking: Array<string> = [];
    for (const repo of new Set(tasks.map((task) => task.repo))) {
      const own = tasks.filter((task) => task.repo === repo);
      const clone = yield* supplies.clone(repo);
      if (clone === undefined) {
        lacking.push(repo);
        continue;
      }
      const found = yield* Effect.filter(own, (task) => Effect.map(findCommit(clone, task.base_commit), Boolean));
      kept.push(...found);
      if (found.length < own.length)
        yield* note(
          `${name}: left out ${own.length - found.length}: ${clone.root} lacks their commits; fetch all its history`,
        );
    }
    if (lacking.length > 0) {
      const error = lackingClones(supplies, lacking);
      if (kept.length === 0) return yield* error;
      const count = tasks.filter(({ repo }) => lacking.includes(repo)).length;
      yield* Effect.forEach(`${name}: left out ${count}: ${error.message}`.split("\n"), note);
    }
    if (kept.length === 0)
      return yield* new InputError({
        path: supplies.repos,
        reason: "has the commit of no task; fetch the clones' history",
      });
    yield* writeJsonLines(join(folder, `${name}.jsonl`), Stream.fromIterable(kept));
    return `${name}.jsonl`;
  });
