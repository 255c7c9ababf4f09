/** From what the user asked for to a plan. Every input is checked here, before anything expensive runs. */
import { Clock, Effect, type Redacted } from "effect";
import { fileNameOf, workPath } from "../analysis/layout.js";
import { BASELINE, COMPILER } from "../backends/registry.js";
import { FROZEN_SUITES } from "../corpus-gen/suites/frozen.js";
import { type Dataset, openDataset } from "../datasets/dataset.js";
import { frozenDataset } from "../datasets/frozen.js";
import { normalise } from "../datasets/normalise.js";
import type { SuiteFile } from "../schemas/evaluation/artifact.js";
import type { BackendCommand } from "../schemas/evaluation/outside.js";
import { type Plan, RUN_FORMAT, type Run } from "../schemas/evaluation/plan.js";
import { GATES_WITH_PARTS } from "../scoring/gates/catalogue.js";
import { isBenchmarkHost } from "../stages/bench/host.js";
import { requireNewVersion } from "../stages/thresholds.js";
import { makeFolder } from "../text/files.js";
import { claimSets, withSets } from "./case-sets.js";
import { choose, type Flags, type Source } from "./config/choices.js";
import { hashCode, hashFiles, hashValue } from "./fingerprints.js";
import { hashCommands, probeCommands, refuseIdle, searching } from "./outside-backends.js";
import { PROFILES } from "./profiles.js";
import { Progress } from "./progress.js";
import { copyTasks, separateTasks, type TaskFile } from "./repository-suites.js";

export interface Request extends Flags {
  readonly out: string;
  readonly runId?: string | undefined;
  readonly keepText: boolean;
  /** The commit of a frozen release candidate. */
  readonly revision?: string | undefined;
  /** The address of a cluster's database. It goes into no plan or fingerprint. */
  readonly cluster?: Redacted.Redacted | undefined;
}

/** A plan whose data sets have been recognised and hashed, but not yet read through. */
export interface Draft
  extends Omit<Plan, "format" | "run" | "startedAt" | "frozenSuites" | "datasets" | "repositorySuites" | "outside"> {
  readonly commands: ReadonlyArray<BackendCommand>;
  readonly taskFiles: ReadonlyArray<TaskFile>;
  readonly frozenSuites: ReadonlyArray<Dataset>;
  readonly datasets: ReadonlyArray<Dataset>;
}

/** A data set never takes the name of another, or of a suite that a gate reads. */
const withOwnNames = <A extends { readonly name: string }>(
  datasets: ReadonlyArray<A>,
  others: ReadonlyArray<Dataset> = [],
): ReadonlyArray<A> => {
  const taken = new Set([...GATES_WITH_PARTS.map(({ suite }) => suite), ...others.map(({ name }) => name)]);
  return datasets.map((dataset) => {
    let name = dataset.name;
    for (let count = 2; taken.has(name); count++) name = `${dataset.name}-${count}`;
    taken.add(name);
    return { ...dataset, name };
  });
};

const openSource = ({ path, name }: Source): Effect.Effect<Dataset, Error> =>
  Effect.map(openDataset(path), (dataset) => ({ ...dataset, name: name ?? dataset.name }));

const hashDatasets = (datasets: ReadonlyArray<Dataset>): Effect.Effect<string, Error> =>
  Effect.map(
    Effect.forEach(datasets, ({ files }) => hashFiles(files)),
    (hashes) => hashValue([hashes, datasets.map(({ name }) => name)]),
  );

export const draftPlan = (request: Request): Effect.Effect<Draft, Error> =>
  Effect.gen(function* () {
    const { pipeline, keepText } = request;
    const { decidesGates, optionalFamilies, ...profile } = PROFILES[pipeline];
    const timesCount = decidesGates && !optionalFamilies.includes("perf");
    const requireHostBound = profile.requireHostBound || (timesCount && (yield* isBenchmarkHost));
    const choices = yield* choose(request);
    const { scales, gates, ownGates, only, commands, thresholds } = choices;
    if (decidesGates) yield* requireNewVersion(thresholds, request.out);
    const { backends, ...separated } = yield* separateTasks(choices);
    const datasets = withOwnNames(yield* Effect.forEach(separated.datasets, openSource));
    const taskFiles = withOwnNames(separated.taskFiles, datasets);
    const frozenSuites = yield* Effect.forEach(gates.length > 0 ? FROZEN_SUITES : [], frozenDataset);
    const others = backends.filter((name) => name !== BASELINE);
    const subjects = others.length > 0 ? others : backends;
    const names = commands.map(({ name }) => name);
    const alone = subjects.length === names.length && !choices.backends.includes(COMPILER);
    const outside = names.length > 0 && { outside: { names, alone } };
    const policy = { thresholds, subjects, ...outside, baseline: BASELINE, optionalFamilies, requireHostBound };
    const fingerprints = {
      code: yield* hashCode,
      flags: hashValue({ pipeline, scales, gates, backends: backends.toSorted(), keepText }),
      thresholds: hashValue(thresholds),
      ...(ownGates.length > 0 && { gates: hashValue(ownGates) }),
      ...(outside && { backends: yield* hashCommands(commands) }),
      ...Object.fromEntries(frozenSuites.map(({ name, fingerprint }) => [name, fingerprint])),
      datasets: yield* hashDatasets(datasets),
      ...(taskFiles.length > 0 && {
        tasks: hashValue([taskFiles, yield* hashFiles(taskFiles.map(({ path }) => path))]),
      }),
    };
    const draft = { pipeline, fingerprints, scales, frozenSuites, datasets, taskFiles, backends, gates, only, policy };
    return yield* withSets({ ...draft, ownGates, commands }, request.revision);
  });

/** This is no stage, so that a malformed data set leaves no run behind, and its id stays free for the mended file. */
export const completePlan = (
  { taskFiles, commands, ...draft }: Draft,
  run: Run,
): Effect.Effect<Plan, Error, Progress> =>
  Effect.gen(function* () {
    const startedAt = yield* Clock.currentTimeMillis;
    const progress = yield* Progress;
    const copy = (dataset: Dataset): Effect.Effect<SuiteFile, Error> => {
      const path = workPath(run, "suites", `${fileNameOf([dataset.name])}.jsonl`);
      return Effect.scoped(Effect.zipRight(progress.start(`read ${dataset.name}`), normalise(dataset, path)));
    };
    yield* makeFolder(workPath(run, "suites"));
    const datasets = yield* Effect.forEach(draft.datasets, copy);
    const frozenSuites = yield* Effect.forEach(draft.frozenSuites, copy);
    const repositorySuites = yield* Effect.forEach(taskFiles, (file) => copyTasks(file, run));
    const outside = yield* probeCommands(commands, run);
    const claimed = yield* claimSets(draft, run);
    const read = { datasets, frozenSuites, repositorySuites, outside, backends: searching(draft.backends, outside) };
    const plan: Plan = { ...draft, ...read, format: RUN_FORMAT, run: claimed, startedAt };
    return yield* Effect.as(refuseIdle(plan), plan);
  });
