/** A result keeps within a token budget, which counts all of the JSON text that the agent receives. */
import { Effect, type Schema } from "effect";
import { type CountTokens, tokenizer } from "../../compiler/packet/page.js";
import { InputError } from "../../schemas/input-error.js";
import { countTokens } from "../../text/tokens.js";
import { type ToolResult, wholeField } from "./tool.js";

/** Claude Code cuts a result at 25,000 tokens. */
const LARGEST_BUDGET = 20_000;

export const budgetField = (usual: number | string): Schema.Schema<number> =>
  wholeField(1, LARGEST_BUDGET, `The most tokens that the result may take (default ${usual})`);

/** The local counter is quick, but makes too little of ids and hashes. So o200k has its say on whatever seems to fit. */
const fits = (result: ToolResult, budget: number, count: CountTokens): boolean => {
  const text = JSON.stringify(result);
  return countTokens(text) <= budget && count(text) <= budget;
};

type Amounts = readonly [least: number, most: number];

/** The largest amount whose result fits. Undefined if not even the least does. */
export const largestAmount = (
  budget: number,
  [least, most]: Amounts,
  resultOf: (amount: number) => ToolResult,
): Effect.Effect<number | undefined> =>
  Effect.map(tokenizer, (count) => {
    if (fits(resultOf(most), budget, count)) return most;
    if (!fits(resultOf(least), budget, count)) return undefined;
    let [within, over] = [least, most];
    while (over - within > 1) {
      const middle = (within + over) >> 1;
      if (fits(resultOf(middle), budget, count)) within = middle;
      else over = middle;
    }
    return within;
  });

/** The largest result that fits, of those from `resultOf(least)` to `resultOf(most)`. */
export const largestWithin = (
  budget: number,
  amounts: Amounts,
  resultOf: (amount: number) => ToolResult,
): Effect.Effect<ToolResult, InputError> =>
  Effect.gen(function* () {
    const amount = yield* largestAmount(budget, amounts, resultOf);
    if (amount !== undefined) return resultOf(amount);
    const text = JSON.stringify(resultOf(amounts[0]));
    const needed = Math.max(countTokens(text), (yield* tokenizer)(text));
    return yield* new InputError({ field: "budget", reason: `is too small; this result needs ${needed}` });
  });
