/**
 * The held-out shares of a run's data sets. Every run leaves their questions out, in whichever file it meets them. A
 * release candidate runs one share of each data set apart, as `NAME:held-out`. An exposed share rejoins its data set.
 */
import { Effect, Stream } from "effect";
import { openOrigin } from "../../datasets/dataset.js";
import { type Dataset, type DatasetLine, leftOut, nameOfFile } from "../../datasets/reader.js";
import { repositoryTasks } from "../../datasets/repository-tasks.js";
import { type CaseSet, partName } from "../../schemas/evaluation/case-set.js";
import type { OwnGate } from "../../schemas/evaluation/gate.js";
import type { Plan } from "../../schemas/evaluation/plan.js";
import type { RepositoryTask } from "../../schemas/evaluation/suite.js";
import { InputError } from "../../schemas/input-error.js";
import { exposureOf, isShare, type LedgerEntry, readLedger, rosterOf } from "../../stages/harness/ledger.js";
import { questionHash, questionsIn } from "../../stages/harness/questions.js";
import { asTaken } from "./case-sets.js";
import { type Flags, sourceOf } from "./choices.js";
import { findConfig } from "./config.js";
import { hashValue } from "./fingerprints.js";

export const HELD_OUT = "it is held out for a release";

export interface TaskFile {
  readonly name: string;
  readonly path: string;
  readonly repos: string;
  /** Absent: every task runs. */
  readonly runs?: (task: RepositoryTask) => boolean;
}

export interface Question {
  readonly id: string;
  readonly hash: string;
}

export const questionsOf = (source: Dataset | Pick<TaskFile, "path">): Effect.Effect<Array<Question>, InputError> => {
  const questions =
    "lines" in source
      ? Stream.filter(source.lines, (line) => line.type === "case").pipe(
          Stream.map((asked) => ({ id: asked.id, hash: questionHash(asked) })),
        )
      : Stream.map(repositoryTasks(source.path), (task) => ({ id: task.instance_id, hash: questionHash(task) }));
  return Effect.map(Stream.runCollect(questions), (all) => [...all]);
};

/** The name under which runs know a data set, and the hash of each case's question. */
export const questionsOfDataset = (
  given: string,
  { config, reading }: Pick<Flags, "config" | "reading"> = {},
): Effect.Effect<{ readonly name: string; readonly hashes: ReadonlyArray<string> }, InputError> =>
  Effect.gen(function* () {
    const source = yield* sourceOf(yield* findConfig(config), given, { reading: reading ?? {} });
    const { path, name = nameOfFile(path) } = source;
    const opened = source.holdsTasks ? { name, path } : yield* openOrigin(source);
    return { name: opened.name, hashes: (yield* questionsOf(opened)).map(({ hash }) => hash) };
  });

interface Share {
  readonly entry: LedgerEntry;
  readonly questions: ReadonlySet<string>;
}

export const allHeldOut = (name: string): InputError =>
  new InputError({ reason: `every case of ${name} is held out for a release; see recallgate held-out list` });

const without = (dataset: Dataset, hidden: ReadonlySet<string>): Dataset => ({
  ...dataset,
  lines: Stream.suspend(() => {
    let open = 0;
    const lines = Stream.map(dataset.lines, (line): DatasetLine => {
      if (line.type !== "case") return line;
      if (hidden.has(questionHash(line))) return leftOut(line.id, HELD_OUT);
      open += 1;
      return line;
    });
    return Stream.concat(
      lines,
      Stream.execute(Effect.suspend(() => (open > 0 ? Effect.void : allHeldOut(dataset.name)))),
    );
  }),
});

const only = (dataset: Dataset, questions: ReadonlySet<string>): Dataset => ({
  ...dataset,
  name: partName(dataset.name, "held-out"),
  lines: Stream.filter(dataset.lines, (line) =>
    line.type === "case" ? questions.has(questionHash(line)) : line.type === "suite" || line.type === "document",
  ),
});

interface Taken {
  readonly sets: ReadonlyArray<CaseSet>;
  /** Of the share that is run apart. */
  readonly heldOut: ReadonlySet<string> | undefined;
}

/** A share belongs to a data set that has most of its questions. Another may have a few by chance. */
const takenBy = (
  source: Dataset | TaskFile,
  shares: ReadonlyArray<Share>,
  revision: string,
): Effect.Effect<Taken, InputError> =>
  Effect.map(questionsOf(source), (asked) => {
    const hashes = new Set(asked.map(({ hash }) => hash));
    const own = shares.filter(
      ({ questions }) => 2 * [...questions].filter((hash) => hashes.has(hash)).length > questions.size,
    );
    const rivals = own.map(({ entry }) => entry);
    const taken = own.flatMap(({ entry, questions }) =>
      asTaken(entry, rivals, revision).map((set) => ({ set, questions })),
    );
    const apart = taken.find(({ set }) => set.exposure === "held-out");
    const ids = asked.flatMap(({ id, hash }) => (apart?.questions.has(hash) ? [id] : []));
    const rosters = { [source.name]: rosterOf(ids.sort()) };
    return {
      sets: taken.map(({ set }) => (set === apart?.set ? { ...set, rosters } : set)),
      heldOut: apart?.questions,
    };
  });

/** A gate on a change has no twin, since no earlier run has asked these cases. Nor has one on a tag, which a share may lack. */
const twinOf = (gate: OwnGate): ReadonlyArray<OwnGate> =>
  (gate.kind === "min" || gate.kind === "max") && !("tag" in gate && gate.tag !== undefined)
    ? [{ ...gate, id: partName(gate.id, "held-out"), dataset: partName(gate.dataset, "held-out") }]
    : [];

interface Planned extends Pick<Plan, "fingerprints" | "ownGates"> {
  readonly datasets: ReadonlyArray<Dataset>;
  readonly taskFiles: ReadonlyArray<TaskFile>;
}

/** `revision` is that of a release candidate. */
export const withShares = <Draft extends Planned>(
  draft: Draft,
  revision: string | undefined,
): Effect.Effect<Draft & { readonly sets: ReadonlyArray<CaseSet> }, InputError> =>
  Effect.gen(function* () {
    const sources = [...draft.datasets, ...draft.taskFiles];
    const entries = sources.length > 0 ? (yield* readLedger).filter(isShare) : [];
    if (entries.length === 0) return { ...draft, sets: [] };
    const shares = yield* Effect.forEach(entries, (entry) =>
      Effect.map(questionsIn(entry), (questions) => ({ entry, questions })),
    );
    const unexposed = shares.filter(({ entry }) => exposureOf(entry, revision) === "held-out");
    const hidden = new Set(unexposed.flatMap(({ questions }) => [...questions]));
    const taken = new Map<string, Taken>();
    if (revision !== undefined)
      for (const source of sources) taken.set(source.name, yield* takenBy(source, shares, revision));

    const datasets = draft.datasets.flatMap((dataset) => {
      const questions = taken.get(dataset.name)?.heldOut;
      return [without(dataset, hidden), ...(questions ? [only(dataset, questions)] : [])];
    });
    const taskFiles = draft.taskFiles.flatMap((file): ReadonlyArray<TaskFile> => {
      const questions = taken.get(file.name)?.heldOut;
      const open: TaskFile = { ...file, runs: (task) => !hidden.has(questionHash(task)) };
      if (questions === undefined) return [open];
      return [
        open,
        { ...file, name: partName(file.name, "held-out"), runs: (task) => questions.has(questionHash(task)) },
      ];
    });
    return {
      ...draft,
      datasets,
      taskFiles,
      sets: [...taken.values()].flatMap(({ sets }) => sets),
      ownGates: draft.ownGates.flatMap((gate) => [gate, ...(taken.get(gate.dataset)?.heldOut ? twinOf(gate) : [])]),
      fingerprints: { ...draft.fingerprints, shares: hashValue(unexposed.map(({ entry }) => entry.fingerprint)) },
    };
  });
