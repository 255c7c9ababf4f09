/**
 * From an evidence folder to the final report. It checks where the evidence comes from (its files, schemas, revision
 * and exposure classes), has the run audited, and decides the gates as a release requires them. It needs neither the
 * checkout, nor the output folder, nor the ledger.
 */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { Effect, Struct } from "effect";
import { runPath } from "../analysis/layout.js";
import { partGates, setSuitesOf } from "../pipelines/plan/case-sets.js";
import { hashValue } from "../pipelines/plan/fingerprints.js";
import { neededWork } from "../pipelines/plan/needs.js";
import { FULL_SCALES, type Measurement } from "../schemas/evaluation/artifact.js";
import { EvidenceManifest, type ReleaseReport } from "../schemas/evaluation/evidence.js";
import type { GateResult, Thresholds } from "../schemas/evaluation/gate.js";
import type { Plan } from "../schemas/evaluation/plan.js";
import { InputError } from "../schemas/input-error.js";
import { decideGates, runStatus } from "../scoring/gates.js";
import { GATES, gatesWithIds } from "../stages/evaluations.js";
import { readThresholds } from "../stages/harness/thresholds.js";
import { REHEARSED_SUITE } from "../stages/migration/gates.js";
import { type FileError, readJson } from "../text/files.js";
import { audit } from "./audit.js";
import { describeFile, FORMATS, filesIn, MANIFEST, schemaFingerprint } from "./evidence.js";
import { type Flag, findingList, PLAN, REPORT, readRun, type StoredRun } from "./stored-run.js";

/** What file browsers leave behind. */
const LITTER = /(^|\/)(\.DS_Store|\._[^/]*|Thumbs\.db|desktop\.ini)$/;

const checkFiles = (
  folder: string,
  { files }: EvidenceManifest,
  flag: Flag,
): Effect.Effect<void, InputError | FileError> =>
  Effect.gen(function* () {
    const present = (yield* filesIn(folder)).filter((file) => !LITTER.test(file));
    for (const file of Object.keys(files).filter((name) => !present.includes(name)))
      flag("partial-artifact", file, "is missing");
    for (const file of present) {
      const [listed, found] = [files[file], yield* describeFile(join(folder, file))];
      if (listed === undefined) flag("checksum", file, `is not listed in ${MANIFEST}`);
      else if (found.sha256 !== listed.sha256)
        flag("checksum", file, `has changed: it had ${listed.bytes} bytes and the SHA-256 ${listed.sha256}`);
    }
  });

const checkSchemas = (evidence: EvidenceManifest, flag: Flag): void => {
  const remedy = `validate it with recallgate ${evidence.versions.recallgate} as it then was, or run the release again`;
  const other = Object.keys({ ...FORMATS, ...evidence.formats }).filter(
    (name) => FORMATS[name] !== evidence.formats[name],
  );
  if (other.length > 0) flag("stale-schema", MANIFEST, `has other versions of ${other.join(", ")}; ${remedy}`);
  if (evidence.schemaFingerprint !== schemaFingerprint())
    flag("stale-schema", MANIFEST, `its records have other schemas than these; ${remedy}`);
};

const checkRevisions = ({ plan, report, artifacts }: StoredRun, evidence: EvidenceManifest, flag: Flag): void => {
  const { recallgate } = evidence.versions;
  const wanted = { revision: evidence.repository.revision, run: evidence.runId, recallgate };
  const check = (
    file: string,
    revision: string | undefined,
    run: string | undefined,
    version: string | undefined,
  ): void => {
    const origin = { revision, run, recallgate: version };
    const odd = (["revision", "run", "recallgate"] as const).find((name) => origin[name] !== wanted[name]);
    if (odd)
      flag("mixed-revisions", file, `is of ${odd} ${origin[odd] ?? "unknown"}, and the evidence of ${wanted[odd]}`);
  };
  check(PLAN, plan.run.revision, plan.run.id, recallgate);
  check(REPORT, report.fingerprints.revision, report.runId, report.environment.versions.recallgate);
  for (const { file, revision, runId, environment } of artifacts)
    check(file, revision, runId, environment?.versions.recallgate ?? recallgate);
};

const checkExposure = ({ plan, report }: StoredRun, evidence: EvidenceManifest, flag: Flag): void => {
  const planned = plan.sets.length > 0 ? hashValue(plan.sets) : undefined;
  if (!isDeepStrictEqual(plan.sets, evidence.sets) || report.fingerprints.sets !== planned)
    flag("exposure", MANIFEST, "its sets are not those that the run took from the ledger");
  for (const { suite, name, source, exposure } of plan.sets)
    if ((source === "reseeded") !== (exposure === "reseeded"))
      flag("exposure", PLAN, `${suite}/${name} is ${source}, and classed as ${exposure}`);
  for (const { name, fingerprint, exposure } of evidence.suites) {
    if (exposure !== "regression") flag("exposure", MANIFEST, `the frozen suite ${name} is classed as ${exposure}`);
    if (plan.frozenSuites.find((suite) => suite.name === name)?.fingerprint !== fingerprint)
      flag("changed-fixture", MANIFEST, `the run had another ${name}`);
  }
};

interface Validated {
  readonly report: ReleaseReport;
  /** Undefined if it could not be read. */
  readonly run: StoredRun | undefined;
}

/** The gates as a release requires them, whatever the flags were. A gate that runs by scale is required at every scale. */
export const releaseGates = (
  { policy, sets }: Plan,
  required: EvidenceManifest["required"],
  measurements: ReadonlyArray<Measurement>,
): ReadonlyArray<GateResult> => {
  const strict = { ...policy, optionalFamilies: [], requireHostBound: true };
  const ids = GATES.map(({ id }) => id).filter(
    (id) => required.length === 0 || required.some((start) => id.startsWith(start)),
  );
  return gatesWithIds([...ids, ...partGates(ids, sets, true)]).flatMap((gate) => {
    const rows = decideGates([gate], measurements, strict);
    const owed = rows.filter(
      ({ scale, cases }) => gate.scale === undefined && cases > 0 && (scale !== null || gate.suite === REHEARSED_SUITE),
    );
    const lacking = FULL_SCALES.flatMap((scale) =>
      decideGates([{ ...gate, scale }], [], strict).filter(
        ({ backend }) =>
          owed.some((row) => row.backend === backend) &&
          !rows.some((row) => row.backend === backend && row.scale === scale),
      ),
    );
    return [...rows, ...lacking];
  });
};

const gapsOf = ({ plan, report }: StoredRun, { required }: EvidenceManifest): ReadonlyArray<string> => {
  const needed = neededWork(plan);
  const usesScales = needed.scales.length + needed.rehearsals.length > 0;
  const scales = FULL_SCALES.filter((scale) => usesScales && !plan.scales.includes(scale));
  const bare = setSuitesOf(plan.gates).filter(
    (name) => !plan.sets.some(({ suite, exposure }) => suite === name && exposure === "held-out"),
  );
  return [
    plan.run.tiny === true && "the run was at the tiny scale of tests",
    plan.pipeline !== "release" && `the run is a ${plan.pipeline} run`,
    !isDeepStrictEqual(plan.only, required) && `the run was narrowed to ${plan.only.join(", ")}`,
    report.suites.some(({ sample }) => sample !== undefined) && "the run asked only a sample of the cases",
    scales.length > 0 && `the run left out the scales ${scales.join(", ")}`,
    bare.length > 0 && `there was no unexposed held-out set of ${bare.join(", ")}`,
    needed.selftest && !report.selftest && "the run has no selftest",
  ].filter((gap) => gap !== false);
};

const loweredOf = ({ policy: { thresholds } }: Plan, packaged: Thresholds, flag: Flag): ReleaseReport["lowered"] => {
  const lowered = gatesWithIds(Object.keys(thresholds.gates)).flatMap(({ id, comparison }) => {
    const [used, usual] = [thresholds.gates[id], packaged.gates[id] ?? packaged.gates[id.replace(/:.*/, "")]];
    if (used === undefined || usual === undefined) return [];
    return (comparison === ">=" ? used < usual : used > usual) ? [{ id, packaged: usual, used }] : [];
  });
  for (const { id, used } of String(thresholds.version) === String(packaged.version) ? lowered : [])
    flag("thresholds", PLAN, `${id} is eased to ${used} under the packaged version ${packaged.version}`);
  return lowered;
};

export const validate = (folder: string): Effect.Effect<Validated, InputError | FileError> =>
  Effect.gen(function* () {
    if (!existsSync(join(folder, MANIFEST))) {
      const reason = `holds no ${MANIFEST}; make evidence with: recallgate run release --evidence-dir DIR`;
      return yield* new InputError({ path: folder, reason });
    }
    const evidence = yield* readJson(join(folder, MANIFEST), EvidenceManifest);
    const identity = Struct.omit(evidence, "files");
    const { findings, flag } = findingList();
    const stored = runPath({ out: folder, id: evidence.runId });
    checkSchemas(evidence, flag);
    yield* checkFiles(stored, evidence, flag);
    const run = yield* readRun(stored, flag);
    if (run === undefined)
      return {
        run,
        report: { ...identity, status: "fail", findings, gaps: [], thresholdVersion: null, lowered: [], gates: [] },
      };

    checkRevisions(run, evidence, flag);
    checkExposure(run, evidence, flag);
    const uncaught = (run.report.selftest?.faults ?? [])
      .filter(({ outcome }) => outcome !== "caught")
      .map(({ gate }) => gate);
    if (uncaught.length > 0)
      flag("selftest", REPORT, `these gates were not shown able to fail: ${[...new Set(uncaught)].join(", ")}`);
    const lowered = loweredOf(run.plan, yield* readThresholds(), flag);
    const { measurements, own } = yield* audit(run, flag);
    const gates = [...releaseGates(run.plan, evidence.required, measurements), ...own];
    const gaps = gapsOf(run, evidence);
    const decided = runStatus(gates);
    const status = findings.length > 0 ? "fail" : decided === "pass" && gaps.length > 0 ? "partial" : decided;
    const thresholdVersion = run.plan.policy.thresholds.version;
    return { run, report: { ...identity, status, findings, gaps, thresholdVersion, lowered, gates } };
  });
