/** Entries for what a user does besides typing a prompt: taking turns back, and answering multiple-choice questions. */
import type { Memo } from "../../schemas/archive/checkpoint.js";
import { type Entries, fieldsOf, keyOf, stringOf, type TranscriptEntry } from "./format.js";

/** The turns themselves stay. This marks them, by the time of the first or by their number. */
export const rollback = (key: string, extent: { since: number } | { turns: number }): TranscriptEntry => ({
  kind: "rollback",
  role: "system",
  text: "[rolled back]",
  key,
  metadata: extent,
});

const MOST_PROMPTS = 200;

/** Notes that the user spoke at a place to which the conversation may return. */
export const notePrompt = (memo: Memo, place: string): void => {
  if (memo.time !== undefined) memo.prompts = [...(memo.prompts ?? []).slice(-MOST_PROMPTS), [keyOf(place), memo.time]];
};

/** The conversation returns to a place. Gives a marker if the user has spoken from there before. */
export const returnTo = (memo: Memo, place: string): Entries => {
  const { prompts = [], time = 0 } = memo;
  const digest = keyOf(place);
  const at = prompts.findIndex(([earlier, said]) => earlier === digest && said < time);
  const since = prompts[at]?.[1];
  if (since === undefined) return [];
  memo.prompts = prompts.slice(0, at);
  return [rollback(keyOf("rollback", place, time), { since })];
};

/** In a tree of records, a prompt with the same parent as an earlier one takes that one's place. */
export const promptAfter = (memo: Memo, parent: unknown): Entries => {
  const place = stringOf(parent);
  if (place === undefined) return [];
  const marker = returnTo(memo, place);
  notePrompt(memo, place);
  return marker;
};

/** Each question with what the user picked or typed, which may be a list. */
export type Answers = ReadonlyArray<readonly [question: unknown, answer: unknown]>;

/** The agent hands the user's answers to the model as a tool's result. They are also the user's words. */
export const choice = (place: unknown, answers: Answers): Entries => {
  const lines = answers.flatMap(([question, answer]) => {
    const picked = [answer].flat().filter(stringOf).join(", ");
    return picked ? [`${stringOf(question) ?? ""} ${picked}`.replace(/\s+/g, " ").trim()] : [];
  });
  const text = lines.join("\n");
  return text
    ? [{ kind: "message", role: "user", text, key: keyOf("choice", place, text), metadata: { choice: true } }]
    : [];
};

const ANSWERED = /^(?:User has answered your questions|Your questions have been answered): /;

/** As Claude Code and OpenCode word them: `"question"="answer", …`. A structured copy is exact where quotes occur. */
export const answersIn = (text: string, structured?: unknown): Answers => {
  if (!ANSWERED.test(text)) return [];
  const exact = Object.entries(fieldsOf(structured));
  if (exact.length > 0) return exact;
  const pairs = text.slice(0, 16_384).matchAll(/(?<=[:,] )"(.{1,2000}?)"="(.*?)"(?=, "|\. |\.?$)/gs);
  return Array.from(pairs, ([, question, answer]) => [question, answer === "Unanswered" ? undefined : answer]);
};
