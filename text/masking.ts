/**
 * Takes users' text out of an error's message, which may quote a query or a document, and leaves what explains the
 * error. Words are compared, so that a quotation is found however it was cased, escaped or cut short.
 */

/** Escapes of JSON and of URLs belong to the word that they stand in, unless they stand for ASCII. */
const PIECES = /\\[nrt]|%[0-7][0-9a-f]|((?:\\u[0-9a-f]{4}|(?:%[89a-f][0-9a-f])+|[\p{L}\p{N}\p{M}_])+)/giu;

/** Scripts that are written without spaces. Each of their characters counts as a word. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu;

const WORDS = /[\p{L}\p{N}\p{M}_]+/gu;

const wordsOf = (text: string): ReadonlyArray<string> =>
  text.toLowerCase().replace(UNSPACED, " $& ").match(WORDS) ?? [];

const unescaped = (piece: string): string =>
  piece
    .replace(/\\u([0-9a-f]{4})/gi, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)))
    .replace(/(?:%[0-9a-f]{2})+/gi, (bytes) => Buffer.from(bytes.replaceAll("%", ""), "hex").toString());

interface Word {
  readonly word: string;
  readonly start: number;
  readonly end: number;
}

/** So many words in a row are a quotation of a query, and so many of a document. Fewer are shared by chance. */
const QUERY_RUN = 2;
const DOCUMENT_RUN = 4;

export class MaskedMessage {
  readonly #message: string;
  readonly #words: ReadonlyArray<Word>;
  /** Where each word stands in `#words`. */
  readonly #places = new Map<string | undefined, ReadonlyArray<number>>();
  readonly #hidden = new Set<number>();

  constructor(message: string) {
    this.#message = message;
    this.#words = [...message.matchAll(PIECES)].flatMap(({ 1: piece = "", index }) =>
      wordsOf(unescaped(piece)).map((word) => ({ word, start: index, end: index + piece.length })),
    );
    for (const [at, { word }] of this.#words.entries()) this.#places.set(word, [...(this.#places.get(word) ?? []), at]);
  }

  #hideRuns(words: ReadonlyArray<string>, length: number): void {
    for (let from = 0; from + length <= words.length; from++) {
      for (const place of this.#places.get(words[from]) ?? []) {
        const run = words.slice(from, from + length);
        if (run.every((word, at) => word === this.#words[place + at]?.word))
          for (const at of run.keys()) this.#hidden.add(place + at);
      }
    }
  }

  /** Also hides a single word of it that stands in quotation marks, as parsers cite what they cannot read. */
  withoutQuery(query: string): this {
    const words = wordsOf(query);
    this.#hideRuns(words, Math.min(QUERY_RUN, words.length));
    const asked = new Set(words);
    for (const [at, { word, start }] of this.#words.entries())
      if (asked.has(word) && /["'`“‘]/.test(this.#message.charAt(start - 1))) this.#hidden.add(at);
    return this;
  }

  withoutDocument(text: string): this {
    const words = wordsOf(text);
    // A document of one word may be "error".
    if (words.length > 1) this.#hideRuns(words, Math.min(DOCUMENT_RUN, words.length));
    return this;
  }

  /** With one ellipsis for each stretch of hidden words. */
  toString(): string {
    let [shown, from] = ["", 0];
    for (const [at, { start, end }] of this.#words.entries()) {
      if (!this.#hidden.has(at)) continue;
      if (!this.#hidden.has(at - 1) && start >= from) shown += `${this.#message.slice(from, start)}…`;
      from = end;
    }
    return shown + this.#message.slice(from);
  }
}
