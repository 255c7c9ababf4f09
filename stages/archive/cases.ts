/** The `archive.*` gates. All scenarios share one daemon, which goes through each moment once. */

import { Effect, type Exit, type Record } from "effect";
import { workPath } from "../../analysis/layout.js";
import type { ArchiveError } from "../../schemas/archive/errors.js";
import type { Facts } from "../../schemas/evaluation/records.js";
import type { Check, MakeChecks } from "../harness/cases.js";
import type { DaemonFailure } from "../harness/stage.js";
import { admissionScenarios } from "./admission.js";
import type { SCENARIO_SUITES } from "./gates.js";
import { fidelityScenarios, locatorScenarios, stalenessScenarios } from "./reads.js";
import {
  type DaemonUnderTest,
  daemonUnderTest,
  MOMENTS,
  type Moment,
  projectOf,
  type Scenario,
  type WrapClient,
} from "./scenario.js";
import { boundedIndexScenarios, durabilityScenarios, retryScenarios } from "./writes.js";

/** Durability comes last, so that nothing stands between its writes and the daemon's end. */
const SCENARIOS: Readonly<Record<keyof typeof SCENARIO_SUITES, () => ReadonlyArray<Scenario>>> = {
  "archive-admission-limits": admissionScenarios,
  "archive-idempotent-retry": retryScenarios,
  "archive-no-stale-evidence": stalenessScenarios,
  "archive-locator-version": locatorScenarios,
  "archive-recall-fidelity": fidelityScenarios,
  "archive-bounded-index": boundedIndexScenarios,
  "archive-restart-durability": durabilityScenarios,
};

type Listed = Scenario & { readonly suite: string };

const bringAbout = (
  { client, start, stop, aim }: DaemonUnderTest,
  moment: Moment,
): Effect.Effect<unknown, DaemonFailure> =>
  ({
    running: Effect.void,
    rebuilt: Effect.all([client.compact(), client.reindex()]),
    killed: Effect.all([Effect.flatMap(aim, ({ kill }) => kill), start]),
    stopped: Effect.all([stop, start]),
  })[moment];

const checksOf = (daemon: DaemonUnderTest, scenarios: ReadonlyArray<Listed>): Effect.Effect<ReadonlyArray<Check>> =>
  Effect.gen(function* () {
    const looks = new Map<Listed, Exit.Exit<Effect.Effect<Facts, ArchiveError>, ArchiveError>>();
    const checks: Array<Check> = [];
    for (const moment of MOMENTS) {
      const due = scenarios.filter(({ moments }) => moments.includes(moment));
      // The moment's first case does this for all. A scenario that fails to act fails its own cases alone.
      const arrive = yield* Effect.cached(
        Effect.gen(function* () {
          for (const scenario of due.filter((one) => !looks.has(one))) {
            const project = projectOf(daemon.client, `project-${looks.size}`);
            looks.set(scenario, yield* Effect.exit(Effect.suspend(() => scenario.act(project))));
          }
          yield* bringAbout(daemon, moment);
        }),
      );
      for (const scenario of due) {
        const { suite, id, expected } = scenario;
        const look = Effect.suspend(() => looks.get(scenario) ?? Effect.dieMessage(`${id} has not acted`));
        const observe = Effect.zipRight(arrive, Effect.flatten(look));
        checks.push({ suite, id: `${id}/${moment}`, tags: [moment], expected, observe });
      }
    }
    return checks;
  });

/** `ids` chooses among the scenarios. */
export const scenarioChecks =
  (wrap: WrapClient = (client) => client, ids: RegExp = /./): MakeChecks =>
  ({ run, key }, wanted) =>
    Effect.flatMap(daemonUnderTest(workPath(run, "stores", key), wrap), (daemon) =>
      checksOf(
        daemon,
        Object.entries(SCENARIOS).flatMap(([suite, make]) =>
          wanted.includes(suite)
            ? make()
                .filter(({ id }) => ids.test(id))
                .map((scenario) => ({ ...scenario, suite }))
            : [],
        ),
      ),
    );
