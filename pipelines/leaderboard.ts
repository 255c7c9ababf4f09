/**
 * The runs behind a leaderboard: one `eval` for each data set and backend, named `BOARD--DATASET--BACKEND`. A board
 * that is started again keeps its finished runs and resumes the one that was stopped.
 */
import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Array as Arrays, Effect } from "effect";
import { type AnalysisError, scratchFolder } from "../analysis/duckdb.js";
import { runIds } from "../analysis/history.js";
import { fileNameOf, reportPath } from "../analysis/layout.js";
import { BUILT_IN_NAMES, COMPILER, HYBRID, REPOSITORY_BACKENDS, SEARCHING_BACKENDS } from "../backends/registry.js";
import { listCached } from "../datasets/catalogue/cache.js";
import { nameOfFile } from "../datasets/reader.js";
import type { RunId } from "../schemas/evaluation/plan.js";
import { InputError } from "../schemas/input-error.js";
import { type FileError, hashText } from "../text/files.js";
import { able, backendNames, chooseBackends, probeCommands } from "./plan/backends.js";
import { sourceOf } from "./plan/choices.js";
import { findConfig } from "./plan/config.js";
import type { Request } from "./plan/plan.js";
import { type RunError, runPipeline } from "./run.js";
import { chooseRunId } from "./run-folder.js";
import { Progress } from "./runtime/runtime.js";

const SEPARATOR = "--";
const LONGEST_PART = 40;

/** A stopped run names its own id as the way to go on, so that id stands for its board. */
const boardOf = (id: string): string => id.split(SEPARATOR)[0] ?? id;

const partOfId = (name: string): string => {
  const safe = fileNameOf([name]);
  return safe.length <= LONGEST_PART ? safe : `${safe.slice(0, LONGEST_PART - 9)}.${hashText(name).slice(0, 8)}`;
};

export interface BoardRequest extends Omit<Request, "pipeline" | "keepText"> {
  readonly datasets: ReadonlyArray<string>;
  readonly backends: ReadonlyArray<string>;
}

interface Match {
  /** As they were typed. */
  readonly dataset: string;
  readonly backend: string;
  readonly name: string;
}

/** Each data set with each backend that can take it. Every outside backend is started once first, to fail early. */
const planMatches = (request: BoardRequest, id: RunId): Effect.Effect<ReadonlyArray<Match>, RunError | AnalysisError> =>
  Effect.gen(function* () {
    const config = yield* findConfig(request.config);
    const atHand = Effect.map(listCached, (all) => [
      ...Object.keys(config.datasets ?? {}),
      ...all.map((set) => set.name),
    ]);
    const datasets = Arrays.dedupe(request.datasets.length > 0 ? request.datasets : yield* atHand);
    if (datasets.length === 0)
      return yield* new InputError({
        reason: "no data set is at hand; see recallgate datasets list, or give --dataset",
      });
    const sources = yield* Effect.forEach(datasets, (typed) =>
      Effect.map(sourceOf(config, typed, request), (source) => ({ typed, ...source })),
    );

    const every = [...BUILT_IN_NAMES.filter((name) => name !== HYBRID), ...Object.keys(config.backends ?? {})];
    const names = backendNames(request.backends.length > 0 ? request.backends : every);
    const { commands } = yield* chooseBackends(config, { ...request, backends: [...names.keys()] });
    const scratch = yield* scratchFolder(join(tmpdir(), "recallgate-probes-"));
    const outside = yield* probeCommands(commands, { id, out: scratch, keepText: false });
    // Every run of repository tasks has the other built-in backend as its baseline.
    const onTasks = [...names.values()].includes(COMPILER) ? [COMPILER] : REPOSITORY_BACKENDS;
    const takers = {
      tasks: [...onTasks, ...able(outside, "compile")],
      others: [...SEARCHING_BACKENDS, ...able(outside, "search")],
    };

    const matches = sources.flatMap(({ typed: dataset, holdsTasks, path, name: set = nameOfFile(path) }, at) => {
      const isRepeat = sources.slice(0, at).some((other) => (other.name ?? nameOfFile(other.path)) === set);
      return [...names]
        .filter(([, name]) => takers[holdsTasks ? "tasks" : "others"].includes(name))
        .map(([backend, name]) => ({
          dataset,
          backend,
          name: [isRepeat ? `${set}-${at + 1}` : set, name].map(partOfId).join(SEPARATOR),
        }));
    });
    return matches.length > 0
      ? matches
      : yield* new InputError({ reason: "none of these backends takes any of these data sets" });
  }).pipe(Effect.scoped);

export const runBoard = (
  request: BoardRequest,
): Effect.Effect<{ readonly board: string; readonly ids: ReadonlyArray<RunId> }, RunError | AnalysisError, Progress> =>
  Effect.gen(function* () {
    const board = yield* chooseRunId(request.runId && boardOf(request.runId));
    const matches = yield* Effect.forEach(yield* planMatches(request, board), (match) =>
      Effect.map(chooseRunId(board + SEPARATOR + match.name), (runId) => ({ ...match, runId })),
    );
    const { note } = yield* Progress;
    for (const [at, { dataset, backend, runId }] of matches.entries()) {
      yield* note(`leaderboard ${board}: ${at + 1} of ${matches.length}`);
      yield* runPipeline({
        ...request,
        pipeline: "eval",
        keepText: false,
        datasets: [dataset],
        backends: [backend],
        runId,
      });
    }
    return { board, ids: matches.map(({ runId }) => runId) };
  });

/** The finished runs of the board `name`, or the one run of that id. */
export const finishedRunsOf = (
  out: string,
  name: string,
): Effect.Effect<ReadonlyArray<RunId>, InputError | FileError> =>
  Effect.gen(function* () {
    const finished = (yield* runIds(out)).filter((id) => existsSync(reportPath({ out, id })));
    const own = finished.filter((id) => id === name || id.startsWith(name + SEPARATOR));
    if (own.length > 0) return own;
    const boards = Arrays.dedupe(finished.filter((id) => id.includes(SEPARATOR)).map(boardOf));
    const remedy =
      boards.length > 0 ? `its leaderboards are ${boards.join(", ")}` : "name the folder of runs with --out";
    return yield* new InputError({ path: out, reason: `holds no finished run of "${name}"; ${remedy}` });
  });
