/** A message's own words, as sentences. Code, quotations and logs hold question marks and orders that nobody is saying. */

/** Stands in for code, an address, a path or an identifier, each of which is a noun. */
export const NAME = "_name_";

/** Fenced and inline code, an address, a quoted line, and the middle of `a ? b : c`. */
const NOT_PROSE = /```[\s\S]*?(?:```|(?![\s\S]))|`[^`\n]*`|\bhttps?:\/\/\S*[^\s.,?!]|^>.*| \? [^\n?:]{1,80} : /gm;

/** A program's line opens with a time, a box's edge, a bracketed tag, a rule or a severity. */
const LOG_LINE =
  /^(?:\W{0,2}\d[\d/:-]{7}|[⎿│|{]|\[(?!image)[^\]\n]{1,40}\] |[=-]{3} |[ \t]+at |(?:npm )?\w*(?:err(?:or)?|exception|warn(?:ing)?|fatal|hint|help|remote)(?:\[\w+\])?[:!] ).*/gim;

/** A command after a shell's prompt, with the lines below it that are indented or start with a program's name. */
const SHELL_OUTPUT = /^[$❯➜] .*(?:\r?\n(?:[\w./-]{1,40}: |[ \t]).*)*/gm;

const IDENTIFIER = /(?<![\w./-])(?:[\w.-]{1,80}[/_][\w./-]*\w|[a-z]{2,40}[A-Z]\w*)/g;

export interface Prose {
  /** In lower case. */
  readonly sentences: ReadonlyArray<string>;
  /** The characters of the sentences. */
  readonly length: number;
  readonly hasLog: boolean;
}

/** So much of each end of a message is read. Between them there is a pasted log, if anything. */
export const EDGE = 4096;

export const proseOf = (text: string): Prose => {
  const edges = text.length > 2 * EDGE ? `${text.slice(0, EDGE)}\n${text.slice(-EDGE)}` : text;
  const written = edges.replace(NOT_PROSE, NAME);
  const said = written.replace(SHELL_OUTPUT, "").replace(LOG_LINE, "");
  const sentences = said
    .replace(IDENTIFIER, NAME)
    .replaceAll("’", "'")
    .toLowerCase()
    .split(/(?<=[.!?])\s+|(?<=[。？！])|[\r\n]/)
    .map((sentence) => sentence.replace(/^[\s*-]+/, "").trimEnd())
    .filter((sentence) => sentence !== "");
  return { sentences, length: sentences.join(" ").length, hasLog: said.length < written.length };
};

/** Without apostrophes, which many people leave out. */
export const wordsOf = (sentence: string): ReadonlyArray<string> =>
  (sentence.match(/[\p{L}\d_]+(?:['-][\p{L}\d]+)*/gu) ?? []).map((word) => word.replace("'", ""));
