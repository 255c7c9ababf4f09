/**
 * Appends and large results, written to the archive and to SQLite in alternating turns. Each side of the comparison is
 * an arm, as in an experiment.
 */

import { once } from "node:events";
import { Array as Arrays, Effect, Schema, type Scope } from "effect";
import { type Archive, connectArchive } from "../../api/archive.js";
import type { BackendError } from "../../backends/backend.js";
import { ARCHIVE, openBackend } from "../../backends/registry.js";
import { times } from "../../corpus-gen/random.js";
import type { ArchiveError } from "../../schemas/archive/errors.js";
import type { Document } from "../../schemas/document.js";
import type { Sample } from "../../schemas/evaluation/records.js";
import { sum } from "../../scoring/statistics.js";
import { type FileError, onDisk } from "../../text/files.js";
import { startWorker } from "../../text/threads.js";
import type { Sampler } from "../harness/benchmark.js";
import { type DaemonFailure, MeasurementError } from "../harness/stage.js";
import { IN_PROCESS, MIB, SQLITE, searchable, WRITE_FIGURES, type WRITE_SUITES } from "./gates.js";
import { type IsUndecided, inOrderOf, MOST_PASSES, spansThreshold, takeRounds } from "./rounds.js";
import { DIRECT, Payloads, type StoreAccess, sampleOf, timed } from "./sampling.js";

const CLIENTS = 8;

export type ArmError = DaemonFailure | BackendError;

interface Arm {
  readonly name: string;
  /**
   * Each share has a client, which writes its documents one at a time. Gives each write's milliseconds, from the call
   * to the acknowledgement, and so with any wait for other clients.
   */
  readonly write: (shares: ReadonlyArray<ReadonlyArray<Document>>) => Effect.Effect<ReadonlyArray<number>, ArmError>;
  /** Waits until every write is searchable and background work has ended. */
  readonly settle: Effect.Effect<void, ArmError>;
  readonly finds: (document: Document) => Effect.Effect<boolean, ArmError>;
}

export const findsById = (archive: Archive, { id, project }: Document): Effect.Effect<boolean, ArchiveError> =>
  Effect.map(archive.search({ query: id, project, waitMs: 0 }), ({ hits }) => hits[0]?.documentId === id);

export const payloadsFor = (archive: Archive): Effect.Effect<Payloads, ArchiveError> =>
  Effect.map(archive.status(), (status) => new Payloads(status.documents + status.superseded + status.forgotten));

/** A write that the store turned away as known would be timed without its work. */
const storeNew = (archive: Archive, document: Document): Effect.Effect<void, ArchiveError | MeasurementError> =>
  Effect.flatMap(archive.put([document]), ([receipt]) =>
    receipt?.status === "stored"
      ? Effect.void
      : new MeasurementError({ message: `a new document was ${receipt?.status}` }),
  );

/** Clients past the end of `others` share `archive`, as callers in one process do. */
export const archiveArm = (name: string, archive: Archive, others: ReadonlyArray<Archive> = []): Arm => ({
  name,
  write: (shares) =>
    Effect.forEach(
      shares,
      (share, client) =>
        Effect.forEach(share, (document) => timed(Effect.suspend(() => storeNew(others[client] ?? archive, document)))),
      { concurrency: "unbounded" },
    ).pipe(Effect.map((all) => all.flat().map(([milliseconds]) => milliseconds))),
  settle: archive.settle(),
  finds: (document) => findsById(archive, document),
});

/** For the lock of sqlite-client.ts, which needs more 32-bit cells than there are clients. */
const LOCK_BYTES = 65 * Int32Array.BYTES_PER_ELEMENT;

type SqliteClient = (share: ReadonlyArray<Document>) => Effect.Effect<ReadonlyArray<number>, FileError>;

const decodeTimes = Schema.decodeUnknownSync(Schema.Array(Schema.Number));

const startClient = (folder: string, lock: SharedArrayBuffer): Effect.Effect<SqliteClient, FileError, Scope.Scope> =>
  Effect.gen(function* () {
    const worker = startWorker("sqlite-client.js", { workerData: { folder, lock } });
    // A failure is reported by the write that meets it.
    worker.on("error", () => undefined);
    const ended = new Promise((resolve) => worker.once("exit", resolve));
    yield* Effect.addFinalizer(() =>
      Effect.promise(() => {
        worker.postMessage(null);
        return ended;
      }),
    );
    const client: SqliteClient = (share) =>
      onDisk(async () => {
        worker.postMessage(share);
        return decodeTimes((await once(worker, "message"))[0]);
      });
    yield* client([]);
    return client;
  });

/** Each client is a thread with a connection of its own. */
export const sqliteArm = (folder: string): Effect.Effect<Arm, ArmError, Scope.Scope> =>
  Effect.gen(function* () {
    const reader = yield* openBackend(SQLITE, folder);
    const clients = yield* Effect.replicateEffect(startClient(folder, new SharedArrayBuffer(LOCK_BYTES)), CLIENTS);
    return {
      name: SQLITE,
      write: (shares) =>
        Effect.all(
          Arrays.zipWith(clients, shares, (client, share) => client(share)),
          { concurrency: "unbounded" },
        ).pipe(Effect.map((all) => all.flat())),
      // A commit has indexed its document, and has done any merge or checkpoint that was due.
      settle: Effect.void,
      finds: ({ id, project }) =>
        Effect.map(reader.search({ query: id, project, limit: 1 }), ([hit]) => hit?.documentId === id),
    };
  });

export interface Workload {
  readonly suite: (typeof WRITE_SUITES)[number];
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
const WARM_UP_SHARE = 0.25;

/** The indexer runs beside the writes, and is waited for, so that none of its work falls into the other arm's turn. */
const turn = (
  arm: Arm,
  suite: string,
  round: number,
  shares: ReadonlyArray<ReadonlyArray<Document>>,
): Effect.Effect<ReadonlyArray<Sample>, ArmError> =>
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

/** Both arms get the same documents in a round, and take it in turns to go first. A short round before these warms them up. */
export const compareWrites = (
  arms: readonly [Arm, Arm],
  payloads: Pick<Payloads, "message" | "result">,
  { suite, clients, writes, bytes }: Workload,
  { firstRound = 0, isUndecided }: { readonly firstRound?: number; readonly isUndecided?: IsUndecided } = {},
): Effect.Effect<ReadonlyArray<Sample>, ArmError> => {
  const next = (): Document => (bytes === undefined ? payloads.message() : payloads.result(bytes));
  const take = (round: number, count = writes): Effect.Effect<ReadonlyArray<Sample>, ArmError> =>
    Effect.suspend(() => {
      const shares = times(clients, () => times(count, next));
      return Effect.forEach(inOrderOf(round, arms), (arm) => turn(arm, suite, firstRound + round, shares));
    }).pipe(Effect.map(Arrays.flatten));
  return Effect.zipRight(take(-1, Math.ceil(writes * WARM_UP_SHARE)), takeRounds(ROUNDS, take, isUndecided));
};

/** Without `overSocket` it takes only the samples that the gates read. */
export const writes =
  (
    access: StoreAccess = DIRECT,
    workloads: ReadonlyArray<Workload> = WORKLOADS,
    { overSocket } = { overSocket: true },
  ): Sampler =>
  ({ corpus, archive: { folder }, sqlite, thresholds }, progress) =>
    Effect.gen(function* () {
      const baseline = yield* sqliteArm(sqlite.folder);
      const isUndecided = spansThreshold(WRITE_FIGURES, corpus.scale, thresholds);
      let done = 0;
      const compare = (arm: Arm, payloads: Payloads, firstRound: number): Effect.Effect<Array<Sample>, ArmError> =>
        Effect.forEach(workloads, (workload) => {
          progress(done++, 2 * workloads.length);
          return compareWrites(
            [arm, baseline],
            payloads,
            corpus.scale === "tiny" ? { ...workload, writes: 1 } : workload,
            { firstRound, isUndecided },
          );
        }).pipe(Effect.map((all) => all.flat()));

      // A store has one owner at a time, so each way of reaching it has its own rounds against the baseline.
      const inProcess = yield* Effect.gen(function* () {
        const archive = yield* access.inProcess(folder);
        return yield* compare(archiveArm(IN_PROCESS, archive), yield* payloadsFor(archive), 0);
      }).pipe(Effect.scoped);
      if (!overSocket) return inProcess;
      const daemon = yield* access.daemon(folder);
      const clients = yield* Effect.replicateEffect(connectArchive({ store: folder, start: false }), CLIENTS);
      const arm = archiveArm(ARCHIVE, daemon, clients);
      return [...inProcess, ...(yield* compare(arm, yield* payloadsFor(daemon), MOST_PASSES * ROUNDS))];
    });
