import { Either } from "effect";
import { beforeAll, expect, it } from "vitest";
import { savedQueries, valuesFor } from "../../analysis/query.js";
import { caseRecord } from "../support/case-records.js";
import { tempFolder } from "../support/files.js";
import { recallgate } from "../support/in-process.js";
import { gateRow, KEPT, rowsFrom, storeRun } from "../support/stored-runs.js";

const out = tempFolder();
const ODD = "x'; DROP VIEW cases; --";
const named = (name) => savedQueries().find((query) => query.name === name);
const ask = (name, given, folder = out) =>
  rowsFrom(folder, named(name).sql, Either.getOrThrow(valuesFor(named(name), given)));

beforeAll(async () => {
  for (const [day, found] of [true, false, true, false].entries()) {
    const records = [
      caseRecord(["a"], found ? ["a"] : [], { caseId: "flaky", tags: ["path"], error: day === 3 ? "timeout" : null }),
      caseRecord(["a"], ["a"], { caseId: ODD, tags: ["symbol"], latencyMs: 9 }),
      caseRecord(["a"], ["a"], { caseId: "flaky", backend: "sqlite" }),
    ];
    const gates = [
      gateRow({ id: "broken", status: day < 2 ? "pass" : "fail", value: day < 2 ? 1 : 0.5 }),
      gateRow({ id: "noisy", value: [1.5, 1.1, 1.9, 1.2][day] }),
    ];
    // The last night's stored metrics are those of other records.
    const fields =
      day < 3
        ? { gates }
        : { gates, results: [{ ...records[0], scale: null, cases: 2, errors: 0, metrics: { mrr: 1 } }] };
    await storeRun(out, `night-${day}`, day + 1, records, fields, ["runs", "gates", "metrics"]);
  }
});

const ANSWERS = {
  audit: [{}, [{ run_id: "night-3", disagreeing: 44 }, { disagreeing: 0 }, { disagreeing: 0 }, { disagreeing: 0 }]],
  "baseline-wins": [{}, [{ case_id: "flaky", value: 0, baseline: 1 }]],
  "case-history": [{ case: ODD }, Array(4).fill({ wanted: ["a"], got: ["a"] })],
  "close-calls": [{}, [{ id: "noisy", runs: 4 }]],
  errors: [{}, [{ run_id: "night-3", error: "timeout", cases: 1 }]],
  "failing-cases": [{ run: "night-1" }, [{ case_id: "flaky", first_rank: null }]],
  "failing-gates": [{}, [{ id: "broken", failing_since: "night-2", runs: 2 }]],
  flips: [{}, [{ case_id: "flaky", backend: "backend", flips: 3, last_flip: "night-3", passes_now: false }]],
  "gate-history": [{ gate: "bro" }, [1, 1, 0.5, 0.5].map((value) => ({ value }))],
  latency: [{ runs: "1" }, [{ backend: "backend", p50_ms: 1.5, p95_ms: 9 }, { backend: "sqlite" }]],
  "metric-moves": [
    {},
    [
      { run_id: "night-2", change: 0.5 },
      { run_id: "night-1", before: 1, after: 0.5 },
    ],
  ],
  "misses-by-tag": [{}, [{ tag: "path", misses: 1 }]],
  "slowest-cases": [{ top: "1" }, [{ case_id: ODD }]],
};

it.each(Object.entries(ANSWERS))("%s answers its question", async (name, [given, rows]) => {
  expect(await ask(name, given)).toMatchObject(rows);
});

it("answers the questions on stages and scales", async () => {
  const stages = await ask("slow-stages", {}, KEPT);
  expect(stages.reduce((all, row) => all + row.percent_of_run, 0)).toBeCloseTo(100, 0);
  const scaled = tempFolder();
  const results = ["10k", "1m"].map((scale, at) => ({
    ...caseRecord([], []),
    scale,
    cases: 1,
    errors: 0,
    metrics: { mrr: at },
  }));
  await storeRun(scaled, "r", 1, [], { results }, ["runs", "metrics"]);
  expect(await ask("by-scale", {}, scaled)).toMatchObject([{ metric: "mrr", "10k": 0, "100k": null, "1m": 1 }]);
});

it("declares each parameter that a query uses", () => {
  for (const { parameters, sql } of savedQueries()) {
    const used = new Set(sql.replace(/^--.*/gm, "").match(/(?<=\$)\w+/g));
    expect(new Set(parameters.map((parameter) => parameter.name))).toEqual(used);
  }
  expect(Either.flip(valuesFor(named("flips"), { run: "1" })).right.message).toContain("it takes runs");
  expect(Either.flip(valuesFor(named("case-history"), {})).right.message).toContain("needs --param case=");
});

it("runs by name from the command line, with its parameter as text", async () => {
  const found = await recallgate(["sql", "case-history", "--param", `case=${ODD}`, "--out", out, "--json"]);
  expect(found.json()).toHaveLength(4);
  const unknown = await recallgate(["sql", "flip", "--out", out]);
  expect([unknown.code, unknown.stderr]).toEqual([2, expect.stringContaining("flips, gate-history")]);
});
