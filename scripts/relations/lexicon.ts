/** Learns which words are verbs from the words before them: "let me X" and "should X", against "the X". */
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
const NO_BASE_FORM = /(?:[^pe]ly|[^e]ed|..ing|[^s]s)$/;
/** A word that is a noun more than this many times as often as a verb is only a noun. */
const MOSTLY_NOUN = 50;

export const lexiconOf = (uses: ReadonlySet<string>): Lexicon => {
  const counts = new Map<string, { asVerb: number; asNoun: number }>();
  for (const use of uses) {
    const [cue = "", word = ""] = use.split("|");
    const count = counts.get(word) ?? { asVerb: 0, asNoun: 0 };
    counts.set(word, count);
    count[ARTICLE.test(cue) ? "asNoun" : "asVerb"]++;
  }
  const verbs = new Set<string>();
  const verbsAndNouns = new Set<string>();
  for (const [word, { asVerb, asNoun }] of counts) {
    if (isStopWord(word) || word.replace(OPENING, "") === "" || NO_BASE_FORM.test(word)) continue;
    if (asVerb * MOSTLY_NOUN > asNoun) (asVerb >= 2 * asNoun ? verbs : verbsAndNouns).add(word);
  }
  return { verbs, verbsAndNouns };
};
