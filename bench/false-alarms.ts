/**
 * How far the relative gates can be trusted on this machine. It repeats them on fresh copies of a 10k store, and then
 * with a wrapper that holds each write back until it takes half as long again as its threshold allows.
 * Usage: npm run bench:false-alarms -- [REPEATS] [SLOWED_REPEATS]
 */

import { cp } from "node:fs/promises";
import { loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate, setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Effect, Schema, Stream } from "effect";
import { type AnalysisError, scratchFolder } from "../analysis/duckdb.js";
import { type Archive, openArchive } from "../api/archive.js";
import { ARCHIVE, openBackend } from "../backends/registry.js";
import { table } from "../cli/table.js";
import { DEFAULT_SEED, generateCorpus, SCALES } from "../corpus-gen/corpus.js";
import { PROFILES } from "../pipelines/plan/choices.js";
import type { ArchiveError } from "../schemas/archive/errors.js";
import type { Document } from "../schemas/document.js";
import type { Measurement } from "../schemas/evaluation/artifact.js";
import type { GateResult } from "../schemas/evaluation/gate.js";
import type { GatePolicy } from "../schemas/evaluation/plan.js";
import { measure } from "../scoring/figures.js";
import { decideGates } from "../scoring/gates.js";
import { median, percentile } from "../scoring/statistics.js";
import { GATES } from "../stages/evaluations.js";
import { putInBatches } from "../stages/harness/ingest.js";
import { readThresholds } from "../stages/harness/thresholds.js";
import { IN_PROCESS, MIB, SQLITE, WRITE_FIGURES } from "../stages/perf/gates.js";
import { type IsUndecided, spansThreshold } from "../stages/perf/rounds.js";
import { Payloads, timed } from "../stages/perf/sampling.js";
import {
  type ArmError,
  archiveArm,
  compareWrites,
  sqliteArm,
  WORKLOADS,
  type Workload,
} from "../stages/perf/writes.js";
import { type FileError, onDisk } from "../text/files.js";

/** The gates' rows of each repeat. */
type Repeats = ReadonlyArray<ReadonlyArray<GateResult>>;

interface AlarmCounts {
  readonly rows: ReadonlyArray<ReadonlyArray<string>>;
  /** Plain repeats in which any gate did not pass. */
  readonly alarms: number;
  /** Slowed gates that did not fail. */
  readonly misses: number;
  readonly isTrusted: boolean;
}

const REPEATS_PER_ALARM = 20;

const ALARM_HEADER: ReadonlyArray<string> = [
  "gate",
  "threshold",
  "plain: median (range)",
  "alarms",
  "slowed: median (range)",
  "misses",
];

const isAlarm = ({ status }: GateResult): boolean => status !== "pass";
const isMiss = ({ status }: GateResult): boolean => status !== "fail";

const spread = (rows: ReadonlyArray<GateResult>): string => {
  const values = rows.flatMap(({ value }) => value ?? []);
  const [least, typical, most] = [percentile(values, 0), median(values), percentile(values, 100)];
  return typical === undefined ? "-" : `${typical.toFixed(2)} (${least?.toFixed(2)} to ${most?.toFixed(2)})`;
};

/** Counts both ways in which a gate can mislead: red on unchanged code, and not red on slowed code. */
export const countAlarms = (plain: Repeats, slowed: Repeats): AlarmCounts => {
  const rows = (plain[0] ?? []).map(({ id, comparison, threshold }) => {
    const of = (repeats: Repeats): ReadonlyArray<GateResult> => repeats.flat().filter((row) => row.id === id);
    return [
      id,
      `${comparison} ${threshold}`,
      spread(of(plain)),
      String(of(plain).filter(isAlarm).length),
      spread(of(slowed)),
      String(of(slowed).filter(isMiss).length),
    ];
  });
  const [alarms, misses] = [plain.filter((repeat) => repeat.some(isAlarm)).length, slowed.flat().filter(isMiss).length];
  return { rows, alarms, misses, isTrusted: alarms * REPEATS_PER_ALARM <= plain.length && misses === 0 };
};

const CROSSING = 1.5;
const RELATIVE = GATES.filter((gate) => WORKLOADS.some(({ suite }) => suite === gate.suite));

/** A timer is good to a millisecond or so. The rest is waited out between turns of the event loop. */
const waitUntil = async (deadline: number): Promise<void> => {
  if (deadline - performance.now() > 3) await setTimeout(deadline - performance.now() - 2);
  while (performance.now() < deadline) await setImmediate();
};

const slowed = (archive: Archive, leastMs: number): Archive => ({
  ...archive,
  put: (documents) =>
    Effect.suspend(() => {
      const deadline = performance.now() + leastMs;
      return Effect.tap(archive.put(documents), () => Effect.promise(() => waitUntil(deadline)));
    }),
});

type Wrap = (archive: Archive, workload: Workload) => Archive;

const source = new Payloads(1);
const madeFor = new Map<Workload, Array<Document>>();

/** Each repeat has fresh stores and, like each run of the gates, the same documents. So they are generated once. */
const samePayloads = (workload: Workload): Pick<Payloads, "message" | "result"> => {
  const made = madeFor.get(workload) ?? [];
  madeFor.set(workload, made);
  let at = 0;
  const next = (make: () => Document): Document => {
    const document = made[at] ?? make();
    made[at++] = document;
    return document;
  };
  return { message: () => next(() => source.message()), result: (bytes) => next(() => source.result(bytes)) };
};

type RepeatError = AnalysisError | FileError | ArchiveError | ArmError;

const repeat = (
  loaded: string,
  wrap: Wrap,
  isUndecided: IsUndecided,
): Effect.Effect<ReadonlyArray<Measurement>, RepeatError> =>
  Effect.gen(function* () {
    const copy = yield* scratchFolder(`${loaded}-`);
    yield* onDisk(() => cp(loaded, copy, { recursive: true }));
    const [archive, baseline] = yield* Effect.all([openArchive(join(copy, ARCHIVE)), sqliteArm(join(copy, SQLITE))]);
    const samples = yield* Effect.forEach(WORKLOADS, (workload) =>
      compareWrites([archiveArm(IN_PROCESS, wrap(archive, workload)), baseline], samePayloads(workload), workload, {
        isUndecided,
      }),
    );
    return WRITE_FIGURES.flatMap((figure) => measure(figure, samples.flat(), "10k") ?? []);
  }).pipe(Effect.scoped);

/** The longest that a write may take, from SQLite's typical figure in the plain repeats. */
const allowedMs = (
  plain: ReadonlyArray<Measurement>,
  { thresholds }: GatePolicy,
  { suite, bytes }: Workload,
): number => {
  const own = plain.filter((figure) => figure.suite === suite && figure.backend === SQLITE);
  const typical = median(own.map(({ value }) => value)) ?? 0;
  const threshold = thresholds.gates[`perf.${suite}`] ?? 0;
  return bytes === undefined ? typical * threshold : (1000 * (bytes / MIB)) / (typical * threshold);
};

const decodeCount = Schema.decodeUnknownSync(Schema.NumberFromString.pipe(Schema.int(), Schema.positive()));

const main = Effect.gen(function* () {
  const [repeats = 20, slowedRepeats = 3] = process.argv.slice(2).map((word) => decodeCount(word));
  const policy = { ...PROFILES.bench, thresholds: yield* readThresholds(), subjects: [ARCHIVE], baseline: SQLITE };
  const loaded = yield* scratchFolder(join(tmpdir(), "recallgate-false-alarms-"));
  for (const name of [ARCHIVE, SQLITE]) {
    const corpus = Stream.fromIterable(generateCorpus({ windows: SCALES["10k"], seed: DEFAULT_SEED }));
    yield* Effect.gen(function* () {
      const backend = yield* openBackend(name, join(loaded, name));
      yield* Effect.zipRight(
        putInBatches(backend, corpus, () => undefined),
        backend.settle,
      );
    }).pipe(Effect.scoped);
  }
  const decide = (figures: ReadonlyArray<Measurement>): ReadonlyArray<GateResult> =>
    decideGates(RELATIVE, figures, policy);
  const series = (
    label: string,
    count: number,
    wrap: Wrap,
  ): Effect.Effect<Array<ReadonlyArray<Measurement>>, RepeatError> =>
    Effect.forEach(Array(count).keys(), (at) =>
      Effect.map(
        timed(repeat(loaded, wrap, spansThreshold(WRITE_FIGURES, "10k", policy.thresholds.gates))),
        ([milliseconds, figures]) => {
          const rows = decide(figures).map(({ id, value, status }) => `${id} ${value?.toFixed(2)} ${status}`);
          console.error(`${label} ${at + 1}/${count} in ${(milliseconds / 1000).toFixed(0)} s: ${rows.join(", ")}`);
          return figures;
        },
      ),
    );

  const measured = yield* series("plain", repeats, (archive) => archive);
  const planted: Wrap = (archive, workload) => slowed(archive, CROSSING * allowedMs(measured.flat(), policy, workload));
  const slow = yield* series("slowed", slowedRepeats, planted);
  const { rows, alarms, misses, isTrusted } = countAlarms(measured.map(decide), slow.map(decide));
  console.log(table(ALARM_HEADER, rows));
  const slowdowns = slowedRepeats * RELATIVE.length;
  console.log(`\n${alarms} of ${repeats} repeats raised an alarm; ${misses} of ${slowdowns} slowdowns were missed.`);
  console.log(`Load average: ${loadavg()[1]?.toFixed(1)}`);
  process.exitCode = isTrusted ? 0 : 1;
});

// A test imports the counting.
if (process.argv[1] === fileURLToPath(import.meta.url)) await Effect.runPromise(Effect.scoped(main));
