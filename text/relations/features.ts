/**
 * What the classifier sees of a user's message: a row of named features for each clause. A row says how the clause opens,
 * which words it has, what sort of message it is part of, and what the assistant's turn before it left open.
 *
 * In a feature's name, a word of the message stands bare between spaces, and a class of words is in capitals. `^` is the
 * start of the clause and `$` its end. After changing a feature, run `npm run fit:relations`.
 */
import { isStopWord } from "../stop-words.js";
import { stemOf } from "../words.js";
import { CLASSIFIED, hasForm, OPENING, QUESTION_MARK, WORD_CLASSES } from "./forms.js";
import { NAME, type Prose, proseOf, wordsOf } from "./prose.js";

/** Words by how they are used, as the fitting script learnt it. */
export interface Lexicon {
  readonly verbs: ReadonlySet<string>;
  /** Such as "test" and "build". */
  readonly verbsAndNouns: ReadonlySet<string>;
}

export type Row = ReadonlyArray<string>;

const CLASSES = Object.entries({
  ...WORD_CLASSES,
  negation: "not|no|never|cannot|(?:do|does|did|is|are|was|were|wo|ca|has|have|[cw]ould|should)nt",
  particle: "up|out|off|down|away",
  object: "it|me|us|them|him|her|everything|anything",
  name: NAME,
  label: "\\d|[b-e]",
  number: "\\d.*",
}).map(([name, words]) => [name.toUpperCase(), new RegExp(`^(?:${words})$`)] as const);

const SUFFIX = /(?<=..)(?:ed|ing|ly|(?<!s)s|i[sz]e|ify)$/;

const classOf = (word: string, isLast: boolean, { verbs, verbsAndNouns }: Lexicon): string => {
  if (word === "a" && isLast) return "LABEL";
  const closed = CLASSES.find(([, words]) => words.test(word))?.[0];
  if (closed !== undefined) return closed;
  if (isStopWord(word)) return word;
  if (verbs.has(word) || verbs.has(word.replace(/^(?:re|un)-?/, ""))) return "VERB";
  if (verbsAndNouns.has(word)) return "VERB-NOUN";
  return SUFFIX.exec(word)?.[0].toUpperCase() ?? "WORD";
};

/** How many of the bounds a count is above. */
const band = (count: number, ...bounds: ReadonlyArray<number>): number => bounds.filter((one) => count > one).length;

const onlyIf = (condition: boolean, ...features: Row): Row => (condition ? features : []);

interface TurnBefore {
  /** Whether it asks for a choice, asks yes or no, was in the middle of its work, or only reports. */
  readonly kind: "choice" | "offer" | "work" | "report" | "none";
  readonly size: number;
  /** Those near its end, without the function words. */
  readonly words: ReadonlySet<string>;
}

/** An assistant puts its question last. */
const CLOSING_SENTENCES = 6;
const ALTERNATIVES = /\b(?:or|which|prefer\w*|options?|rather)\b/;
const SECOND_ITEM = /^[^\w\n]*(?:option\W+)?[2b]\b[.):*]/im;
const SECOND_OPTION = /\boption\W+[2b]\b/i;
const ANNOUNCES = /:$|\blet me (?!know)/;

const kindOf = (text: string, closing: ReadonlyArray<string>): TurnBefore["kind"] => {
  if (text === "") return "none";
  const questions = closing.filter((sentence) => QUESTION_MARK.test(sentence));
  if (questions.some((sentence) => ALTERNATIVES.test(sentence))) return "choice";
  if (SECOND_ITEM.test(text) && (questions.length > 1 || SECOND_OPTION.test(text))) return "choice";
  if (questions.length > 0) return "offer";
  return ANNOUNCES.test(closing.at(-1) ?? "") ? "work" : "report";
};

const turnBefore = (text: string): TurnBefore => {
  const closing = proseOf(text).sentences.slice(-CLOSING_SENTENCES);
  const words = closing.flatMap(wordsOf).filter((word) => word !== NAME && !isStopWord(word));
  return { kind: kindOf(text, closing), size: band(text.length, 0, 250), words: new Set(words) };
};

interface Clause {
  /** Such as "ok" and "no wait". */
  readonly openers: ReadonlyArray<string>;
  readonly words: ReadonlyArray<string>;
  readonly classes: ReadonlyArray<string>;
  readonly isSlashCommand: boolean;
}

const CLAUSE_END = /[,;:]\s+|\s[–—-]+\s|[–—]|\.{2,}|\s(?=but |so |then )/;
const MOST_CLAUSES = 6;
const MOST_WORDS = 24;

const clausesOf = (sentence: string, lexicon: Lexicon): ReadonlyArray<Clause> => {
  const [first = "", ...rest] = sentence.replace(OPENING, "").split(CLAUSE_END, MOST_CLAUSES);
  return [`${OPENING.exec(sentence)?.[0] ?? ""}${first}`, ...rest].map((clause) => {
    const body = clause.replace(OPENING, "");
    const words = wordsOf(body).slice(0, MOST_WORDS);
    return {
      openers: wordsOf(clause.slice(0, clause.length - body.length)).slice(0, MOST_WORDS),
      words,
      classes: words.map((word, at) => classOf(word, at === words.length - 1, lexicon)),
      isSlashCommand: /^\/[a-z]/.test(body),
    };
  });
};

/** The clause's first three words and all its pairs of words, each also by class. */
const wordingOf = ({ openers, words, classes, isSlashCommand }: Clause): Row => {
  const [w1 = "$", w2 = "$", w3 = "$"] = words;
  const [c1 = "$", c2 = "$", c3 = "$"] = classes;
  const starts = [
    [w1, w2],
    [w1, c2],
    [c1, w2],
    [c1, c2],
    [w1, w2, w3],
    [w1, w2, c3],
    [c1, c2, c3],
  ];
  return [
    ...starts.map((start) => `^ ${start.join(" ")}`),
    ...openers.flatMap((opener) => [`opener: ${opener} ${w1}`, `opener: ${opener} ${c1}`]),
    ...words.flatMap((word, at) => [word, `${word} ${words[at + 1] ?? "$"}`]),
    ...words.slice(1).flatMap((next, at) => {
      const [word, one, other] = [words[at], classes[at], classes[at + 1]];
      return [`${one} ${next}`, `${word} ${other}`, `${one} ${other}`];
    }),
    ...words.flatMap((word, at) => [`stem: ${stemOf(word)}`, `stem: ${classes[at - 1] ?? "^"} ${stemOf(word)}`]),
    // "Log files are huge" opens as "Log slow queries" does, and has a verb of its own.
    `^ ${c1} later:${classes.slice(1, 5).find((one) => one === "AUXILIARY" || one === "ED")}`,
    ...onlyIf(isSlashCommand, "slash:command"),
  ];
};

/** What a long message does shows near its ends. */
const FIRST_SENTENCES = 6;
const LAST_SENTENCES = 4;
const PERSONAL = /\b(?:i|we|you|me|us|my|our|let'?s)\b/;

/** `beforeText` is the assistant's last message since the user's previous one, and empty if there is none. */
export const rowsOf = ({ sentences, length, hasLog }: Prose, beforeText: string, lexicon: Lexicon): Array<Row> => {
  const before = turnBefore(beforeText);
  const told = `told:${before.size}`;
  const text = sentences.join(" ");
  const size = `size:${band(length, 15, 60, 150, 400)}`;
  // A pasted review is long, names much code, and speaks to nobody.
  const manner = `${size} personal:${PERSONAL.test(text)}`;
  const names = `${size} names:${band(text.split(NAME).length - 1, 0, 2)}`;
  const ofMessage = [manner, names, told, `sentences:${band(sentences.length, 1, 2, 4, 8)}`, ...onlyIf(hasLog, "LOG")];
  const asks = sentences.some((sentence) => QUESTION_MARK.test(sentence));

  return sentences.flatMap((sentence, at) => {
    if (at >= FIRST_SENTENCES && at < sentences.length - LAST_SENTENCES) return [];
    const place = `place:${at === 0 ? "first" : at === sentences.length - 1 ? "last" : "middle"}`;
    const isAsked = QUESTION_MARK.test(sentence);
    const mark = `asked:${isAsked}`;
    const forms = CLASSIFIED.filter((relation) => hasForm(relation, sentence)).map((relation) => `form:${relation}`);
    const clauses = clausesOf(sentence, lexicon);

    return clauses.map((clause, nth) => {
      const { openers, words, classes } = clause;
      const [word = "$", wordClass = "$"] = [words[0], classes[0]];
      const negates = classes.includes("NEGATION");
      const echoes = `echoes:${band(words.filter((one) => before.words.has(one)).length, 0, 1)}`;
      // These mean one thing after a question and another after a report, so they count both alone and with its kind.
      const gist = [
        "ANY",
        size,
        place,
        mark,
        echoes,
        `^ ${word}`,
        `^ ${wordClass}`,
        `words:${band(words.length, 0, 1, 3, 8)}`,
        ...openers.map((opener) => `opener: ${opener}`),
        ...["LABEL", "NEGATION"].filter((one) => classes.includes(one)),
      ];
      const row = [
        ...gist,
        ...gist.map((feature) => `${before.kind}: ${feature}`),
        ...ofMessage,
        ...forms,
        ...wordingOf(clause),
        `${manner} ${place}`,
        `${manner} ^ ${wordClass}`,
        ...onlyIf(hasLog, `LOG ${place} personal:${PERSONAL.test(sentence)}`),
        `^ ${wordClass} ${mark}`,
        `${before.kind}: ${size} ${mark} ${echoes}`,
        `${told} ${mark} ${echoes}`,
        `${told} ${negates ? "NEGATION" : wordClass}`,
        ...onlyIf(asks && !isAsked, "beside:question"),
        ...onlyIf(negates, `NEGATION ${mark} ${place}`, `NEGATION ${echoes}`),
        ...onlyIf(at + nth === 0, `start: ${openers[0] ?? word}`, `start: ${before.kind}: ${openers[0] ?? wordClass}`),
        ...onlyIf(nth > 0, "clause:later", `, ${word}`, `, ${wordClass}`, `after: ${clauses[0]?.words[0] ?? "$"}`),
      ];
      return [...new Set(row)];
    });
  });
};
