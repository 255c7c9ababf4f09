/** A real daemon on a store of its own, which checks may stop or kill. */
import { Effect, Schedule, type Scope } from "effect";
import { type Archive, archiveOver, connectArchive, connectCalls } from "../../api/archive.js";
import { stopDaemon } from "../../archive/daemon/client.js";
import { ownDaemon } from "../../backends/archive.js";
import type { Call } from "../../schemas/archive/protocol.js";
import type { Status } from "../../schemas/archive/results.js";
import { remove } from "../../text/files.js";

export interface Client extends Archive {
  /** The protocol itself, with none of the client's own checks. */
  readonly call: Call;
}

/** Stands between the checks and the daemon, as a planted fault does. */
export type Wrap = (client: Client) => Client;

export interface Daemon {
  /** It starts no daemon and repeats no call, so an unplanned crash fails the check that met it. */
  readonly client: Client;
  readonly start: Effect.Effect<void, Error>;
  readonly stop: Effect.Effect<void, Error>;
  /** Its status, and the means to send it SIGKILL with nothing in between. That waits until it has gone. */
  readonly aim: Effect.Effect<{ readonly status: Status; readonly kill: Effect.Effect<void, Error> }, Error>;
}

export const daemonUnderTest = (store: string, wrap: Wrap): Effect.Effect<Daemon, Error, Scope.Scope> =>
  Effect.gen(function* () {
    yield* remove(store);
    const owner = yield* ownDaemon(store);
    const call = yield* connectCalls({ store, start: false });
    const watcher = yield* connectArchive({ store, start: false });

    const untilGone = Effect.ignore(Effect.retry(Effect.flip(watcher.status()), Schedule.spaced("5 millis")));
    const kill = (pid: number): Effect.Effect<void, Error> =>
      Effect.zipRight(
        Effect.try(() => process.kill(pid, "SIGKILL")),
        untilGone,
      );
    const start = Effect.gen(function* () {
      yield* owner.status();
      // A connection to the last daemon is found closed by its first use.
      yield* Effect.all([Effect.ignore(call("status", null)), Effect.ignore(watcher.status())]);
    });
    yield* start;
    return {
      client: wrap({ ...archiveOver(call), call }),
      start,
      stop: Effect.asVoid(stopDaemon(store)),
      aim: Effect.map(watcher.status(), (status) => ({ status, kill: kill(status.pid) })),
    };
  });
