/** The entry point of the thread that sends a worker's heartbeat. It has a connection of its own. */
import { workerData } from "node:worker_threads";
import { Duration, Effect, Schedule, Schema } from "effect";
import { connectTo, extendDeadline, HeartbeatSettings } from "./roster.js";

/** So many in a row must fail before the worker counts as silent. */
const BEATS = 6;

const { url, id, seconds } = Schema.decodeUnknownSync(HeartbeatSettings)(workerData);

await Effect.flatMap(connectTo(new URL(url)), (sql) =>
  // The main thread notices a database that is lost, and ends the worker.
  Effect.repeat(Effect.ignore(extendDeadline(sql, id, seconds)), Schedule.spaced(Duration.seconds(seconds / BEATS))),
).pipe(Effect.scoped, Effect.runPromise);
