/**
 * Which of the ledger's case sets a nightly or release run takes, and the gates that read them. Only a release
 * candidate gets held-out sets, and it is entered in the ledger before it sees them.
 */
import { copyFile } from "node:fs/promises";
import { Data, Effect, Stream, Struct } from "effect";
import { workPath } from "../../analysis/layout.js";
import { type Dataset, headerLine } from "../../datasets/reader.js";
import { suiteDataset } from "../../datasets/suite.js";
import {
  type CaseSet,
  Exposure,
  partName,
  recordedSuite,
  SetSuite,
  setSuiteOf,
} from "../../schemas/evaluation/case-set.js";
import type { Plan, Run } from "../../schemas/evaluation/plan.js";
import type { InputError } from "../../schemas/input-error.js";
import { gatesWithIds } from "../../stages/evaluations.js";
import {
  checkedPath,
  exposureOf,
  heldOutFor,
  idOf,
  isShare,
  type LedgerEntry,
  readLedger,
  record,
  setPath,
  setsOf,
} from "../../stages/harness/ledger.js";
import { recipePath } from "../../stages/hints/cases.js";
import { type FileError, makeFolder, onDisk } from "../../text/files.js";
import { hashValue } from "./fingerprints.js";

interface Planned extends Pick<Plan, "pipeline" | "fingerprints" | "backends" | "gates" | "policy"> {
  readonly datasets: ReadonlyArray<Dataset>;
  /** The shares of its data sets. */
  readonly sets?: ReadonlyArray<CaseSet>;
}

type Sets = { readonly sets: ReadonlyArray<CaseSet> };

/** The suites with a held-out part that these gates read. */
export const setSuitesOf = (gates: ReadonlyArray<string>): ReadonlyArray<SetSuite> =>
  SetSuite.literals.filter((name) => gatesWithIds(gates).some(({ suite }) => setSuiteOf(suite) === name));

/** The ids of the gates on the sets. A release candidate has its held-out gates even where it has no set for them. */
export const partGates = (
  gates: ReadonlyArray<string>,
  sets: Sets["sets"],
  isCandidate: boolean,
): ReadonlyArray<string> =>
  gatesWithIds(gates).flatMap(({ id, suite: read }) => {
    const suite = setSuiteOf(read);
    const has = (exposure: Exposure): boolean =>
      (isCandidate && exposure === "held-out") ||
      sets.some((set) => set.suite === suite && !isShare(set) && set.exposure === exposure);
    return suite === undefined ? [] : Exposure.literals.filter(has).map((exposure) => partName(id, exposure));
  });

/** The set as a run takes it, or nothing if it stays held out. Of its `rivals`, a release candidate gets one. */
export const asTaken = (
  entry: LedgerEntry,
  rivals: ReadonlyArray<LedgerEntry>,
  revision: string | undefined,
): Sets["sets"] => {
  const exposure = exposureOf(entry, revision);
  const mayRun = exposure !== "held-out" || (revision !== undefined && entry === heldOutFor(rivals, revision));
  return mayRun ? [{ ...Struct.omit(entry, "revisions", "inspected"), exposure }] : [];
};

const chooseSets = (
  suites: ReadonlyArray<SetSuite>,
  revision: string | undefined,
): Effect.Effect<Sets["sets"], InputError> =>
  Effect.map(readLedger, (entries) =>
    entries.flatMap((entry) => {
      const own = suites.some((suite) => suite === entry.suite) ? setsOf(entries, entry.suite) : [];
      return own.includes(entry) ? asTaken(entry, own, revision) : [];
    }),
  );

/** The sets of one suite and exposure share a store. Each has projects and case ids of its own. */
const pooled = (suite: string, exposure: Exposure, sets: Sets["sets"]): Dataset => ({
  name: partName(suite, exposure),
  format: "suite",
  files: [],
  lines: Stream.concat(
    headerLine(partName(suite, exposure), "As each of its sets says."),
    Stream.flatMap(Stream.fromIterable(sets), (set) =>
      Stream.unwrap(Effect.map(suiteDataset(setPath(set)), ({ lines }) => lines)).pipe(
        Stream.filter((line) =>
          line.type === "case" ? recordedSuite(set.suite, line.tags) === suite : line.type !== "suite",
        ),
      ),
    ),
  ),
});

/** Adds the sets to a nightly or release plan. `revision` is that of a release candidate, which alone gets held-out sets. */
export const withSets = <Draft extends Planned>(
  draft: Draft,
  revision: string | undefined,
): Effect.Effect<Draft & Sets, InputError> =>
  Effect.gen(function* () {
    if (draft.pipeline !== "nightly" && draft.pipeline !== "release") return { ...draft, sets: [] };
    const sets = yield* chooseSets(setSuitesOf(draft.gates), revision);
    yield* Effect.forEach(sets, checkedPath);
    const parts = partGates(draft.gates, sets, revision !== undefined);
    const recorded = new Set(sets.flatMap(({ suite, rosters }) => (suite === "hints" ? [] : Object.keys(rosters))));
    const datasets = [...recorded].flatMap((suite) =>
      Exposure.literals.flatMap((exposure) => {
        const own = sets.filter((set) => suite in set.rosters && set.exposure === exposure);
        return own.length > 0 ? [pooled(suite, exposure, own)] : [];
      }),
    );
    const { thresholds, baseline } = draft.policy;
    const inherited = Object.entries(thresholds.gates).flatMap(([id, value]) =>
      Exposure.literals.flatMap((exposure) =>
        parts.includes(partName(id, exposure)) ? [[partName(id, exposure), value]] : [],
      ),
    );
    const needsBaseline = gatesWithIds(parts).some(({ overBaseline }) => overBaseline);
    const all = [...sets, ...(draft.sets ?? [])];
    return {
      ...draft,
      sets: all,
      gates: [...draft.gates, ...parts],
      datasets: [...datasets, ...draft.datasets],
      backends: needsBaseline ? [...new Set([...draft.backends, baseline])] : draft.backends,
      policy: {
        ...draft.policy,
        thresholds: { ...thresholds, gates: { ...Object.fromEntries(inherited), ...thresholds.gates } },
      },
      fingerprints: {
        ...draft.fingerprints,
        ...(revision && { revision }),
        ...(all.length > 0 && { sets: hashValue(all) }),
      },
    };
  });

export class SetExposedError extends Data.TaggedError("SetExposedError")<{ readonly message: string }> {}

/** Enters a release candidate in the ledger before any of its cases runs. Gives the run, with its revision. */
export const claimSets = (
  { sets, fingerprints }: Pick<Plan, "fingerprints"> & Sets,
  run: Run,
): Effect.Effect<Run & { readonly revision?: string }, InputError | FileError | SetExposedError> =>
  Effect.gen(function* () {
    yield* makeFolder(workPath(run, "suites"));
    for (const set of sets.filter(({ suite }) => suite === "hints"))
      yield* onDisk(() => copyFile(setPath(set), recipePath(run, set)));
    const { revision } = fingerprints;
    if (revision === undefined) return run;
    yield* record(sets.map(({ suite, name }) => ({ event: "ran", suite, name, revision })));
    const heldOut = sets.filter(({ exposure }) => exposure === "held-out").map(idOf);
    const taken = (yield* readLedger).find(
      (entry) => heldOut.includes(idOf(entry)) && exposureOf(entry, revision) !== "held-out",
    );
    if (taken)
      return yield* new SetExposedError({ message: `${idOf(taken)} was exposed while this run began; start it again` });
    return { ...run, revision };
  });
