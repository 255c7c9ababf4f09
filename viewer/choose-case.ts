/** Which records `explain` shows for the words that it was given, and in which order. */
import { Array as Arrays, Effect } from "effect";
import type { AnalysisError } from "../analysis/duckdb.js";
import { finishedRuns, type NamedRun } from "../analysis/history.js";
import { requireFolder } from "../analysis/query.js";
import { hasTable } from "../analysis/tables.js";
import { Scale } from "../schemas/evaluation/artifact.js";
import { InputError } from "../schemas/input-error.js";
import { type FileError, onDisk } from "../text/files.js";
import type { RecordReader, StoredCase } from "./records.js";

export interface ChosenRun extends NamedRun {
  readonly backend?: string | undefined;
}

export interface CaseRequest {
  readonly out: string;
  readonly caseId: string;
  /** None, one, or the earlier and the later. */
  readonly runs: ReadonlyArray<ChosenRun>;
  readonly suite?: string | undefined;
  readonly backend?: string | undefined;
  readonly scale?: Scale | undefined;
}

export interface ChosenCase {
  /** Each two that follow each other are shown side by side. */
  readonly cases: Arrays.NonEmptyReadonlyArray<StoredCase>;
  readonly notes: ReadonlyArray<string>;
}

type ChoiceError = InputError | AnalysisError | FileError;

const LISTING = "recallgate sql failing-cases and recallgate view list the cases";

const lacking = ({ out, run }: NamedRun, caseId: string): Effect.Effect<string, FileError> =>
  Effect.map(
    onDisk(() => hasTable(out, run.runId, "cases")),
    (hasRecords) =>
      hasRecords ? `run ${run.runId} has no case "${caseId}"` : `run ${run.runId} has no case records any more`,
  );

export const chooseCase = (reader: RecordReader, request: CaseRequest): Effect.Effect<ChosenCase, ChoiceError> =>
  Effect.gen(function* () {
    const { out, caseId, runs } = request;
    const passedOver: Array<StoredCase> = [];
    const fitting = (run: ChosenRun, all: ReadonlyArray<StoredCase>): ReadonlyArray<StoredCase> => {
      const wanted = { suite: request.suite, backend: run.backend ?? request.backend, scale: request.scale };
      const [others, fit] = Arrays.partition(all, (one) =>
        (["suite", "backend", "scale"] as const).every((part) => (wanted[part] ?? one[part]) === one[part]),
      );
      passedOver.push(...others);
      return fit;
    };

    // The latest run that has the case says which case is meant. The others may know it under another id.
    const stored = runs.length > 0 ? [] : yield* Effect.zipRight(requireFolder(out), finishedRuns(out));
    const candidates: ReadonlyArray<ChosenRun> =
      runs.length > 0 ? runs.toReversed() : stored.map((run) => ({ out, run }));
    let [leading, own]: [ChosenRun | undefined, ReadonlyArray<StoredCase>] = [undefined, []];
    for (const run of candidates) {
      [leading, own] = [run, fitting(run, yield* reader.withId(run, caseId))];
      if (own.length > 0) break;
    }
    if (leading === undefined || !Arrays.isNonEmptyReadonlyArray(own)) {
      const places = Arrays.dedupe(
        passedOver.map(({ suite, backend, scale }) => `${suite} on ${backend}${scale ? ` at ${scale}` : ""}`),
      );
      if (places.length > 0)
        return yield* new InputError({ reason: `the case "${caseId}" is only in ${places.join(", ")}` });
      const causes =
        runs.length > 0
          ? yield* Effect.forEach(runs, (run) => lacking(run, caseId))
          : [`no run in ${out} has a case "${caseId}"`];
      return yield* new InputError({ reason: `${Arrays.dedupe(causes).join(", and ")}; ${LISTING}` });
    }
    // Each hint case is asked a second time in a suite of its own, which is shown only on request.
    const suites = Arrays.dedupe(own.map(({ suite }) => suite));
    const [suite, ...rivals] = suites.filter((name) => suites.length === 1 || !name.startsWith("hints-after-append"));
    if (rivals.length > 0)
      return yield* new InputError({
        reason: `${suites.join(" and ")} each have a case "${caseId}"; choose one with --suite`,
      });
    const { record } = own.find((one) => one.suite === suite) ?? own[0];

    const notes: Array<string> = [];
    let other: ReadonlyArray<StoredCase> = [];
    const rest =
      runs.length > 0 ? candidates.filter((run) => run !== leading) : candidates.slice(candidates.indexOf(leading) + 1);
    for (const run of rest.filter(
      (one) => runs.length > 0 || one.run.results.some((result) => result.suite === suite),
    )) {
      other = fitting(run, yield* reader.counterparts(run, record));
      if (other.length > 0) break;
      if (runs.length > 0) notes.push(`Only one run is shown: ${yield* lacking(run, caseId)} in ${suite}.`);
    }

    const isLater = runs.length < 2 || leading === runs[1];
    const all = (isLater ? [other, own] : [own, other]).map((side) => side.filter((one) => one.suite === suite));
    const scales = Scale.literals.filter((name) => all.flat().some(({ scale }) => scale === name));
    const shared = scales.filter((name) => all.every((side) => side.some(({ scale }) => scale === name)));
    const largest = (shared.length > 0 ? shared : scales).at(-1) ?? null;
    if (scales.length > 1) notes.push(`Shown at ${largest}; --scale chooses among ${scales.join(", ")}.`);
    const [before = [], after = []] = all.map((side) => side.filter(({ scale }) => scale === largest));
    const pairs = after.flatMap((now) =>
      before.filter(({ backend }) => backend === now.backend).flatMap((was) => [was, now]),
    );
    const cases = [...pairs, ...[...before, ...after].filter((one) => !pairs.includes(one))];
    return { cases: Arrays.isNonEmptyReadonlyArray(cases) ? cases : own, notes };
  });
