/** The texts from which a hint suite is made. `<it>` is a service, `<v>` a value and `<c>` a coined name. */
import { Schema } from "effect";

const text = (...slots: ReadonlyArray<string>): Schema.Schema<string> =>
  Schema.NonEmptyString.pipe(
    Schema.filter((written) => slots.every((slot) => written.includes(slot)) || `must hold ${slots.join(" and ")}`),
  );

const atLeast = <A>(count: number, item: Schema.Schema<A>): Schema.Schema<ReadonlyArray<A>> =>
  Schema.Array(item).pipe(Schema.minItems(count));

/** Something settled once about a service, and every way in which it comes up later. */
const Matter = Schema.Struct({
  /** The turn before the fact. */
  lead: text(),
  fact: text("<it>", "<v>"),
  /** What `<v>` may be. */
  values: atLeast(2, text()),
  /** A remark with the same words that settles nothing. */
  decoy: text(),
  /** Messages that need the fact. */
  needs: atLeast(1, text("<it>")),
  /** Needs the fact and the present state. */
  mixed: text("<it>"),
  /** Needs only the present state. */
  current: text(),
}).pipe(
  Schema.filter(({ values, lead, fact, decoy, needs, mixed, current }) => {
    const texts = [lead, fact, decoy, mixed, current, ...needs, ...values];
    const leaked = values.find((value) => texts.filter((other) => other.includes(value)).length > 1);
    return leaked === undefined || `the value "${leaked}" also stands in another value or text of the matter`;
  }),
);
export type Matter = typeof Matter.Type;

/** A project has 96 occasions, and a matter befalls each of its twelve services at most once. */
const FEWEST_MATTERS = 8;

/** A line of tool output, whose `<v>` is an exit status, and messages that need it. */
const Failure = Schema.Struct({ line: text("<name>", "<v>"), needs: atLeast(1, text("<it>")) });
export type Failure = typeof Failure.Type;

export const Wordings = Schema.Struct({
  matters: atLeast(FEWEST_MATTERS, Matter),
  /** Sentences that turn a need, `<q>`, into one for the present state as well. */
  presentChecks: atLeast(1, text("<q>")),
  /** Names that a team has coined. */
  concepts: atLeast(1, text()),
  /** New work that uses a coined name and asks nothing about the past. */
  conceptUses: atLeast(1, text("<c>")),
  /** Work on a service that needs no history. */
  chores: atLeast(1, text()),
  /** Messages that the history has nothing to say to. */
  irrelevant: atLeast(1, text()),
  /** Questions about a service's past that was never recorded. */
  unanswered: atLeast(1, text()),
  failure: Failure,
}).annotations({ identifier: "hint wordings" });
export type Wordings = typeof Wordings.Type;

/** The items of a text that `|` or a line break separates. */
export const items = (text: string): ReadonlyArray<string> => text.trim().split(/\s*[|\n]\s*/);

/** Matters are paragraphs of lines: lead, fact, values, decoy, mixed, current, and then the needs. */
export const matters = (text: string): ReadonlyArray<Matter> =>
  text
    .trim()
    .split(/\n\s*\n/)
    .map((paragraph) => {
      const [lead = "", fact = "", values = "", decoy = "", mixed = "", current = "", ...needs] = paragraph
        .trim()
        .split(/\n\s*/);
      return { lead, fact, values: items(values), decoy, mixed, current, needs };
    });
