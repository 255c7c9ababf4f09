/**
 * Makes the spellings of a word one: without accents, and with plain letters for those that people replace when their
 * keyboard lacks them. Marks that make another letter stay, such as Indic vowel signs, Japanese voicing and й.
 */

export interface Folding {
  /** Keeps the case, by which identifiers are split. */
  readonly letters: (text: string) => string;
  /** For text that has been through `letters`. */
  readonly lowerCase: (text: string) => string;
}

/** Accents, Hebrew points, Arabic vowel signs and tatweel, and the soft hyphen. */
const MARK =
  /[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0640\u064b-\u065f\u0670\u06d6-\u06ed\u00ad]/g;
/** й, ў, ї, ѓ and ќ, decomposed. */
const OWN_LETTER = /^(?:[иу]\u0306|і\u0308|[гк]\u0301)$/iu;

/** Letters that Unicode does not decompose. */
const PLAIN: ReadonlyMap<string, string> = new Map(
  "ß:ss æ:ae œ:oe þ:th ø:o ł:l đ:d ð:d ħ:h ŧ:t ŋ:n ı:i ə:e ٱ:ا ى:ي ی:ي ک:ك ة:ه"
    .split(" ")
    .map((pair): [string, string] => [pair.slice(0, 1), pair.slice(2)]),
);
const UNDECOMPOSED = new RegExp(`(?![A-Za-z])[${[...PLAIN.keys()].join("")}]`, "giu");

const plainLetter = (letter: string, at: number, text: string): string => {
  const plain = PLAIN.get(letter.toLowerCase()) ?? letter;
  if (PLAIN.has(letter)) return plain;
  // "Æble" must not become "AEble", which reads as two words.
  return /\p{Ll}/u.test(text[at + 1] ?? "") ? plain.slice(0, 1).toUpperCase() + plain.slice(1) : plain.toUpperCase();
};

export const FOLDING: Folding = {
  letters: (text) =>
    text
      .normalize("NFKD")
      .replace(MARK, (mark, at: number, all: string) => (OWN_LETTER.test(`${all[at - 1]}${mark}`) ? mark : ""))
      .replace(UNDECOMPOSED, plainLetter)
      .normalize("NFC"),
  lowerCase: (text) => text.toLowerCase().replaceAll("ς", "σ"),
};

/** Without case or accents. */
export const folded = (text: string): string =>
  /^\w*$/.test(text) ? text.toLowerCase() : FOLDING.lowerCase(FOLDING.letters(text));
