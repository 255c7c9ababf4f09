/** The part of planning that concerns repository tasks, which have backends of their own. */
import { resolve } from "node:path";
import { Effect, Stream } from "effect";
import { REPOSITORY_BACKENDS } from "../backends/registry.js";
import type { RepositorySuite, Run } from "../schemas/evaluation/plan.js";
import { InputError } from "../schemas/input-error.js";
import { nameOfFile } from "../stages/datasets/items.js";
import { holdsRepositoryTasks, withTheirClones } from "../stages/datasets/repository-tasks.js";
import { writeJsonLines } from "../stages/files.js";
import { fileNameOf, workPath } from "../stages/layout.js";

export interface TaskFile {
  readonly name: string;
  readonly path: string;
  readonly repos: string;
}

interface Asked {
  readonly datasets?: ReadonlyArray<string>;
  readonly backends?: ReadonlyArray<string>;
  readonly repos?: string | undefined;
}

/** Takes the repository tasks and their backends out of a request, and gives the data sets and backends that remain. */
export const separateTasks = ({
  datasets = [],
  backends = [],
  repos,
}: Asked): Effect.Effect<
  {
    readonly taskFiles: ReadonlyArray<TaskFile>;
    readonly datasets: ReadonlyArray<string>;
    readonly backends: ReadonlyArray<string>;
  },
  InputError
> =>
  Effect.gen(function* () {
    const paths = yield* Effect.filter(new Set(datasets), holdsRepositoryTasks);
    const rest = datasets.filter((path) => !paths.includes(path));
    const others = backends.filter((name) => !REPOSITORY_BACKENDS.includes(name));
    const [[path], [other]] = [paths, rest];
    if (other !== undefined && backends.length > 0 && others.length === 0) {
      return yield* new InputError({
        path: other,
        reason: `holds no repository tasks, which are all that ${backends[0]} takes`,
      });
    }
    if (path === undefined) return { taskFiles: [], datasets: rest, backends: others };
    if (backends.length > 0 && others.length === backends.length) {
      return yield* new InputError({
        path,
        reason: `holds repository tasks, which ${others[0]} does not take; use --backend compiler`,
      });
    }
    if (repos === undefined) {
      return yield* new InputError({
        path,
        reason: "holds repository tasks; give --repos DIR, with the clones at DIR/<owner>/<name>",
      });
    }
    return {
      taskFiles: paths.map((path) => ({ name: nameOfFile(path), path, repos: resolve(repos) })),
      datasets: rest,
      backends: others,
    };
  });

/** Checks every task and its clone, and copies the tasks into the run. */
export const copyTasks = ({ name, path, repos }: TaskFile, run: Run): Effect.Effect<RepositorySuite, Error> =>
  Effect.gen(function* () {
    const copy = workPath(run, "suites", `${fileNameOf([name])}.jsonl`);
    const tasks = yield* Stream.runCollect(withTheirClones(path, repos));
    const { fingerprint } = yield* writeJsonLines(copy, Stream.fromChunk(tasks));
    return { name, path: copy, repos, fingerprint, documents: 0, cases: tasks.length, leftOut: {} };
  });
