/**
 * The forms that say outright what a sentence is. They are few and narrow, since nothing overrules them in a short
 * message. Every other wording is left to the classifier: teach it with an example, and add no phrase here.
 */

/** An answer is known by its speaker alone. */
export const CLASSIFIED = ["question", "request", "correction", "decision"] as const;
export type Classified = (typeof CLASSIFIED)[number];

const oneOf = (words: string): string => `(?:${words.replaceAll(" ", "|")})`;

/** Closed classes of English words, which the classifier also reads. */
export const WORD_CLASSES = {
  determiner: oneOf("the this that these those a an all any every each both my our your its"),
  person: oneOf("i you we they"),
  wh: oneOf("what why how where who whose which"),
  auxiliary: oneOf("is are was were does did has can could should would will shall"),
  preposition: oneOf("in at for on to from by with under as into after before of"),
} as const;
const { determiner, person, wh, auxiliary, preposition } = WORD_CLASSES;

/** As `wordsOf` gives them, without apostrophes. */
export const NEGATION = "not|no|never|cannot|(?:do|does|did|is|are|was|were|wo|ca|has|have|[cw]ould|should)nt";

/** The words with which a sentence may open before it starts. */
export const OPENING = new RegExp(
  `^(?:${oneOf("ok okay alright so and but also now then next well hm+ um+ oh ah hey yes yeah yep no nope nah wait actually sorry oops thanks btw just")}(?![\\w'-])[\\s,.:;!–—-]*)*`,
);

export const QUESTION_MARK = /[?？]["')\]!*_]*$/;

interface Form {
  /** Matches at the start of the sentence, or just after its opening words. */
  readonly opens: RegExp;
  readonly holds: RegExp;
}

const form = (opens: ReadonlyArray<string>, holds: ReadonlyArray<string>): Form => ({
  opens: new RegExp(`^(?:${opens.join("|")})`),
  holds: new RegExp(holds.join("|")),
});

const WE = "\\b(?:i|we|team)(?:'ve|'m|'re|'ll| have| has| am| are| will)?(?: \\w+ly| all)?";

const FORMS: Readonly<Record<Classified, Form>> = {
  question: form(
    [
      `(?!which (?:is|was) (?:why|what|not|fine|ok|okay|good|great|odd)\\b)(?:${wh}|when)(?:'?s| ${auxiliary}| do)\\b`,
      `${preposition} (?:which|what|how)\\b(?! (?:it|${person})\\b)`,
      `(?:${auxiliary}(?:n'?t)?|(?:wo|ca)n'?t) (?:${person}|${determiner}|it|there)\\b`,
      `(?:do|have)(?:n'?t)? ${person}\\b`,
    ],
    [QUESTION_MARK.source, "\\bi(?: wonder|(?:'m| am| was) wondering)\\b"],
  ),
  request: form(["(?:can|could|would|will) (?:you|u)\\b", "i (?:want|need) you to\\b"], ["\\b(?:please|pls)\\b"]),
  correction: form(
    [
      "(?:no|nope)[,.:;!–—-] ?(?:not|(?:it|that)'?s not)\\b",
      "(?:correction|typo)[:,]",
      "wrong \\w+,",
      "not (?:quite|that one|what i)\\b",
    ],
    [
      "\\b(?:i meant(?! to (?!say))|i misspoke|i was wrong|my (?:mistake|bad)|scratch that|you misunderstood)\\b",
      "\\b(?:that|this|you)(?:'?s|'re| is| are) (?:wrong|incorrect|not (?:right|correct|true|what i))\\b",
    ],
  ),
  decision: form(
    [
      "(?:decision|decided):",
      `(?!(?:${person}|${wh}|here|there|so|yes|maybe|if|as|\\w+ly)\\b)\\S+(?: \\S+)? it is(?:,? then)?[.!]?$`,
      "(?:go|going|stick|sticking) with\\b",
    ],
    [
      `${WE} (?:decided|agreed|chose|chosen|opted|picked(?! (?:\\w+ )?up)|settled on|ruled out)\\b`,
      `(?:${WE}|\\blet'?s) (?:go|going|went|stick|sticking|stay|staying) with\\b(?! my)`,
      "\\b(?:we(?:'ll| will|(?:'re| are) going to)|let'?s) (?:use|keep|adopt|standardi[sz]e on)\\b",
    ],
  ),
};

/** A choice that is only supposed, or asked about, has not been made. */
const SUPPOSES = /\b(?:if|whether|unless|until|once|when|before|maybe) (?:i|we)\b/;

const matches = ({ opens, holds }: Form, sentence: string): boolean =>
  holds.test(sentence) || opens.test(sentence) || opens.test(sentence.replace(OPENING, ""));

export const hasForm = (relation: Classified, sentence: string): boolean =>
  matches(FORMS[relation], sentence) &&
  (relation !== "decision" || !(SUPPOSES.test(sentence) || matches(FORMS.question, sentence)));

const SAID = "what i (?:just )?said";

/** The user withdraws what was said. What follows the form, in the same clause, says about what. */
export const TAKES_BACK = new RegExp(
  `(?:^|[,;:–—-] )(?:please )?(?:${[
    `(?:scratch|strike|forget|disregard|ignore|cancel) (?:(?:that|it)(?![ \\w])|${SAID}|my last \\w+)`,
    "(?:scratch|forget)(?: about)?",
    "never ?mind(?: that)?(?![ \\w])",
    `i take (?:(?:that|it) back|back ${SAID})`,
    "(?:i|we)(?:'ve| have)? changed (?:my|our) minds?",
    "(?:(?:i|we|let'?s) )?(?:undo|revert|reverse|cancel|ignore|withdraw|retract|take back|roll back)(?=(?: \\w+){1,3} (?:decision|choice)\\b)",
  ].join("|")})\\b(?<about>[^,.;:!?–—]*)`,
);
