import { join } from "node:path";
import { Effect, Stream } from "effect";
import { expect, it } from "vitest";
import { writeTable } from "../../../analysis/tables.js";
import { PROFILES } from "../../../pipelines/plan/choices.js";
import { figureTable } from "../../../report/text.js";
import { decideGates } from "../../../scoring/gates.js";
import { gatesWithIds } from "../../../stages/evaluations.js";
import { confirmFigures } from "../../../stages/harness/benchmark.js";
import { figureOf, WRITE_FIGURES } from "../../../stages/perf/gates.js";
import { spansThreshold, takeRounds } from "../../../stages/perf/rounds.js";
import { sampleOf } from "../../../stages/perf/sampling.js";
import { tempFolder } from "../../support/files.js";

/** One sample for each round. */
const series = (operation, backend, times) =>
  times.map((milliseconds, round) =>
    sampleOf(operation, backend, { round, milliseconds, bytes: 12, correct: milliseconds !== 4 }),
  );

const CASES = {
  one: [[2], [4]],
  two: [
    [2, 3],
    [4, 1],
  ],
  three: [
    [1, 4, 9],
    [1, 2, 3, 100],
  ],
  steady: [
    [1, 1, 1],
    [2, 2, 2],
  ],
  zero: [
    [1, 1],
    [1, 0],
  ],
  absent: [[1], []],
};
const samples = Object.entries(CASES).flatMap(([name, [a, b]]) => [...series(name, "a", a), ...series(name, "b", b)]);
const ratioOf = (name, rest = {}) => ({ ...figureOf(name, "a", "ratio", "p95-ms"), over: [name, "b"], ...rest });

const stored = join(tempFolder(), "samples.parquet");
await Effect.runPromise(
  writeTable("timings", Stream.fromIterable(samples.map((one) => ({ ...one, stage: "s" }))), stored),
);
const confirmed = (figures, given = samples) => Effect.runPromise(confirmFigures(figures, given, "10k", stored));

it("pairs rounds, and leaves out a ratio with a zero or absent baseline", async () => {
  const found = await confirmed(Object.keys(CASES).map((name) => ratioOf(name)));
  expect(found.map(({ suite, value, interval, cases, errors }) => [suite, value, interval, cases, errors])).toEqual([
    ["one", 0.5, undefined, 1, 1],
    ["two", 1.75, [0.5, 3], 2, 1],
    ["three", 2, [1, 3], 3, 1],
    ["steady", 0.5, [0.5, 0.5], 3, 0],
  ]);
});

it("agrees with DuckDB on every statistic", async () => {
  const statistics = ["p95-ms", "total-ms", "bytes-per-ms", "most-bytes", "pass-rate"];
  const found = await confirmed([
    ...statistics.map((statistic) => figureOf("three", "a", statistic, statistic)),
    ratioOf("zero", { statistic: "total-ms", summed: true, factor: 10 }),
    ratioOf("zero", { statistic: "bytes-per-ms" }),
    figureOf("absent", "b", "total", "total-ms"),
  ]);
  expect(found.map(({ value }) => value)).toEqual([9, 14, 36 / 14, 12, 2 / 3, 20]);
});

it("takes a pooled figure over all samples, and its interval over whole rounds", async () => {
  const found = await confirmed([
    ...Object.keys(CASES).map((name) => ratioOf(name, { pooled: true })),
    { ...figureOf("two", "a", "p95", "p95-ms"), pooled: true },
  ]);
  expect(found.map(({ suite, value, interval }) => [suite, value, interval])).toEqual([
    ["one", 0.5, undefined],
    ["two", 0.75, [0.5, 3]],
    ["three", 0.09, [0.01, 3]],
    ["steady", 0.5, [0.5, 0.5]],
    ["zero", 1, [1, 1]],
    ["two", 3, [2, 3]],
  ]);
});

it.each([
  ["clearly passes", () => 0.5, 7],
  ["clearly fails", () => 2, 7],
  ["starts noisily", (round) => (round < 3 ? 2 : 0.5), 14],
  ["stays in doubt", (round) => (round % 2 === 0 ? 2 : 0.5), 21],
])("takes more rounds only while they may change the decision: a gate that %s", (_, ratio, rounds) => {
  const take = (round) =>
    Effect.succeed([
      sampleOf("append-1", "archive-in-process", { round, milliseconds: ratio(round) }),
      sampleOf("append-1", "sqlite", { round, milliseconds: 1 }),
    ]);
  const taken = (thresholds) => Effect.runSync(takeRounds(7, take, spansThreshold(WRITE_FIGURES, "10k", thresholds)));
  expect(new Set(taken({ "perf.append-1": 1 }).map(({ round }) => round)).size).toBe(rounds);
  expect(taken({ "perf.append-8": 1 })).toHaveLength(2 * 7);
});

it("shows where tantivy was not measured", () => {
  const own = { suite: "bm25-search", metric: "p95-ms", backend: "archive", scale: "1m", value: 2, errors: 0 };
  const figures = [own, { ...own, scale: null }, { ...own, scale: null, metric: "tantivy-ratio", value: 0.5 }];
  expect(figureTable({ figures })).toEqual({
    header: ["figure (95% interval)", "1m", "coding history"],
    rows: [
      ["BM25 p95, ms", "2.00", "2.00"],
      ["keyword p95 / tantivy's", "not measured: no tantivy", "0.500"],
    ],
  });
});

it("fails when the stored samples give another figure", async () => {
  await expect(confirmed([ratioOf("one")], [...series("one", "a", [1]), ...series("one", "b", [4])])).rejects.toThrow(
    /was 0.25, but .* gives 0.5/,
  );
});

it.each([
  [{}, "pass"],
  [{ value: 1.01 }, "fail"],
  [{ errors: 1 }, "fail"],
  [{ rounds: 4 }, "not-measured"],
  [{ cases: 999 }, "not-measured"],
])("decides a ratio with %j as %s", (change, status) => {
  const policy = { ...PROFILES.bench, thresholds: { gates: { "perf.append-1": 1 } }, subjects: ["archive"] };
  const figure = { suite: "append-1", metric: "p95-ratio", backend: "archive", scale: "10k" };
  const measured = { ...figure, value: 1, cases: 1000, errors: 0, rounds: 5, ...change };
  expect(decideGates(gatesWithIds(["perf.append-1"]), [measured], policy)).toMatchObject([{ status }]);
});
