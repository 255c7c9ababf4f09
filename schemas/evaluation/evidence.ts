/** `evidence.json`, which describes an evidence folder, and the final report on that folder. */
import { Schema } from "effect";
import { CaseSet, Exposure } from "./case-set.js";
import { GateResult, RunStatus, Thresholds } from "./gate.js";
import { RunId } from "./plan.js";

export const EVIDENCE_FORMAT = 1;

const hashes = Schema.Record({ key: Schema.String, value: Schema.String });

/** The repository under test. */
export const Candidate = Schema.Struct({
  revision: Schema.String.pipe(Schema.pattern(/^[0-9a-f]{40,64}$/)),
  clean: Schema.Literal(true),
  /** The SHA-256 of each committed lockfile, by its path. */
  lockfiles: hashes,
});
export type Candidate = typeof Candidate.Type;

const identity = {
  format: Schema.Literal(EVIDENCE_FORMAT),
  runId: RunId,
  repository: Candidate,
  /** The prefixes of the gates that the revision's own configuration requires. None: every gate. */
  required: Schema.Array(Schema.String),
  /** The version of each backend under test. Null where an outside one gives none. */
  backends: Schema.Record({ key: Schema.String, value: Schema.NullOr(Schema.String) }),
  /** Of recallgate, Node and the backends' engines, by name. */
  versions: Schema.Record({ key: Schema.String, value: Schema.String }),
  /** The version of each stored format, and of the daemon's protocol. */
  formats: Schema.Record({ key: Schema.String, value: Schema.Int }),
  schemaFingerprint: Schema.String,
  /** The frozen suites. */
  suites: Schema.Array(Schema.Struct({ name: Schema.String, fingerprint: Schema.String, exposure: Exposure })),
  sets: Schema.Array(CaseSet),
};

export const EvidenceManifest = Schema.Struct({
  ...identity,
  /** Every file of the run, by its path in the run's folder. */
  files: Schema.Record({ key: Schema.String, value: Schema.Struct({ bytes: Schema.Int, sha256: Schema.String }) }),
}).annotations({ identifier: "release evidence" });
export type EvidenceManifest = typeof EvidenceManifest.Type;

/** docs/gate/release.md defines each. */
export const Validator = Schema.Literal(
  ...(["checksum", "partial-artifact", "malformed-result", "missing-environment", "mixed-revisions"] as const),
  ...(["stale-schema", "changed-fixture", "fixture-order", "dropped-case", "score-mismatch", "retention"] as const),
  ...(["exposure", "thresholds", "selftest"] as const),
);
export type Validator = typeof Validator.Type;

export const Finding = Schema.Struct({ validator: Validator, file: Schema.String, message: Schema.String });
export type Finding = typeof Finding.Type;

export const ReleaseReport = Schema.Struct({
  ...identity,
  /** Only `pass` attests a release. */
  status: RunStatus,
  /** What is wrong with the evidence. Any of them fails the release. */
  findings: Schema.Array(Finding),
  /** Why the evidence is partial. */
  gaps: Schema.Array(Schema.String),
  thresholdVersion: Schema.NullOr(Thresholds.fields.version),
  /** The thresholds that are easier to meet than the packaged ones. */
  lowered: Schema.Array(Schema.Struct({ id: Schema.String, packaged: Schema.Number, used: Schema.Number })),
  /** Decided again from the case records and the raw timings. */
  gates: Schema.Array(GateResult),
});
export type ReleaseReport = typeof ReleaseReport.Type;
