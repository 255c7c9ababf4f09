/**
 * Learns which words are verbs. The sessions tell by the words before them: "let me X" and "should X", against "the X".
 * Of a word that they lack, a tokenizer's vocabulary tells whether English at large inflects it as a verb.
 */
import o200k from "gpt-tokenizer/bpeRanks/o200k_base";
import type { Lexicon } from "../../text/relations/features.js";
import { OPENING } from "../../text/relations/forms.js";
import { isStopWord } from "../../text/stop-words.js";

const CUE = /\b(?:[Ll]et me|[Ll]et's|I'll|should|can|will|must|don't|to(?= [a-z]+ (?:the|an?|it|them) )|the|an?) /;
const USE = new RegExp(`${CUE.source}(?=([a-z]{2,}(?![\\w'-])(?: \\w+)?))`, "g");

/** A use is a cue, the word after it and the next, joined by `|`. It counts once, however often it is repeated. */
export const usesIn = (text: string): ReadonlyArray<string> =>
  Array.from(text.matchAll(USE), ([cue, words = ""]) => `${cue.trim()}|${words.replace(" ", "|")}`);

const ARTICLE = /^(?:the|an?)$/;
/** Adverbs and inflected forms also follow the cues. */
const NO_BASE_FORM = /(?:[^pe]ly|[^e]ed|[aeiouy].*ing|[^s]s)$/;
/** A word that is a noun more than this many times as often as a verb is only a noun. */
const MOSTLY_NOUN = 50;

const WORDS_AT_LARGE: ReadonlySet<string> = new Set(
  o200k.flatMap((token) => (typeof token === "string" && /^ [a-z]{3,}$/.test(token) ? [token.slice(1)] : [])),
);

const hasEnding = (word: string, ending: "ed" | "ing"): boolean =>
  [word.replace(/e$/, ""), word + word.slice(-1), word.replace(/y$/, "i")].some((root) =>
    WORDS_AT_LARGE.has(root + ending),
  );

const VERBS_AT_LARGE = [...WORDS_AT_LARGE].filter(
  (word) => word.length > 3 && hasEnding(word, "ed") && hasEnding(word, "ing"),
);

export const lexiconOf = (uses: ReadonlySet<string>): Lexicon => {
  const counts = new Map<string, { asVerb: number; asNoun: number }>();
  for (const use of uses) {
    const [cue = "", word = ""] = use.split("|");
    const count = counts.get(word) ?? { asVerb: 0, asNoun: 0 };
    counts.set(word, count);
    count[ARTICLE.test(cue) ? "asNoun" : "asVerb"]++;
  }
  for (const word of VERBS_AT_LARGE) if (!counts.has(word)) counts.set(word, { asVerb: 1, asNoun: 0 });
  const inflected = new Set(VERBS_AT_LARGE);
  const verbs = new Set<string>();
  const verbsAndNouns = new Set<string>();
  for (const [word, { asVerb, asNoun }] of counts) {
    if (isStopWord(word) || word.replace(OPENING, "") === "" || NO_BASE_FORM.test(word)) continue;
    if ((asVerb + Number(inflected.has(word))) * MOSTLY_NOUN > asNoun)
      (asVerb >= 2 * asNoun ? verbs : verbsAndNouns).add(word);
  }
  return { verbs, verbsAndNouns };
};
