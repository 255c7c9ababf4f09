/** `perf.kill-recovery`: one store lives through many `kill -9`, and each is a case. */
import { Array as Arrays, Effect, Record } from "effect";
import { workPath } from "../../analysis/layout.js";
import { itemAt, Random, times } from "../../corpus-gen/random.js";
import type { Facts } from "../../schemas/evaluation/records.js";
import { sumOf } from "../../scoring/rules.js";
import { type Daemon, daemonUnderTest, type Wrap } from "../archive-checks/daemon.js";
import { type Project, projectOf } from "../archive-checks/scenario.js";
import type { Checks } from "../check.js";
import { Ledger } from "./ledger.js";
import { SITUATIONS, type Situation, strike } from "./strike.js";

const SUITE = "kill-recovery";
const KILLS = 200;
/** Older documents are forgotten, so that the last kill costs no more than the first. */
const DOCUMENTS_KEPT = 80;

const SOUND: Facts = {
  ...{ lost: [], doubled: [], revived: [], neverSent: [], wronglyLive: [], unsearchable: [] },
  indexAsRebuilt: true,
};

const RULES = [
  sumOf("faulty-recoveries", { measure: "unequal" }),
  sumOf("lost-writes", { measure: "extra", fact: "lost" }),
  sumOf("doubled-writes", { measure: "extra", fact: "doubled" }),
  sumOf("revived-documents", { measure: "extra", fact: "revived" }),
  sumOf("index-mismatches", { measure: "unequal", fact: "indexAsRebuilt" }),
  sumOf("acknowledged-writes", { measure: "value", fact: "acknowledged", ifFailed: 0 }),
  ...SITUATIONS.map((fact) => sumOf(`kills-while-${fact}`, { measure: "value", fact, ifFailed: 0 })),
];

const killAndRecover = (
  daemon: Daemon,
  project: Project,
  ledger: Ledger,
  aim: Situation,
  seed: number,
): Effect.Effect<Facts, Error> =>
  Effect.gen(function* () {
    const { client } = daemon;
    // After a case that failed, the daemon may be down and calls may be unanswered.
    yield* Effect.all([daemon.start, ledger.sendAgain(), ledger.forgetOldest(0, DOCUMENTS_KEPT)]);
    const before = ledger.acknowledged;
    const doing = yield* strike(daemon, project, ledger, aim, seed);
    const acknowledged = ledger.acknowledged - before;
    yield* daemon.start;
    // The first look comes before anything is sent again, which would mend a loss.
    const [first, , second] = yield* Effect.all([ledger.audit(), ledger.sendAgain(), ledger.audit()]);
    const unsearchable = yield* ledger.unsearchable();
    const [recovered, , rebuilt] = yield* Effect.all([client.indexDigest(), client.reindex(), client.indexDigest()]);
    return {
      ...doing,
      acknowledged,
      ...Record.map(first, (names, fault) => Arrays.union(names, second[fault])),
      unsearchable,
      digests: [recovered, rebuilt],
      indexAsRebuilt: recovered === rebuilt,
    };
  });

/** The kills take the `aims` in turn. */
export const soakChecks = (
  kills: number = KILLS,
  wrap: Wrap = (client) => client,
  aims: ReadonlyArray<Situation> = SITUATIONS,
): Checks => ({
  name: "soak",
  backend: "archive",
  suites: { [SUITE]: RULES },
  cases: ({ run, key }) =>
    Effect.map(daemonUnderTest(workPath(run, "stores", key), wrap), (daemon) => {
      const project = projectOf(daemon.client, "soak");
      const ledger = new Ledger(project, new Random(1, "soak"));
      return times(run.tiny ? aims.length : kills, (at) => {
        const aim = itemAt(aims, at % aims.length);
        return {
          suite: SUITE,
          id: `kill-${String(at + 1).padStart(3, "0")}`,
          tags: [aim],
          expected: { ...SOUND, [aim]: true },
          observe: killAndRecover(daemon, project, ledger, aim, at + 1),
          timeout: "2 minutes",
        };
      });
    }),
});
