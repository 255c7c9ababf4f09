/** How many rounds a benchmark takes: those that it planned, and more while noise could decide a gate either way. */

import { Effect } from "effect";
import { ARCHIVE } from "../../backends/registry.js";
import type { Scale } from "../../schemas/evaluation/artifact.js";
import type { Sample } from "../../schemas/evaluation/records.js";
import { type Figure, measure } from "../../scoring/figures.js";
import { PERF_GATES } from "./gates.js";

/** A benchmark takes at most this many times its planned rounds. After that, the value decides. */
export const MOST_PASSES = 3;

export type IsUndecided = (samples: ReadonlyArray<Sample>) => boolean;

/** Whether the interval of a figure spans the threshold of its gate. `thresholds` are by the ids of the run's gates. */
export const spansThreshold =
  (figures: ReadonlyArray<Figure>, scale: Scale, thresholds: Readonly<Record<string, number>> = {}): IsUndecided =>
  (samples) =>
    PERF_GATES.some(({ id, suite, metric, scale: decidedAt = scale }) => {
      const threshold = thresholds[id];
      const figure = figures.find((one) => one.suite === suite && one.metric === metric && one.backend === ARCHIVE);
      if (threshold === undefined || figure === undefined || decidedAt !== scale) return false;
      const interval = measure(figure, samples, scale)?.interval;
      return interval !== undefined && interval[0] < threshold && threshold < interval[1];
    });

/** Takes `planned` rounds, and as many again while the samples so far are undecided. */
export const takeRounds = <E>(
  planned: number,
  take: (round: number) => Effect.Effect<ReadonlyArray<Sample>, E>,
  isUndecided: IsUndecided = () => false,
): Effect.Effect<ReadonlyArray<Sample>, E> =>
  Effect.gen(function* () {
    const samples: Array<Sample> = [];
    for (let pass = 0; pass < MOST_PASSES && (pass === 0 || isUndecided(samples)); pass++)
      for (let round = 0; round < planned; round++) samples.push(...(yield* take(pass * planned + round)));
    return samples;
  });

/** The arms take it in turns to go first. */
export const inOrderOf = <A>(round: number, arms: ReadonlyArray<A>): ReadonlyArray<A> =>
  round % 2 === 0 ? arms : arms.toReversed();
