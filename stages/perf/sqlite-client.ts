/** The entry point of a thread with its own SQLite connection. It answers documents with the time of each write. */
import { parentPort, workerData } from "node:worker_threads";
import { Effect, Exit, Schema, Scope } from "effect";
import { openSqliteBackend } from "../../backends/sqlite.js";
import { Document } from "../../schemas/document.js";

const Setup = Schema.Struct({ folder: Schema.String, lock: Schema.instanceOf(SharedArrayBuffer) });
const decodeShare = Schema.decodeUnknownSync(Schema.Array(Document));

const { folder, lock } = Schema.decodeUnknownSync(Setup)(workerData);
const scope = Effect.runSync(Scope.make());
const backend = Effect.runSync(Scope.extend(openSqliteBackend(folder), scope));

/**
 * A ticket lock between the threads: first come, first served. SQLite's own busy handler sleeps for up to 100 ms while
 * the database is free, and lets one connection starve the rest. The last cell counts the tickets. Each waiter watches
 * one of the others, so a release wakes only the next.
 */
const inTurn = (work: () => void): void => {
  const cells = new Int32Array(lock);
  const slots = cells.length - 1;
  const ticket = Atomics.add(cells, slots, 1);
  for (let called = Atomics.load(cells, ticket % slots); called !== ticket; ) {
    Atomics.wait(cells, ticket % slots, called);
    called = Atomics.load(cells, ticket % slots);
  }
  try {
    work();
  } finally {
    Atomics.store(cells, (ticket + 1) % slots, ticket + 1);
    Atomics.notify(cells, (ticket + 1) % slots);
  }
};

const timeWrite = (document: Document): number => {
  const start = performance.now();
  inTurn(() => Effect.runSync(backend.put([document])));
  return performance.now() - start;
};

parentPort?.on("message", (share: unknown) => {
  if (share !== null) return parentPort?.postMessage(decodeShare(share).map(timeWrite));
  Effect.runSync(Scope.close(scope, Exit.void));
  parentPort?.close();
});
