/** Finds in a passage the words of a question and its answers, and the stretch that shows most of them. */
import { isStopWord } from "../text/stop-words.js";

/** What a reader looks for in a passage. */
export interface Sought {
  readonly question: string | null;
  readonly answers: ReadonlyArray<string>;
}

export interface Match {
  readonly start: number;
  readonly end: number;
  readonly isAnswer: boolean;
}

const WORD = /[\p{L}\p{M}\p{N}_]+/gu;
const LONGEST_ANSWER = 500;

const literally = (text: string): string =>
  text
    .trim()
    .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
    .replace(/\s+/g, "\\s+");

/** In order, and without overlaps. */
export const matchesIn = (text: string, { question, answers }: Sought): ReadonlyArray<Match> => {
  const words = new Set(question?.toLowerCase().match(WORD) ?? []);
  const wanted = answers.filter((answer) => answer.trim() !== "" && answer.length <= LONGEST_ANSWER);
  const given = wanted.length > 0 ? [...text.matchAll(new RegExp(wanted.map(literally).join("|"), "gi"))] : [];
  const asked = [...text.matchAll(WORD)].filter(([word]) => {
    const lower = word.toLowerCase();
    return lower.length > 1 && words.has(lower) && !isStopWord(lower);
  });
  const matchOf = ({ index, 0: found }: RegExpExecArray, isAnswer: boolean): Match => ({
    start: index,
    end: index + found.length,
    isAnswer,
  });
  const held = given.map((found) => matchOf(found, true));
  const isFree = ({ start, end }: Match): boolean => held.every((answer) => end <= answer.start || answer.end <= start);
  return [...held, ...asked.map((found) => matchOf(found, false)).filter(isFree)].sort((a, b) => a.start - b.start);
};

/** At most `length` characters on one line, from just before an answer, or else where most of the question's words stand. */
export const excerptOf = (passage: string, sought: Sought, length: number): string => {
  const text = passage.replace(/\s+/g, " ").trim();
  if (text.length <= length) return text;
  const matches = matchesIn(text, sought);
  const lead = Math.floor(length / 5);
  const richness = (at: number): number => {
    const near = matches.slice(at, at + length).filter(({ end }) => end - (matches[at]?.start ?? 0) <= length - lead);
    return new Set(near.map(({ start, end }) => text.slice(start, end).toLowerCase())).size;
  };
  const scores = matches.map(({ isAnswer }, at) => (isAnswer ? Number.POSITIVE_INFINITY : richness(at)));
  const best = matches[scores.indexOf(Math.max(...scores))]?.start ?? 0;
  const from = Math.min(best - lead, text.length - length + 1);
  const space = text.indexOf(" ", from);
  const start = from <= 0 ? 0 : space >= 0 && space < best ? space + 1 : from;
  const rest = `${start > 0 ? "…" : ""}${text.slice(start)}`;
  return (rest.length > length ? `${rest.slice(0, length - 1)}…` : rest).toWellFormed();
};
