/**
 * The finished runs of an output folder: which of them a run may be compared with, and which one a word on the command
 * line stands for.
 */
import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { Array as Arrays, Effect, Either, type Option, Order, Schema } from "effect";
import type { SuiteResult } from "../schemas/evaluation/artifact.js";
import { type Run, RunId } from "../schemas/evaluation/plan.js";
import { PastRun } from "../schemas/evaluation/report.js";
import { InputError } from "../schemas/input-error.js";
import { type FileError, onDisk, readJson } from "../text/files.js";
import { reportPath, runPath } from "./layout.js";

/** What a run measured, and on what. A run has this before it has a report. */
export type Measured = Pick<PastRun, "suites" | "corpora" | "results">;

export type ResultKey = Pick<SuiteResult, "suite" | "backend" | "scale">;

export const runIds = (out: string): Effect.Effect<ReadonlyArray<RunId>, FileError> =>
  onDisk(async () => {
    const folder = join(out, "runs");
    const entries = existsSync(folder) ? await readdir(folder, { withFileTypes: true }) : [];
    return entries.flatMap((entry) => (entry.isDirectory() ? [entry.name] : [])).filter(Schema.is(RunId));
  });

const newestFirst: Order.Order<PastRun> = Order.reverse(
  Order.mapInput(Order.string, ({ startedAt, runId }: PastRun) => `${startedAt} ${runId}`),
);

/** Newest first, each under the name of its folder. One damaged report must not stop every later run, so it is left out. */
export const finishedRuns = (out: string): Effect.Effect<ReadonlyArray<PastRun>, FileError> =>
  Effect.gen(function* () {
    const read = (id: RunId): Effect.Effect<Option.Option<PastRun>> =>
      Effect.option(Effect.map(readJson(reportPath({ out, id }), PastRun), (past) => ({ ...past, runId: id })));
    return Arrays.sort(Arrays.getSomes(yield* Effect.forEach(yield* runIds(out), read)), newestFirst);
  });

/** The finished runs that began before this one did, newest first. */
export const earlierRuns = (run: Run, startedAt: number): Effect.Effect<ReadonlyArray<PastRun>, FileError> =>
  Effect.map(finishedRuns(run.out), (runs) =>
    runs.filter((past) => past.runId !== run.id && Date.parse(past.startedAt) <= startedAt),
  );

export const sameKey = (a: ResultKey, b: ResultKey): boolean =>
  a.suite === b.suite && a.backend === b.backend && a.scale === b.scale;

export const nameOf = ({ suite, backend, scale }: ResultKey): string =>
  `${suite} on ${backend}${scale === null ? "" : ` at ${scale}`}`;

export const resultOf = ({ results }: Measured, key: ResultKey): SuiteResult | undefined =>
  results.find((result) => sameKey(result, key));

export const corpusChange = (before: Measured, now: Measured, { scale }: ResultKey): string | undefined => {
  const [was, is] = [before, now].map(({ corpora }) => corpora.find((corpus) => corpus.scale === scale)?.fingerprint);
  return was === is ? undefined : `the ${scale} corpus has changed`;
};

/** Why two runs did not put the same questions to the same documents, or undefined if they did. */
export const suiteChange = (before: Measured, now: Measured, key: ResultKey): string | undefined => {
  const [was, is] = [before, now].map(({ suites }) => suites.find(({ name }) => name === key.suite)?.fingerprint);
  return was === is ? corpusChange(before, now, key) : `the suite ${key.suite} has changed`;
};

/** The earlier run's result for the same suite, backend and scale, or why it has none to compare with. */
export const comparableResult = (
  before: PastRun,
  now: Measured,
  key: ResultKey,
): Either.Either<SuiteResult, string> => {
  const result = resultOf(before, key);
  if (result === undefined) return Either.left(`run ${before.runId} did not measure ${nameOf(key)}`);
  const change = suiteChange(before, now, key);
  return change === undefined ? Either.right(result) : Either.left(`${change} since run ${before.runId}`);
};

/**
 * The newest passing run of those that measured the most of `wanted`, so that a narrow run in the afternoon does not
 * take the place of last night's. `earlier` is newest first.
 */
export const lastPassingRun = (
  earlier: ReadonlyArray<PastRun>,
  wanted: ReadonlyArray<ResultKey>,
): PastRun | undefined => {
  const passed = earlier.filter(({ status }) => status === "pass");
  const shared = passed.map((past) => wanted.filter((key) => resultOf(past, key) !== undefined).length);
  return passed[shared.indexOf(Math.max(...shared))];
};

export interface NamedRun {
  readonly out: string;
  readonly run: PastRun;
}

const SUGGESTED = 5;

const open = (out: string, id: RunId): Effect.Effect<NamedRun, InputError> =>
  existsSync(reportPath({ out, id }))
    ? Effect.map(readJson(reportPath({ out, id }), PastRun), (run) => ({ out, run: { ...run, runId: id } }))
    : new InputError({ reason: `run ${id} is not finished; wait for it, or resume it with --run-id ${id}` });

/** An id, the path of a run's folder, or one of the words `latest`, `previous` and `last-passing`. */
export const namedRun = (out: string, name: string): Effect.Effect<NamedRun, InputError | FileError> =>
  Effect.gen(function* () {
    if (Schema.is(RunId)(name) && existsSync(runPath({ out, id: name }))) return yield* open(out, name);
    const folder = resolve(name);
    const id = basename(folder);
    if (basename(dirname(folder)) === "runs" && Schema.is(RunId)(id) && existsSync(folder))
      return yield* open(join(folder, "..", ".."), id);

    const runs = yield* finishedRuns(out);
    const words = new Map([
      ["latest", runs[0]],
      ["previous", runs[1]],
      ["last-passing", runs.find(({ status }) => status === "pass")],
    ]);
    const run = words.get(name);
    if (run !== undefined) return { out, run };
    const latest = runs.slice(0, SUGGESTED).map(({ runId }) => runId);
    const remedy = runs.length > 0 ? `the latest are ${latest.join(", ")}` : "name the folder of runs with --out";
    return yield* new InputError({ path: out, reason: `holds no run "${name}"; ${remedy}` });
  });
