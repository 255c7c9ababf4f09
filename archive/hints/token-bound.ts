/**
 * A token count that errs high. The estimate in text/tokens.ts is right on average, but half of a budget may be a hash
 * or a rare script. Here only listed words are cheap; any other text is priced as if no vocabulary knew it.
 */
import { isStopWord } from "../../text/stop-words.js";
import { LISTED_WORDS } from "./everyday-words.js";

/** As byte-pair tokenizers split text before they merge: words at their capitals, digits in threes. */
const PIECE = /( ?)([A-Z]*[a-z]+|[A-Z]+)|\d{1,3}| {1,8}(?= )|[\s\S]/gu;
const VOWELS = "aeiou";
const AWKWARD = /[jqxzA-Z]/;
/** Each of these characters is one token, and each of the next at most two. */
const ONE_TOKEN = /[а-яА-Яàáâäçèéêíñóôöúüß’“”–—…，。、：？]/;
const TWO_TOKENS = /[\u3041-\u30ff\u4e00-\u5d3f\u5dc0-\u6abf\u6b00-\u877f\u8840-\u977f\u97c0-\u9bbf\u9e00-\u9fbf]/;

/** Listed words that vocabularies do not hold whole. */
const SPLIT_WORDS = ["anymore", "readme", "refactor"];

const spelled = (word: string): number => {
  let tokens = 1;
  for (let at = 1; at < word.length; at++) {
    const alternates = VOWELS.includes(word.charAt(at)) !== VOWELS.includes(word.charAt(at - 1));
    tokens += AWKWARD.test(word.slice(at - 1, at + 1)) ? 0.8 : alternates ? 0.4 : 0.6;
  }
  return tokens;
};

const wordTokens = (word: string, isSpaced: boolean): number => {
  const lower = word.toLowerCase();
  const isWhole = isStopWord(lower) || (LISTED_WORDS.has(lower) && !SPLIT_WORDS.includes(lower));
  if (!isWhole || word.slice(1) !== lower.slice(1)) return spelled(word);
  return isSpaced && word === lower ? 1 : Math.min(2, spelled(word));
};

const otherTokens = (piece: string): number => {
  if (piece < "\x80" || ONE_TOKEN.test(piece)) return 1;
  return TWO_TOKENS.test(piece) ? 2 : Buffer.byteLength(piece);
};

/** Not rounded, so that the costs of a text's parts add up to about its own. */
export const tokenCost = (text: string): number => {
  let tokens = 0;
  for (const [piece, space, word] of text.matchAll(PIECE))
    tokens += word === undefined ? otherTokens(piece) : wordTokens(word, space === " ");
  return tokens;
};

export const tokenBound = (text: string): number => Math.ceil(tokenCost(text));
