/**
 * Fits the weights of a linear score, so that in each list of alternatives the right ones score highest: a conditional
 * logit with an L2 penalty, by Newton's method. A yes-or-no model is the case of two rows, one of them all zeros.
 */

export interface Choice {
  /** One row of feature values for each alternative. */
  readonly rows: ReadonlyArray<ArrayLike<number>>;
  /** Each target lists the rows of which any one would do. Several targets share the choice's weight. */
  readonly targets: ReadonlyArray<ReadonlyArray<number>>;
  /** 1 if absent. */
  readonly weight?: number;
}

export interface FitOptions {
  /** Per unit of the choices' total weight, on weights in units of their feature's spread. */
  readonly penalty: number;
  /** The columns to fit. The others get the weight 0. All, if absent. */
  readonly columns?: ReadonlyArray<number>;
  /** Weights to start from, which only saves time. */
  readonly start?: ReadonlyArray<number>;
}

export const dot = (weights: ArrayLike<number>, row: ArrayLike<number>): number => {
  let sum = 0;
  for (let at = 0; at < weights.length; at++) sum += (weights[at] ?? 0) * (row[at] ?? 0);
  return sum;
};

const softmax = (scores: ReadonlyArray<number>): Array<number> => {
  const top = scores.reduce((best, score) => Math.max(best, score));
  const odds = scores.map((score) => Math.exp(score - top));
  const total = odds.reduce((sum, one) => sum + one);
  return odds.map((one) => one / total);
};

const addScaled = (sums: Float64Array, row: ArrayLike<number>, factor: number): void => {
  for (let at = 0; at < sums.length; at++) sums[at] = (sums[at] ?? 0) + factor * (row[at] ?? 0);
};

/** Solves `matrix · x = vector` by Gauss-Jordan elimination, which needs no pivoting for a positive definite matrix. */
const solve = (matrix: ReadonlyArray<Float64Array>, vector: ReadonlyArray<number>): Array<number> => {
  const rows = matrix.map((row, at) => Float64Array.of(...row, vector[at] ?? 0));
  for (const [at, pivot] of rows.entries())
    for (const row of rows) if (row !== pivot) addScaled(row, pivot, -(row[at] ?? 0) / (pivot[at] ?? 1));
  return rows.map((row, at) => (row.at(-1) ?? 0) / (row[at] ?? 1));
};

interface Slope {
  readonly loss: number;
  readonly gradient: Float64Array;
  /** The covariance of the rows under the model: the loss's curvature for single targets, and a bound on it for others. */
  readonly curvature: ReadonlyArray<Float64Array>;
}

/** The curvature only steers the steps and is most of their cost, so one row stands for unlikely ones up to this chance. */
const POOLED_CHANCE = 0.03;

const slopeAt = (choices: ReadonlyArray<Choice>, weights: ReadonlyArray<number>): Slope => {
  const zeros = (): Float64Array => new Float64Array(weights.length);
  const typed = Float64Array.from(weights);
  const gradient = zeros();
  const curvature = weights.map(zeros);
  const centred = zeros();
  const total = choices.reduce((sum, { weight = 1 }) => sum + weight, 0);
  let loss = 0;
  for (const { rows, targets, weight = 1 } of choices) {
    const share = weight / total;
    const chances = softmax(rows.map((row) => dot(typed, row)));
    const mean = zeros();
    for (const [at, row] of rows.entries()) addScaled(mean, row, chances[at] ?? 0);
    addScaled(gradient, mean, share);
    for (const target of targets) {
      const chance = target.reduce((sum, at) => sum + (chances[at] ?? 0), Number.MIN_VALUE);
      loss -= (share * Math.log(chance)) / targets.length;
      for (const at of target)
        addScaled(gradient, rows[at] ?? mean, (-share * (chances[at] ?? 0)) / chance / targets.length);
    }
    let pooled = 0;
    for (const [at, row] of rows.entries()) {
      pooled += chances[at] ?? 0;
      if (pooled < POOLED_CHANCE && rows.length > 2 && at < rows.length - 1) continue;
      const chance = pooled;
      pooled = 0;
      centred.set(row);
      addScaled(centred, mean, -1);
      for (const [column, sums] of curvature.entries())
        addScaled(sums, centred, share * chance * (centred[column] ?? 0));
    }
  }
  return { loss, gradient, curvature };
};

/** The variance of each feature among the alternatives of a choice. */
const variancesOf = (choices: ReadonlyArray<Choice>, width: number): Array<number> => {
  const [variances, mean] = [new Float64Array(width), new Float64Array(width)];
  for (const { rows } of choices) {
    mean.fill(0);
    for (const row of rows) addScaled(mean, row, 1 / rows.length);
    for (const row of rows)
      for (let at = 0; at < width; at++)
        variances[at] = (variances[at] ?? 0) + ((row[at] ?? 0) - (mean[at] ?? 0)) ** 2 / rows.length;
  }
  return Array.from(variances, (sum) => sum / choices.length);
};

const packed = (rows: Choice["rows"]): Array<Float64Array> => {
  const width = rows[0]?.length ?? 0;
  const all = new Float64Array(rows.length * width);
  return rows.map((row, at) => {
    all.set(row, at * width);
    return all.subarray(at * width, (at + 1) * width);
  });
};

const MOST_STEPS = 60;
const SETTLED = 1e-5;
/** Keeps the weight of a feature that never varies at 0. */
const LEAST_VARIANCE = 1e-3;

/** Choices without a target teach nothing, and are left out. */
export const fitSoftmax = (given: ReadonlyArray<Choice>, options: FitOptions): Array<number> => {
  // The loops are several times faster when all their arrays are of one type.
  const choices = given
    .filter(({ targets }) => targets.length > 0)
    .map((choice) => ({ ...choice, rows: packed(choice.rows) }));
  const width = given[0]?.rows[0]?.length ?? 0;
  const isFitted = (column: number): boolean => options.columns?.includes(column) ?? true;
  const penalties = variancesOf(choices, width).map((one) => options.penalty * Math.max(one, LEAST_VARIANCE));
  const evaluate = (weights: Array<number>): Slope & { readonly weights: Array<number> } => {
    const slope = slopeAt(choices, weights);
    const penalty = weights.reduce((sum, weight, at) => sum + ((penalties[at] ?? 0) * weight ** 2) / 2, 0);
    return { ...slope, loss: slope.loss + penalty, weights };
  };

  let best = evaluate(penalties.map((_, at) => (isFitted(at) ? (options.start?.[at] ?? 0) : 0)));
  for (let step = 0, length = 1; step < MOST_STEPS; step++) {
    const { weights, gradient, curvature, loss } = best;
    const direction = solve(
      curvature.map((row, at) =>
        row.map((value, to) => (isFitted(at) && isFitted(to) ? value : 0) + (at === to ? (penalties[at] ?? 0) : 0)),
      ),
      weights.map((weight, at) => (isFitted(at) ? (gradient[at] ?? 0) + (penalties[at] ?? 0) * weight : 0)),
    );
    const next = evaluate(weights.map((weight, at) => weight - length * (direction[at] ?? 0)));
    if (next.loss < loss) best = next;
    if (Math.abs(loss - next.loss) < SETTLED) break;
    length = next.loss < loss ? 1 : length / 2;
  }
  return best.weights;
};
