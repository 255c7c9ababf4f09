import { Effect, FastCheck, Stream } from "effect";
import { expect, test } from "vitest";
import { maxOf, meanOf, PASS_RATE, sumOf } from "../../../scoring/rules.js";
import { confirm, recordChecks, runCheck } from "../../../stages/harness/cases.js";
import { tempFolder } from "../../support/files.js";

const RULES = [
  PASS_RATE,
  sumOf("unequal", { measure: "unequal", fact: "a/b" }),
  meanOf("tagged", { measure: "equal", fact: "n", tag: "t" }),
  meanOf("within", { measure: "within", fact: "n" }),
  sumOf("over", { measure: "over", fact: "n" }),
  meanOf("saved", { measure: "saved", fact: "n" }),
  meanOf("recall@2", { measure: "recall", fact: "list", k: 2 }),
  meanOf("precision@2", { measure: "precision", fact: "list", k: 2 }),
  sumOf("missing", { measure: "missing", fact: "list" }),
  sumOf("extra", { measure: "extra", fact: "list" }),
  maxOf("largest", { measure: "value", fact: "n", ifFailed: 99 }),
  maxOf("slowest", { measure: "latency", ifFailed: 60_000 }),
];

const record = (checks, suites) =>
  Effect.runPromise(
    recordChecks(
      Stream.fromIterable(checks),
      { suites, backend: "b" },
      { run: { id: "r", out: tempFolder(), keepText: false }, key: "k" },
    ),
  );

test("cases that crash, hang or observe nothing stay in every metric, as failures", async () => {
  const expected = { n: 10, list: ["x", "y"], "a/b": true };
  const observations = [
    Effect.succeed(expected),
    Effect.succeed({ n: 15, list: ["z", "x", "y"], "a/b": false }),
    Effect.die("broken"),
    Effect.never,
    Effect.succeed({}),
  ];
  const checks = observations.map((observe, at) => {
    return { suite: "s", id: `${at}`, tags: at < 2 ? ["t"] : [], expected, observe, timeout: at === 3 ? 20 : 60_000 };
  });
  const [evaluation] = await record(checks, { s: RULES });
  expect(evaluation).toMatchObject({ cases: 5, errors: 2 });
  expect(evaluation.metrics).toEqual({
    ...{ "pass-rate": 0.2, unequal: 4, tagged: 0.5, within: 0.2, over: 4, saved: -0.1 },
    ...{ "recall@2": 0.3, "precision@2": 0.3, missing: 3, extra: 4, largest: 99, slowest: 60_000 },
  });
  const measurements = await Effect.runPromise(confirm(evaluation));
  expect(measurements.find(({ metric }) => metric === "tagged").cases).toBe(2);
  const flattered = { ...evaluation, metrics: { ...evaluation.metrics, over: 0 } };
  await expect(Effect.runPromise(confirm(flattered))).rejects.toThrow(/over of s on b was 0/);
});

test("DuckDB and scoring agree on any facts", async () => {
  const single = FastCheck.constantFrom(null, true, false, 0, 1, -2, 2.5, 1e21, "1", "null", "é", "two words");
  const fact = FastCheck.oneof(single, FastCheck.array(single, { maxLength: 4 }));
  const facts = FastCheck.record({ n: fact, list: fact, "a/b": fact }, { requiredKeys: [] });
  const pairs = FastCheck.sample(FastCheck.tuple(facts, facts), { seed: 1, numRuns: 600 });
  const checks = pairs.map(([expected, other], at) => {
    const observe = Effect.succeed(at % 5 === 0 ? { ...other, ...expected } : other);
    return { suite: `s${at % 2}`, id: `${at}`, tags: at % 3 === 0 ? ["t"] : [], expected, observe };
  });
  for (const evaluation of await record(checks, { s0: RULES, s1: RULES })) {
    expect(await Effect.runPromise(confirm(evaluation))).toHaveLength(RULES.length);
  }
});

test("text is kept only on request", async () => {
  const check = { suite: "s", id: "1", text: "my query", expected: {}, observe: Effect.succeed({ a: ["my text"] }) };
  expect(JSON.stringify(await Effect.runPromise(runCheck(check, [], false)))).not.toContain("my ");
  const kept = await Effect.runPromise(runCheck(check, [], true));
  expect(kept).toMatchObject({ query: "my query", observedFacts: { a: ["my text"] } });
});

test.each([
  [undefined, 1],
  [2, 2],
])("with atOnce %s, at most %i cases run together, and all are scored", async (atOnce, most) => {
  let running = 0;
  const together = [];
  const observe = Effect.sync(() => together.push(++running)).pipe(
    Effect.zipRight(Effect.sleep(50)),
    Effect.map(() => ({ wasRunning: running-- > 0 })),
  );
  const checks = [1, 2, 3, 4, 5].map((id) => ({ suite: "s", id: `${id}`, expected: { wasRunning: true }, observe }));
  const [result] = await Effect.runPromise(
    recordChecks(
      Stream.fromIterable(checks),
      { suites: { s: [PASS_RATE] }, backend: "b", atOnce },
      { run: { id: "r", out: tempFolder(), keepText: false }, key: "k" },
    ),
  );
  expect([Math.max(...together), result.cases, result.metrics["pass-rate"]]).toEqual([most, 5, 1]);
});
