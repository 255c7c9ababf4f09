/**
 * What a run is to do. Each choice comes from the first of these that makes it: the flags, the configuration, and the
 * pipeline's profile of defaults.
 */
import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { Effect, Either, Struct } from "effect";
import { isBuiltIn } from "../../backends/registry.js";
import { type CachedDataset, findCached, isDatasetName, listCached } from "../../datasets/catalogue/cache.js";
import { CATALOGUE, catalogueEntry, commandToGet } from "../../datasets/catalogue/catalogue.js";
import { openDataset } from "../../datasets/dataset.js";
import { holdsRepositoryTasks } from "../../datasets/repository-tasks.js";
import type { Scale } from "../../schemas/evaluation/artifact.js";
import type { OwnGate, Thresholds } from "../../schemas/evaluation/gate.js";
import type { DatasetOrigin, Reading } from "../../schemas/evaluation/origin.js";
import type { GatePolicy, PipelineName } from "../../schemas/evaluation/plan.js";
import type { BackendCommand } from "../../schemas/evaluation/protocol.js";
import { InputError, suggestion } from "../../schemas/input-error.js";
import { isErrorGate, OWN_FAMILY, ownGatesOf, sameSubject } from "../../scoring/own-gates.js";
import { selectGates } from "../../stages/evaluations.js";
import { overriding, readThresholds } from "../../stages/harness/thresholds.js";
import { chooseBackends } from "./backends.js";
import { type Configuration, findConfig, lacksMetric } from "./config.js";
import { hashValue } from "./fingerprints.js";

interface Profile extends Pick<GatePolicy, "optionalFamilies" | "requireHostBound"> {
  readonly scales: ReadonlyArray<Scale>;
  readonly decidesGates: boolean;
  /** Whether it also proves that each of its gates can fail. */
  readonly selftest: boolean;
  /** Whether damage and power loss are tried a few times, or thousands of times. */
  readonly checkSize: "sample" | "full";
  /** The prefixes of its gates, unless `--only` gives others. None: every gate. */
  readonly prefixes: ReadonlyArray<string>;
}

const FULL: Profile = {
  scales: ["10k", "100k", "1m"],
  decidesGates: true,
  selftest: false,
  checkSize: "full",
  prefixes: [],
  optionalFamilies: [],
  requireHostBound: false,
};

export const PROFILES: Readonly<Record<PipelineName, Profile>> = {
  // Timings stay out of it, so that its exit code is deterministic.
  quick: { ...FULL, scales: ["10k"], optionalFamilies: ["perf"], checkSize: "sample" },
  nightly: { ...FULL, selftest: true },
  release: { ...FULL, selftest: true, requireHostBound: true },
  // Speed counts only with the answers intact, so the suites that are planted in the corpus are gated too.
  bench: {
    ...FULL,
    scales: ["10k"],
    prefixes: ["perf.", "retrieval.exact", "retrieval.structural", "retrieval.lexical", "retrieval.chunk"],
  },
  eval: { ...FULL, scales: [], decidesGates: false },
};

/** An absent or empty field takes the configuration's value, and then the pipeline's default. */
export interface Flags {
  readonly pipeline: PipelineName;
  readonly config?: string | undefined;
  readonly scales?: ReadonlyArray<Scale>;
  /** Paths, or names of the configuration or of the cache. */
  readonly datasets?: ReadonlyArray<string>;
  readonly reading?: Reading;
  readonly backends?: ReadonlyArray<string>;
  /** The seconds that an outside backend has for an answer. */
  readonly timeout?: number | undefined;
  /** The folder of the clones that repository tasks are about. */
  readonly repos?: string | undefined;
  readonly only?: ReadonlyArray<string>;
  readonly thresholds?: string | undefined;
}

export interface DatasetSource extends DatasetOrigin {
  /** Set for a data set of the cache that is read as usual. */
  readonly cached?: CachedDataset;
  readonly repos?: string | undefined;
  readonly holdsTasks: boolean;
}

export interface Choices {
  readonly scales: ReadonlyArray<Scale>;
  readonly sources: ReadonlyArray<DatasetSource>;
  /** Built-in and outside ones, by name. Empty: the default. */
  readonly backends: ReadonlyArray<string>;
  readonly commands: ReadonlyArray<BackendCommand>;
  readonly gates: ReadonlyArray<string>;
  readonly ownGates: ReadonlyArray<OwnGate>;
  readonly only: ReadonlyArray<string>;
  readonly thresholds: Thresholds;
}

export const cachedSource = (cached: CachedDataset): DatasetSource => ({
  ...Struct.pick(cached, "name", "path", "repos", "holdsTasks"),
  cached,
});

/** Why `given`, which is no path, names no data set either. */
const notAtHand = (given: string, configured: ReadonlyArray<string>): Effect.Effect<string, InputError> =>
  Effect.map(listCached, (cached) => {
    const entry = catalogueEntry(given);
    if (entry)
      return `no such file or folder, and ${entry.name} is not in the cache; get it with ${commandToGet(entry.name)}`;
    const names = [...configured, ...[...cached, ...CATALOGUE].map(({ name }) => name)];
    return `no such file, folder or data set; ${suggestion(given, [...new Set(names)])}`;
  });

/** A path comes before a name of the cache, unless it is a folder of other things. Undefined if it is neither. */
const locateSource = (
  path: string,
  given: string,
  { protocol }: Reading,
): Effect.Effect<DatasetSource | undefined, InputError> =>
  Effect.gen(function* () {
    const found = existsSync(path) ? statSync(path) : undefined;
    const isOtherFolder = isDatasetName(given) && found?.isDirectory() && (yield* Effect.isFailure(openDataset(path)));
    const cached = found === undefined || isOtherFolder ? yield* findCached(given) : undefined;
    if (cached === undefined && (found || !isDatasetName(given)))
      return { path, holdsTasks: yield* holdsRepositoryTasks(path) };
    if (cached === undefined || protocol === undefined) return cached && cachedSource(cached);
    return { name: `${cached.name}-${protocol}`, path: cached.path, holdsTasks: cached.holdsTasks };
  });

/** `given` is a name of the configuration, a path, or a name of the cache. The flags replace what these say. */
export const sourceOf = (
  config: Configuration,
  given: string,
  { repos, reading: flagged = {} }: Pick<Flags, "repos" | "reading">,
): Effect.Effect<DatasetSource, InputError> =>
  Effect.gen(function* () {
    const entries = Object.entries(config.datasets ?? {});
    const names = entries.map(([name]) => name);
    const [name, entry] =
      entries.find(([name]) => name === given) ??
      // Under another protocol, the same files are another data set.
      entries.find(
        ([, { path, protocol }]) => protocol === flagged.protocol && resolve(config.folder, path) === resolve(given),
      ) ??
      [];
    const inFolder = (path: string | undefined): string | undefined => path && resolve(config.folder, path);
    const reading: Reading = {
      documents: flagged.documents ?? inFolder(entry?.documents),
      columns: entry?.columns ? { ...entry.columns, ...flagged.columns } : flagged.columns,
      protocol: flagged.protocol ?? entry?.protocol,
    };
    const found = yield* locateSource(inFolder(entry?.path) ?? given, entry?.path ?? given, reading);
    if (name === undefined || entry === undefined) {
      if (found === undefined) return yield* new InputError({ path: given, reason: yield* notAtHand(given, names) });
      return { ...found, ...reading, repos: repos ?? found.repos };
    }
    if (found === undefined || !existsSync(found.path)) {
      const wanted = catalogueEntry(entry.path);
      const reason = `there is no file or folder ${inFolder(entry.path)}${wanted ? `, and ${wanted.name} is not in the cache; get it with ${commandToGet(wanted.name)}` : ""}`;
      return yield* config.errorAt({ field: ["datasets", name, "path"], reason });
    }
    return { ...found, ...reading, name, repos: repos ?? inFolder(entry.repos) ?? found.repos };
  });

/** A gate on a metric that its kind of data set lacks could never be measured. */
const requireGateMetrics = (
  config: Configuration,
  sources: ReadonlyArray<DatasetSource>,
): Either.Either<unknown, InputError> =>
  Either.all(
    (config.gates ?? []).map(({ dataset, metric }, at) => {
      const source = sources.find(({ name }) => name === dataset);
      const remedy = source && lacksMetric(metric, source.holdsTasks);
      if (remedy === undefined) return Either.void;
      const reason = `${dataset} has no metric ${metric}; ${remedy}`;
      return Either.left(config.errorAt({ field: ["gates", at, "metric"], reason }));
    }),
  );

/** The version follows the values, so that a report tells changed thresholds from the packaged ones. */
const thresholdsOf = ({ thresholds: own = {} }: Configuration, file?: string): Effect.Effect<Thresholds, InputError> =>
  Effect.map(readThresholds(file), (base) => {
    if (file !== undefined || Object.keys(own).length === 0) return base;
    const version = `${base.version}+config.${hashValue({ ...base.gates, ...own }).slice(0, 8)}`;
    return overriding(base, { format: base.format, version, gates: own });
  });

/** With gates of its own and only outside backends, a configuration requires no built-in gate: most could not be measured. */
const requiredBy = ({ required, gates = [], backends = {} }: Configuration): ReadonlyArray<string> => {
  const names = [...Object.keys(backends), ...gates.map(({ backend }) => backend)];
  const builtIn = required ?? (gates.length > 0 && !names.some(isBuiltIn) ? [] : undefined);
  return builtIn === undefined ? [] : [...builtIn, OWN_FAMILY];
};

export const choose = (flags: Flags): Effect.Effect<Choices, InputError> =>
  Effect.gen(function* () {
    const { pipeline, scales = [], datasets = [], only: narrowed = [] } = flags;
    const found = yield* findConfig(flags.config);
    // The benchmarks are of the archive, on a corpus of their own.
    const config: Configuration = pipeline === "bench" ? Struct.pick(found, "folder", "errorAt", "thresholds") : found;
    const { decidesGates, prefixes, scales: usual } = PROFILES[pipeline];
    const entries = decidesGates ? (config.gates ?? []) : [];
    const { backends, commands } = yield* chooseBackends({ ...config, gates: entries }, flags);

    const only = decidesGates ? (narrowed.length > 0 ? narrowed : requiredBy(config)) : [];
    const every = entries.flatMap(ownGatesOf);
    const ownIds = [...every.map(({ id }) => id), ...(narrowed.length > 0 ? [] : [OWN_FAMILY])];
    const gates = decidesGates ? yield* selectGates(only.length > 0 ? only : prefixes, ownIds) : [];
    const asked = every.filter(
      ({ id, backend }) =>
        backends.includes(backend) && (only.length === 0 || only.some((start) => id.startsWith(start))),
    );
    // No choice of gates leaves out the error rate of what they read.
    const selected = every.filter(
      (gate) => asked.includes(gate) || (isErrorGate(gate) && asked.some((other) => sameSubject(gate, other))),
    );

    const configured =
      narrowed.length > 0 ? selected.map(({ dataset }) => dataset) : Object.keys(config.datasets ?? {});
    const all = yield* Effect.forEach(datasets.length > 0 ? datasets : new Set(configured), (given) =>
      sourceOf(config, given, flags),
    );
    // The named ones come first, so that no other takes a name that a gate reads.
    all.sort((a, b) => Number(a.name === undefined) - Number(b.name === undefined));
    const sources = [...new Map(all.map((source) => [source.name ?? resolve(source.path), source])).values()];
    yield* requireGateMetrics(config, sources);
    return {
      scales: scales.length > 0 ? scales : decidesGates ? (config.scales ?? usual) : usual,
      sources,
      backends,
      commands,
      gates: gates.map(({ id }) => id),
      ownGates: selected.filter(({ dataset }) => sources.some(({ name }) => name === dataset)),
      only,
      thresholds: yield* thresholdsOf(config, flags.thresholds),
    };
  });
