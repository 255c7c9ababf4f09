import { WorkflowEngine } from "@effect/workflow/WorkflowEngine";
import { Effect } from "effect";
import { expect, it } from "vitest";
import { graph } from "../../pipelines/graph.js";
import { draftPlan } from "../../pipelines/plan/plan.js";
import { clusterRuntime } from "../../pipelines/runtime/cluster/coordinator.js";
import { suitedTo } from "../../pipelines/runtime/cluster/leases.js";
import { CurrentJob } from "../../pipelines/runtime/workflows.js";

/** Enough for the result of a generate or an ingest stage. */
const FILLER = {
  path: "",
  folder: "",
  fingerprint: "",
  sliceMs: [],
  documents: 0,
  windows: 0,
  bytes: 0,
  textBytes: 0,
  seed: 0,
  generatorVersion: 0,
};

/** The stages that each job before the report asks for on a cluster, with none of them done. */
const stagesByJob = async (only: string[]) => {
  const request = { pipeline: "bench", scales: ["10k", "100k"], only, out: "", keepText: false };
  const draft = await Effect.runPromise(draftPlan(request));
  const frozenSuites = draft.frozenSuites.map(({ name }) => ({ ...FILLER, name, cases: 0, leftOut: {} }));
  const plan = {
    ...draft,
    frozenSuites,
    outside: [],
    repositorySuites: [],
    run: { id: "r", out: "/", keepText: false },
  };
  const asked = {};
  const engine = {
    poll: () => Effect.succeed(undefined),
    execute: ({ name }, { payload }) => {
      const {
        input,
        job: { lease, timed },
      } = payload;
      const { backend = input.store?.backend, scale = (input.corpus ?? input.store).scale } = input;
      asked[lease] = [...(asked[lease] ?? []), [name, backend, scale, timed && "alone"].filter(Boolean).join(" ")];
      return Effect.succeed(name.startsWith("bench") ? [] : { ...FILLER, backend, scale });
    },
  };
  const job = ({ name, timed = false }, work) =>
    name === "report" ? Effect.void : Effect.provideService(work, CurrentJob, { lease: name, timed });
  await clusterRuntime(plan.run, 2, job).pipe(
    Effect.flatMap((runtime) => graph(plan, runtime)),
    Effect.provideService(WorkflowEngine, engine),
    Effect.runPromise,
  );
  return asked;
};

it("keeps both arms of every timing in one job, the growth ratio's too, and times them alone", async () => {
  const timing = (scale) =>
    ["ingest archive", "ingest sqlite", "ingest sqlite-tuned", "bench-load", "bench-reclaim"].map(
      (stage) => `${stage} ${scale} alone`,
    );
  expect(await stagesByJob(["perf.reclaim"])).toEqual({
    "corpus 10k": ["generate 10k"],
    "corpus 100k": ["generate 100k"],
    "scale 10k": timing("10k"),
    "scale 100k": ["ingest-again archive 10k alone", ...timing("100k")],
  });
});

it("shares the machine where nothing is timed", async () => {
  expect((await stagesByJob(["retrieval.exact"]))["scale 100k"]).toEqual([
    "ingest archive 100k",
    "evaluate archive 100k",
    "ingest sqlite 100k",
    "evaluate sqlite 100k",
  ]);
});

it("keeps timed jobs to the benchmark hosts, if there are any", () => {
  const [plain, host] = [false, true].map((benchmarkHost) => ({ offer: { benchmarkHost } }));
  expect(suitedTo({ timed: true }, [plain, host])).toEqual([host]);
  expect(suitedTo({ timed: true }, [plain])).toEqual([plain]);
  expect(suitedTo({ timed: false }, [plain, host])).toEqual([plain, host]);
});
