/** What a window is worth whatever it matches: the kind of turn that it is, its place in its exchange, and its length. */
import { MEMORY_KIND, NOTE_KINDS } from "../../schemas/document.js";
import { AGENT, KIND, labelOf, sessionOf } from "../index/segment.js";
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

/**
 * Where an agent works with tools, the reply that closes an exchange reports what was found and done. In a chat, a long
 * reply is mostly general advice, and what is true of the user stands in the user's own turns.
 */
export const turnFeature: RankingFeature = {
  name: "turn",
  measure: (context, { candidates, exchangeOf }) => {
    const isOnAssistant = SECOND_PERSON.test(context.query.text);
    const isOnUser = !isOnAssistant && FIRST_PERSON.test(context.query.text);
    const working = new Set<number>();
    for (const candidate of candidates) {
      const { columns, window } = candidate;
      if (exchangeOf(candidate).calls > 0 || labelOf(columns, window, AGENT) !== 0)
        working.add(sessionOf(columns, window));
    }
    return (candidate) => {
      const { address, columns, window, sequence } = candidate;
      const kind = turnKindOf(columns, window);
      const [isPrompt, isAnswer] = [kind === "prompt", kind === "answer"];
      const isWork = working.has(sessionOf(columns, window));
      const isReply = exchangeOf(candidate).reply?.sequence === sequence;
      return {
        prompt: Number(isPrompt),
        opening: Number(isPrompt && turnsBeside(context, address, -1).length === 0),
        report: Number((isWork && isReply) || isSaved(candidate)),
        remark: Number(isAnswer && isWork && !isReply),
        thinking: Number(kind === "thinking"),
        call: Number(kind === "call"),
        result: Number(kind === "result"),
        brief: Number(kind === "brief"),
        promptOnUser: Number(isOnUser && isPrompt),
        adviceOnUser: isOnUser && isAnswer && !isWork ? 1 - brevityOf(candidate) : 0,
        answerOnAssistant: Number(isOnAssistant && isAnswer && !isWork),
      };
    };
  },
};

/** In words other than function words: a query turns from a question into a description of work between these. */
const DESCRIPTION = { from: 8, fully: 16 };

/** A description of work has more use for the files and outputs that the agent saw than a question has. */
export const workFeature: RankingFeature = {
  name: "work",
  measure: ({ query }) => {
    const excess = (query.words.length - DESCRIPTION.from) / (DESCRIPTION.fully - DESCRIPTION.from);
    const share = Math.min(1, Math.max(0, excess));
    return (candidate) => {
      const kind = turnKindOf(candidate.columns, candidate.window);
      const output = share * (1 - brevityOf(candidate));
      return { call: kind === "call" ? output : 0, result: kind === "result" ? output : 0 };
    };
  },
};

export const lengthFeature: RankingFeature = {
  name: "length",
  measure: () => (candidate) => {
    const { columns, window, sequence } = candidate;
    const length = Math.max(lengthOf(candidate), isSaved(candidate) ? USUAL_LENGTH : 0);
    return {
      logarithm: Math.log((length + BARE_LENGTH) / (USUAL_LENGTH + BARE_LENGTH)),
      bare: 1 / (1 + length / BARE_LENGTH),
      manyWindows: Number(columns.sequence[window - 1] === sequence || columns.sequence[window + 1] === sequence),
    };
  },
};
