/** The entry point of a thread with its own SQLite connection. It answers documents with the time of each write. */
import { parentPort, workerData } from "node:worker_threads";
import { Effect, Exit, Schema, Scope } from "effect";
import { openSqliteBackend } from "../../backends/sqlite.js";
import { Document } from "../../schemas/document.js";
import { inTurn } from "./ticket-lock.js";

const Setup = Schema.Struct({ folder: Schema.String, lock: Schema.instanceOf(SharedArrayBuffer) });
const decodeShare = Schema.decodeUnknownSync(Schema.Array(Document));

const { folder, lock } = Schema.decodeUnknownSync(Setup)(workerData);
const scope = Effect.runSync(Scope.make());
const backend = Effect.runSync(Scope.extend(openSqliteBackend(folder), scope));

const timeWrite = (document: Document): number => {
  const start = performance.now();
  inTurn(lock, () => Effect.runSync(backend.put([document])));
  return performance.now() - start;
};

parentPort?.on("message", (share: unknown) => {
  if (share !== null) return parentPort?.postMessage(decodeShare(share).map(timeWrite));
  Effect.runSync(Scope.close(scope, Exit.void));
  parentPort?.close();
});
