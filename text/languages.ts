/**
 * The languages besides English whose words are stemmed, by Snowball's algorithms and their like. No setting says which
 * language a text is in. Its stop words tell if it is long enough, and otherwise a word's letters say which it may be.
 */
import { createRequire } from "node:module";
import { stopwords as arabic } from "@orama/stopwords/arabic";
import { stopwords as armenian } from "@orama/stopwords/armenian";
import { stopwords as bulgarian } from "@orama/stopwords/bulgarian";
import { stopwords as danish } from "@orama/stopwords/danish";
import { stopwords as dutch } from "@orama/stopwords/dutch";
import { stopwords as finnish } from "@orama/stopwords/finnish";
import { stopwords as french } from "@orama/stopwords/french";
import { stopwords as german } from "@orama/stopwords/german";
import { stopwords as greek } from "@orama/stopwords/greek";
import { stopwords as hungarian } from "@orama/stopwords/hungarian";
import { stopwords as indian } from "@orama/stopwords/indian";
import { stopwords as indonesian } from "@orama/stopwords/indonesian";
import { stopwords as irish } from "@orama/stopwords/irish";
import { stopwords as italian } from "@orama/stopwords/italian";
import { stopwords as lithuanian } from "@orama/stopwords/lithuanian";
import { stopwords as nepali } from "@orama/stopwords/nepali";
import { stopwords as norwegian } from "@orama/stopwords/norwegian";
import { stopwords as portuguese } from "@orama/stopwords/portuguese";
import { stopwords as romanian } from "@orama/stopwords/romanian";
import { stopwords as russian } from "@orama/stopwords/russian";
import { stopwords as serbian } from "@orama/stopwords/serbian";
import { stopwords as spanish } from "@orama/stopwords/spanish";
import { stopwords as swedish } from "@orama/stopwords/swedish";
import { stopwords as tamil } from "@orama/stopwords/tamil";
import { stopwords as turkish } from "@orama/stopwords/turkish";
import { stopwords as ukrainian } from "@orama/stopwords/ukrainian";
import { folded } from "./folding.js";
import { isStopWord } from "./stop-words.js";

export interface Language {
  /** As the library names it. "Indian" is Hindi. */
  readonly name: string;
  /** Matches a word in lower case that has only its letters. */
  readonly alphabet: RegExp;
  readonly stopWords: ReadonlyArray<string>;
  readonly stem: (word: string) => string;
}

/**
 * The library's Bulgarian stemmer assigns to the letters of its word, which throws for a string. So it gets an array of
 * them, with the one method of a string that it calls.
 */
const writableLetters = (word: string): object => {
  const letters = word.split("");
  return Object.assign(letters, { substring: (from: number, to: number) => letters.slice(from, to).join("") });
};

const language = (name: string, letters: string, stopWords: ReadonlyArray<string>): Language => {
  /** Loaded on first use, so that an English history pays for none. */
  let stemmer: ((word: unknown) => string) | undefined;
  const stem: Language["stem"] = (word) => {
    const loaded: (word: unknown) => string =
      stemmer ?? createRequire(import.meta.url)(`@orama/stemmers/${name}`).stemmer;
    stemmer = loaded;
    return loaded(name === "bulgarian" ? writableLetters(word) : word);
  };
  return { name, alphabet: new RegExp(`^[${letters}\\p{M}]+$`, "u"), stopWords, stem };
};

/** At most 31, since a set of them is the bits of an integer. */
export const LANGUAGES: ReadonlyArray<Language> = [
  language("arabic", "\\p{sc=Arabic}", arabic),
  language("armenian", "\\p{sc=Armenian}", armenian),
  language("bulgarian", "а-ъьюя", bulgarian),
  language("danish", "a-zæøåé", danish),
  language("dutch", "a-záéíóúäëïöüè", dutch),
  language("finnish", "a-zäöå", finnish),
  language("french", "a-zàâæçéèêëîïôœùûüÿ", french),
  language("german", "a-zäöüß", german),
  language("greek", "\\p{sc=Greek}", greek),
  language("hungarian", "a-záéíóöőúüű", hungarian),
  language("indian", "\\p{sc=Devanagari}", indian),
  language("indonesian", "a-z", indonesian),
  language("irish", "a-záéíóú", irish),
  language("italian", "a-zàèéìòù", italian),
  language("lithuanian", "a-ząčęėįšųūž", lithuanian),
  language("nepali", "\\p{sc=Devanagari}", nepali),
  language("norwegian", "a-zæøåé", norwegian),
  language("portuguese", "a-záàâãçéêíóôõúü", portuguese),
  language("romanian", "a-zăâîșțşţ", romanian),
  language("russian", "а-яё", russian),
  language("serbian", "a-zčćđšžа-ик-шђјљњћџ", serbian),
  language("spanish", "a-záéíñóúü", spanish),
  language("swedish", "a-zåäöé", swedish),
  language("tamil", "\\p{sc=Tamil}", tamil),
  language("turkish", "a-zçğıöşüâîû", turkish),
  language("ukrainian", "а-щьюяєіїґ", ukrainian),
];

export const languagesIn = (bits: number): Array<Language> => LANGUAGES.filter((_, at) => (bits >> at) & 1);

let stopBits: Map<string, number> | undefined;

/** The languages other than English in which a word is a stop word: one bit for each, by its place in `LANGUAGES`. */
export const stopWordBits = (word: string): number => {
  if (stopBits === undefined) {
    stopBits = new Map();
    for (const [at, { stopWords }] of LANGUAGES.entries())
      for (const key of stopWords.map(folded)) stopBits.set(key, (stopBits.get(key) ?? 0) | (1 << at));
  }
  return stopBits.get(folded(word)) ?? 0;
};

/** The same, but 0 for a word that is no evidence: one that English has too, or a lone Latin letter. */
export const evidenceBits = (word: string): number => (isStopWord(word) || /^\w$/.test(word) ? 0 : stopWordBits(word));

/** For each language, how many of the sets have it. */
export const countBits = (sets: Iterable<number>): Array<number> => {
  const counts = LANGUAGES.map(() => 0);
  for (const set of sets) {
    for (let bits = set; bits !== 0; bits &= bits - 1) {
      const at = 31 - Math.clz32(bits & -bits);
      counts[at] = (counts[at] ?? 0) + 1;
    }
  }
  return counts;
};
