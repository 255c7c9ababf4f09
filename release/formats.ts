/** The versions and the shapes of what evidence is made of. Evidence of other shapes cannot be judged here. */
import { JSONSchema, Record, Schema } from "effect";
import { COLUMNS } from "../analysis/columns.js";
import { STORE_FORMAT } from "../archive/store/identity.js";
import { GENERATOR_VERSION } from "../corpus-gen/corpus.js";
import { hashValue } from "../pipelines/plan/fingerprints.js";
import { PROTOCOL } from "../schemas/archive/protocol.js";
import { ARTIFACT_FORMAT, Artifact, Evaluation, LoadedStore, Measurements } from "../schemas/evaluation/artifact.js";
import { RUN_FORMAT } from "../schemas/evaluation/plan.js";
import { SUITE_FORMAT } from "../schemas/evaluation/suite.js";
import { TableRows } from "../schemas/evaluation/tables.js";

export const FORMATS: Readonly<Record<string, number>> = {
  ...{ run: RUN_FORMAT, artifact: ARTIFACT_FORMAT, suite: SUITE_FORMAT, corpus: GENERATOR_VERSION },
  ...{ store: STORE_FORMAT, protocol: PROTOCOL },
};

/** Left out, so that an upgrade that rewords a description makes no evidence stale. */
const PROSE = new Set(["title", "description", "$schema"]);

/** Of the records from which gates are decided. It changes with any field, even where no version was raised. */
export const schemaFingerprint = (): string => {
  const records = JSONSchema.make(
    Schema.Tuple(Artifact, Evaluation, LoadedStore, Measurements, TableRows.cases, TableRows.timings),
  );
  const { cases, timings } = Record.map(COLUMNS, (columns) => columns.map(([name, type]) => `${name} ${type}`));
  return hashValue([
    JSON.stringify(records, (key, value: unknown) => (PROSE.has(key) ? undefined : value)),
    cases,
    timings,
  ]);
};
