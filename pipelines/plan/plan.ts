/**
 * From what the user asked for to a plan, in two steps. `draftPlan` opens and fingerprints the inputs, which is enough
 * to tell whether a run may resume. `completePlan` reads them through and copies them into a new run. So every input is
 * checked before anything expensive runs.
 */
import { resolve } from "node:path";
import { Array as Arrays, Clock, Effect, Either, type Redacted, Stream } from "effect";
import { fileNameOf, workPath } from "../../analysis/layout.js";
import {
  BASELINE,
  BUILT_IN_BACKENDS,
  COMPILER,
  isBuiltIn,
  REPOSITORY_BACKENDS,
  TUNED,
} from "../../backends/registry.js";
import { FROZEN_SUITES } from "../../corpus-gen/suites/frozen.js";
import { findCached } from "../../datasets/catalogue/cache.js";
import { frozenDataset, normalise, openOrigin, tinyDataset } from "../../datasets/dataset.js";
import { type Dataset, nameOfFile } from "../../datasets/reader.js";
import { withTheirClones } from "../../datasets/repository-tasks.js";
import { isTiny, type Sampling, type SuiteFile } from "../../schemas/evaluation/artifact.js";
import { mayShowCases } from "../../schemas/evaluation/case-set.js";
import { type Plan, type RepositorySuite, RUN_FORMAT, type Run } from "../../schemas/evaluation/plan.js";
import type { BackendCommand } from "../../schemas/evaluation/protocol.js";
import { InputError } from "../../schemas/input-error.js";
import { RESERVED_SUITES } from "../../stages/evaluations.js";
import { isBenchmarkHost } from "../../stages/harness/environment.js";
import { drawn, lotOf, sampleNotes, sampleSuite } from "../../stages/harness/sample.js";
import { requireNewVersion } from "../../stages/harness/thresholds.js";
import { HISTORY_STAGE } from "../../stages/perf/gates.js";
import { CODING_HISTORY } from "../../stages/real/gates.js";
import { saveAsking } from "../../stages/retrieval/asking.js";
import { type FileError, makeFolder, writeJsonLines } from "../../text/files.js";
import { Progress } from "../runtime/runtime.js";
import { type AskingFlags, type AskingPlan, requireRerunnable, withAsking } from "./asking.js";
import {
  type BackendFlags,
  hashCommands,
  type ProbeError,
  probeCommands,
  requireOperations,
  searching,
} from "./backends.js";
import { claimSets, type SetExposedError, withSets } from "./case-sets.js";
import { type Choices, cachedSource, choose, type DatasetSource, type Flags, PROFILES } from "./choices.js";
import { findConfig } from "./config.js";
import { hashCode, hashFiles, hashValue } from "./fingerprints.js";
import { timesSearches } from "./needs.js";
import { pinnedRun } from "./pinned.js";
import { parseLabels, revisionOf } from "./provenance.js";
import { chooseRealData, type RealData, settleRealData } from "./real-data.js";
import { allHeldOut, HELD_OUT, type TaskFile, withShares } from "./shares.js";

interface Separated {
  readonly taskFiles: ReadonlyArray<TaskFile>;
  readonly datasets: ReadonlyArray<DatasetSource>;
  readonly backends: ReadonlyArray<string>;
}

const refuse = (path: string, reason: string): Either.Either<never, InputError> =>
  Either.left(new InputError({ path, reason }));

const taskFileOf = ({ path, name = nameOfFile(path), repos }: DatasetSource): Either.Either<TaskFile, InputError> =>
  repos === undefined
    ? refuse(path, 'holds repository tasks; give --repos DIR or "repos", with the clones at DIR/<owner>/<name>')
    : Either.right({ name, path, repos: resolve(repos) });

/**
 * Takes the repository tasks and their built-in backends out, and gives the data sets and backends that remain. The
 * `added` sets were not the user's choice, so they need not suit the backends that were.
 */
const separateTasks = (
  { sources, backends }: Choices,
  added: ReadonlyArray<DatasetSource>,
): Either.Either<Separated, InputError> => {
  const tasks = sources.filter(({ holdsTasks }) => holdsTasks);
  const datasets = sources.filter(({ holdsTasks }) => !holdsTasks);
  const others = backends.filter((name) => !REPOSITORY_BACKENDS.includes(name));
  if (datasets[0] && backends.length > 0 && others.length === 0)
    return refuse(datasets[0].path, `holds no repository tasks, which are all that ${backends[0]} takes`);
  if (tasks[0] && backends.length > 0 && others.length === backends.length && others.every(isBuiltIn))
    return refuse(tasks[0].path, `holds repository tasks, which ${others[0]} does not take; use --backend compiler`);
  const [allDatasets, allTasks] = Arrays.partition([...added, ...sources], ({ holdsTasks }) => holdsTasks);
  return Either.map(Either.all(allTasks.map(taskFileOf)), (taskFiles) => ({
    taskFiles,
    datasets: allDatasets,
    backends: others.length > 0 ? others : BUILT_IN_BACKENDS,
  }));
};

/** Checks every task and its clone, and copies the tasks into the run. */
const copyTasks = (
  { name, path, repos, runs = () => true }: TaskFile,
  run: Run,
  sample: Sampling | undefined,
): Effect.Effect<RepositorySuite, InputError | FileError> =>
  Effect.gen(function* () {
    const copy = workPath(run, "suites", `${fileNameOf([name])}.jsonl`);
    const all = [...(yield* Stream.runCollect(withTheirClones(path, repos)))];
    const tasks = all.filter(runs);
    if (tasks.length === 0) return yield* allHeldOut(name);
    const lots = sample && tasks.map((task) => ({ task, lot: lotOf(task.instance_id, sample) }));
    const asked = sample && lots && tasks.length > sample.size ? drawn(lots, sample).map(({ task }) => task) : tasks;
    const { fingerprint } = yield* writeJsonLines(copy, Stream.fromIterable(asked));
    const leftOut =
      tasks.length < all.length && mayShowCases({ suite: name }) ? { [HELD_OUT]: all.length - tasks.length } : {};
    const whole = { name, path: copy, repos, fingerprint, documents: 0, cases: tasks.length, leftOut };
    return sample && asked !== tasks ? { ...whole, ...sampleNotes(whole, sample), cases: asked.length } : whole;
  });

export interface Request extends Flags, BackendFlags, AskingFlags {
  readonly out: string;
  readonly runId?: string | undefined;
  readonly keepText: boolean;
  /** Each as `KEY=VALUE`. */
  readonly labels?: ReadonlyArray<string>;
  /** The run that gates on a drop or a rise compare with, named as for `compare`. */
  readonly reference?: string | undefined;
  /** The commit of a frozen release candidate. */
  readonly revision?: string | undefined;
  /** The address of a cluster's database. It goes into no plan or fingerprint. */
  readonly cluster?: Redacted.Redacted | undefined;
}

/** A plan whose data sets have been recognised and hashed, but not yet read through. */
export interface DraftPlan
  extends Omit<
    Plan,
    "format" | "run" | "startedAt" | "frozenSuites" | "datasets" | "repositorySuites" | "outside" | "timedHistory"
  > {
  readonly commands: ReadonlyArray<BackendCommand>;
  readonly asking: AskingPlan;
  readonly realData: RealData["asked"];
  readonly taskFiles: ReadonlyArray<TaskFile>;
  readonly frozenSuites: ReadonlyArray<Dataset>;
  readonly datasets: ReadonlyArray<Dataset>;
  readonly timedHistory: Dataset | undefined;
}

/** A data set never takes the name of another, or of a suite that a gate reads. */
const withOwnNames = <A extends { readonly name: string }>(
  datasets: ReadonlyArray<A>,
  others: ReadonlyArray<Dataset> = [],
): ReadonlyArray<A> => {
  const taken = new Set([...RESERVED_SUITES, ...others.map(({ name }) => name)]);
  return datasets.map((dataset) => {
    let name = dataset.name;
    for (let count = 2; taken.has(name); count++) name = `${dataset.name}-${count}`;
    taken.add(name);
    return { ...dataset, name };
  });
};

const hashDatasets = (datasets: ReadonlyArray<Dataset>): Effect.Effect<string, InputError> =>
  Effect.map(
    Effect.forEach(datasets, ({ files }) => hashFiles(files)),
    (hashes) => hashValue([hashes, datasets.map(({ name }) => name)]),
  );

export const draftPlan = (request: Request): Effect.Effect<DraftPlan, InputError | FileError> =>
  Effect.gen(function* () {
    const { pipeline, keepText } = request;
    const { decidesGates, optionalFamilies, ...profile } = PROFILES[pipeline];
    const timesCount = decidesGates && !optionalFamilies.includes("perf");
    const requireHostBound = profile.requireHostBound || (timesCount && (yield* isBenchmarkHost));
    const choices = yield* choose(request);
    const { scales, gates, ownGates, only, commands, thresholds } = choices;
    if (decidesGates) yield* requireNewVersion(thresholds, request.out);
    const { added, asked: realData, copies } = yield* chooseRealData(pipeline, choices);
    const { backends, ...separated } = yield* separateTasks(choices, added);
    const datasets = withOwnNames(yield* Effect.forEach(separated.datasets, openOrigin));
    const taskFiles = withOwnNames(separated.taskFiles, datasets);
    const openFrozen = isTiny(scales) ? tinyDataset : frozenDataset;
    const frozenSuites = yield* Effect.forEach(gates.length > 0 ? FROZEN_SUITES : [], openFrozen);
    const others = backends.filter((name) => name !== BASELINE && name !== TUNED);
    const subjects = others.length > 0 ? others : backends;
    const names = commands.map(({ name }) => name);
    const alone = subjects.length === names.length && !choices.backends.includes(COMPILER);
    const outside = names.length > 0 && { outside: { names, alone } };
    const policy = { thresholds, subjects, ...outside, baseline: BASELINE, optionalFamilies, requireHostBound, copies };
    const config = yield* findConfig(request.config);
    const history = timesSearches({ gates, policy }) ? yield* findCached(CODING_HISTORY) : undefined;
    const timedHistory = history && (yield* openOrigin(cachedSource(history)));
    const labels = yield* parseLabels(request.labels ?? []);
    const provenance = { ...(yield* revisionOf(config.folder)), labels };
    const reference = decidesGates && pipeline !== "bench" ? yield* pinnedRun(request, config) : undefined;
    const readings = separated.datasets.map(({ columns, protocol }) => [columns, protocol]);
    const fingerprints = {
      code: yield* hashCode,
      flags: hashValue({ pipeline, scales, gates, backends: backends.toSorted(), keepText }),
      thresholds: hashValue(thresholds),
      ...(ownGates.length > 0 && { gates: hashValue(ownGates) }),
      ...(reference && { reference: hashValue(request.reference ?? config.reference) }),
      ...(Object.keys(labels).length > 0 && { labels: hashValue(labels) }),
      ...(outside && { backends: yield* hashCommands(commands) }),
      ...Object.fromEntries(frozenSuites.map(({ name, fingerprint }) => [name, fingerprint])),
      datasets: yield* hashDatasets(datasets),
      ...(history && { [CODING_HISTORY]: history.fingerprint }),
      ...(readings.some((reading) => reading.some(Boolean)) && { readings: hashValue(readings) }),
      ...(taskFiles.length > 0 && {
        tasks: hashValue([taskFiles, yield* hashFiles(taskFiles.map(({ path }) => path))]),
      }),
    };
    const draft = { pipeline, fingerprints, scales, frozenSuites, datasets, taskFiles, backends, gates, only, policy };
    const shared = yield* withShares(
      { ...draft, ownGates, commands, realData, timedHistory, provenance, reference },
      request.revision,
    );
    return yield* withSets(yield* withAsking(shared, request), request.revision);
  });

export type PlanError = InputError | FileError | ProbeError | SetExposedError;

/** Runs before the first stage, so that a malformed data set leaves no run behind and the run id stays free. */
export const completePlan = (
  { taskFiles, commands, asking, realData, timedHistory: history, ...draft }: DraftPlan,
  run: Run,
): Effect.Effect<Plan, PlanError, Progress> =>
  Effect.gen(function* () {
    const startedAt = yield* Clock.currentTimeMillis;
    const progress = yield* Progress;
    const copy = (dataset: Dataset): Effect.Effect<SuiteFile, InputError | FileError> => {
      const path = workPath(run, "suites", `${fileNameOf([dataset.name])}.jsonl`);
      return Effect.scoped(Effect.zipRight(progress.start(`read ${dataset.name}`), normalise(dataset, path)));
    };
    yield* makeFolder(workPath(run, "suites"));
    const { sample, metrics } = asking;
    // The ledger's sets of cases are asked whole, since built-in gates read them.
    const datasets = yield* Effect.forEach(draft.datasets, (dataset) =>
      Effect.flatMap(copy(dataset), (suite) =>
        sample && !/:(regression|reseeded)$/.test(suite.name) ? sampleSuite(suite, sample) : Effect.succeed(suite),
      ),
    );
    const frozenSuites = yield* Effect.forEach(draft.frozenSuites, copy);
    // The copy that is asked its questions has all the documents too.
    const asked = realData.some(({ name }) => name === CODING_HISTORY)
      ? datasets.find(({ name }) => name === CODING_HISTORY)
      : undefined;
    const timedHistory = history && (asked ?? (yield* copy({ ...history, name: HISTORY_STAGE })));
    const repositorySuites = yield* Effect.forEach(taskFiles, (file) => copyTasks(file, run, sample));
    const outside = yield* probeCommands(commands, run);
    yield* saveAsking(run, asking);
    const claimed = { ...(yield* claimSets(draft, run)), ...(metrics.length > 0 && { metrics }) };
    const read = { datasets, frozenSuites, repositorySuites, outside, backends: searching(draft.backends, outside) };
    const planned = isTiny(draft.scales) ? { ...claimed, tiny: true as const } : claimed;
    const policy = yield* settleRealData(draft.policy, realData, [...datasets, ...repositorySuites], run);
    const plan: Plan = { ...draft, ...read, timedHistory, policy, format: RUN_FORMAT, run: planned, startedAt };
    yield* requireRerunnable(plan, asking);
    return yield* Effect.as(requireOperations(plan), plan);
  });
