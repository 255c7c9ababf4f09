/** Fits a conversation into a token budget: tool steps become a count, and long messages lose their middle. */
import { Effect } from "effect";
import { type Conversation, isFoldedAway, type Turn } from "../../schemas/archive/sessions.js";
import type { InputError } from "../../schemas/input-error.js";
import { delimit } from "../../text/delimit.js";
import { cutAfter, cutBefore } from "../../text/windows.js";
import { largestAmount, largestWithin } from "./budget.js";
import type { ToolResult } from "./tool.js";

interface KeptTurn {
  readonly turn: Turn;
  readonly text: Buffer;
  /** Among the conversation's turns. */
  readonly at: number;
  /** How many turns were folded away just before it. */
  readonly steps: number;
}

const keptTurns = ({ turns }: Conversation, tools: boolean): ReadonlyArray<KeptTurn> =>
  turns
    .flatMap((turn, at) => (tools || !isFoldedAway(turns, at) ? [{ turn, at }] : []))
    .map(({ turn, at }, index, kept) => ({
      turn,
      at,
      text: Buffer.from(turn.text),
      steps: at - (kept[index - 1]?.at ?? -1) - 1,
    }));

/** A message says what it is about at its start, and what it wants or concludes at its end. */
const bothEnds = (text: Buffer, size: number): string => {
  if (text.length <= size) return text.toString();
  const [head, tail] = [cutBefore(text, size >> 1, size >> 3), cutAfter(text, text.length - (size >> 1), size >> 3)];
  return `${text.toString("utf8", 0, head)}[…] ${text.toString("utf8", tail)}`;
};

/** The hit may take this many times the bytes of another turn. */
const HIT_SHARE = 24;

/** The located range comes first, and what surrounds it only once that is whole. */
const located = (text: Buffer, { start, end }: NonNullable<Turn["hit"]>, size: number): string => {
  const margin = end - start <= HIT_SHARE * size ? size >> 1 : 0;
  const from = cutAfter(text, start - margin, margin);
  const to = cutBefore(text, Math.min(end + margin, start + HIT_SHARE * size + margin), margin);
  return `${from > 0 ? "[…] " : ""}${text.toString("utf8", from, to)}${to < text.length ? "[…]" : ""}`;
};

const shownTurn = ({ turn, text, steps }: KeptTurn, size: number): ToolResult => {
  const { documentId, role, author, kind, createdAt, hit, folded, locator } = turn;
  const shown = hit ? located(text, hit, size) : bothEnds(text, size);
  return {
    ...(steps > 0 && { stepsBefore: steps }),
    ...(hit && { hit: true, documentId }),
    role,
    author,
    kind,
    createdAt: new Date(createdAt).toISOString(),
    text: delimit(shown),
    ...((folded || shown !== turn.text) && { locator }),
  };
};

/** `to` is the position after the last turn that the result covers. */
const resultOf = (all: Conversation, kept: ReadonlyArray<KeptTurn>, size: number, to: number): ToolResult => ({
  session: all.session,
  agent: all.agent,
  title: delimit(all.title),
  parentSession: all.parentSession,
  resume: all.resume?.command,
  turns: kept.map((one) => shownTurn(one, size)),
  earlier: all.earlier + (kept[0] ? kept[0].at - kept[0].steps : 0),
  later: all.later + all.turns.length - to,
});

/** Fewer bytes of a message than this say too little, so the furthest messages go first. */
const LEAST_BYTES = 160;
/** No token is longer, save in padding. */
const MOST_BYTES_A_TOKEN = 8;

export const aroundHit = (all: Conversation, tools: boolean, budget: number): Effect.Effect<ToolResult, InputError> => {
  const kept = keptTurns(all, tools);
  const hit = kept.findIndex(({ turn }) => turn.hit);
  // The neighbours come in turn, the earlier one first: it holds what a terse hit answers.
  const within = (neighbours: number, size: number): ToolResult => {
    const near = kept.slice(Math.max(0, hit - Math.ceil(neighbours / 2)), hit + 1 + (neighbours >> 1));
    return resultOf(all, near, size, (near.at(-1)?.at ?? -1) + 1);
  };
  return Effect.flatMap(
    largestAmount(budget, [1, 2 * kept.length], (count) => within(count, LEAST_BYTES)),
    (neighbours = 0) => {
      const sizes = [neighbours > 0 ? LEAST_BYTES : 1, budget * MOST_BYTES_A_TOKEN + LEAST_BYTES] as const;
      return largestWithin(budget, sizes, (size) => within(neighbours, size));
    },
  );
};

export const pageOfSession = (
  all: Conversation,
  tools: boolean,
  budget: number,
): Effect.Effect<ToolResult, InputError> => {
  const kept = keptTurns(all, tools);
  const page = (count: number, size: number): ToolResult => {
    const to = count === kept.length ? all.turns.length : (kept[count - 1]?.at ?? 0) + 1;
    const result = resultOf(all, kept.slice(0, count), size, to);
    return result.later === 0 ? result : { ...result, next: all.earlier + to };
  };
  // As many bytes as the page has tokens are about a quarter of it. A page holds at least one turn, so that paging ends.
  const first = Math.min(1, kept.length);
  return Effect.flatMap(
    largestAmount(budget, [first, kept.length], (count) => page(count, budget)),
    (count) =>
      count === undefined
        ? largestWithin(budget, [1, budget], (size) => page(first, size))
        : Effect.succeed(page(count, budget)),
  );
};
