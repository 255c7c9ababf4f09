/**
 * What a message does in a conversation, from its role, its English wording and the turn before it. A message either is a
 * question or is not: there are no degrees, so among questions the latest always wins.
 */
import type { Relation } from "../schemas/document.js";
import { speakerOf } from "./messages.js";
import { classify } from "./relations/classifier.js";
import { hasForm, OPENING, QUESTION_MARK, TAKES_BACK } from "./relations/forms.js";
import { proseOf } from "./relations/prose.js";
import { isStopWord } from "./stop-words.js";
import { RAW_WORD, termsOf } from "./words.js";

/** `before` and `interrupts` say what the message follows, as in the classifier's `Context`. */
export const relationsOf = (
  role: string | undefined,
  text: string,
  before = "",
  interrupts = false,
): ReadonlyArray<Relation> => {
  const speaker = speakerOf(role);
  if (speaker !== "assistant") return speaker === "user" ? classify(text, { before, interrupts }) : [];
  if (text.trim() === "") return [];
  return proseOf(text).sentences.some((sentence) => hasForm("decision", sentence))
    ? ["answer", "decision"]
    : ["answer"];
};

/** A user's taking back of something that was said earlier. */
export interface Withdrawal {
  /** It points at what was just said, as "scratch that" does, and so at nothing further back. */
  readonly isOfLastExchange: boolean;
  /** Whether an earlier decision with this text is one that it could mean. */
  readonly covers: (decision: string) => boolean;
}

const A_DECISION = /\b(?:(?:last|previous|earlier) )?(?:decision|choice)\b/;

export const withdrawalIn = (text: string): Withdrawal | undefined => {
  const about = proseOf(text)
    .sentences.filter((sentence) => !QUESTION_MARK.test(sentence))
    .map((sentence) => TAKES_BACK.exec(sentence.replace(OPENING, ""))?.groups?.about)
    .find((one) => one !== undefined);
  if (about === undefined) return undefined;
  const words = about.replace(A_DECISION, "").match(RAW_WORD) ?? [];
  const terms = words.filter((word) => !isStopWord(word)).flatMap(termsOf);
  return {
    isOfLastExchange: terms.length === 0 && !A_DECISION.test(about),
    covers: (decision) =>
      terms.length === 0 || termsOf(proseOf(decision).sentences.join(" ")).some((term) => terms.includes(term)),
  };
};
