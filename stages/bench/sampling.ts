/** The names under which samples are kept, the clock that takes them, and the figures that most suites share. */
import { Effect } from "effect";
import { BASELINE } from "../../backends/registry.js";
import type { Sample } from "../../schemas/evaluation/records.js";
import type { Figure } from "../../scoring/figures.js";

/** The daemon, through its socket. */
export const ARCHIVE = "archive";
export const IN_PROCESS = "archive-in-process";
export const SQLITE: string = BASELINE;

export const MIB = 1024 * 1024;

export const timed = <A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<readonly [number, A], E, R> =>
  Effect.suspend(() => {
    const start = performance.now();
    return Effect.map(work, (result) => [performance.now() - start, result]);
  });

export const sampleOf = (operation: string, backend: string, seen: Partial<Sample>): Sample => ({
  ...{ operation, backend, round: 0, milliseconds: 0, bytes: 0, correct: true },
  ...seen,
});

/** A statistic of the operation that has the suite's name. */
export const figureOf = (
  suite: string,
  backend: string,
  metric: string,
  statistic: Figure["statistic"],
  factor = 1,
): Figure => ({ suite, backend, metric, statistic, of: [suite, backend], factor });

/** The archive's figure divided by SQLite's: in process, which is what a gate reads, and through the socket. */
export const ratiosOf = (
  suite: string,
  metric: string,
  statistic: Figure["statistic"],
  operation: string = suite,
): ReadonlyArray<Figure> => {
  const shared = { suite, backend: ARCHIVE, statistic, over: [operation, SQLITE] } as const;
  return [
    { ...shared, metric, of: [operation, IN_PROCESS] },
    { ...shared, metric: `socket-${metric}`, of: [operation, ARCHIVE] },
  ];
};
