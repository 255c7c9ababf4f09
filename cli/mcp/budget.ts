/** Keeps a tool's result within a token budget. All of it counts, as the JSON text that the agent receives. */
import { Effect, type Schema } from "effect";
import { InputError } from "../../schemas/input-error.js";
import { countTokens } from "../../text/tokens.js";
import { type ToolResult, wholeField } from "./tool.js";

/** Claude Code cuts a result at 25,000 tokens. */
const LARGEST_BUDGET = 20_000;

export const budgetField = (usual: number): Schema.Schema<number> =>
  wholeField(1, LARGEST_BUDGET, `The most tokens that the result may take (default ${usual})`);

/** The largest result that fits, of those from `resultOf(least)` to `resultOf(most)`. */
export const largestWithin = (
  budget: number,
  [least, most]: readonly [number, number],
  resultOf: (amount: number) => ToolResult,
): Effect.Effect<ToolResult, InputError> => {
  const cost = (amount: number): number => countTokens(JSON.stringify(resultOf(amount)));
  if (cost(most) <= budget) return Effect.succeed(resultOf(most));
  if (cost(least) > budget)
    return new InputError({ field: "budget", reason: `is too small; this result needs ${cost(least)}` });
  let [fits, over] = [least, most];
  while (over - fits > 1) {
    const middle = (fits + over) >> 1;
    if (cost(middle) <= budget) fits = middle;
    else over = middle;
  }
  return Effect.succeed(resultOf(fits));
};
