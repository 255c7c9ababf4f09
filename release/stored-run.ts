/** Reads a finished run back without trusting it. What cannot be read becomes a finding, and the rest is still judged. */
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Effect, Either, Option, Predicate, Schema } from "effect";
import { Artifact, Environment } from "../schemas/evaluation/artifact.js";
import type { Finding, Validator } from "../schemas/evaluation/evidence.js";
import { Plan } from "../schemas/evaluation/plan.js";
import { Report } from "../schemas/evaluation/report.js";
import { inputDecoder } from "../schemas/input-error.js";
import { onDisk } from "../text/files.js";
import { decodeText } from "../text/lines.js";
import { filesIn } from "./evidence.js";

/** Records a finding. `file` is a path in the run's folder. */
export type Flag = (validator: Validator, file: string, message: string) => void;

export const findingList = (): { readonly findings: ReadonlyArray<Finding>; readonly flag: Flag } => {
  const findings: Array<Finding> = [];
  return { findings, flag: (validator, file, message) => findings.push({ validator, file, message }) };
};

interface StoredArtifact extends Omit<Artifact, "environment"> {
  readonly file: string;
  readonly environment: Environment | undefined;
}

export interface StoredRun {
  readonly folder: string;
  readonly files: ReadonlyArray<string>;
  readonly plan: Plan;
  readonly report: Report;
  readonly artifacts: ReadonlyArray<StoredArtifact>;
}

export const REPORT = "report.json";
export const PLAN = "plan.json";

const NAMED_VERSIONS = ["node", "recallgate"];

export const decodeOrFlag = <A, I>(
  schema: Schema.Schema<A, I>,
  value: unknown,
  file: string,
  flag: Flag,
): A | undefined =>
  Either.getOrElse(inputDecoder(schema)(value), ({ message }) => void flag("malformed-result", file, message));

const readValue = (folder: string, file: string, flag: Flag): Effect.Effect<Option.Option<unknown>> =>
  onDisk(() => readFile(join(folder, file))).pipe(
    Effect.flatMap((bytes) => decodeText(bytes, {})),
    Effect.flatMap(Schema.decodeUnknown(Schema.parseJson())),
    Effect.tapError(() => Effect.sync(() => flag("partial-artifact", file, "is missing, or is not whole JSON"))),
    Effect.option,
  );

const environmentOf = (value: unknown, file: string, flag: Flag): Environment | undefined => {
  const decoded = inputDecoder(Schema.Struct({ environment: Environment }))(value);
  if (Either.isLeft(decoded)) return void flag("missing-environment", file, decoded.left.message);
  const { environment } = decoded.right;
  const { os, cpu, filesystem, cores, memoryBytes, versions } = environment;
  const named = Object.fromEntries(NAMED_VERSIONS.map((name) => [`version of ${name}`, versions[name]]));
  const lacking = Object.entries({ os, cpu, filesystem, cores, memoryBytes, ...named }).filter(([, given]) => !given);
  if (lacking.length > 0) flag("missing-environment", file, `gives no ${lacking.map(([name]) => name).join(", ")}`);
  return environment;
};

const artifactOf = (value: unknown, file: string, flag: Flag): StoredArtifact | undefined => {
  const environment = environmentOf(value, file, flag);
  if (!Predicate.hasProperty(value, "result") || value.result === null)
    return void flag("partial-artifact", file, "has no result");
  const artifact = decodeOrFlag(Artifact.omit("environment"), value, file, flag);
  return artifact && { ...artifact, file, environment };
};

/** Undefined if the plan or the report is unreadable. */
export const readRun = (folder: string, flag: Flag): Effect.Effect<StoredRun | undefined> =>
  Effect.gen(function* () {
    const read = <A>(file: string, decode: (value: unknown) => A | undefined): Effect.Effect<A | undefined> =>
      Effect.map(readValue(folder, file, flag), (value) => Option.getOrUndefined(Option.map(value, decode)));
    const plan = yield* read(PLAN, (value) => decodeOrFlag(Plan, value, PLAN, flag));
    const report = yield* read(
      REPORT,
      (value) => environmentOf(value, REPORT, flag) && decodeOrFlag(Report, value, REPORT, flag),
    );
    if (plan === undefined || report === undefined) return undefined;
    const files = yield* filesIn(folder);
    const names = new Set([
      ...report.stages.map(({ key }) => `artifacts/${key}.json`),
      ...files.filter((file) => /^artifacts\/.*\.json$/.test(file)),
    ]);
    const artifacts = yield* Effect.forEach(names, (file) => read(file, (value) => artifactOf(value, file, flag)));
    return { folder, files, plan, report, artifacts: artifacts.filter(Predicate.isNotUndefined) };
  });

/** The result of the one execution of a stage for a subject. */
export const resultOf = <A, I>(
  { artifacts }: StoredRun,
  { stage, scale, backend = null }: Pick<Artifact, "stage" | "scale"> & { readonly backend?: string | null },
  schema: Schema.Schema<A, I>,
  flag: Flag,
): A | undefined => {
  const found = artifacts.find((one) => one.stage === stage && one.scale === scale && one.backend === backend);
  if (found) return decodeOrFlag(schema, found.result, found.file, flag);
  return void flag("partial-artifact", "artifacts", `has no ${[stage, backend, scale].filter(Boolean).join(" ")}`);
};
