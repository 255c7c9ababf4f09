/**
 * What a run says about asking, beyond its suites and backends: the scorer of each data set, and the run whose sound
 * answers a rerun keeps. A scorer's command line may hold a secret, so this lies in a private file in the work folder.
 */
import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { Effect, Schema, Stream } from "effect";
import type { AnalysisError } from "../../analysis/duckdb.js";
import { runPath } from "../../analysis/layout.js";
import { storedCases, tableFiles } from "../../analysis/tables.js";
import type { Run } from "../../schemas/evaluation/plan.js";
import { BackendCommand } from "../../schemas/evaluation/protocol.js";
import type { TableRow } from "../../schemas/evaluation/records.js";
import type { InputError } from "../../schemas/input-error.js";
import { type FileError, onDisk, readJson } from "../../text/files.js";

const EarlierRun = Schema.Struct({ out: Schema.String, id: Schema.String });

const Asking = Schema.Struct({
  /** Each is named after its data set. */
  scorers: Schema.Array(BackendCommand),
  rerunOf: Schema.optional(EarlierRun),
});
export type Asking = typeof Asking.Type;

const pathOf = (run: Run): string => runPath(run, "work", "asking.json");

export const saveAsking = (run: Run, asking: Asking): Effect.Effect<void, FileError> =>
  onDisk(() => writeFile(pathOf(run), JSON.stringify(asking), { mode: 0o600, flush: true }));

/** A selftest's runs have no plan, and so no such file. */
export const askingOf = (run: Run): Effect.Effect<Asking, InputError> =>
  existsSync(pathOf(run)) ? readJson(pathOf(run), Asking) : Effect.succeed({ scorers: [] });

type CaseRow = TableRow<"cases">;

/** The records of a data set in an earlier run that have no error. */
export const soundRecords = (
  { out, id }: typeof EarlierRun.Type,
  { suite, backend }: Pick<CaseRow, "suite" | "backend">,
): Stream.Stream<CaseRow, FileError | AnalysisError> =>
  Stream.fromIterableEffect(onDisk(() => tableFiles(out, id, "cases"))).pipe(
    Stream.flatMap((path) => storedCases(path, { suite, backend })),
    Stream.filter(({ error, scale }) => error === null && !scale),
    Stream.filter((record) => "rules" in record || record.observed.every(({ unknownId }) => unknownId === undefined)),
    Stream.map((record) => ({ ...record, keptFrom: record.keptFrom ?? id })),
  );
