/** A worker's side of a lease: it does that lease's stages in a folder of their own, and stops when the lease ends. */
import { existsSync } from "node:fs";
import { hostname } from "node:os";
import { basename, join } from "node:path";
import { Effect } from "effect";
import { runPath } from "../../analysis/layout.js";
import type { Run } from "../../schemas/evaluation/plan.js";
import { makeFolder, remove } from "../../text/files.js";
import type { Host } from "../host.js";
import { hashCode } from "../plan/fingerprints.js";
import type { Roster } from "./roster.js";

export interface Tenancy extends Pick<Host["Type"], "serve" | "stalled"> {
  /** Removes the stores of jobs that are over. Fails without the database. */
  readonly watch: Effect.Effect<never, Error>;
}

export const tenancy = (roster: Roster, home: string, code: string): Tenancy => {
  const folderOf = (lease: string): string => join(home, basename(lease));
  const served = new Set<string>();
  const turn = Effect.unsafeMakeSemaphore(1);
  const current = Effect.map(roster.workers, (workers) => workers.find(({ id }) => id === roster.id)?.lease);
  const tidy = Effect.tap(current, (kept) =>
    Effect.forEach(
      [...served].filter((lease) => lease !== kept),
      (lease) => Effect.map(Effect.ignore(remove(folderOf(lease))), () => served.delete(lease)),
    ),
  );
  const ended = new Error("its run has stopped");

  const admit = (run: Run, lease: string): Effect.Effect<void, Error> =>
    Effect.gen(function* () {
      if ((yield* tidy) !== lease) return yield* Effect.fail(ended);
      if (served.has(lease)) return;
      if (!existsSync(runPath(run, "plan.json")))
        return yield* Effect.fail(new Error(`this worker cannot see ${runPath(run)}; share --out at the same path`));
      // Daemons and threads start from the files on disk.
      if ((yield* hashCode) !== code)
        return yield* Effect.fail(new Error("this worker's code has changed since it started; restart it"));
      served.add(lease);
      yield* makeFolder(folderOf(lease));
    });

  /** Without the database, `watch` ends the whole worker, which is a loss for the run and no failure of its stage. */
  const untilEnded = (lease: string): Effect.Effect<never, Error> =>
    Effect.orElseSucceed(current, () => lease).pipe(
      Effect.delay("1 second"),
      Effect.repeat({ while: (held) => held === lease }),
      Effect.zipRight(Effect.fail(ended)),
    );

  /** A suspended process keeps its locks, and with them its turn on the machine. */
  const stalled = Effect.orElseSucceed(roster.workers, () => []).pipe(
    Effect.flatMap((workers) => {
      const other = workers.find(({ id, silent, offer }) => silent && id !== roster.id && offer.machine === hostname());
      if (other === undefined) return Effect.void;
      return Effect.fail(
        new Error(`worker ${other.offer.name} is silent, and may hold this machine; continue or end it`),
      );
    }),
    Effect.delay("1 second"),
    Effect.forever,
  );

  return {
    stalled,
    watch: turn
      .withPermitsIfAvailable(1)(tidy)
      .pipe(
        Effect.flatten,
        Effect.orElse(() => current),
        Effect.delay("1 second"),
        Effect.forever,
      ),
    serve: (run, lease, work) =>
      Effect.gen(function* () {
        if (lease === null) return yield* Effect.fail(ended);
        yield* admit(run, lease);
        const seen = { ...run, scratch: folderOf(lease) };
        return yield* Effect.raceFirst(work(seen), untilEnded(lease));
      }).pipe(turn.withPermits(1)),
  };
};
