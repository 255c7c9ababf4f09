/** The graph of jobs. Every pipeline is this graph under another plan, in one process or on a cluster. */
import { Effect } from "effect";
import { SCALES } from "../corpus-gen/corpus.js";
import type { Plan } from "../schemas/evaluation/plan.js";
import { Report, Selftest } from "../schemas/evaluation/report.js";
import { datasetJobs } from "./jobs/datasets.js";
import { allOf, evaluationJob, job, type Work } from "./jobs/findings.js";
import { scaleJobs } from "./jobs/scales.js";
import { PROFILES } from "./plan/choices.js";
import { rehearsedScales, wantedOutsideChecks, wantedSuites } from "./plan/needs.js";
import { checkStages, stages } from "./stages.js";

const checkJobs = (plan: Plan): ReadonlyArray<Work> =>
  checkStages.flatMap(({ checks, execute }) => {
    const suites = wantedSuites(plan, checks);
    return suites.length > 0 ? [evaluationJob(`checks ${checks.name}`, execute(plan.run, suites))] : [];
  });

const outsideJobs = (plan: Plan): ReadonlyArray<Work> =>
  wantedOutsideChecks(plan).map((input) =>
    evaluationJob(`checks ${input.operation} on ${input.backend}`, stages.outsideChecks.execute(plan.run, input)),
  );

const rehearsalJobs = (plan: Plan): ReadonlyArray<Work> =>
  rehearsedScales(plan).map((scale) =>
    evaluationJob(`migration ${scale}`, stages.rehearse.execute(plan.run, scale), SCALES[scale]),
  );

export const graph = (plan: Plan): Work<Report> =>
  Effect.gen(function* () {
    const { run } = plan;
    const {
      corpora = [],
      results = [],
      figures = [],
    } = yield* allOf([
      scaleJobs(plan),
      ...checkJobs(plan),
      ...outsideJobs(plan),
      ...rehearsalJobs(plan),
      datasetJobs(plan),
    ]);
    // Its faults are planted in the built-in systems, so it has no part in a run of outside backends or own gates alone.
    const gatesBuiltIn = plan.gates.length > 0 && !plan.policy.outside?.alone;
    const selftest =
      PROFILES[plan.pipeline].selftest && gatesBuiltIn
        ? yield* job({ name: "selftest", result: Selftest, timed: true }, stages.selftest.execute(run, plan.gates))
        : undefined;
    return yield* job(
      { name: "report", result: Report },
      Effect.flatMap(stages.aggregate.execute(run, results), (measurements) =>
        stages.report.execute(run, { plan, corpora, results, measurements, figures, selftest }),
      ),
    );
  });
