/** A message that is pasted into a query without quotes or a colon. Only the texts can tell where it starts and ends. */
import { RAW_WORD } from "../../text/words.js";
import type { Scoring } from "./exact.js";

/** Fewer are shared by chance, or are the name of what the query asks about. */
const LEAST_WORDS = 5;

/** The longest run of the query's words, with what parts them, that one of the texts has too. */
const longestRun = (query: string, texts: ReadonlyArray<string>): string | undefined => {
  const words = [...query.matchAll(RAW_WORD)];
  let longest: string | undefined;
  // Each step looks only for a run of one word more than the longest so far.
  for (let first = 0, last = LEAST_WORDS - 1; last < words.length; last++) {
    const run = query.slice(words[first]?.index, (words[last]?.index ?? 0) + (words[last]?.[0].length ?? 0));
    if (texts.some((text) => text.includes(run))) longest = run;
    else first++;
  }
  return longest;
};

/** Whether some stretch of the text has just these words, in whatever order. */
const shuffles = (text: string, words: ReadonlyArray<string>): boolean => {
  const owed = new Map<string, number>();
  const owe = (word: string, count: number): unknown => {
    const left = (owed.get(word) ?? 0) + count;
    return left === 0 ? owed.delete(word) : owed.set(word, left);
  };
  for (const word of words) owe(word, 1);
  return (text.match(RAW_WORD) ?? []).some((word, at, all) => {
    owe(word, -1);
    if (at >= words.length) owe(all[at - words.length] ?? "", 1);
    return owed.size === 0;
  });
};

/** That run, if another text shuffles its words. Otherwise the words themselves tell the texts apart. */
const sharedRun = (query: string, texts: ReadonlyArray<string>): string | undefined => {
  const run = longestRun(query, texts);
  if (run === undefined) return undefined;
  const words = run.match(RAW_WORD) ?? [];
  return texts.some((text) => !text.includes(run) && shuffles(text, words)) ? run : undefined;
};

/** The pasted part of each phrase, as an anchor. */
export const pastedIn = (literals: ReadonlyArray<Scoring>, texts: ReadonlyArray<string>): ReadonlyArray<Scoring> =>
  literals.flatMap(({ literal, rarity }) => {
    const text = literal.form === "phrase" ? sharedRun(literal.text, texts) : undefined;
    return text === undefined || text === literal.text ? [] : [{ literal: { text, form: "anchor" }, rarity }];
  });
