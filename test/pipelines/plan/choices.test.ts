import { copyFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { Effect } from "effect";
import { expect, it } from "vitest";
import { wantedSuites } from "../../../pipelines/plan/needs.js";
import { draftPlan } from "../../../pipelines/plan/plan.js";
import { decideGates } from "../../../scoring/gates.js";
import { CHECKS, GATES } from "../../../stages/evaluations.js";
import { tempFile, tempFolder } from "../../support/files.js";
import { suiteFile } from "../../support/suites.js";

const gate = { dataset: "ours", backend: "mine", metric: "mrr", min: 0.5 };
const team = { backends: { mine: { command: "serve" } }, datasets: { ours: { path: "s.jsonl" } }, gates: [gate] };

const draft = async (content, flags = {}) => {
  const config = tempFile("c.json", JSON.stringify(content));
  copyFileSync(suiteFile(), join(dirname(config), "s.jsonl"));
  const request = { pipeline: "quick", out: tempFolder(), keepText: false, config, ...flags };
  return Object.assign(await Effect.runPromise(Effect.merge(draftPlan(request))), { folder: dirname(config) });
};

it("plans nothing but a team's own data on its own backend, both found from the file's folder", async () => {
  const plan = await draft(team);
  expect(plan).toMatchObject({
    ...{ gates: [], frozenSuites: [], backends: ["mine"], ownGates: [{ id: "own.ours.mine.mrr.min" }] },
    ...{ commands: [{ cwd: plan.folder }], datasets: [{ name: "ours", files: [join(plan.folder, "s.jsonl")] }] },
  });
});

it("takes a path for the configured data set only where both are read under one protocol", async () => {
  const path = suiteFile();
  const namesWith = async (entry) =>
    (await draft({ datasets: { ours: entry } }, { pipeline: "eval", datasets: [path] })).datasets.map(
      ({ name }) => name,
    );
  expect([await namesWith({ path }), await namesWith({ path, protocol: "official" })]).toEqual([["ours"], ["tiny"]]);
});

it("keeps every built-in gate when an own gate is added to a built-in backend", async () => {
  const plan = await draft({ datasets: team.datasets, gates: [{ ...gate, backend: "archive" }] });
  expect([plan.gates.length, plan.ownGates.length]).toEqual([GATES.length, 1]);
});

it("takes scales, required gates and thresholds, and lets each flag win", async () => {
  const config = {
    ...team,
    scales: ["100k"],
    required: ["retrieval.exact"],
    thresholds: { "retrieval.exact-recall": 0.9 },
  };
  expect(await draft(config)).toMatchObject({
    ...{ scales: ["100k"], gates: ["retrieval.exact-recall"], ownGates: [{ bound: 0.5 }] },
    policy: { thresholds: { version: expect.stringContaining("+config."), gates: config.thresholds } },
  });
  const thresholds = tempFile("t.json", '{"version": "t", "gates": {}}');
  expect(await draft(config, { scales: ["10k"], only: ["hints.max"], thresholds, timeout: 3 })).toMatchObject({
    ...{ scales: ["10k"], gates: ["hints.max-one"], ownGates: [], datasets: [], commands: [{ timeoutSeconds: 3 }] },
    policy: { thresholds: { version: "t", gates: { "retrieval.exact-recall": 1 } } },
  });
  expect(await draft(config, { backends: ["sqlite"] })).toMatchObject({ backends: ["sqlite"], ownGates: [] });
});

it("measures no gate on a built-in system when only an outside backend is asked for", async () => {
  const plan = await draft({}, { backends: ["cmd:serve a", "cmd:serve b"] });
  expect(CHECKS.flatMap((checks) => wantedSuites(plan, checks))).toEqual([]);
  const measured = GATES.map(({ suite, metric, backend = "archive" }) => ({
    suite,
    metric,
    backend,
    value: 1,
    cases: 9,
  }));
  const rows = decideGates(GATES, measured, plan.policy).map(({ backend, status }) => `${backend} ${status}`);
  expect(new Set(rows)).toEqual(new Set(["cmd:serve … not-measured", "cmd:serve … (2) not-measured"]));
});

const kept = (format, flags = {}) => draft({}, { config: `fixtures/configurations/format-${format}.json`, ...flags });
const idsOf = ({ ownGates }) => ownGates.map(({ id }) => id);

it("opens the kept configuration of version 1 whole", async () => {
  const plan = await kept(1);
  expect(idsOf(plan)).toEqual(
    ["recall@10.min", "recall@10.maxDrop", "returned-tokens.max"].map((id) => `own.tiny.mine.${id}`),
  );
  expect(plan).toMatchObject({
    scales: ["10k"],
    gates: ["retrieval.exact-recall"],
    commands: [{ timeoutSeconds: 10, startSeconds: 60, loadSeconds: 90 }],
    policy: { thresholds: { gates: { "retrieval.exact-recall": 0.9 } } },
  });
});

it("opens the kept configuration of version 2 whole, and keeps its error rate under --only", async () => {
  const plan = await kept(2);
  expect(plan).toMatchObject({
    reference: { out: resolve("fixtures/runs/format-1"), id: "kept" },
    commands: [{ concurrency: 2, retries: 1 }],
    datasets: [{ name: "tiny" }, { name: "faq" }],
    ownGates: [
      { tag: "setting", significant: true },
      { kind: "max" },
      { kind: "maxRise" },
      { bound: 0.05 },
      { metric: "reported:usd" },
    ],
  });
  expect(idsOf(await kept(2, { only: ["own.tiny.mine.recall"] }))).toEqual([
    "own.tiny.mine.recall@7:setting.maxDrop",
    "own.tiny.mine.error-rate.max",
  ]);
});

it.each([
  [{ reference: "gone" }, {}, 'field "reference": '],
  [{ reference: "latest" }, {}, "would make a failed run the reference"],
  [{}, { reference: "gone" }, 'holds no run "gone"'],
  [{}, { backends: ["mien"] }, 'unknown backend "mien"; did you mean "mine"?'],
  [{}, { backends: ["python3 b.py"] }, 'given as "cmd:python3 b.py"'],
  [{}, { datasets: ["our"] }, 'did you mean "ours"?'],
  [{ datasets: { ours: { path: "gone" } } }, {}, 'field "datasets.ours.path": there is no file'],
  [{ gates: [{ ...gate, metric: "file-recall@5" }] }, {}, 'ours has no metric file-recall@5; did you mean "recall@5"?'],
])("refuses %j with %j", async (changes, flags, message) => {
  expect((await draft({ ...team, ...changes }, flags)).message).toContain(message);
});

it.each([
  ["quick", ["damage-sample", "power-loss-sample"]],
  ["nightly", ["damage", "power-loss"]],
  ["release", ["damage", "power-loss"]],
])("tries damage and power loss at one size in %s", async (pipeline, names) => {
  const plan = { ...(await draft({}, { only: ["archive.damage", "archive.power"] })), pipeline };
  expect(CHECKS.filter((checks) => wantedSuites(plan, checks).length > 0).map(({ name }) => name)).toEqual(names);
});
