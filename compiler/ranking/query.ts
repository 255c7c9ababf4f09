/** From a task's text to a query: weighted keys, and the part of the task that each comes from. */
import { stripVTControlCharacters } from "node:util";
import { isStopWord } from "../../text/stop-words.js";
import { RAW_WORD, wordTerms } from "../../text/words.js";
import {
  DEFINITION,
  definitionKey,
  keyOf,
  keysOf,
  LINE,
  lineKey,
  NAME,
  OPTION,
  optionKey,
  PHRASE,
  phraseKeys,
  TEXT,
} from "../symbols/keys.js";
import issueWords from "./issue-words.json" with { type: "json" };

/** The lines that a form or a list of versions put into an issue are its `form`, and count for nothing. */
type Part = "title" | "prose" | "pasted" | "form";

export interface TaskQuery {
  /** The task, less what its author did not write. */
  readonly text: string;
  /** Its first line. */
  readonly title: string;
  readonly keys: ReadonlyArray<number>;
  /** From a key to its place in `keys`, and in the lists beside it. */
  readonly places: ReadonlyMap<number, number>;
  readonly fields: ReadonlyArray<number>;
  readonly weights: Float64Array;
  /** What each key weighs in the title alone, in the first sentences, and as an identifier outside pasted text. */
  readonly parts: Readonly<Record<"title" | "opening" | "identifiers", Float64Array>>;
}

/** What one occurrence counts for. One in the opening counts twice. */
const COUNTS: Readonly<Record<Part, number>> = { title: 4, prose: 1, pasted: 0.5, form: 0 };
const OPENING_WORDS = 25;
/** Words such as "expected" fill the issues of every project. `npm run fit:compiler` lists them. */
const ISSUE_WORDS: ReadonlySet<string> = new Set(issueWords);
/** A plain word is seldom meant as the identifier of the same spelling. */
const PLAIN_WORD = 0.2;
/** Common in prose and rare in code, so their IDF overstates them. They are no stop words, since hooks bear them as names. */
const WEAK_WORD =
  /^(before|after|out|up|down|over|under|off|not|no|only|again|still|until|without|although|more|same|other)$/i;
/** What a weak word, or one of every issue, counts for. */
const WEAK_SHARE = 0.3;
const SATURATION = 4;
const TITLE_CHARACTERS = 300;
const FENCE = /^\s*(```|~~~)/;
const INDENTED = /^( {4}|\t|>>> |\$ )/;
const FORM_HEADING = /^\s*(#{1,6} [\w /'?-]{1,60}|\*\*[^*]{1,60}\*\*):?\s*$/;
const CHECKBOX = /^\s*[-*] \[[ xX]\] /;
/** A line of a list of versions: a few words, and a number such as 3.7. */
const VERSION = /^\W{0,8}(?:[\w.()-]{1,40}[ \t:=,@*`]{1,60}){1,4}v?\d+\.\d[^;{}]{0,80}$/;
const IDENTIFIER = /[\p{L}_$][\p{L}\p{N}_$]*/gu;
const OPTION_NAME = /[-\w.:/]{3,80}/g;

/** Comments come from issue templates, and colour codes from pasted output. */
const cleaned = (task: string): string =>
  stripVTControlCharacters(task)
    .replace(/<!--[\s\S]{0,2000}?-->/g, "")
    .replace(/\r\n?/g, "\n")
    .replaceAll("\\_", "_")
    .trim();

/** An address says little besides its last part. */
const withoutAddresses = (line: string): string =>
  line.replace(/https?:\/\/[^\s)>"]+/g, (address) => /[\w.#-]{0,60}$/.exec(address.split("?")[0] ?? "")?.[0] ?? "");

/** By its spelling, or by the marks around it. */
const looksLikeCode = (line: string, word: string, at: number): boolean =>
  /_|\p{Ll}\p{Lu}|\p{Lu}{2}\p{Ll}/u.test(word) ||
  /[`.#]|::|--/.test(line.slice(Math.max(0, at - 2), at).replace(/^[`.#]/, "")) ||
  /^([`(]|\.\w|::)/.test(line.slice(at + word.length, at + word.length + 2));

/** Each line of a task with the part that it belongs to. */
const partsOf = (text: string): Array<readonly [line: string, part: Part]> => {
  let fenced = false;
  const lines = [text.slice(0, TITLE_CHARACTERS).split("\n", 1)[0] ?? ""];
  return [...lines, ...text.slice(lines[0]?.length).split("\n")].map((line, row) => {
    if (FENCE.test(line)) fenced = !fenced;
    if (row === 0) return [line, "title"];
    if (VERSION.test(line) || (!fenced && (FORM_HEADING.test(line) || CHECKBOX.test(line)))) return [line, "form"];
    return [line, fenced || INDENTED.test(line) ? "pasted" : "prose"];
  });
};

const saturated = (count: number): number => (count * (SATURATION + 1)) / (count + SATURATION);

/** The first line of a task weighs most, and pasted code and output least. */
export const queryOf = (task: string, common: ReadonlySet<string> = ISSUE_WORDS): TaskQuery => {
  const text = cleaned(task);
  const found = new Map<number, { field: number; all: number; title: number; opening: number; identifiers: number }>();
  const add = (field: number, keys: ReadonlyArray<number>, part: Part, count = 1, isOpening = false): void => {
    for (const key of keys) {
      const counts = found.get(key) ?? { field, all: 0, title: 0, opening: 0, identifiers: 0 };
      found.set(key, counts);
      counts.all += count * (COUNTS[part] + Number(isOpening));
      if (part === "title") counts.title += count;
      if (isOpening) counts.opening += count;
    }
  };
  const onlyStopWords = (text.match(RAW_WORD) ?? []).every(isStopWord);
  let proseWords = 0;
  for (const [whole, part] of partsOf(text)) {
    const line = withoutAddresses(whole);
    let previous = "";
    for (const { 0: word, index } of part === "form" ? [] : line.matchAll(RAW_WORD)) {
      const skipped = isStopWord(word) && !onlyStopWords;
      // "border radius" is how people say borderRadius.
      const joined = previous && !skipped ? wordTerms(`${previous}_${word}`).terms.slice(-1) : [];
      previous = skipped || !/^[a-z]+$/i.test(word) ? "" : word;
      if (skipped) continue;
      const isCode = looksLikeCode(line, word, index);
      const isWeak = WEAK_WORD.test(word) || (!isCode && common.has(word.toLowerCase()));
      const isOpening = part === "prose" && ++proseWords < OPENING_WORDS;
      for (const field of [TEXT, NAME]) {
        const keys = keysOf(field, word);
        add(field, keys, part, isWeak ? WEAK_SHARE : 1, isOpening);
        add(
          field,
          joined.map((term) => keyOf(field, term)),
          part,
        );
        const counts = found.get(keys.at(-1) ?? -1);
        if (counts && isCode && part !== "pasted") counts.identifiers++;
      }
    }
    if (part === "form") continue;
    for (const { 0: word, index } of line.matchAll(IDENTIFIER))
      add(DEFINITION, [definitionKey(word)], part, looksLikeCode(line, word, index) ? 1 : PLAIN_WORD);
    for (const { 0: word, index } of line.matchAll(OPTION_NAME)) {
      const isMarked = /[-_.:/]\w/.test(word) || /[`'"]/.test(line[index - 1] ?? "");
      add(OPTION, [optionKey(word)], part, isMarked ? 1 : PLAIN_WORD);
    }
    // A quotation is one wherever it stands.
    add(PHRASE, phraseKeys(line), "prose");
    const quoted = lineKey(line);
    if (quoted !== undefined) add(LINE, [quoted], "prose");
  }
  const [keys, entries] = [[...found.keys()], [...found.values()]];
  const weightsIn = (part: "all" | keyof TaskQuery["parts"]): Float64Array =>
    new Float64Array(entries.map((counts) => saturated(counts[part])));
  return {
    text,
    title: (text.split("\n", 1)[0] ?? "").slice(0, TITLE_CHARACTERS),
    keys,
    places: new Map(keys.map((key, at) => [key, at])),
    fields: entries.map(({ field }) => field),
    weights: weightsIn("all"),
    parts: { title: weightsIn("title"), opening: weightsIn("opening"), identifiers: weightsIn("identifiers") },
  };
};
