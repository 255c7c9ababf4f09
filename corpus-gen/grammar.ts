/** Templates that write text about a topic. `<name>` in a template is a slot, filled anew each time. */
import type { Topic } from "./topic.js";
import { ADJECTIVES, anyNoun, capitalized, VERBS } from "./vocabulary.js";

export type TextWriter = (topic: Topic) => string;
export type Slots = Readonly<Record<string, TextWriter>>;

const twoDigits = (value: number): string => String(value).padStart(2, "0");
const noun: TextWriter = ({ random, nouns }) => (random.chance(0.85) ? random.favour(nouns) : anyNoun(random));
const verb: TextWriter = ({ random }) => random.favour(VERBS);

const NAMES: Slots = {
  noun,
  verb,
  Noun: (topic) => capitalized(noun(topic)),
  Verb: (topic) => capitalized(verb(topic)),
  adj: ({ random }) => random.favour(ADJECTIVES),
  var: ({ random, variables }) => random.favour(variables),
  fn: ({ random, functions }) => random.favour(functions),
  Type: ({ random, types }) => random.favour(types),
  file: ({ random, files }) => random.favour(files),
  root: ({ project }) => `/home/dev/${project}`,
  sha: ({ random, hashes }) => random.pick(hashes).slice(0, 7),
  hash: ({ random, hashes }) => random.pick(hashes),
  id: ({ random }) => random.hex(12),
  n: ({ random }) => String(random.zipf(60)),
  line: ({ random }) => String(1 + random.below(400)),
  time: ({ random }) => `${twoDigits(random.below(60))}:${twoDigits(random.below(60))}`,
};

const compile = (template: string, slots: Slots): TextWriter => {
  const [opening = "", ...rest] = template.split(/<(\w+)>/);
  const steps = rest.flatMap((name, at) => {
    if (at % 2 === 1) return [];
    const fill = slots[name] ?? NAMES[name];
    if (fill === undefined) throw new Error(`template "${template}" has the unknown slot <${name}>`);
    return [{ fill, after: rest[at + 1] ?? "" }];
  });
  return (topic) => {
    let text = opening;
    for (const { fill, after } of steps) text = text + fill(topic) + after;
    return text;
  };
};

/** Writes one of the templates. `slots` adds to the names that every template may use. */
export const oneOf = (templates: ReadonlyArray<string>, slots: Slots = {}): TextWriter => {
  const writers = templates.map((template) => compile(template, slots));
  return (topic) => topic.random.pick(writers)(topic);
};

/** Writes one of the alternatives that `|` or a line break separates. */
export const phrases = (alternatives: string, slots: Slots = {}): TextWriter =>
  oneOf(alternatives.trim().split(/\s*[|\n]\s*/), slots);

/** Writes pieces until the text has at least `length` characters. */
export const filled = (topic: Topic, piece: TextWriter, length: number, separator: string): string => {
  let text = piece(topic);
  while (text.length < length) text += separator + piece(topic);
  return text;
};
