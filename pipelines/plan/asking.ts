/** Plans how cases are asked and scored: a sample of them, further metrics, scorers, and a rerun of those that erred. */
import { resolve } from "node:path";
import { Effect } from "effect";
import { namedRun } from "../../analysis/history.js";
import { reportPath, runPath } from "../../analysis/layout.js";
import { hasTable } from "../../analysis/tables.js";
import type { Sampling } from "../../schemas/evaluation/artifact.js";
import { atCutoff, METRIC_NAMES } from "../../schemas/evaluation/metric-names.js";
import { Plan, RunId } from "../../schemas/evaluation/plan.js";
import type { BackendCommand } from "../../schemas/evaluation/protocol.js";
import { Report } from "../../schemas/evaluation/report.js";
import { InputError } from "../../schemas/input-error.js";
import type { Asking } from "../../stages/retrieval/asking.js";
import { type FileError, onDisk, readJson } from "../../text/files.js";
import { hashCommands } from "./backends.js";
import { findConfig } from "./config.js";
import { hashValue } from "./fingerprints.js";

export const DEFAULT_SAMPLE_SEED = 1;

export interface AskingFlags {
  /** Beside the usual ones, and those that gates read. */
  readonly metrics?: ReadonlyArray<string>;
  /** How many cases of each data set to ask. */
  readonly sample?: number | undefined;
  readonly seed?: number | undefined;
  /** A command line that scores the cases of every data set. */
  readonly scorer?: string | undefined;
  /** The run whose cases are asked again only where they erred. */
  readonly rerunErrors?: string | undefined;
}

interface Request extends AskingFlags {
  readonly out: string;
  readonly config?: string | undefined;
  readonly revision?: string | undefined;
}

export interface AskingPlan extends Asking {
  readonly metrics: ReadonlyArray<string>;
  readonly sample: Sampling | undefined;
}

interface Planned extends Pick<Plan, "fingerprints" | "ownGates"> {
  readonly datasets: ReadonlyArray<{ readonly name: string }>;
  readonly taskFiles: ReadonlyArray<unknown>;
}

const misuseOf = (request: Request, { datasets, taskFiles }: Planned): string | undefined => {
  const { sample, seed, scorer, rerunErrors, revision } = request;
  if (seed !== undefined && sample === undefined) return "--seed chooses a sample; give its size with --sample";
  if (revision !== undefined && (sample !== undefined || rerunErrors !== undefined))
    return "a release asks every case in one run, so it takes neither --sample nor --rerun-errors";
  if (sample !== undefined && datasets.length + taskFiles.length === 0)
    return "--sample draws from data sets, and this run has none; give one with --dataset";
  if (scorer?.trim() === "") return '--scorer needs a command line, as in "python3 scorer.py"';
  if (datasets.length > 0 || (scorer === undefined && rerunErrors === undefined)) return undefined;
  return `${scorer ? "--scorer" : "--rerun-errors"} is for data sets of questions, and this run has none`;
};

const scorersOf = (request: Request, { datasets }: Planned): Effect.Effect<ReadonlyArray<BackendCommand>, InputError> =>
  Effect.map(findConfig(request.config), ({ datasets: configured = {}, folder }) =>
    datasets.flatMap(({ name }) => {
      if (request.scorer !== undefined) return [{ name, command: request.scorer, cwd: process.cwd() }];
      const command = configured[name.replace(/:held-out$/, "")]?.scorer;
      return command === undefined ? [] : [{ name, command, cwd: folder }];
    }),
  );

export const withAsking = <Draft extends Planned>(
  draft: Draft,
  request: Request,
): Effect.Effect<Draft & { readonly asking: AskingPlan }, InputError | FileError> =>
  Effect.gen(function* () {
    const misuse = misuseOf(request, draft);
    if (misuse !== undefined) return yield* new InputError({ reason: misuse });
    const named = new Set([...(request.metrics ?? []), ...draft.ownGates.map(({ metric }) => metric)]);
    const metrics = [...named].filter((name) => atCutoff(name) && !METRIC_NAMES.includes(name));
    const { sample: size, seed = DEFAULT_SAMPLE_SEED, rerunErrors } = request;
    const sample = size === undefined ? undefined : { size, seed };
    const scorers = yield* scorersOf(request, draft);
    const earlier = rerunErrors === undefined ? undefined : yield* namedRun(request.out, rerunErrors);
    const rerunOf = earlier && { out: resolve(earlier.out), id: earlier.run.runId };
    const fingerprints = {
      ...draft.fingerprints,
      ...(metrics.length > 0 && { metrics: hashValue(metrics) }),
      ...(sample && { sample: hashValue(sample) }),
      ...(scorers.length > 0 && { scorers: yield* hashCommands(scorers) }),
      ...(rerunOf && { rerun: rerunOf.id }),
    };
    return { ...draft, fingerprints, asking: { metrics, sample, scorers, rerunOf } };
  });

/** One run's figures must not mix the answers of two versions of a backend, or the grades of two scorers. */
const obstacleTo = (plan: Plan, earlier: Report): string | undefined => {
  if (earlier.format === 1) return "is of an older format, whose cases cannot be told from changed ones";
  const shared = earlier.results.filter(
    ({ suite, backend }) => plan.datasets.some(({ name }) => name === suite) && plan.backends.includes(backend),
  );
  if (shared.length === 0) return "has none of this run's data sets on any of its backends; repeat that run's flags";
  if (shared.every(({ errors, unknownIds }) => errors === 0 && unknownIds === undefined))
    return "has no case that erred";
  if (earlier.fingerprints.scorers !== plan.fingerprints.scorers) return "had another scorer";
  if (earlier.fingerprints.code !== plan.fingerprints.code) return "was made by another build of recallgate";
  const versionIn = ({ outside }: Pick<Plan, "outside">, backend: string): string =>
    outside.find(({ name }) => name === backend)?.version ?? "none";
  const other = shared.find(({ backend }) => versionIn(earlier, backend) !== versionIn(plan, backend));
  return (
    other &&
    `asked version ${versionIn(earlier, other.backend)} of ${other.backend}, which is now at ${versionIn(plan, other.backend)}`
  );
};

export const requireRerunnable = (plan: Plan, { rerunOf }: Asking): Effect.Effect<void, InputError | FileError> =>
  Effect.gen(function* () {
    if (rerunOf === undefined) return;
    const { out, id } = rerunOf;
    const place = { out, id: RunId.make(id) };
    const { run } = yield* readJson(runPath(place, "plan.json"), Plan);
    const obstacle =
      obstacleTo(plan, yield* readJson(reportPath(place), Report)) ??
      (run.keepText === plan.run.keepText ? undefined : `ran ${run.keepText ? "with" : "without"} --keep-text`) ??
      ((yield* onDisk(() => hasTable(out, id, "cases"))) ? undefined : "has no case records any more");
    if (obstacle !== undefined)
      return yield* new InputError({
        reason: `--rerun-errors: run ${id} ${obstacle}. Without the flag, every case is asked`,
      });
  });
