/** A result keeps within a token budget, which counts all of the JSON text that the agent receives. */
import { Effect, type Schema } from "effect";
import { InputError } from "../../schemas/input-error.js";
import { countTokens } from "../../text/tokens.js";
import { type ToolResult, wholeField } from "./tool.js";

/** Claude Code cuts a result at 25,000 tokens. */
const LARGEST_BUDGET = 20_000;

export const budgetField = (usual: number | string): Schema.Schema<number> =>
  wholeField(1, LARGEST_BUDGET, `The most tokens that the result may take (default ${usual})`);

const costOf = (result: ToolResult): number => countTokens(JSON.stringify(result));

type Amounts = readonly [least: number, most: number];

/** The largest amount whose result fits. Undefined if not even the least does. */
export const largestAmount = (
  budget: number,
  [least, most]: Amounts,
  resultOf: (amount: number) => ToolResult,
): number | undefined => {
  if (costOf(resultOf(most)) <= budget) return most;
  if (costOf(resultOf(least)) > budget) return undefined;
  let [fits, over] = [least, most];
  while (over - fits > 1) {
    const middle = (fits + over) >> 1;
    if (costOf(resultOf(middle)) <= budget) fits = middle;
    else over = middle;
  }
  return fits;
};

/** The largest result that fits, of those from `resultOf(least)` to `resultOf(most)`. */
export const largestWithin = (
  budget: number,
  amounts: Amounts,
  resultOf: (amount: number) => ToolResult,
): Effect.Effect<ToolResult, InputError> => {
  const amount = largestAmount(budget, amounts, resultOf);
  return amount === undefined
    ? new InputError({ field: "budget", reason: `is too small; this result needs ${costOf(resultOf(amounts[0]))}` })
    : Effect.succeed(resultOf(amount));
};
