import { cpSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { Effect, Stream } from "effect";
import { beforeAll, beforeEach, describe, expect, it, vi } from "vitest";
import { runQuery } from "../../../analysis/query.js";
import { watchRows } from "../../../pipelines/inspection.js";
import { claimSets } from "../../../pipelines/plan/case-sets.js";
import { draftPlan } from "../../../pipelines/plan/plan.js";
import { questionsOfDataset } from "../../../pipelines/plan/shares.js";
import { exposureOf, readLedger, record, setPath } from "../../../stages/harness/ledger.js";
import { addShare } from "../../../stages/harness/new-set.js";
import { tempFile, tempFolder } from "../../support/files.js";
import { recallgate } from "../../support/in-process.js";
import { repository, run } from "../../support/repositories.js";
import { suiteFile, suiteLines } from "../../support/suites.js";

beforeEach(() => void vi.stubEnv("RECALLGATE_LEDGER", tempFolder()));

const holdOut = (path: string, share: number) =>
  run(Effect.flatMap(questionsOfDataset(path), ({ name, hashes }) => addShare(name, hashes, share)));

/** The questions that a run would ask, by the name of their suite. */
const asked = async (path: string, revision?: string) => {
  const out = tempFolder();
  const pipeline = revision ? "release" : "eval";
  const draft = await run(
    draftPlan({ pipeline, datasets: [path], only: ["archive."], out, keepText: false, revision }),
  );
  await run(claimSets(draft, { id: "r", out, keepText: false }));
  const questions = async ({ name, lines }) => [
    name,
    [...(await run(Stream.runCollect(lines)))].flatMap(({ query }) => query ?? []).sort(),
  ];
  return Object.fromEntries(await Promise.all(draft.datasets.map(questions)));
};

it("gives a share to one release candidate, and to no other run until it is exposed", async () => {
  const path = suiteFile({ size: 40 });
  const all = (await asked(path)).tiny;
  await holdOut(path, 0.25);
  await holdOut(path, 0.25);
  const open = (await asked(path)).tiny;
  expect(open).toHaveLength(20);

  const first = await asked(path, "a");
  expect(first).toEqual({ tiny: open, "tiny:held-out": expect.objectContaining({ length: 10 }) });
  expect([await asked(path, "a"), await asked(path)]).toEqual([first, { tiny: open }]);
  const second = await asked(path, "b");
  expect(second.tiny).toEqual([...open, ...first["tiny:held-out"]].sort());
  expect([...second.tiny, ...second["tiny:held-out"]].sort()).toEqual(all);
  await run(record([{ event: "inspected", suite: "tiny", name: "share-2" }]));
  expect(await asked(path)).toEqual({ tiny: all });
});

it("holds the same questions out of a copy that was renamed, renumbered, reordered and grown", async () => {
  const path = suiteFile({ size: 40 });
  const set = await holdOut(path, 0.25);
  const [header, ...rest] = suiteLines({ name: "other", size: 41 });
  const copy = tempFile("copy.jsonl", [header, ...rest.reverse()].join("\n").replace(/"c(\d+)"/g, '"q$1"'));
  expect((await asked(copy)).other).toEqual([...(await asked(path)).tiny, "zebra40x"].sort());
  expect(readFileSync(setPath(set), "utf8")).not.toContain("zebra");
});

it("refuses a share of no case or of every case", async () => {
  await expect(holdOut(suiteFile(), 0.1)).rejects.toThrow("choose a larger --share");
  await expect(holdOut(suiteFile(), 0.9)).rejects.toThrow("choose a smaller --share");
  expect(await run(readLedger)).toEqual([]);
});

it("holds out repository tasks too", async () => {
  const task = (at) => ({
    instance_id: `t${at}`,
    repo: "a/b",
    base_commit: "c",
    problem_statement: `bug ${at}`,
    gold_files: ["f"],
  });
  const tasks = [0, 1, 2, 3].map(task);
  const path = tempFile("tasks.jsonl", tasks.map((one) => JSON.stringify(one)).join("\n"));
  await holdOut(path, 0.25);
  const request = {
    pipeline: "release",
    datasets: [path],
    repos: ".",
    out: tempFolder(),
    keepText: false,
    revision: "a",
  };
  const { taskFiles } = await run(draftPlan(request));
  expect(taskFiles.map(({ name, runs }) => [name, tasks.filter(runs).length])).toEqual([
    ["tasks", 3],
    ["tasks:held-out", 1],
  ]);
});

describe("after a release with a share", () => {
  const [ledger, out] = [tempFolder(), tempFolder()];
  const env = { RECALLGATE_LEDGER: ledger };
  let report: { release: object };
  let heldId: string;

  beforeAll(async () => {
    const config = {
      datasets: { notes: { path: resolve(suiteFile({ size: 12 })) } },
      gates: [{ dataset: "notes", backend: "sqlite", metric: "mrr", min: 0.9 }],
      required: [],
    };
    const cwd = await repository({ "recallgate.config.json": JSON.stringify(config) });
    expect((await recallgate(["held-out", "new", "--dataset", "notes", "--share", "0.25"], { cwd, env })).code).toBe(0);
    const args = [
      "run",
      "release",
      "--evidence-dir",
      join(tempFolder(), "e"),
      "--out",
      out,
      "--allow-partial",
      "--json",
    ];
    const ran = await recallgate(args, { cwd, env });
    expect(ran.code, ran.stderr).toBe(0);
    report = ran.json();
    [heldId] = await shown("SELECT case_id FROM cases WHERE suite = 'notes:held-out'").then(({ cells }) => cells);
  });

  /** Runs a query with a copy of the ledger. */
  const shown = async (sql: string) => {
    vi.stubEnv("RECALLGATE_LEDGER", tempFolder());
    cpSync(ledger, process.env.RECALLGATE_LEDGER, { recursive: true });
    const rows = await run(Effect.scoped(Effect.flatMap(runQuery(out, sql), ({ rows }) => Stream.runCollect(rows))));
    await run(Effect.flatMap(watchRows(out, { sql, values: [] }), (watch) => watch(rows)));
    return { cells: [...rows].flat().map(({ text }) => text), exposure: exposureOf((await run(readLedger))[0]) };
  };

  it("has decided the gate again on the share, with evidence that holds", () => {
    expect(report.release.findings).toEqual([]);
    expect(report.release.gates).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ id: "own.notes.sqlite.mrr.min", status: "pass", cases: 9 }),
        expect.objectContaining({ id: "own.notes.sqlite.mrr.min:held-out", status: "pass", cases: 3 }),
      ]),
    );
  });

  it.each([
    ["held-out", "FROM gates"],
    ["held-out", "SELECT suite, count(*), avg(value) FROM case_metrics GROUP BY suite"],
    ["held-out", "FROM cases WHERE suite = 'notes'"],
    ["regression", "FROM cases"],
    ["regression", "SELECT string_agg(case_id) FROM case_outcomes"],
    ["regression", "SELECT observed FROM cases WHERE suite LIKE '%held-out'"],
    ["regression", "SELECT first_rank FROM case_outcomes WHERE case_id = 'HELD'"],
  ])("leaves the share %s after %s", async (exposure, sql) => {
    const result = await shown(sql.replace("HELD", heldId));
    expect(result.cells).not.toEqual([]);
    expect(result.exposure).toBe(exposure);
  });

  it.each([[["sql", "FROM cases"]]])("records %j as an inspection, and says so", async (args) => {
    await shown("FROM runs");
    const { stdout, stderr } = await recallgate([...args, "--out", out]);
    expect([stdout, stderr]).toEqual([
      expect.stringContaining(heldId),
      expect.stringContaining("notes/share-1 as inspected"),
    ]);
    expect((await run(readLedger))[0].inspected).toBe(true);
  });
});
