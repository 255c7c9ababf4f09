/** Appends and large results, written to the archive and to SQLite in alternating turns. */
import { Array as Arrays, Effect } from "effect";
import { connectArchive } from "../../api/archive.js";
import { times } from "../../corpus-gen/random.js";
import type { Document } from "../../schemas/document.js";
import type { Sample } from "../../schemas/evaluation/records.js";
import type { Figure } from "../../scoring/figures.js";
import { sum } from "../../scoring/statistics.js";
import { type Arm, archiveArm, CLIENTS, payloadsFor } from "./arm.js";
import type { Benchmark } from "./benchmark.js";
import type { Payloads } from "./payloads.js";
import { DIRECT, type Reach } from "./reach.js";
import { ARCHIVE, figureOf, IN_PROCESS, MIB, ratiosOf, SQLITE, sampleOf, timed } from "./sampling.js";
import { sqliteArm } from "./sqlite-arm.js";

export interface Workload {
  readonly suite: string;
  readonly clients: number;
  /** By each client, in each round. */
  readonly writes: number;
  /** Of a tool result. Absent: messages. */
  readonly bytes?: number;
}

/** A round of appends has more writes than the indexer lets gather, so that it runs beside them on a fast machine too. */
export const WORKLOADS: ReadonlyArray<Workload> = [
  { suite: "append-1", clients: 1, writes: 2500 },
  { suite: "append-8", clients: CLIENTS, writes: 300 },
  { suite: "ingest-10kib", clients: 1, writes: 300, bytes: 10 * 1024 },
  { suite: "ingest-1mib", clients: 1, writes: 8, bytes: MIB },
];

export const ROUNDS = 7;

const searchable = (suite: string): string => `${suite}-searchable`;

/** The indexer runs beside the writes, and is waited for, so that none of its work falls into the other arm's turn. */
const turn = (
  arm: Arm,
  suite: string,
  round: number,
  shares: ReadonlyArray<ReadonlyArray<Document>>,
): Effect.Effect<ReadonlyArray<Sample>, Error> =>
  Effect.gen(function* () {
    const waits = yield* arm.write(shares);
    const [settling] = yield* timed(arm.settle);
    const documents = shares.flat();
    const sizes = documents.map(({ text }) => Buffer.byteLength(text));
    const correct = yield* Effect.every(documents.slice(-1), arm.finds);
    const writes = Arrays.zipWith(waits, sizes, (milliseconds, bytes) =>
      sampleOf(suite, arm.name, { round, milliseconds, bytes, correct }),
    );
    const whole = { round, milliseconds: sum(waits) / shares.length + settling, bytes: sum(sizes), correct };
    return [...writes, sampleOf(searchable(suite), arm.name, whole)];
  });

/** Both arms get the same documents in a round, and take it in turns to go first. A round before these warms them up. */
export const compareWrites = (
  arms: readonly [Arm, Arm],
  payloads: Pick<Payloads, "message" | "result">,
  { suite, clients, writes, bytes }: Workload,
  firstRound = 0,
): Effect.Effect<ReadonlyArray<Sample>, Error> =>
  Effect.gen(function* () {
    const samples: Array<Sample> = [];
    for (let round = -1; round < ROUNDS; round++) {
      const next = (): Document => (bytes === undefined ? payloads.message() : payloads.result(bytes));
      const shares = times(clients, () => times(writes, next));
      for (const arm of round % 2 === 0 ? arms : arms.toReversed()) {
        const taken = yield* turn(arm, suite, firstRound + round, shares);
        if (round >= 0) samples.push(...taken);
      }
    }
    return samples;
  });

const ARMS = [IN_PROCESS, ARCHIVE, SQLITE];

export const WRITE_FIGURES: ReadonlyArray<Figure> = WORKLOADS.flatMap(({ suite, bytes }) =>
  bytes === undefined
    ? [...ratiosOf(suite, "p95-ratio", "p95-ms"), ...ARMS.map((arm) => figureOf(suite, arm, "p95-ms", "p95-ms"))]
    : [
        ...ratiosOf(suite, "throughput-ratio", "bytes-per-ms"),
        ...ratiosOf(suite, "searchable-throughput-ratio", "bytes-per-ms", searchable(suite)),
        ...ARMS.map((arm) => figureOf(suite, arm, "mib-per-s", "bytes-per-ms", 1000 / MIB)),
      ],
);

/** Without `overSocket` it takes only the samples that the gates read. */
export const writes = (
  reach: Reach = DIRECT,
  workloads: ReadonlyArray<Workload> = WORKLOADS,
  { overSocket } = { overSocket: true },
): Benchmark => ({
  name: "bench-writes",
  suites: workloads.map(({ suite }) => suite),
  figures: () => WRITE_FIGURES,
  sample: ({ corpus, archive: { folder }, sqlite }, progress) =>
    Effect.gen(function* () {
      const baseline = yield* sqliteArm(sqlite.folder);
      let done = 0;
      const compare = (arm: Arm, payloads: Payloads, firstRound: number): Effect.Effect<Array<Sample>, Error> =>
        Effect.forEach(workloads, (workload) => {
          progress(done++, 2 * workloads.length);
          return compareWrites(
            [arm, baseline],
            payloads,
            corpus.scale === "tiny" ? { ...workload, writes: 1 } : workload,
            firstRound,
          );
        }).pipe(Effect.map((all) => all.flat()));

      // A store has one owner at a time, so each way of reaching it has its own rounds against the baseline.
      const inProcess = yield* Effect.gen(function* () {
        const archive = yield* reach.inProcess(folder);
        return yield* compare(archiveArm(IN_PROCESS, archive), yield* payloadsFor(archive), 0);
      }).pipe(Effect.scoped);
      if (!overSocket) return inProcess;
      const daemon = yield* reach.daemon(folder);
      const clients = yield* Effect.replicateEffect(connectArchive({ store: folder, start: false }), CLIENTS);
      const arm = archiveArm(ARCHIVE, daemon, clients);
      return [...inProcess, ...(yield* compare(arm, yield* payloadsFor(daemon), ROUNDS))];
    }),
});
