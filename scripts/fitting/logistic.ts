/**
 * Fits a logistic model with many sparse features, such as words: L2-penalised, by coordinate descent. Each step is
 * Newton's for one weight and costs only the examples that have its feature. The result does not depend on chance.
 */
import { chanceOf, type Features, type Weights } from "../../text/linear-model.js";

export interface Example {
  readonly features: Features;
  readonly isTrue: boolean;
  /** 1 if absent. */
  readonly weight?: number;
}

const MOST_SWEEPS = 200;
const SETTLED = 5e-3;
/** Far from the optimum, Newton's step overshoots. */
const LONGEST_STEP = 1;

/** `penalty` is the precision of a normal prior on each weight. */
export const fitLogistic = (examples: ReadonlyArray<Example>, { penalty }: { readonly penalty: number }): Weights => {
  const columns = new Map<string, { weight: number; readonly rows: Array<number>; readonly values: Array<number> }>();
  for (const [row, { features }] of examples.entries())
    for (const [name, value] of Object.entries(features)) {
      const column = columns.get(name) ?? { weight: 0, rows: [], values: [] };
      columns.set(name, column);
      column.rows.push(row);
      column.values.push(value);
    }
  const scores = new Float64Array(examples.length);
  const chances = new Float64Array(examples.length).fill(0.5);
  const truths = Float64Array.from(examples, ({ isTrue }) => Number(isTrue));
  const shares = Float64Array.from(examples, ({ weight = 1 }) => weight);
  for (let sweep = 0, moved = 1; sweep < MOST_SWEEPS && moved > SETTLED; sweep++) {
    moved = 0;
    for (const column of columns.values()) {
      const { rows, values } = column;
      let [slope, curvature] = [penalty * column.weight, penalty];
      for (let at = 0; at < rows.length; at++) {
        const row = rows[at] ?? 0;
        const value = values[at] ?? 0;
        const chance = chances[row] ?? 0;
        slope += (shares[row] ?? 0) * value * (chance - (truths[row] ?? 0));
        curvature += (shares[row] ?? 0) * value * value * chance * (1 - chance);
      }
      const step = Math.max(-LONGEST_STEP, Math.min(LONGEST_STEP, -slope / curvature));
      if (Math.abs(step) <= SETTLED) continue;
      column.weight += step;
      for (let at = 0; at < rows.length; at++) {
        const row = rows[at] ?? 0;
        scores[row] = (scores[row] ?? 0) + step * (values[at] ?? 0);
        chances[row] = chanceOf(scores[row]);
      }
      moved = Math.max(moved, Math.abs(step));
    }
  }
  return Object.fromEntries([...columns].map(([name, { weight }]) => [name, weight]));
};
