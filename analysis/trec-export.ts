/** Writes the rankings of a run as TREC judgements and results that give the run's metrics. */
import { appendFile, rename } from "node:fs/promises";
import { join } from "node:path";
import { Array as Arrays, Effect, Stream } from "effect";
import { mayShowCases } from "../schemas/evaluation/case-set.js";
import type { CaseRecord } from "../schemas/evaluation/records.js";
import { InputError } from "../schemas/input-error.js";
import { firstRanks } from "../scoring/metrics.js";
import { type FileError, makeFolder, onDisk } from "../text/files.js";
import { type AnalysisError, scratchFolder } from "./duckdb.js";
import type { NamedRun, ResultKey } from "./history.js";
import { fileNameOf } from "./layout.js";
import { storedCases, tableFiles } from "./tables.js";

interface Exported extends ResultKey {
  readonly qrels: string;
  readonly run: string;
  readonly queries: number;
  /** Cases in which one hit holds several pieces of evidence. TREC credits it with one, so they score lower there. */
  readonly inexact: number;
}

type Ranking = Pick<CaseRecord, "caseId" | "backend" | "expected" | "observed" | "error">;

interface Passage {
  readonly documentId?: string | undefined;
  readonly start?: number | undefined;
  readonly end?: number | undefined;
}

interface Lines {
  readonly qrels: string;
  readonly run: string;
  readonly isExact: boolean;
}

const KINDS = ["qrels", "run"] as const;

/** trec_eval leaves a query without results out of its means, so such a case gets this one. */
const NOTHING = { documentId: "no-result" };

/** Columns are parted by white space, and a `#` that starts a line opens a comment. */
const word = (text: string): string => text.replace(/[\s\p{Cc}%]|^#/gu, encodeURIComponent);

/**
 * TREC knows no byte ranges, so each piece of evidence is a document of its own, and the first hit that holds it takes
 * its name. Scores count down, since trec_eval would order ties by name.
 */
export const trecLines = ({ caseId, backend, expected, ...answer }: Ranking): Lines => {
  const observed = answer.error === null ? answer.observed : [];
  const taken = new Set<string>();
  const newName = ({ documentId = "rewritten", start, end }: Passage): string => {
    const plain = word(documentId);
    const stem = taken.has(plain) && start !== undefined ? `${plain}@${start}-${end}` : plain;
    let name = stem;
    for (let count = 2; taken.has(name); count++) name = `${stem}~${count}`;
    taken.add(name);
    return name;
  };
  const rankOf = firstRanks(observed);
  const gold = expected.map((item) => ({ name: newName(item), grade: item.relevance ?? 1, rank: rankOf(item) }));
  const credited = new Map(gold.toSorted((a, b) => a.grade - b.grade).map((item) => [item.rank, item]));
  const hits = (observed.length > 0 ? observed : [NOTHING]).map(
    (hit, at) => credited.get(at + 1)?.name ?? newName(hit),
  );
  const query = word(caseId);
  return {
    qrels: gold.map(({ name, grade }) => `${query} 0 ${name} ${grade}\n`).join(""),
    run: hits.map((name, at) => `${query} Q0 ${name} ${at + 1} ${hits.length - at} ${word(backend)}\n`).join(""),
    isExact: gold.every((item) => item.grade < 1 || !Number.isFinite(item.rank) || credited.get(item.rank) === item),
  };
};

/** A pair of files for each suite, backend and scale that has rankings, unless they are held out. Each file appears whole. */
export const exportTrec = (
  { out, run }: NamedRun,
  folder: string,
): Effect.Effect<ReadonlyArray<Exported>, InputError | FileError | AnalysisError> =>
  Effect.gen(function* () {
    const ranked = run.results.filter(({ metrics }) => "mrr" in metrics).filter(mayShowCases);
    if (ranked.length === 0) return yield* new InputError({ reason: `run ${run.runId} has no rankings to export` });
    yield* Effect.mapError(
      makeFolder(folder),
      ({ message }) => new InputError({ path: folder, reason: `cannot hold the files (${message})` }),
    );
    const scratch = yield* scratchFolder(join(folder, ".writing-"));
    const stemOf = ({ suite, backend, scale }: Pick<CaseRecord, keyof ResultKey>): string =>
      fileNameOf([suite, backend, ...(scale ? [scale] : [])]);
    const counts = new Map(ranked.map((result) => [stemOf(result), { queries: 0, inexact: 0 }]));
    const append = async (records: ReadonlyArray<CaseRecord>): Promise<void> => {
      for (const [stem, own] of Object.entries(Arrays.groupBy(records, stemOf))) {
        const lines = own.map(trecLines);
        const { queries = 0, inexact = 0 } = counts.get(stem) ?? {};
        counts.set(stem, {
          queries: queries + lines.length,
          inexact: inexact + lines.filter((one) => !one.isExact).length,
        });
        for (const kind of KINDS)
          await appendFile(join(scratch, `${stem}.${kind}`), lines.map((one) => one[kind]).join(""));
      }
    };
    yield* Stream.fromIterableEffect(onDisk(() => tableFiles(out, run.runId, "cases"))).pipe(
      Stream.flatMap(storedCases),
      Stream.filter((record) => "observed" in record),
      Stream.filter(mayShowCases),
      Stream.filter(({ expected }) => expected.length > 0),
      Stream.runForEachChunk((records) => onDisk(() => append([...records]))),
    );
    return yield* Effect.forEach(ranked, ({ suite, backend, scale }) =>
      Effect.gen(function* () {
        const stem = stemOf({ suite, backend, scale });
        const count = counts.get(stem);
        if (!count?.queries)
          return yield* new InputError({ reason: `run ${run.runId} has no case records of ${suite} any more` });
        const path = (kind: string): string => join(folder, `${stem}.${kind}`);
        for (const kind of KINDS) yield* onDisk(() => rename(join(scratch, `${stem}.${kind}`), path(kind)));
        return { suite, backend, scale, qrels: path("qrels"), run: path("run"), ...count };
      }),
    );
  }).pipe(Effect.scoped);
