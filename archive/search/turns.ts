/** What a window is worth whatever it matches: the kind of turn that it is, its place in its exchange, and its length. */
import { MEMORY_KIND, NOTE_KINDS } from "../../schemas/document.js";
import { AGENT, KIND, labelOf, sequenceAt } from "../index/segment.js";
import { termId } from "../index/term-ids.js";
import { turnKindOf, turnsBeside } from "./exchanges.js";
import type { WindowPlace } from "./scope.js";
import type { RankingFeature } from "./steps.js";

/** In words: a paragraph. */
const USUAL_LENGTH = 40;
/** In words: a go-ahead, or the name of a command. */
const BARE_LENGTH = 5;

const lengthOf = ({ columns, window }: WindowPlace): number => columns.length[window] ?? 0;

/** From 1 for an empty window, over ½ for a paragraph, towards 0. */
export const brevityOf = (place: WindowPlace): number => 1 / (1 + lengthOf(place) / USUAL_LENGTH);

const SAVED_KINDS = new Set([...NOTE_KINDS, MEMORY_KIND].map((kind) => termId("label", kind)));

/** Someone chose to keep it. It counts as a reply that closes a piece of work, and its being short is no fault. */
const isSaved = ({ columns, window }: WindowPlace): boolean => SAVED_KINDS.has(labelOf(columns, window, KIND));

const FIRST_PERSON = /\b(?:i|me|my)\b/i;
const SECOND_PERSON = /\byour?\b/i;

const TURN_VALUES = [
  "prompt",
  "opening",
  "report",
  "remark",
  "thinking",
  "call",
  "result",
  "brief",
  "promptOnUser",
  "adviceOnUser",
  "answerOnAssistant",
] as const;

/**
 * Where an agent works with tools, the reply that closes an exchange reports what was found and done. In a chat, a long
 * reply is mostly general advice, and what is true of the user stands in the user's own turns.
 */
export const turnFeature: RankingFeature = {
  name: "turn",
  measure: (context, pool) => {
    const { candidates, sessions } = pool;
    const isOnAssistant = SECOND_PERSON.test(context.query.text);
    const isOnUser = !isOnAssistant && FIRST_PERSON.test(context.query.text);
    const working = new Uint8Array(pool.sessionKeys.length);
    let at = 0;
    for (const candidate of candidates) {
      const hasAgent = labelOf(candidate.columns, candidate.window, AGENT) !== 0;
      if (hasAgent || pool.exchangeOf(candidate).calls > 0) working[sessions[at] ?? 0] = 1;
      at++;
    }
    const values = pool.measures(...TURN_VALUES);
    at = 0;
    for (const candidate of candidates) {
      const kind = turnKindOf(candidate.columns, candidate.window);
      const isPrompt = kind === "prompt";
      const isAnswer = kind === "answer";
      const isWork = working[sessions[at] ?? 0] === 1;
      const isReply = pool.exchangeOf(candidate).reply?.sequence === candidate.sequence;
      values.prompt[at] = Number(isPrompt);
      values.opening[at] = Number(isPrompt && turnsBeside(context, candidate.address, -1).length === 0);
      values.report[at] = Number((isWork && isReply) || isSaved(candidate));
      values.remark[at] = Number(isAnswer && isWork && !isReply);
      values.thinking[at] = Number(kind === "thinking");
      values.call[at] = Number(kind === "call");
      values.result[at] = Number(kind === "result");
      values.brief[at] = Number(kind === "brief");
      values.promptOnUser[at] = Number(isOnUser && isPrompt);
      values.adviceOnUser[at] = Number(isOnUser && isAnswer && !isWork) * (1 - brevityOf(candidate));
      values.answerOnAssistant[at++] = Number(isOnAssistant && isAnswer && !isWork);
    }
    return values;
  },
};

/** In words other than function words: a query turns from a question into a description of work between these. */
const DESCRIPTION = { from: 8, fully: 16 };

/** A description of work has more use for the files and outputs that the agent saw than a question has. */
export const workFeature: RankingFeature = {
  name: "work",
  measure: ({ query }, pool) => {
    const excess = (query.words.length - DESCRIPTION.from) / (DESCRIPTION.fully - DESCRIPTION.from);
    const share = Math.min(1, Math.max(0, excess));
    const values = pool.measures("call", "result");
    let at = 0;
    for (const candidate of pool.candidates) {
      const kind = turnKindOf(candidate.columns, candidate.window);
      const output = share * (1 - brevityOf(candidate));
      values.call[at] = Number(kind === "call") * output;
      values.result[at++] = Number(kind === "result") * output;
    }
    return values;
  },
};

export const lengthFeature: RankingFeature = {
  name: "length",
  measure: (_, pool) => {
    const values = pool.measures("logarithm", "bare", "manyWindows");
    let at = 0;
    for (const candidate of pool.candidates) {
      const { columns, window, sequence } = candidate;
      const length = Math.max(lengthOf(candidate), isSaved(candidate) ? USUAL_LENGTH : 0);
      values.logarithm[at] = Math.log((length + BARE_LENGTH) / (USUAL_LENGTH + BARE_LENGTH));
      values.bare[at] = 1 / (1 + length / BARE_LENGTH);
      values.manyWindows[at++] = Number(
        sequenceAt(columns, window - 1) === sequence || sequenceAt(columns, window + 1) === sequence,
      );
    }
    return values;
  },
};
