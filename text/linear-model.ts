/** A linear model over named features. Scripts under `scripts/` fit the weights, which ship as data. */

/** A feature that is absent is 0. */
export type Features = Readonly<Record<string, number>>;
export type Weights = Readonly<Record<string, number>>;

export const scoreOf = (weights: Weights, features: Features): number => {
  let score = 0;
  for (const name in features) {
    // A feature may be named like a method that every object has.
    const weight = weights[name];
    if (typeof weight === "number") score += weight * (features[name] ?? 0);
  }
  return score;
};

/** The probability that a logistic model gives for a score. */
export const chanceOf = (score: number): number => 1 / (1 + Math.exp(-score));
