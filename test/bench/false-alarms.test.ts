import { Effect } from "effect";
import { expect, it } from "vitest";
import { ARCHIVE } from "../../backends/registry.js";
import { countAlarms } from "../../bench/false-alarms.js";
import { PROFILES } from "../../pipelines/plan/choices.js";
import { measure } from "../../scoring/figures.js";
import { decideGates } from "../../scoring/gates.js";
import { gatesWithIds } from "../../stages/evaluations.js";
import { readThresholds } from "../../stages/harness/thresholds.js";
import { IN_PROCESS, SQLITE, WRITE_FIGURES } from "../../stages/perf/gates.js";
import { sampleOf } from "../../stages/perf/sampling.js";

const policy = { ...PROFILES.bench, thresholds: await Effect.runPromise(readThresholds()), subjects: [ARCHIVE] };

/** The decision on a repeat in whose five rounds the archive took these times, and SQLite 1 ms. */
const repeat = (rounds: number[]) => {
  const samples = rounds.flatMap((milliseconds, round) => [
    ...Array(200).fill(sampleOf("append-1", IN_PROCESS, { round, milliseconds })),
    ...Array(200).fill(sampleOf("append-1", SQLITE, { round, milliseconds: 1 })),
  ]);
  const figures = WRITE_FIGURES.flatMap((figure) => measure(figure, samples, "10k") ?? []);
  return decideGates(gatesWithIds(["perf.append-1"]), figures, policy);
};

const oneBadRound = repeat([0.8, 0.8, 9, 0.8, 0.8]);
const slow = repeat([1.5, 1.5, 1.5, 1.5, 0.8]);
const cutShort = repeat([1.5, 1.5]);
const twenty = (...odd) => [...odd, ...Array(20 - odd.length).fill(oneBadRound)];

it.each([
  [twenty(), [slow], { alarms: 0, misses: 0, isTrusted: true }],
  [twenty(slow), [slow], { alarms: 1, misses: 0, isTrusted: true }],
  [twenty(slow, cutShort), [slow], { alarms: 2, misses: 0, isTrusted: false }],
  [twenty(), [slow, oneBadRound, cutShort], { alarms: 0, misses: 2, isTrusted: false }],
])("counts the false alarms of twenty repeats and the misses of a slowdown (%#)", (plain, slowed, expected) => {
  expect(countAlarms(plain, slowed)).toMatchObject(expected);
});

it("gives each gate's spread beside its counts", () => {
  expect(countAlarms(twenty(slow), [slow]).rows).toEqual([
    ["perf.append-1", "<= 1", "0.80 (0.80 to 1.50)", "1", "1.50 (1.50 to 1.50)", "0"],
  ]);
});
