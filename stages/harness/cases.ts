/**
 * How cases run. A case gets a record whatever the backend does: one that crashes or hangs is recorded as failed. A
 * ranking case records the hits; any other case is a check, which records named facts as expected and as observed.
 * `recordCases` is the one loop that writes records and scores them.
 */
import { setImmediate } from "node:timers/promises";
import { Cause, Duration, Effect, Either, Record, Schema, type Scope, Stream } from "effect";
import { tablePath } from "../../analysis/layout.js";
import { writeTable } from "../../analysis/tables.js";
import { BackendError } from "../../backends/backend.js";
import { RecordedResult, type Scale } from "../../schemas/evaluation/artifact.js";
import { LONGEST_CASE_SECONDS } from "../../schemas/evaluation/protocol.js";
import { type CheckRecord, type Fact, Facts, type Rule } from "../../schemas/evaluation/records.js";
import { messageOf } from "../../schemas/message.js";
import { MetricTotals } from "../../scoring/metrics.js";
import { checkMetrics } from "../../scoring/rules.js";
import { hashText } from "../../text/files.js";
import { defineStage, type Stage, type StageContext } from "./stage.js";

export const CASE_TIMEOUT: Duration.Duration = Duration.seconds(LONGEST_CASE_SECONDS);

export interface Attempt<A> {
  /** Undefined after an error. */
  readonly answer: A | undefined;
  readonly latencyMs: number;
  readonly error: string | null;
}

/** An error's message may quote the query or a document, so without `keepText` only its kind is kept. */
const describe = (cause: Cause.Cause<unknown>, keepText: boolean): string => {
  const error = Cause.squash(cause);
  if (Cause.isTimeoutException(error)) return "timeout";
  const told = error instanceof BackendError ? error.kind : undefined;
  const kind = told ?? (Cause.isFailure(cause) ? "backend error" : "crash");
  return keepText ? `${kind}: ${messageOf(error)}` : kind;
};

export const attemptCase = <A, R>(
  work: Effect.Effect<A, unknown, R>,
  keepText: boolean,
  timeout: Duration.DurationInput = CASE_TIMEOUT,
): Effect.Effect<Attempt<A>, never, R> =>
  work.pipe(
    Effect.timeout(timeout),
    Effect.sandbox,
    Effect.either,
    Effect.timed,
    Effect.map(([elapsed, outcome]) => {
      const latencyMs = Duration.toMillis(elapsed);
      // No timer can interrupt a backend that blocks the thread.
      if (Duration.greaterThan(elapsed, timeout)) return { answer: undefined, latencyMs, error: "timeout" };
      return Either.isRight(outcome)
        ? { answer: outcome.right, latencyMs, error: null }
        : { answer: undefined, latencyMs, error: describe(outcome.left, keepText) };
    }),
  );

/** Lets signals and timers in between the cases of a backend that never waits. */
export const betweenCases: Effect.Effect<void> = Effect.promise(() => setImmediate());

export interface Check {
  readonly suite: string;
  /** Unique in its suite. */
  readonly id: string;
  readonly tags?: ReadonlyArray<string>;
  /** The query, message or task, which is kept only with `--keep-text`. */
  readonly text?: string;
  readonly expected: Facts;
  /** What the evaluator saw, never a backend's own verdict. Its scope closes with the case. */
  readonly observe: Effect.Effect<Facts, unknown, Scope.Scope>;
  readonly timeout?: Duration.DurationInput;
}

/** The rules of each suite, by its name. */
export type SuiteRules = Readonly<Record<string, ReadonlyArray<Rule>>>;

/** A hash keeps equal strings equal, so no metric changes. */
const withoutText = (fact: Fact): Fact => {
  const hidden = <A>(item: A): A | string =>
    typeof item === "string" && !/^\S{0,200}$/u.test(item) ? `sha256:${hashText(item)}` : item;
  return typeof fact === "object" && fact !== null ? fact.map(hidden) : hidden(fact);
};

export const runCheck = (
  check: Check,
  rules: ReadonlyArray<Rule>,
  keepText: boolean,
): Effect.Effect<Omit<CheckRecord, "backend">> =>
  Effect.gen(function* () {
    const { suite, id, tags = [], text = null, expected, observe, timeout } = check;
    const checked = Effect.map(Effect.scoped(observe), Schema.validateSync(Facts));
    const { answer = {}, ...outcome } = yield* attemptCase(checked, keepText, timeout);
    const kept = (facts: Facts): Facts => (keepText ? facts : Record.map(facts, withoutText));
    const facts = { expectedFacts: kept(expected), observedFacts: kept(answer) };
    return { suite, caseId: id, tags, ...facts, rules, ...outcome, query: keepText ? text : null };
  });

/** Runs the checks in order, into one Parquet file. Gives an evaluation for each suite that had a case. */
export const recordChecks = <E, R>(
  checks: Stream.Stream<Check, E, R>,
  { suites, backend, scale = null }: { suites: SuiteRules; backend: string; scale?: Scale | null },
  { run, key }: StageContext,
): Effect.Effect<ReadonlyArray<RecordedResult>, E | Error, R> =>
  Effect.gen(function* () {
    const tallies = new Map<string, { ids: Set<string>; errors: number; totals: MetricTotals }>();
    const record = (check: Check): Effect.Effect<CheckRecord, Error> =>
      Effect.gen(function* () {
        const rules = suites[check.suite];
        if (rules === undefined) return yield* Effect.fail(new Error(`the suite ${check.suite} has no rules`));
        const tally = tallies.get(check.suite) ?? { ids: new Set(), errors: 0, totals: new MetricTotals(rules) };
        if (tally.ids.has(check.id)) return yield* Effect.fail(new Error(`${check.suite} has two cases ${check.id}`));
        tallies.set(check.suite, tally);
        yield* betweenCases;
        const seen = yield* runCheck(check, rules, run.keepText);
        tally.ids.add(check.id);
        tally.errors += seen.error === null ? 0 : 1;
        tally.totals.add(checkMetrics(seen));
        return { ...seen, backend, scale };
      });
    const records = tablePath(run, "cases", key);
    yield* writeTable("cases", Stream.mapEffect(checks, record), records);
    return Array.from(tallies, ([suite, { ids, errors, totals }]) => {
      return { records, suite, backend, scale, cases: ids.size, errors, metrics: totals.values() };
    });
  });

export interface Checks {
  readonly name: string;
  /** What is under test, as the tables and gate rows name it. */
  readonly backend: string;
  readonly suites: SuiteRules;
  /**
   * Sets up what the cases share, for the life of the stage, and gives them. `wanted` names the suites that the run's
   * gates read; cases of the others are dropped unrun.
   */
  readonly cases: (
    context: StageContext,
    wanted: ReadonlyArray<string>,
  ) => Effect.Effect<ReadonlyArray<Check>, Error, Scope.Scope>;
}

type Names = ReadonlyArray<string>;
type Evaluations = ReadonlyArray<RecordedResult>;

export const checkStage = ({
  name,
  backend,
  suites,
  cases,
}: Checks): Stage<Names, Names, Evaluations, ReadonlyArray<typeof RecordedResult.Encoded>> =>
  defineStage({
    name,
    input: Schema.Array(Schema.String),
    result: Schema.Array(RecordedResult),
    subject: () => ({ backend }),
    run: (wanted, context) =>
      Effect.gen(function* () {
        const all = yield* cases(context, wanted);
        const chosen = all.filter(({ suite }) => wanted.includes(suite) || !(suite in suites));
        const counted = chosen.map((check, done) => ({
          ...check,
          observe: Effect.zipRight(
            Effect.sync(() => context.progress(done, chosen.length)),
            check.observe,
          ),
        }));
        return yield* recordChecks(Stream.fromIterable(counted), { suites, backend }, context);
      }),
  });
