/** The o200k tokenizer, loaded at its first use. Markers such as the end of text count as the ordinary text that they are. */
import { Effect } from "effect";

export type CountTokens = (text: string) => number;

const AS_TEXT = { disallowedSpecial: new Set<string>() };

export const tokenizer: Effect.Effect<CountTokens> = Effect.map(
  Effect.promise(() => import("gpt-tokenizer/encoding/o200k_base")),
  ({ countTokens }) =>
    (text) =>
      countTokens(text, AS_TEXT),
);
