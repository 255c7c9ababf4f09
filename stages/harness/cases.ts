/**
 * How cases run. A case gets a record whatever the backend does: one that crashes or hangs is recorded as failed. A
 * ranking case records the hits; any other case is a check, which records named facts as expected and as observed.
 * `recordCases` is the one loop that writes records and scores them.
 */

import { setImmediate } from "node:timers/promises";
import { Cause, Duration, Effect, Either, Record, Schema, type Scope, Stream } from "effect";
import type { AnalysisError } from "../../analysis/duckdb.js";
import { tablePath } from "../../analysis/layout.js";
import { countCases, recomputeMetrics } from "../../analysis/recompute.js";
import { writeTable } from "../../analysis/tables.js";
import { BackendError } from "../../backends/backend.js";
import { type Measurement, RecordedResult, type Scale } from "../../schemas/evaluation/artifact.js";
import { LONGEST_CASE_SECONDS, type ProbedCommand } from "../../schemas/evaluation/protocol.js";
import {
  type CheckRecord,
  type Fact,
  Facts,
  type MetricRow,
  type Rule,
  type TableRow,
} from "../../schemas/evaluation/records.js";
import { messageOf } from "../../schemas/message.js";
import { agree } from "../../scoring/gates.js";
import { tallyCases } from "../../scoring/tally.js";
import { type FileError, hashText } from "../../text/files.js";
import { DiskAlarm } from "./full-disk.js";
import {
  defineStage,
  ScoreMismatchError,
  type Stage,
  type StageContext,
  type StageFailure,
  SuiteError,
} from "./stage.js";

export const CASE_TIMEOUT: Duration.Duration = Duration.seconds(LONGEST_CASE_SECONDS);

interface Attempt<A> {
  /** Undefined after an error. */
  readonly answer: A | undefined;
  readonly latencyMs: number;
  readonly error: string | null;
  readonly errorMessage?: string | undefined;
}

/** Takes users' text out of an error's message. Nothing: the message cannot be kept. */
export type Mask = (message: string) => string | undefined;

const LONGEST_MESSAGE = 1000;

/** An error's message may quote the query or a document, so without `keepText` it is kept only masked. */
const describe = (
  cause: Cause.Cause<unknown>,
  keepText: boolean,
  mask: Mask,
): Pick<Attempt<never>, "error" | "errorMessage"> => {
  const error = Cause.squash(cause);
  if (Cause.isTimeoutException(error)) return { error: "timeout" };
  const told = error instanceof BackendError ? error : undefined;
  const kind = told?.kind ?? (Cause.isFailure(cause) ? "backend error" : "crash");
  const message = (told?.reason ?? messageOf(error)).slice(0, LONGEST_MESSAGE);
  return keepText
    ? { error: `${kind}: ${messageOf(error)}`, errorMessage: message }
    : { error: kind, errorMessage: mask(message) };
};

export const attemptCase = <A, R>(
  work: Effect.Effect<A, unknown, R>,
  keepText: boolean,
  { timeout = CASE_TIMEOUT, mask = () => undefined }: Pick<Check, "timeout" | "mask"> = {},
): Effect.Effect<Attempt<A>, never, R> =>
  work.pipe(
    Effect.timeout(timeout),
    Effect.sandbox,
    Effect.either,
    Effect.timed,
    Effect.tap(([, outcome]) =>
      Either.isLeft(outcome) ? Effect.flatMap(DiskAlarm, (alarm) => alarm(Cause.squash(outcome.left))) : Effect.void,
    ),
    Effect.map(([elapsed, outcome]) => {
      const latencyMs = Duration.toMillis(elapsed);
      // No timer can interrupt a backend that blocks the thread.
      if (Duration.greaterThan(elapsed, timeout)) return { answer: undefined, latencyMs, error: "timeout" };
      return Either.isRight(outcome)
        ? { answer: outcome.right, latencyMs, error: null }
        : { answer: undefined, latencyMs, ...describe(outcome.left, keepText, mask) };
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
  /** Without one, an error's message is kept only with `--keep-text`. */
  readonly mask?: Mask;
  /** Of a case from a data set: its content, by which it is paired with a case of another run. */
  readonly digest?: string;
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
    const { suite, id, tags = [], text = null, expected, observe, digest } = check;
    const checked = Effect.map(Effect.scoped(observe), Schema.validateSync(Facts));
    const { answer = {}, ...outcome } = yield* attemptCase(checked, keepText, check);
    const kept = (facts: Facts): Facts => (keepText ? facts : Record.map(facts, withoutText));
    const facts = { expectedFacts: kept(expected), observedFacts: kept(answer) };
    return {
      suite,
      caseId: id,
      tags,
      ...facts,
      rules,
      ...outcome,
      query: keepText ? text : null,
      ...(digest && { digest }),
    };
  });

/** Writes the records to the stage's table as they come. Gives a result for each suite that had a case. */
export const recordCases = <E, R>(
  cases: Stream.Stream<TableRow<"cases">, E, R>,
  { run, key }: StageContext,
): Effect.Effect<ReadonlyArray<RecordedResult>, E | AnalysisError | FileError, R> => {
  const records = tablePath(run, "cases", key);
  return Effect.map(
    tallyCases(cases, (scored) => writeTable("cases", scored, records)),
    (tallies) => tallies.map(({ result }) => ({ ...result, records })),
  );
};

/** Runs the checks in order, and records them. */
export const recordChecks = <E, R>(
  checks: Stream.Stream<Check, E, R>,
  { suites, backend, atOnce, scale = null }: Omit<Checks, "cases"> & { readonly scale?: Scale | null },
  context: StageContext,
): Effect.Effect<ReadonlyArray<RecordedResult>, E | AnalysisError | FileError | SuiteError, R> =>
  Effect.suspend(() => {
    const seen = new Set<string>();
    const record = (check: Check): Effect.Effect<CheckRecord, SuiteError> =>
      Effect.gen(function* () {
        const { suite, id } = check;
        const rules = suites[suite];
        if (rules === undefined) return yield* new SuiteError({ message: `the suite ${suite} has no rules` });
        if (seen.has(`${suite}\0${id}`)) return yield* new SuiteError({ message: `${suite} has two cases ${id}` });
        seen.add(`${suite}\0${id}`);
        yield* betweenCases;
        return { ...(yield* runCheck(check, rules, context.run.keepText)), backend, scale };
      });
    return recordCases(Stream.mapEffect(checks, record, { concurrency: atOnce }), context);
  });

/**
 * Sets up what the cases share, for the life of the stage, and gives them. `wanted` names the suites that the run's
 * gates read; cases of the others are dropped unrun.
 */
export type MakeChecks = (
  context: StageContext,
  wanted: ReadonlyArray<string>,
) => Effect.Effect<ReadonlyArray<Check>, StageFailure, Scope.Scope>;

/** Some suites of checks on one backend. */
export interface Checks {
  /** What is under test, as the tables and gate rows name it. */
  readonly backend: string;
  readonly suites: SuiteRules;
  readonly cases: MakeChecks;
  /** How many cases may run together, if none depends on another. They are recorded in their order. */
  readonly atOnce?: number;
}

/** Checks that run as a stage of their own. */
export interface CheckStage extends Checks {
  readonly name: string;
  /** Of two stages that give the same suites, a pipeline runs the one of its profile's size. */
  readonly size?: "sample" | "full";
  /** The same suites on an outside backend that has this operation. */
  readonly outside?: {
    readonly operation: "hint" | "compile";
    readonly checks: (command: ProbedCommand) => Promise<Checks>;
  };
}

type Names = ReadonlyArray<string>;
type Results = ReadonlyArray<RecordedResult>;

export const runChecks = (
  checks: Checks,
  wanted: Names,
  context: StageContext,
): Effect.Effect<Results, StageFailure, Scope.Scope> =>
  Effect.gen(function* () {
    const { suites, cases } = checks;
    // A case of an unknown suite stays, so that it is reported and not lost.
    const chosen = (yield* cases(context, wanted)).filter(({ suite }) => wanted.includes(suite) || !(suite in suites));
    const counted = chosen.map((check, done) => ({
      ...check,
      observe: Effect.zipRight(
        Effect.sync(() => context.progress(done, chosen.length)),
        check.observe,
      ),
    }));
    return yield* recordChecks(Stream.fromIterable(counted), checks, context);
  });

/** Its input is the suites that are wanted. */
export const checkStage = (
  checks: CheckStage,
): Stage<Names, Names, Results, ReadonlyArray<typeof RecordedResult.Encoded>> =>
  defineStage({
    name: checks.name,
    input: Schema.Array(Schema.String),
    result: Schema.Array(RecordedResult),
    subject: () => ({ backend: checks.backend }),
    run: (wanted, context) => runChecks(checks, wanted, context),
  });

interface Recomputed {
  readonly rows: ReadonlyArray<MetricRow>;
  readonly counts: ReadonlyMap<string, number>;
}

export const recompute = (records: string): Effect.Effect<Recomputed, AnalysisError> =>
  Effect.all({ rows: recomputeMetrics([records]), counts: countCases(records) });

/** Has DuckDB compute the metrics again from the stored records, and fails unless it finds the same. */
export const confirm = (
  result: RecordedResult,
  read: typeof recompute = recompute,
): Effect.Effect<ReadonlyArray<Measurement>, AnalysisError | ScoreMismatchError> =>
  Effect.gen(function* () {
    const { suite, backend, scale, errors, metrics, records } = result;
    const stored = yield* read(records);
    const rows = stored.rows.filter((row) => row.suite === suite);
    const mustAgree = (
      what: string,
      scored: number | undefined,
      recomputed: number | undefined,
    ): Effect.Effect<void, AnalysisError | ScoreMismatchError> =>
      agree(scored, recomputed)
        ? Effect.void
        : new ScoreMismatchError({
            message: `${what} of ${suite} on ${backend} was ${scored ?? "absent"}, but ${records} gives ${recomputed ?? "none"}`,
          });

    yield* mustAgree("the number of cases", result.cases, stored.counts.get(suite) ?? 0);
    for (const name of new Set([...Object.keys(metrics), ...rows.map(({ metric }) => metric)])) {
      yield* mustAgree(name, metrics[name], rows.find(({ metric }) => metric === name)?.value);
    }
    return rows.map(({ metric, value, cases }) => ({
      suite,
      backend,
      scale,
      metric,
      value: metrics[metric] ?? value,
      cases,
      errors,
    }));
  });
