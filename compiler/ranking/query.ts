/** From a task's text to weighted keys. The first line says most, and pasted code and output say least. */
import { stripVTControlCharacters } from "node:util";
import { isStopWord } from "../../text/stop-words.js";
import { RAW_WORD, wordTerms } from "../../text/words.js";
import { DEFINITION, keyOf, keysOf, NAME, PHRASE, phraseKeys, TEXT } from "../symbols/keys.js";

export interface Query {
  /** The task, less what its author did not write. */
  readonly text: string;
  /** Its first line. */
  readonly title: string;
  readonly keys: ReadonlyArray<number>;
  readonly fields: ReadonlyArray<number>;
  readonly weights: ReadonlyArray<number>;
}

/** What one occurrence counts for. In prose it is 1. */
const COUNTS = { title: 4, pasted: 0.5 };
/** A plain word is seldom meant as the identifier of the same spelling. */
const PLAIN_WORD = 0.2;
/** Common in prose and rare in code, so their rarity overstates them. They are no stop words, since hooks bear them as names. */
const WEAK_WORD =
  /^(before|after|out|up|down|over|under|off|not|no|only|again|still|until|without|although|more|same|other)$/i;
const WEAK_SHARE = 0.3;
const SATURATION = 4;
const TITLE_CHARACTERS = 300;
const FENCE = /^\s*(```|~~~)/;
const FORM_HEADING = /^\s*(#{1,6} [\w /'-]{1,40}|\*\*[^*]{1,40}\*\*):?\s*$/;
const IDENTIFIER = /[\p{L}_$][\p{L}\p{N}_$]*/gu;

/** Comments come from issue templates, and colour codes from pasted output. */
const cleaned = (task: string): string =>
  stripVTControlCharacters(task)
    .replace(/<!--[\s\S]{0,2000}?-->/g, "")
    .replace(/\r\n?/g, "\n")
    .trim();

/** An address says little besides its last part. */
const withoutAddresses = (line: string): string =>
  line.replace(/https?:\/\/[^\s)>"]+/g, (address) => /[\w.#-]{0,60}$/.exec(address.split("?")[0] ?? "")?.[0] ?? "");

/** By its spelling, or by the marks around it. */
const looksLikeCode = (line: string, word: string, at: number): boolean =>
  /_|\p{Ll}\p{Lu}|\p{Lu}{2}\p{Ll}/u.test(word) ||
  /[`.]/.test(line[at - 1] ?? "") ||
  /^([`(]|\.\w)/.test(line.slice(at + word.length, at + word.length + 2));

export const queryOf = (task: string): Query => {
  const text = cleaned(task);
  const found = new Map<number, { field: number; count: number }>();
  const add = (field: number, keys: ReadonlyArray<number>, count: number): void => {
    for (const key of keys) found.set(key, { field, count: (found.get(key)?.count ?? 0) + count });
  };
  const onlyStopWords = (text.match(RAW_WORD) ?? []).every(isStopWord);
  let fenced = false;
  for (const [row, whole] of text.split("\n").entries()) {
    if (FENCE.test(whole)) fenced = !fenced;
    if (row > 0 && !fenced && FORM_HEADING.test(whole)) continue;
    const line = withoutAddresses(whole);
    const weightAt = (at: number): number =>
      row === 0 && at < TITLE_CHARACTERS ? COUNTS.title : fenced ? COUNTS.pasted : 1;
    let previous = "";
    for (const { 0: word, index } of line.matchAll(RAW_WORD)) {
      const skipped = isStopWord(word) && !onlyStopWords;
      // "border radius" is how people say borderRadius.
      const joined = previous && !skipped ? wordTerms(`${previous}_${word}`).terms.slice(-1) : [];
      for (const field of skipped ? [] : [TEXT, NAME]) {
        add(field, keysOf(field, word), weightAt(index) * (WEAK_WORD.test(word) ? WEAK_SHARE : 1));
        add(
          field,
          joined.map((term) => keyOf(field, term)),
          weightAt(index),
        );
      }
      previous = skipped || !/^[a-z]+$/i.test(word) ? "" : word;
    }
    for (const { 0: word, index } of line.matchAll(IDENTIFIER)) {
      add(DEFINITION, [keyOf(DEFINITION, word)], weightAt(index) * (looksLikeCode(line, word, index) ? 1 : PLAIN_WORD));
    }
    add(PHRASE, phraseKeys(line), 1);
  }
  const entries = [...found.values()];
  return {
    text,
    title: (text.split("\n", 1)[0] ?? "").slice(0, TITLE_CHARACTERS),
    keys: [...found.keys()],
    fields: entries.map(({ field }) => field),
    weights: entries.map(({ count }) => (count * (SATURATION + 1)) / (count + SATURATION)),
  };
};
