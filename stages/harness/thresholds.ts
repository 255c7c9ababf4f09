/**
 * Reads the thresholds: the packaged ones, and over them those of a user's file, which may name only some gates. None
 * can be made easier to meet under the same version.
 */

import { isDeepStrictEqual } from "node:util";
import { Array as Arrays, Effect, Record } from "effect";
import { finishedRuns } from "../../analysis/history.js";
import { type OwnGate, THRESHOLDS_FORMAT, Thresholds } from "../../schemas/evaluation/gate.js";
import type { Lowered, PastRun, Report } from "../../schemas/evaluation/report.js";
import { InputError } from "../../schemas/input-error.js";
import { packagePath } from "../../schemas/package.js";
import { type FileError, readJson } from "../../text/files.js";
import { GATES_WITH_PARTS } from "../evaluations.js";

const read = (path: string): Effect.Effect<Thresholds, InputError> =>
  Effect.tap(readJson(path, Thresholds, { strict: true }), ({ gates }) => {
    const unknown = Object.keys(gates).find((name) => !GATES_WITH_PARTS.some(({ id }) => id === name));
    if (unknown === undefined) return Effect.void;
    return new InputError({
      path,
      field: `gates.${unknown}`,
      reason: "is no gate; docs/reference/gates.md lists the ids",
    });
  });

const OWN_CEILING = /^own\..*\.(max|maxDrop|maxRise)$/s;

type Limits = Pick<Thresholds, "version" | "gates">;

/** Lowered means easier to meet, which for a ceiling is a higher number. */
const loweredSince = (before: Limits, fromRun: Lowered["fromRun"], now: Limits): ReadonlyArray<Lowered> =>
  Object.entries(now.gates).flatMap(([id, to]) => {
    // A gate's twin on a set of the ledger, such as `hints.max-one:held-out`, inherits its threshold.
    const from = before.gates[id] ?? before.gates[id.replace(/:[\w-]+$/, "")] ?? to;
    const isCeiling = OWN_CEILING.test(id) || GATES_WITH_PARTS.find((gate) => gate.id === id)?.comparison === "<=";
    return (isCeiling ? to > from : to < from) ? [{ id, from, to, fromVersion: before.version, fromRun }] : [];
  });

const refuseUnversioned = (
  now: Limits,
  lowered: ReadonlyArray<Lowered>,
  path?: string,
): Effect.Effect<void, InputError> => {
  const found = lowered.find(({ fromVersion }) => String(fromVersion) === String(now.version));
  if (found === undefined) return Effect.void;
  const source = found.fromRun === null ? "the packaged thresholds" : `run ${found.fromRun}`;
  const change = `the threshold of ${found.id} is ${found.to}, easier than the ${found.from} of ${source}`;
  const reason = `${change}, but the version is still ${now.version}; give the thresholds a new version`;
  return new InputError({ path, reason });
};

/** A floor that a user sets is for the user's own copy of the data, unless `own` says whose it is. */
export const overriding = (base: Thresholds, own: Thresholds): Thresholds => ({
  ...own,
  format: THRESHOLDS_FORMAT,
  gates: { ...base.gates, ...own.gates },
  copies: { ...Record.filter(base.copies ?? {}, (_, id) => !(id in own.gates)), ...own.copies },
});

export const readThresholds = (path?: string): Effect.Effect<Thresholds, InputError> =>
  Effect.gen(function* () {
    const packaged = yield* read(packagePath("fixtures", "thresholds.json"));
    if (path === undefined) return packaged;
    const own = yield* read(path);
    const merged = overriding(packaged, own);
    yield* refuseUnversioned(merged, loweredSince(packaged, null, merged), path);
    return merged;
  });

const thresholdsOf = (past: PastRun): Limits => ({ version: past.thresholdVersion, gates: past.thresholds });

/**
 * A user's file and the packaged one are versioned apart: trying a stricter copy of the packaged file must not make
 * the original count as lowered.
 */
export const requireNewVersion = (thresholds: Thresholds, out: string): Effect.Effect<void, InputError | FileError> =>
  Effect.gen(function* () {
    const packaged = yield* readThresholds();
    const isPackaged = isDeepStrictEqual(thresholds, packaged);
    const earlier = (yield* finishedRuns(out)).filter((past) => past.packagedThresholds === isPackaged);
    yield* refuseUnversioned(thresholds, [
      ...loweredSince(packaged, null, thresholds),
      ...earlier.flatMap((past) => loweredSince(thresholdsOf(past), past.runId, thresholds)),
    ]);
  });

/** What a report says of its thresholds. Each lowered one is named once, against the first of `past` that had it stricter. */
export const describeThresholds = (
  thresholds: Thresholds,
  past: ReadonlyArray<PastRun>,
  ownGates: ReadonlyArray<OwnGate> = [],
): Effect.Effect<Pick<Report, "thresholdVersion" | "thresholds" | "packagedThresholds" | "lowered">, InputError> =>
  Effect.map(readThresholds(), (packaged) => {
    const gates = { ...thresholds.gates, ...Object.fromEntries(ownGates.map(({ id, bound }) => [id, bound])) };
    const lowered = [
      ...past.flatMap((run) => loweredSince(thresholdsOf(run), run.runId, { ...thresholds, gates })),
      ...loweredSince(packaged, null, thresholds),
    ];
    return {
      thresholdVersion: thresholds.version,
      thresholds: gates,
      packagedThresholds: isDeepStrictEqual(thresholds, packaged),
      lowered: Arrays.dedupeWith(lowered, (a, b) => a.id === b.id),
    };
  });
