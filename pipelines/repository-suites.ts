/** The part of planning that concerns repository tasks, which have backends of their own. */
import { resolve } from "node:path";
import { Effect, Either, Stream } from "effect";
import { fileNameOf, workPath } from "../analysis/layout.js";
import { BUILT_IN_BACKENDS, isBuiltIn, REPOSITORY_BACKENDS } from "../backends/registry.js";
import { nameOfFile } from "../datasets/items.js";
import { withTheirClones } from "../datasets/repository-tasks.js";
import type { RepositorySuite, Run } from "../schemas/evaluation/plan.js";
import { InputError } from "../schemas/input-error.js";
import { writeJsonLines } from "../text/files.js";
import type { Choices, Source } from "./config/choices.js";

export interface TaskFile {
  readonly name: string;
  readonly path: string;
  readonly repos: string;
}

interface Separated {
  readonly taskFiles: ReadonlyArray<TaskFile>;
  readonly datasets: ReadonlyArray<Source>;
  readonly backends: ReadonlyArray<string>;
}

const refuse = (path: string, reason: string): Either.Either<never, InputError> =>
  Either.left(new InputError({ path, reason }));

const taskFileOf = ({ path, name = nameOfFile(path), repos }: Source): Either.Either<TaskFile, InputError> =>
  repos === undefined
    ? refuse(path, 'holds repository tasks; give --repos DIR or "repos", with the clones at DIR/<owner>/<name>')
    : Either.right({ name, path, repos: resolve(repos) });

/** Takes the repository tasks and their built-in backends out, and gives the data sets and backends that remain. */
export const separateTasks = ({ sources, backends }: Choices): Either.Either<Separated, InputError> => {
  const tasks = sources.filter(({ holdsTasks }) => holdsTasks);
  const datasets = sources.filter(({ holdsTasks }) => !holdsTasks);
  const others = backends.filter((name) => !REPOSITORY_BACKENDS.includes(name));
  if (datasets[0] && backends.length > 0 && others.length === 0)
    return refuse(datasets[0].path, `holds no repository tasks, which are all that ${backends[0]} takes`);
  if (tasks[0] && backends.length > 0 && others.length === backends.length && others.every(isBuiltIn))
    return refuse(tasks[0].path, `holds repository tasks, which ${others[0]} does not take; use --backend compiler`);
  return Either.map(Either.all(tasks.map(taskFileOf)), (taskFiles) => ({
    taskFiles,
    datasets,
    backends: others.length > 0 ? others : BUILT_IN_BACKENDS,
  }));
};

/** Checks every task and its clone, and copies the tasks into the run. */
export const copyTasks = ({ name, path, repos }: TaskFile, run: Run): Effect.Effect<RepositorySuite, Error> =>
  Effect.gen(function* () {
    const copy = workPath(run, "suites", `${fileNameOf([name])}.jsonl`);
    const tasks = yield* Stream.runCollect(withTheirClones(path, repos));
    const { fingerprint } = yield* writeJsonLines(copy, Stream.fromChunk(tasks));
    return { name, path: copy, repos, fingerprint, documents: 0, cases: tasks.length, leftOut: {} };
  });
