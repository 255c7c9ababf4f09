/** Runs one case under a time limit. Whatever the backend does, the case gets an outcome to record. */

import { setImmediate } from "node:timers/promises";
import { Cause, Duration, Effect, Either } from "effect";
import { BackendError } from "../backends/backend.js";
import { LONGEST_CASE_SECONDS } from "../schemas/evaluation/protocol.js";
import { messageOf } from "../schemas/message.js";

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
