/** Keeps a daemon busy in one way, and kills it at a seeded moment when it is seen to be doing just that. */
import { Clock, Effect } from "effect";
import { Random, times } from "../../corpus-gen/random.js";
import type { Status } from "../../schemas/archive/results.js";
import type { Daemon } from "../archive-checks/daemon.js";
import type { Project } from "../archive-checks/scenario.js";
import type { Ledger } from "./ledger.js";

export const SITUATIONS = ["writing", "publishing", "merging", "compacting"] as const;
export type Situation = (typeof SITUATIONS)[number];

/** What the daemon was doing, by its last status and by the calls that it had not answered. Several may hold. */
export type Doing = Readonly<Record<Situation, boolean>>;

/** About how long each lasts. The kill comes a seeded share of this after it is first seen. */
const SPAN_MS: Readonly<Record<Situation, number>> = { writing: 150, publishing: 60, merging: 25, compacting: 120 };
/** After this long the daemon is killed whatever it is doing, and the record shows the miss. */
const PATIENCE_MS = 30_000;
const WRITERS = 4;
const KIB = 1024;

export const strike = (
  daemon: Daemon,
  { client, found }: Project,
  ledger: Ledger,
  aim: Situation,
  seed: number,
): Effect.Effect<Doing, Error> =>
  Effect.gen(function* () {
    const random = new Random(seed, "strike");
    const delayMs = random.next() * SPAN_MS[aim];
    const state = { isSearching: false, isKilled: false };
    const searching = (isSearching: boolean): Effect.Effect<void> =>
      Effect.sync(() => {
        state.isSearching = isSearching;
      });
    const doingOf = ({ backlog, activity }: Status): Doing => ({
      writing: ledger.isWriting,
      // A waiting search makes the indexer seal and publish a segment at once.
      publishing: state.isSearching && backlog > 0,
      // Compaction rewrites segments too, and that is no merge of neighbours.
      merging: activity.includes("merging") && !activity.includes("compacting"),
      compacting: activity.includes("compacting"),
    });

    const writer = (own: Random): Effect.Effect<void, Error> =>
      Effect.suspend(() =>
        own.chance(0.1)
          ? ledger.forgetOldest(2)
          : ledger.write(own, own.between(1, 4), own.chance(0.05) ? 200 * KIB : 4 * KIB),
      );
    const publisher = Effect.all([
      ledger.write(random, 3, 24 * KIB),
      searching(true),
      found("write"),
      searching(false),
    ]);
    const work: Readonly<Record<Situation, ReadonlyArray<Effect.Effect<unknown, Error>>>> = {
      writing: times(WRITERS, (at) => writer(new Random(seed, `writer-${at}`))),
      publishing: [publisher],
      merging: [publisher],
      compacting: [
        Effect.all([ledger.forgetOldest(5), client.compact()]),
        Effect.delay(writer(new Random(seed, "beside-compaction")), "10 millis"),
      ],
    };
    // A failure before the kill is the daemon's own.
    const load = Effect.forEach(
      work[aim],
      (step) =>
        Effect.catchIf(
          Effect.forever(step),
          () => state.isKilled,
          () => Effect.void,
        ),
      { concurrency: "unbounded" },
    );

    const killer = Effect.gen(function* () {
      const deadline = (yield* Clock.currentTimeMillis) + PATIENCE_MS;
      for (let isArmed = false; ; ) {
        const isLate = (yield* Clock.currentTimeMillis) > deadline;
        const { status, kill } = yield* daemon.aim;
        const doing = doingOf(status);
        if (isLate || (isArmed && doing[aim])) {
          state.isKilled = true;
          return yield* Effect.as(kill, doing);
        }
        if (doing[aim]) {
          isArmed = true;
          yield* Effect.sleep(delayMs);
        }
      }
    });
    return yield* Effect.zipRight(load, killer, { concurrent: true });
  });
