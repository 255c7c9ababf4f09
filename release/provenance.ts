/** The validators of where evidence comes from: its files, its schemas, its revision and its exposure classes. */
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { Effect } from "effect";
import { hashValue } from "../pipelines/plan/fingerprints.js";
import type { Evidence } from "../schemas/evaluation/evidence.js";
import { describeFile, filesIn, MANIFEST } from "./evidence-folder.js";
import { FORMATS, schemaFingerprint } from "./formats.js";
import { type Flag, PLAN, REPORT, type StoredRun } from "./stored-run.js";

/** What file browsers leave behind. */
const LITTER = /(^|\/)(\.DS_Store|\._[^/]*|Thumbs\.db|desktop\.ini)$/;

export const checkFiles = (folder: string, { files }: Evidence, flag: Flag): Effect.Effect<void, Error> =>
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

export const checkSchemas = (evidence: Evidence, flag: Flag): void => {
  const remedy = `validate it with recallgate ${evidence.versions.recallgate} as it then was, or run the release again`;
  const other = Object.keys({ ...FORMATS, ...evidence.formats }).filter(
    (name) => FORMATS[name] !== evidence.formats[name],
  );
  if (other.length > 0) flag("stale-schema", MANIFEST, `has other versions of ${other.join(", ")}; ${remedy}`);
  if (evidence.schemaFingerprint !== schemaFingerprint())
    flag("stale-schema", MANIFEST, `its records have other schemas than these; ${remedy}`);
};

export const checkRevisions = ({ plan, report, artifacts }: StoredRun, evidence: Evidence, flag: Flag): void => {
  const wanted = {
    revision: evidence.repository.revision,
    run: evidence.runId,
    recallgate: evidence.versions.recallgate,
  };
  const origins = [
    { file: PLAN, revision: plan.run.revision, run: plan.run.id, recallgate: wanted.recallgate },
    {
      file: REPORT,
      revision: report.fingerprints.revision,
      run: report.runId,
      recallgate: report.environment.versions.recallgate,
    },
    ...artifacts.map(({ file, revision, runId, environment }) => ({
      ...{ file, revision, run: runId },
      recallgate: environment?.versions.recallgate ?? wanted.recallgate,
    })),
  ];
  for (const origin of origins) {
    const odd = (["revision", "run", "recallgate"] as const).find((name) => origin[name] !== wanted[name]);
    if (odd)
      flag(
        "mixed-revisions",
        origin.file,
        `is of ${odd} ${origin[odd] ?? "unknown"}, and the evidence of ${wanted[odd]}`,
      );
  }
};

export const checkExposure = ({ plan, report }: StoredRun, evidence: Evidence, flag: Flag): void => {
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
