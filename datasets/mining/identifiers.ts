/** The names in a text that nobody writes by chance: paths, symbols, commits and error messages. */

export type AnchorKind = "path" | "symbol" | "error" | "commit";

export interface Anchor {
  readonly kind: AnchorKind;
  readonly text: string;
}

const TOKEN = /[\w./-]+/g;
const LONGEST = 100;
const SHORTEST_SYMBOL = 8;
const PATH = /^(?:[\w.-]+\/)*[\w.-]*[A-Za-z][\w-]*\.[a-z]{1,4}$/;
/** Words joined by case or by underscores. Random ids have digits between their letters, or very short parts. */
const SYMBOL = /^(?:[A-Za-z][a-z]{2,}(?:[A-Z][a-z]+)+|[a-z]{2,}(?:_[a-z]{2,})+|[A-Z]{2,}(?:_[A-Z]{2,})+)$/;
/** Where git, or someone who writes of it, puts a hash. */
const COMMIT = /(?:^|\bcommit |^\[[\w./-]{1,80} |`)([0-9a-f]{7,12}|[0-9a-f]{40})(?=[\s\]`]|$)/gm;
const ERROR = /\b(?:[A-Z]\w{0,40}(?:Error|Exception)|[Ee]rror(?: \w{1,8})?|ERROR|fatal|panic): [A-Za-z'"`].{15,}/g;
const FEWEST_ERROR_WORDS = 5;

/** A path's last three parts, which are the same whether it is written in full or from the repository's root. */
const tailOf = (path: string): string =>
  path
    .split("/")
    .filter((part) => !/^\.*$/.test(part))
    .slice(-3)
    .join("/");

/** Paths and symbols, and the commits that the text names as such. */
export function* identifiersIn(text: string): Generator<Anchor> {
  for (const [token] of text.matchAll(TOKEN)) {
    if (token.length < SHORTEST_SYMBOL || token.length > 4 * LONGEST) continue;
    const path = token.includes("/") ? tailOf(token.replace(/\.+$/, "")) : "";
    if (path.includes("/") && path.length <= LONGEST && PATH.test(path)) yield { kind: "path", text: path };
    else {
      for (const word of token.split(/[./-]/)) {
        if (word.length >= SHORTEST_SYMBOL && word.length <= LONGEST && SYMBOL.test(word))
          yield { kind: "symbol", text: word };
      }
    }
  }
  for (const [, hash = ""] of text.matchAll(COMMIT))
    if (/\d/.test(hash) && /[a-f]/.test(hash)) yield { kind: "commit", text: hash };
}

/** Each from its label on, up to a length that someone would paste. */
export function* errorsIn(text: string): Generator<Anchor> {
  for (const [line] of text.matchAll(ERROR)) {
    const whole = line.length > LONGEST ? line.slice(0, Math.max(0, line.lastIndexOf(" ", LONGEST))) : line.trimEnd();
    if (whole.split(/\s+/).length >= FEWEST_ERROR_WORDS) yield { kind: "error", text: whole };
  }
}

/** 53 bits of a text, so that a store's identifiers fit in typed arrays. Two multiplicative lanes, as in FNV. */
export const fingerprintOf = (text: string): number => {
  let [low, high] = [0x811c9dc5, 0x2545f491];
  for (let at = 0; at < text.length; at++) {
    low = Math.imul(low ^ text.charCodeAt(at), 0x01000193);
    high = Math.imul(high ^ (high >>> 15) ^ text.charCodeAt(at), 0x5bd1e995);
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
};
