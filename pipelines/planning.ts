/** From what the user asked for to a plan. Every input is checked here, before anything expensive runs. */
import { Clock, Effect, type Redacted } from "effect";
import { BASELINE, selectBackends } from "../backends/registry.js";
import { FROZEN_SUITES } from "../corpus-gen/suites/generators.js";
import type { SuiteFile } from "../schemas/evaluation/artifact.js";
import { Scale } from "../schemas/evaluation/measurement.js";
import { type PipelineName, type Plan, RUN_FORMAT, type Run } from "../schemas/evaluation/plan.js";
import { GATES_WITH_PARTS, selectGates } from "../scoring/gates/catalogue.js";
import { isBenchmarkHost } from "../stages/bench/host.js";
import { type Dataset, openDataset } from "../stages/datasets/dataset.js";
import { frozenDataset } from "../stages/datasets/frozen.js";
import { makeFolder } from "../stages/files.js";
import { fileNameOf, workPath } from "../stages/layout.js";
import { normalise } from "../stages/normalise.js";
import { readThresholds } from "../stages/thresholds.js";
import { claimSets, withSets } from "./case-sets.js";
import { hashCode, hashFiles, hashValue } from "./fingerprints.js";
import { PROFILES } from "./profiles.js";
import { Progress } from "./progress.js";
import { copyTasks, separateTasks, type TaskFile } from "./repository-suites.js";

/** An absent or empty field takes the pipeline's default. */
export interface Request {
  readonly pipeline: PipelineName;
  readonly out: string;
  readonly runId?: string | undefined;
  readonly scales?: ReadonlyArray<Scale>;
  readonly datasets?: ReadonlyArray<string>;
  readonly backends?: ReadonlyArray<string>;
  /** The folder of the clones that repository tasks are about. */
  readonly repos?: string | undefined;
  readonly only?: ReadonlyArray<string>;
  readonly thresholds?: string | undefined;
  readonly keepText: boolean;
  /** The commit of a frozen release candidate. */
  readonly revision?: string | undefined;
  /** The address of a cluster's database. It goes into no plan or fingerprint. */
  readonly cluster?: Redacted.Redacted | undefined;
}

/** A plan whose data sets have been recognised and hashed, but not yet read through. */
export interface Draft
  extends Omit<Plan, "format" | "run" | "startedAt" | "frozenSuites" | "datasets" | "repositorySuites"> {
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

const hashDatasets = (datasets: ReadonlyArray<Dataset>): Effect.Effect<string, Error> =>
  Effect.map(
    Effect.forEach(datasets, ({ files }) => hashFiles(files)),
    (hashes) => hashValue([hashes, datasets.map(({ name }) => name)]),
  );

export const draftPlan = (request: Request): Effect.Effect<Draft, Error> =>
  Effect.gen(function* () {
    const { pipeline, keepText, only = [], scales: asked = [] } = request;
    const { decidesGates, optionalFamilies, ...profile } = PROFILES[pipeline];
    const timesCount = decidesGates && !optionalFamilies.includes("perf");
    const requireHostBound = profile.requireHostBound || (timesCount && (yield* isBenchmarkHost));
    const scales = asked.length > 0 ? Scale.literals.filter((scale) => asked.includes(scale)) : profile.scales;
    const gates = decidesGates
      ? (yield* selectGates(only.length > 0 ? only : profile.prefixes)).map(({ id }) => id)
      : [];
    const separated = yield* separateTasks(request);
    const backends = yield* selectBackends(separated.backends);
    const thresholds = yield* readThresholds(request.thresholds);
    const datasets = withOwnNames(yield* Effect.forEach(new Set(separated.datasets), openDataset));
    const taskFiles = withOwnNames(separated.taskFiles, datasets);
    const frozenSuites = yield* Effect.forEach(decidesGates ? FROZEN_SUITES : [], frozenDataset);
    const others = backends.filter((name) => name !== BASELINE);
    const subjects = others.length > 0 ? others : backends;
    const policy = { thresholds, subjects, baseline: BASELINE, optionalFamilies, requireHostBound };
    const fingerprints = {
      code: yield* hashCode,
      flags: hashValue({ pipeline, scales, gates, backends: backends.toSorted(), keepText }),
      thresholds: hashValue(thresholds),
      ...Object.fromEntries(frozenSuites.map(({ name, fingerprint }) => [name, fingerprint])),
      datasets: yield* hashDatasets(datasets),
      ...(taskFiles.length > 0 && {
        tasks: hashValue([taskFiles, yield* hashFiles(taskFiles.map(({ path }) => path))]),
      }),
    };
    const draft = { pipeline, fingerprints, scales, frozenSuites, datasets, taskFiles, backends, gates, only, policy };
    return yield* withSets(draft, request.revision);
  });

/** This is no stage, so that a malformed data set leaves no run behind, and its id stays free for the mended file. */
export const completePlan = ({ taskFiles, ...draft }: Draft, run: Run): Effect.Effect<Plan, Error, Progress> =>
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
    const claimed = yield* claimSets(draft, run);
    return { ...draft, format: RUN_FORMAT, run: claimed, startedAt, datasets, frozenSuites, repositorySuites };
  });
