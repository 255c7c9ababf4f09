/** A case with `recall`: the first hit must be one window that holds the gold, and recalling it must give the passage. */
import { Effect } from "effect";
import type { Backend } from "../backends/backend.js";
import type { Rule } from "../schemas/evaluation/records.js";
import type { SuiteCase } from "../schemas/evaluation/suite.js";
import { maxOf, meanOf } from "../scoring/rules.js";
import { countTokens } from "../text/tokens.js";
import type { Check } from "./check.js";

/** A fixed size, so that no backend can be right by calling a whole output its window. */
const LARGEST_WINDOW = 8192;

export const RECALL_RULES: ReadonlyArray<Rule> = [
  meanOf("correct-window", { measure: "equal" }),
  // A recall that failed returned nothing. It counts against `correct-window`.
  meanOf("returned-tokens", { measure: "value", fact: "tokens", ifFailed: 0 }),
  maxOf("max-returned-tokens", { measure: "value", fact: "tokens", ifFailed: 0 }),
];

export const recallCheck = (
  recallFirst: NonNullable<Backend["recallFirst"]>,
  { id, query, project, before, gold: [gold], recall = "", tags = [] }: SuiteCase,
): Omit<Check, "suite"> => {
  const { documentId, start: from = 0, end: to = from } = gold;
  return {
    id,
    tags,
    text: query,
    expected: { documentId, goldHeld: [from, to], oneWindow: true, passageRecalled: true },
    observe: Effect.map(
      Effect.suspend(() => recallFirst({ query, project, before })),
      (found) => {
        if (found === undefined) return { documentId: null, tokens: 0 };
        const { start = 0, end = Buffer.byteLength(found.text) } = found.hit;
        const held = [Math.max(start, from), Math.min(end, to)] as const;
        return {
          documentId: found.hit.documentId,
          window: [start, end],
          goldHeld: gold.start === undefined ? [from, to] : held[0] < held[1] ? held : null,
          oneWindow: end - start <= LARGEST_WINDOW,
          passageRecalled: found.text.includes(recall),
          tokens: countTokens(found.text),
        };
      },
    ),
  };
};
