/** A figure is a row of data that says how a benchmark's raw samples become one measurement. */
import { Array as Arrays } from "effect";
import type { Measurement, Scale } from "../schemas/evaluation/artifact.js";
import type { Sample } from "../schemas/evaluation/records.js";
import { bootstrap, median, percentile, quotient, sum } from "./statistics.js";

type Samples = ReadonlyArray<Sample>;

const times = (samples: Samples): ReadonlyArray<number> => samples.map(({ milliseconds }) => milliseconds);
const sizes = (samples: Samples): ReadonlyArray<number> => samples.map(({ bytes }) => bytes);

const STATISTICS = {
  "p95-ms": (samples: Samples): number | undefined => percentile(times(samples), 95),
  "total-ms": (samples: Samples): number => sum(times(samples)),
  "bytes-per-ms": (samples: Samples): number | undefined => quotient(sum(sizes(samples)), sum(times(samples))),
  "most-bytes": (samples: Samples): number | undefined => percentile(sizes(samples), 100),
  "pass-rate": (samples: Samples): number | undefined =>
    quotient(samples.filter(({ correct }) => correct).length, samples.length),
};

/** The samples of one operation on one arm. */
type Series = readonly [operation: string, backend: string];

export interface Figure<Suite extends string = string, Metric extends string = string> {
  readonly suite: Suite;
  readonly backend: string;
  readonly metric: Metric;
  readonly statistic: keyof typeof STATISTICS;
  readonly of: Series;
  /** Makes it a ratio, over the rounds that both series have: the median of their ratios. */
  readonly over?: Series;
  /** The rounds are parts of one job, so the ratio is that of their sums. */
  readonly summed?: boolean;
  /** A round is too small for the statistic, which is taken over all the samples. The interval draws whole rounds. */
  readonly pooled?: boolean;
  /** Converts to the metric's unit. */
  readonly factor?: number;
}

type Pair = readonly [dividend: number, divisor: number];

const ratioOfSums = (pairs: ReadonlyArray<Pair>): number | undefined =>
  quotient(sum(pairs.map(([dividend]) => dividend)), sum(pairs.map(([, divisor]) => divisor)));

/** Leaving out a round whose divisor is zero would bias the rest, so it leaves the ratio undefined. */
const medianRatio = (pairs: ReadonlyArray<Pair>): number | undefined => {
  const ratios = pairs.flatMap((pair) => quotient(...pair) ?? []);
  return ratios.length === pairs.length ? median(ratios) : undefined;
};

const wrong = (samples: Samples): number => samples.filter(({ correct }) => !correct).length;

type Estimate = Pick<Measurement, "value" | "cases" | "errors" | "rounds" | "interval">;

const plain = ({ statistic, factor = 1 }: Figure, own: Samples): Estimate | undefined => {
  const value = own.length > 0 ? STATISTICS[statistic](own) : undefined;
  return value === undefined ? undefined : { value: value * factor, cases: own.length, errors: wrong(own) };
};

const byRound = (samples: Samples): Record<string, Samples> => Arrays.groupBy(samples, ({ round }) => `${round}`);

const ratio = ({ statistic, summed, factor = 1 }: Figure, own: Samples, other: Samples): Estimate | undefined => {
  const others = byRound(other);
  const rounds = Object.entries(byRound(own)).flatMap(([round, above]) => {
    const below = others[round];
    return below === undefined ? [] : [{ above, below }];
  });
  const pairs = rounds.flatMap(({ above, below }): ReadonlyArray<Pair> => {
    const [dividend, divisor] = [above, below].map(STATISTICS[statistic]);
    return dividend === undefined || divisor === undefined ? [] : [[dividend * factor, divisor]];
  });
  const combine = summed ? ratioOfSums : medianRatio;
  const value = combine(pairs);
  if (value === undefined || pairs.length < rounds.length) return undefined;
  const [above, below] = [rounds.flatMap((round) => round.above), rounds.flatMap((round) => round.below)];
  const interval = bootstrap(pairs, combine);
  const counts = { cases: Math.min(above.length, below.length), errors: wrong(above) + wrong(below) };
  return { value, ...counts, rounds: rounds.length, ...(interval && { interval }) };
};

/** With `other`, it is the ratio of the two series' statistics. */
const pooled = ({ statistic, factor = 1 }: Figure, own: Samples, other: Samples | undefined): Estimate | undefined => {
  const [above, below] = [byRound(own), byRound(other ?? [])];
  const rounds = Object.keys({ ...above, ...below });
  const statisticOf = (series: Record<string, Samples>, drawn: ReadonlyArray<string>): number | undefined => {
    const samples: Array<Sample> = [];
    for (const round of drawn) samples.push(...(series[round] ?? []));
    return samples.length > 0 ? STATISTICS[statistic](samples) : undefined;
  };
  const estimate = (drawn: ReadonlyArray<string>): number | undefined => {
    const [dividend, divisor] = [statisticOf(above, drawn), other ? statisticOf(below, drawn) : 1];
    return dividend === undefined || divisor === undefined ? undefined : quotient(dividend * factor, divisor);
  };
  const value = estimate(rounds);
  if (value === undefined) return undefined;
  const interval = bootstrap(rounds, estimate);
  const counts = { cases: Math.min(own.length, (other ?? own).length), errors: wrong(own) + wrong(other ?? []) };
  return { value, ...counts, rounds: rounds.length, ...(interval && { interval }) };
};

/** Undefined where the samples do not define the figure. */
export const measure = (figure: Figure, samples: Samples, scale: Scale | null): Measurement | undefined => {
  const { suite, backend, metric, of, over } = figure;
  const series = ([operation, arm]: Series): Samples =>
    samples.filter((sample) => sample.operation === operation && sample.backend === arm);
  const [own, other] = [series(of), over && series(over)];
  const estimate = figure.pooled ? pooled(figure, own, other) : other ? ratio(figure, own, other) : plain(figure, own);
  return estimate && { suite, backend, scale, metric, ...estimate };
};
