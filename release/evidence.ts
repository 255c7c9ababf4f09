/**
 * The evidence folder: a private copy of one run, laid out as an output folder so that `sql` reads it too. Its manifest
 * gives the revision, a checksum of every file, and the versions and shapes of the records. Evidence of other shapes
 * cannot be judged by this version.
 */
import { existsSync, realpathSync } from "node:fs";
import { chmod, cp, mkdir, readdir, rename, stat } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { Data, Effect, JSONSchema, Record, Schema } from "effect";
import { runPath, workPath } from "../analysis/layout.js";
import { COLUMNS } from "../analysis/tables.js";
import { STORE_FORMAT } from "../archive/store/identity.js";
import { GENERATOR_VERSION } from "../corpus-gen/corpus.js";
import { hashValue } from "../pipelines/plan/fingerprints.js";
import { PROTOCOL } from "../schemas/archive/protocol.js";
import {
  ARTIFACT_FORMAT,
  Artifact,
  LoadedStore,
  Measurements,
  RecordedResult,
} from "../schemas/evaluation/artifact.js";
import { type Candidate, EVIDENCE_FORMAT, EvidenceManifest } from "../schemas/evaluation/evidence.js";
import { type Plan, RUN_FORMAT } from "../schemas/evaluation/plan.js";
import { TableRows } from "../schemas/evaluation/records.js";
import type { Report } from "../schemas/evaluation/report.js";
import { SUITE_FORMAT } from "../schemas/evaluation/suite.js";
import { InputError } from "../schemas/input-error.js";
import { type FileError, hashFile, onDisk, remove, writeJson } from "../text/files.js";

export const FORMATS: Readonly<Record<string, number>> = {
  run: RUN_FORMAT,
  artifact: ARTIFACT_FORMAT,
  suite: SUITE_FORMAT,
  corpus: GENERATOR_VERSION,
  store: STORE_FORMAT,
  protocol: PROTOCOL,
};

/** Left out, so that an upgrade that rewords a description makes no evidence stale. */
const PROSE = new Set(["title", "description", "$schema"]);

/** Of the records from which gates are decided. It changes with any field, even where no version was raised. */
export const schemaFingerprint = (): string => {
  const records = JSONSchema.make(
    Schema.Tuple(Artifact, RecordedResult, LoadedStore, Measurements, TableRows.cases, TableRows.timings),
  );
  const { cases, timings } = Record.map(COLUMNS, (columns) => columns.map(([name, type]) => `${name} ${type}`));
  return hashValue([
    JSON.stringify(records, (key, value: unknown) => (PROSE.has(key) ? undefined : value)),
    cases,
    timings,
  ]);
};

export const MANIFEST = "evidence.json";

export const FINAL_REPORT = "release-report.json";

/** Follows the links in as much of the path as exists. */
export const realPlace = (path: string): string => {
  const absolute = resolve(path);
  const isRoot = dirname(absolute) === absolute;
  return isRoot || existsSync(absolute)
    ? realpathSync.native(absolute)
    : join(realPlace(dirname(absolute)), basename(absolute));
};

export const isWithin = (path: string, folder: string): boolean => {
  const way = relative(realPlace(folder), realPlace(path));
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
};

/** Whether writing this path would alter what is validated. */
export const isEvidence = (path: string, folder: string): boolean =>
  [MANIFEST, "runs"].some((part) => isWithin(path, join(folder, part)));

/** The run is copied to here, so that an interrupted copy leaves a folder that counts as empty. */
const DRAFT = ".draft";

/** A run cannot serve as evidence. */
export class EvidenceError extends Data.TaggedError("EvidenceError")<{ readonly message: string }> {}

/** Makes the folder, or takes an empty one, and makes it private. */
export const prepareFolder = (path: string, checkout: string, out: string): Effect.Effect<void, InputError> =>
  Effect.gen(function* () {
    const refusal = (reason: string): InputError => new InputError({ path, reason });
    if (isWithin(path, checkout))
      return yield* refusal(`lies inside the checkout ${checkout}; evidence is private, so choose a folder outside it`);
    if (isWithin(path, out) || isWithin(out, path))
      return yield* refusal(`overlaps the output folder ${out}; keep the two apart`);
    const attempt = <A>(work: () => Promise<A>): Effect.Effect<A, InputError> =>
      Effect.mapError(onDisk(work), ({ message }) => refusal(`cannot be the evidence folder (${message})`));
    const names = yield* attempt(() => mkdir(path, { recursive: true, mode: 0o700 }).then(() => readdir(path)));
    if (names.some((name) => name !== DRAFT))
      return yield* refusal("is not empty; evidence is never mixed or replaced, so choose a new folder");
    yield* attempt(() => chmod(path, 0o700));
  });

/** The paths of the files below a folder, with `/` on every platform. None if it is missing. */
export const filesIn = (folder: string): Effect.Effect<ReadonlyArray<string>> =>
  onDisk(() => readdir(folder, { recursive: true, withFileTypes: true })).pipe(
    Effect.map((entries) =>
      entries
        .filter((entry) => !entry.isDirectory())
        .map(({ parentPath, name }) => relative(folder, join(parentPath, name)).replaceAll(sep, "/"))
        .sort(),
    ),
    Effect.orElseSucceed(() => []),
  );

export const describeFile = (path: string): Effect.Effect<EvidenceManifest["files"][string], InputError | FileError> =>
  Effect.all({ bytes: onDisk(async () => (await stat(path)).size), sha256: hashFile(path) });

/** Copies a complete run into a prepared folder. With `isConfigured`, no flag chose its gates. */
export const collect = (
  folder: string,
  { plan, report }: { readonly plan: Plan; readonly report: Report },
  repository: Candidate,
  isConfigured: boolean,
): Effect.Effect<void, InputError | FileError> =>
  Effect.gen(function* () {
    const { run } = plan;
    const draft = join(folder, DRAFT);
    const copy = join(draft, run.id);
    const skipped = [workPath(run), runPath(run, "lock")];
    yield* remove(draft);
    yield* onDisk(() => cp(runPath(run), copy, { recursive: true, filter: (path) => !skipped.includes(path) }));
    const files = yield* Effect.forEach(yield* filesIn(copy), (name) =>
      Effect.map(describeFile(join(copy, name)), (file) => [name, file] as const),
    );
    const backends = plan.policy.subjects.map((name) => {
      const outside = plan.outside.find((backend) => backend.name === name);
      return [name, (outside ? outside.version : report.environment.versions.recallgate) ?? null] as const;
    });
    const evidence: EvidenceManifest = {
      format: EVIDENCE_FORMAT,
      runId: run.id,
      repository,
      backends: Object.fromEntries(backends),
      versions: report.environment.versions,
      formats: FORMATS,
      schemaFingerprint: schemaFingerprint(),
      suites: plan.frozenSuites.map(({ name, fingerprint }) => ({ name, fingerprint, exposure: "regression" })),
      required: isConfigured ? plan.only : [],
      sets: plan.sets,
      files: Object.fromEntries(files),
    };
    yield* Effect.uninterruptible(
      Effect.zipRight(
        onDisk(() => rename(draft, join(folder, "runs"))),
        writeJson(join(folder, MANIFEST), EvidenceManifest, evidence),
      ),
    );
  });
