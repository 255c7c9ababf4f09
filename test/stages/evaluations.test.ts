import { readFileSync } from "node:fs";
import { Effect } from "effect";
import { build } from "esbuild";
import { expect, it } from "vitest";
import { PROFILES } from "../../pipelines/plan/choices.js";
import { wantedBenchmarks, wantedSuites } from "../../pipelines/plan/needs.js";
import { draftPlan } from "../../pipelines/plan/plan.js";
import { BENCHMARKS, CHECKS, GATES, loadFaults } from "../../stages/evaluations.js";

it("gives each gate an id and each stage a name of its own", () => {
  const names = [...GATES.map(({ id }) => id), ...[...CHECKS, ...BENCHMARKS].map(({ name }) => name)];
  expect(names.filter((name, at) => names.indexOf(name) !== at)).toEqual([]);
});

it("runs every planted fault, benchmark and stage of checks in nightly with its data, and the samples in quick", async () => {
  const planOf = (pipeline) => Effect.runPromise(draftPlan({ pipeline, out: "", keepText: false }));
  const [planned, quick] = [await planOf("nightly"), await planOf("quick")];
  const nightly = { ...planned, policy: { ...planned.policy, copies: { "coding-history": { asked: "whole" } } } };
  const faults = (await loadFaults()).flatMap((group) => group.faults);
  const leftOut = [
    ...faults.filter(({ gate }) => !nightly.gates.includes(gate)).map(({ gate, does }) => `${gate}: ${does}`),
    ...BENCHMARKS.filter((benchmark) => !wantedBenchmarks(nightly).includes(benchmark)).map(({ name }) => name),
    ...CHECKS.filter((stage) => wantedSuites(stage.size === "sample" ? quick : nightly, stage).length === 0).map(
      ({ name }) => name,
    ),
  ];
  expect(leftOut).toEqual([]);
  expect(PROFILES.nightly.selftest).toBe(true);
  expect(readFileSync(".github/workflows/nightly.yml", "utf8")).toMatch(/recallgate run nightly(?!.*--only)/);
});

it("lists the gates without loading a case, a fault or the product", async () => {
  const options = { bundle: true, write: false, metafile: true, packages: "external", platform: "node", format: "esm" };
  const { inputs } = (await build({ entryPoints: ["stages/evaluations.ts"], ...options })).metafile;
  const loaded = new Set(["stages/evaluations.ts"]);
  for (const file of loaded)
    for (const { path, kind, external } of inputs[file].imports)
      if (kind === "import-statement" && !external) loaded.add(path);
  const light =
    /^(schemas|scoring)\/|^backends\/(registry|backend)\.ts$|\/(evaluations?|gates)\.ts$|\/cross-validated-f1\.json$/;
  expect([...loaded].filter((file) => !light.test(file))).toEqual([]);
});
