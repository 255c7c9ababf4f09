/**
 * Which stems of other languages a window gets. Stemming every word in every language would make indexing a hundred
 * times slower and blur English words, so the scanner only counts stop words, and these decide.
 *
 * A word with letters outside ASCII always has its possible stems, which the inverter's vocabulary keeps. So this is
 * about the words of German, Spanish and the like that look no different from English ones.
 */
import { isEnglishWord } from "../../text/english.js";
import { countBits, evidenceBits, LANGUAGES, type Language, stopWordBits } from "../../text/languages.js";
import { markOf, plainWordsIn, possibleStems, stemsIn } from "../../text/stems.js";
import { isStopWord } from "../../text/stop-words.js";
import { type TermId, textId } from "./term-ids.js";

/** The signs of a stop word that only English has. Those of another language's are its bits, which are positive. */
const ENGLISH = -1;

const LONGEST_STOP_WORD = 12;
const LATIN_BITS = LANGUAGES.reduce((bits, { alphabet }, at) => bits | (Number(alphabet.test("a")) << at), 0);

/** What a raw word says of the language around it. */
export const signsOf = (raw: string): number => {
  if (raw.length > LONGEST_STOP_WORD) return 0;
  if (isStopWord(raw)) return raw.length > 1 && stopWordBits(raw) === 0 ? ENGLISH : 0;
  return evidenceBits(raw) & LATIN_BITS;
};

/** What the scanner counted in a window. */
interface Evidence {
  readonly words: number;
  readonly englishStopWords: number;
  /** The signs of each distinct stop word of another language. */
  readonly foreign: Int32Array;
}

/** Code has "var", "os" and "de" too, so a language needs several of its stop words, and more in a longer text. */
const LEAST_STOP_WORDS = 3;
const WORDS_FOR_ONE_MORE = 60;
/** Related languages share many stop words, so those that come this near the best count too. */
const NEAR_BEST = 0.75;

const languagesOf = ({ words, englishStopWords, foreign }: Evidence): Array<Language> => {
  const needed = LEAST_STOP_WORDS + words / WORDS_FOR_ONE_MORE - 0.5;
  if (foreign.length < needed) return [];
  const counts = countBits(foreign);
  const best = Math.max(...counts);
  if (best < needed || best < Math.min(englishStopWords / 2, 3 * needed)) return [];
  return LANGUAGES.filter((_, at) => (counts[at] ?? 0) >= NEAR_BEST * best);
};

/** Up to this many words, a message may well have too few stop words to tell. */
const SHORT_MESSAGE = 40;
const MOST_KEPT = 50_000;

const isAscii = (word: string): boolean => /^[a-z]+$/.test(word);

export class WindowStems {
  /** By the mark of a language and a word. */
  private readonly kept = new Map<string, ReadonlyArray<TermId>>();

  /** With repeats, as often as the words stand there. `isMessage`: someone wrote it, unlike a tool's output. */
  of(text: () => string, evidence: Evidence, isMessage: boolean): Array<TermId> {
    const languages: Array<Language | undefined> = languagesOf(evidence);
    const isUnsure =
      isMessage && evidence.words <= SHORT_MESSAGE && evidence.englishStopWords <= evidence.foreign.length;
    if (isUnsure) languages.push(undefined);
    if (languages.length === 0) return [];
    // Those in paths and addresses are no prose.
    const words = plainWordsIn(text().replace(/\S+/g, (token) => (/\w[/\\.=:@]\w/.test(token) ? "" : token)));
    return languages.flatMap((language) => {
      const ids = words.flatMap((word) => this.stemsOf(word, language));
      return ids.length > 0 ? [textId(markOf(language)), ...ids] : [];
    });
  }

  private stemsOf(word: string, language: Language | undefined): ReadonlyArray<TermId> {
    const key = markOf(language) + word;
    const known = this.kept.get(key);
    if (known) return known;
    const unsure = (): ReadonlyArray<string> => (isAscii(word) && !isEnglishWord(word) ? possibleStems(word) : []);
    const ids = (language ? stemsIn(language, word) : unsure()).map(textId);
    if (this.kept.size >= MOST_KEPT) this.kept.clear();
    this.kept.set(key, ids);
    return ids;
  }
}

/** The stems of the words in a raw word that have letters outside ASCII, after their mark. */
export const stemsOfLetters = (raw: string): Array<string> => {
  const stems = plainWordsIn(raw).flatMap((word) => (isAscii(word) ? [] : possibleStems(word)));
  return stems.length > 0 ? [markOf(), ...stems] : [];
};
