/**
 * What the classifier sees of a user's message: a row of named features for each clause. A row says how the clause opens,
 * which words it has, what sort of message it is part of, and how it bears on the assistant's turn before it.
 *
 * In a feature's name, a word of the message stands bare between spaces, and a class of words is in capitals. `^` is the
 * start of the clause and `$` its end. After changing a feature, run `npm run fit:relations`.
 */
import { isStopWord } from "../stop-words.js";
import { stemOf } from "../words.js";
import { CLASSIFIED, hasForm, NEGATION, OPENING, QUESTION_MARK, WORD_CLASSES } from "./forms.js";
import { NAME, type Prose, wordsOf } from "./prose.js";
import { type TurnBefore, topicsOf, turnBefore } from "./turn-before.js";

/** Words by how they are used, as the fitting script learnt it. */
export interface Lexicon {
  readonly verbs: ReadonlySet<string>;
  /** Such as "test" and "build". */
  readonly verbsAndNouns: ReadonlySet<string>;
}

/** What a user's message follows. */
export interface Context {
  /** The assistant's last message since the user's previous one, and empty if there is none. */
  readonly before: string;
  /** Whether it comes straight after a tool call that failed, as one does that the user refuses or cuts short. */
  readonly interrupts?: boolean | undefined;
}

export type Row = ReadonlyArray<string>;

const CLASSES = Object.entries({
  ...WORD_CLASSES,
  negation: NEGATION,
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

/** "Don't push" forbids, "it isn't cached" denies, and "weekly, not daily" sets one thing against another. */
const negationOf = ({ words, classes }: Clause): string => {
  const at = classes.indexOf("NEGATION");
  if (at < 0) return "negation:none";
  if (at === 0) return `negation:first ${words[0]}`;
  if (words[at] === "not" && classes[at - 1] !== "AUXILIARY") return "negation:contrast";
  return at < 4 ? "negation:early" : "negation:late";
};

/** "You didn't" and "I didn't" differ, so a pronoun or a determiner stands for itself, and any other word by its class. */
const subjectOf = ({ words: [word = "$"], classes: [wordClass = "$"] }: Clause): string =>
  `subject: ${["PERSON", "OBJECT", "DETERMINER"].includes(wordClass) ? word : wordClass}`;

/** How much of the clause is about what the turn spoke of, and whether just one of the two denies such a thing. */
const bearingOn = (before: TurnBefore, { words, classes }: Clause, mood: string): Row => {
  const { named, denied } = topicsOf([words]);
  const shared = [...named].filter((stem) => before.named.has(stem));
  const overlap = `overlap:${band(shared.length / Math.max(1, named.size), 0, 0.45)}`;
  const contradicts = shared.some((stem) => denied.has(stem) !== before.denied.has(stem));
  return [overlap, `${overlap} negates:${classes.includes("NEGATION")} ${mood}`, `contradicts:${contradicts} ${mood}`];
};

/** Whether the clause names one of the options, or more. */
const echoOf = ({ closing }: TurnBefore, { words }: Clause): string =>
  `echoes:${band(words.filter((word) => closing.has(stemOf(word))).length, 0, 1)}`;

/** What a long message does shows near its ends. */
const FIRST_SENTENCES = 6;
const LAST_SENTENCES = 4;
/** So many of the first words of a message are features of all its clauses. */
const FIRST_WORDS = 60;
const PERSONAL = /\b(?:i|we|you|me|us|my|our|let'?s)\b/;

export const rowsOf = ({ sentences, length, hasLog }: Prose, context: Context, lexicon: Lexicon): Array<Row> => {
  const before = turnBefore(context.before);
  const told = `told:${before.size}`;
  // After "Done." a statement is a remark. After an explanation, or in the middle of the work, it may be an objection.
  const isDisputable = before.size === "long" || before.kind === "work";
  const answers = `answers:${before.kind === "choice" || before.kind === "offer"}`;
  const text = sentences.join(" ");
  const size = `size:${band(length, 15, 60, 150, 400)}`;
  // A pasted review is long, names much code, and speaks to nobody.
  const manner = `${size} personal:${PERSONAL.test(text)}`;
  const names = `${size} names:${band(text.split(NAME).length - 1, 0, 2)}`;
  const [firstOpener = "NONE"] = wordsOf(OPENING.exec(text)?.[0] ?? "");
  const ofMessage = [
    manner,
    names,
    told,
    `sentences:${band(sentences.length, 1, 2, 4, 8)}`,
    `message: ${firstOpener} ${answers}`,
    ...wordsOf(text)
      .slice(0, FIRST_WORDS)
      .map((word) => `anywhere: ${word}`),
    ...onlyIf(hasLog, "LOG"),
  ];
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
      // In "that's the old one, can you check?" the first clause states something.
      const mood = `asking:${isAsked && (nth === clauses.length - 1 || ["WH", "AUXILIARY"].includes(wordClass))}`;
      const position = `position:${at > 0 ? "later" : nth > 0 ? "early" : "start"}`;
      const [subject, negation] = [subjectOf(clause), negationOf(clause)];
      const opening = openers.map((opener) => `opener: ${opener}`);
      const echo = echoOf(before, clause);
      // These mean one thing after a question and another after a report, so they count both alone and with its kind.
      const gist = [
        "ANY",
        size,
        place,
        mark,
        `^ ${word}`,
        `^ ${wordClass}`,
        `words:${band(words.length, 0, 1, 3, 8)}`,
        ...opening,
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
        ...onlyIf(before.kind === "choice", echo, `${size} ${mark} ${echo}`),
        `${told} ${negates ? "NEGATION" : wordClass}`,
        ...onlyIf(asks && !isAsked, "beside:question"),
        ...onlyIf(negates, `NEGATION ${mark} ${place}`),
        `${subject} ${negation} ${mood}`,
        `${subject} ${mood} ${position}`,
        `${negation} ${mood}`,
        `${negation} ${position}`,
        `${mood} ${position}`,
        ...opening.flatMap((opener) => [`${opener} ${answers} ${position}`, `${opener} ${mood} negates:${negates}`]),
        ...onlyIf(at + nth === 0, `start: ${openers[0] ?? word}`, `start: ${before.kind}: ${openers[0] ?? wordClass}`),
        ...onlyIf(nth > 0, "clause:later", `, ${word}`, `, ${wordClass}`, `after: ${clauses[0]?.words[0] ?? "$"}`),
      ];
      if (isDisputable) {
        const stance = [...gist, ...words, negation, `${subject} ${negation} ${mood}`];
        row.push(...stance.map((feature) => `disputable: ${feature}`), ...bearingOn(before, clause, mood));
      }
      if (context.interrupts) {
        const outline = ["ANY", size, mark, `^ ${wordClass}`, ...opening, ...forms, ...onlyIf(negates, "NEGATION")];
        row.push(...outline.map((feature) => `interrupts: ${feature}`));
      }
      return [...new Set(row)];
    });
  });
};
