/**
 * The exact-anchor suite: find the one document that holds a string, among several that hold its words. First come the
 * kinds of anchor, each with the near misses that a careless search takes for it, and then the sessions that hold
 * them.
 */

import { Array as Arrays } from "effect";
import type { SuiteLine } from "../../schemas/evaluation/suite.js";
import { oneOf } from "../grammar.js";
import { statement } from "../prose.js";
import { Random, times } from "../random.js";
import { toolResult } from "../tools.js";
import { narrowed, projectTopic, type Topic } from "../topic.js";
import { camelCase, capitalized, NOUNS, pascalCase, snakeCase, VERBS } from "../vocabulary.js";
import { type AnchorFamily, AnchorWordings, packagedJson } from "../wordings.js";
import { assemble, type DraftSession, type DraftTurn } from "./assembly.js";

/** A verb and three nouns. No two anchors of a suite share all three nouns. */
export type AnchorWords = readonly [verb: string, first: string, second: string, third: string];

interface PlantedAnchor {
  /** As the gold document has it. */
  readonly written: string;
  /** As the user has it, if that differs. */
  readonly typed?: string;
  /** None holds the anchor. */
  readonly misses: ReadonlyArray<string>;
}

interface AnchorDesign {
  readonly tag: string;
  /** Decides the sentences in which an anchor is mentioned and asked for. */
  readonly family: AnchorFamily;
  readonly make: (parts: AnchorWords, random: Random) => PlantedAnchor;
}

/** One of the spellings is the anchor and the others miss it, so no spelling is right more often than another. */
export const among = (random: Random, spellings: ReadonlyArray<string>): PlantedAnchor => {
  const written = random.pick(spellings);
  return { written, misses: spellings.filter((other) => other !== written) };
};

const path: AnchorDesign["make"] = ([, a, b, c], random) => {
  const [root, type] = [random.pick(["src", "lib", "services", ".config"]), random.pick(["ts", "py", "go", "yaml"])];
  const stems = [
    `${a}/${b}-${c}`,
    `${a}/${b}_${c}`,
    `${a}/${b}/${c}`,
    `${a}-${b}/${c}`,
    `${b}/${a}-${c}`,
    `${a}/${c}-${b}`,
  ];
  return among(
    random,
    stems.map((stem) => `${root}/${stem}.${type}`),
  );
};

export const orders = ([verb, a, b, c]: AnchorWords): Array<AnchorWords> => [
  [verb, a, b, c],
  [verb, b, a, c],
  [verb, a, c, b],
  [verb, c, b, a],
  [verb, b, c, a],
];

const SYMBOL_STYLES: ReadonlyArray<(parts: AnchorWords) => string> = [
  camelCase,
  snakeCase,
  (parts) => snakeCase(parts).toUpperCase(),
  ([verb, a, b, c]) => `${pascalCase([a, b])}.${camelCase([verb, c])}`,
  ([verb, a, b, c]) => `${a}::${capitalized(b)}::${verb}_${c}`,
  (parts) => `--${parts.join("-")}`,
];

const symbol: AnchorDesign["make"] = (parts, random) => among(random, orders(parts).map(random.pick(SYMBOL_STYLES)));

const ERROR_STYLES: ReadonlyArray<(parts: AnchorWords) => string> = [
  ([verb, a, b, c]) => `cannot ${verb} ${a} before the ${b} ${c} is ready`,
  ([, a, b, c]) => `TypeError: Cannot read properties of undefined (reading '${a}') in ${b}.${c}`,
  ([verb, a, b, c]) => `failed to ${verb} ${a}: ${b} does not match ${c}`,
  ([, a, b, c]) => `ValueError: expected ${a} or ${b}, got ${c}`,
  ([, a, b, c]) => `ERR_${a}_${b}_${c}_MISSING`.toUpperCase(),
  ([, a, b, c]) => `error[E0308]: ${a} of ${b} is not a ${c}`,
];

const error: AnchorDesign["make"] = (parts, random) => among(random, orders(parts).map(random.pick(ERROR_STYLES)));

const VALUE_STYLES: ReadonlyArray<(parts: AnchorWords) => string> = [
  ([, a, b, c]) => `${a}-${b}-${c}-eu-2`,
  ([verb, a, b, c]) => `${capitalized(verb)} the ${a} for this ${b} ${c}`,
  ([, a, b, c]) => `https://${a}.example.test/v2/${b}?by=${c}`,
  ([, a, b, c]) => `${a}.${b}.${c}=off`,
  ([, a, b, c]) => `Größe für ${a} → ${b} ${c}`,
];

const value: AnchorDesign["make"] = (parts, random) => {
  if (random.chance(0.8)) return among(random, orders(parts).map(random.pick(VALUE_STYLES)));
  const [, a, b, c] = parts;
  const releases = ["2.14.3", "2.3.14", "3.14.2", "14.2.3", "3.2.14"];
  return among(
    random,
    releases.map((release) => `@${a}/${b}-${c}@${release}`),
  );
};

const otherDigit = (random: Random, digit: string): string => random.pick([..."0123456789abcdef".replace(digit, "")]);

/** The gold has `writtenDigits` of a hash and the user has `typedDigits`. Misses part from it at the last shared digits. */
const commit =
  (writtenDigits: ReadonlyArray<number>, typedDigits: ReadonlyArray<number>): AnchorDesign["make"] =>
  (_, random) => {
    const hash = random.hex(40);
    const [written, typed] = [hash.slice(0, random.pick(writtenDigits)), hash.slice(0, random.pick(typedDigits))];
    const shared = Math.min(written.length, typed.length);
    const misses = [1, 1, 2, 3].map((back) => {
      const at = shared - back;
      return (hash.slice(0, at) + otherDigit(random, hash.charAt(at)) + random.hex(40)).slice(0, written.length);
    });
    return { written, typed, misses };
  };

/** The same letters throughout: only the case tells these names apart. */
const caseExact: AnchorDesign["make"] = (parts, random) => {
  const [verb, a, b, c] = parts;
  const titled = parts.map(capitalized);
  const casings = [
    titled,
    [verb, ...titled.slice(1)],
    [verb, capitalized(a), capitalized(b), c.toUpperCase()],
    [...titled.slice(0, 3), c.toUpperCase()],
    [verb, capitalized(a), b.toUpperCase(), capitalized(c)],
  ];
  const separator = random.pick(["", "", "_", "-"]);
  const plain = separator === "" ? [] : [parts, parts.map((part) => part.toUpperCase())];
  return among(
    random,
    [...casings, ...plain].map((casing) => casing.join(separator)),
  );
};

/** The user remembers the name but not its case. */
const caseFolded: AnchorDesign["make"] = (parts, random) => {
  const anchor = symbol(parts, random);
  const lower = anchor.written.toLowerCase();
  return { ...anchor, typed: lower === anchor.written ? lower.toUpperCase() : lower };
};

export const ANCHOR_KINDS: ReadonlyArray<AnchorDesign & { readonly cases: number }> = [
  { tag: "path", family: "path", make: path, cases: 60 },
  { tag: "symbol", family: "symbol", make: symbol, cases: 54 },
  { tag: "error", family: "error", make: error, cases: 54 },
  { tag: "quoted-value", family: "value", make: value, cases: 54 },
  { tag: "commit-full", family: "commit", make: commit([40], [40]), cases: 18 },
  { tag: "commit-abbreviated", family: "commit", make: commit([40], [7, 8, 10, 12]), cases: 24 },
  { tag: "commit-logged-short", family: "commit", make: commit([7, 8, 12], [40]), cases: 12 },
  { tag: "case-exact", family: "symbol", make: caseExact, cases: 30 },
  { tag: "case-folded", family: "symbol", make: caseFolded, cases: 24 },
];

const WORDINGS = packagedJson("wordings", "exact-anchors", AnchorWordings);
type Sentences = AnchorWordings[AnchorFamily];

const PROJECTS = 3;
const MISSES = 4;
const TURNS_PER_SESSION = 12;
/** One gold in so many lies in a tool result of several windows. */
const LONG_EVERY = 11;
const LONG_RESULT_BYTES = 7000;

/** Gives a verb and three nouns, never the same three twice. */
const partsSource = (random: Random): (() => AnchorWords) => {
  const used = new Set<string>();
  const draw = (): AnchorWords => {
    const nouns = [random.pick(NOUNS), random.pick(NOUNS), random.pick(NOUNS)] as const;
    const key = nouns.toSorted().join(" ");
    // A noun inside another, as `port` is in `report`, could put the anchor inside one of its misses.
    const overlap = nouns.some((noun) => nouns.filter((other) => other.includes(noun)).length > 1);
    if (overlap || used.has(key)) return draw();
    used.add(key);
    return [random.pick(VERBS), ...nouns];
  };
  return draw;
};

const around = (topic: Topic, template: string, anchor: string): string =>
  oneOf([template], { it: () => anchor })(topic);

const mention = (topic: Topic, wordings: Sentences, anchor: string, onlyTools: boolean): DraftTurn => {
  const mentions = wordings.mentions.filter(([speaker]) => !onlyTools || speaker === "tool-result");
  const [speaker, template] = topic.random.pick(mentions);
  return { speaker, text: around(topic, template, anchor) };
};

/** The gold says more than its distractors do, so that a preference for short texts works against it. */
const shortGold = (topic: Topic, wordings: Sentences, anchor: string): DraftTurn => {
  const { speaker, text } = mention(topic, wordings, anchor, false);
  if (speaker === "tool-call") return { speaker, text: `${text.slice(0, -1)},"description":"${statement(topic)}"}` };
  return { speaker, text: `${statement(topic)}${speaker === "tool-result" ? "\n" : " "}${text}` };
};

const longGold = (topic: Topic, wordings: Sentences, anchor: string): DraftTurn => {
  const lines = toolResult(topic, LONG_RESULT_BYTES).split("\n").slice(0, -1);
  const placed = lines.toSpliced(topic.random.between(0, lines.length), 0, mention(topic, wordings, anchor, true).text);
  return { speaker: "tool-result", text: placed.join("\n") };
};

/** A case's gold and its distractors. */
const caseTurns = (
  topic: Topic,
  { tag, make }: AnchorDesign,
  wordings: Sentences,
  parts: AnchorWords,
  long: boolean,
): Array<DraftTurn> => {
  const { random } = topic;
  const { written, typed = written, misses } = make(parts, random);
  const { bare, questions } = wordings;
  const isBare = random.chance(0.5);
  const answers = {
    query: around(topic, isBare ? bare : random.pick(questions), typed),
    evidence: written.slice(0, typed.length),
    tags: [tag, isBare ? "bare" : "in-question", long ? "long-document" : "short-document"],
  };
  const distractors = random.shuffled(misses).slice(0, MISSES);
  return [
    { ...(long ? longGold : shortGold)(topic, wordings, written), answers },
    ...distractors.map((miss) => mention(topic, wordings, miss, false)),
  ];
};

export const exactAnchors = (
  seed: number,
  design: typeof ANCHOR_KINDS = ANCHOR_KINDS,
  wordings: AnchorWordings = WORDINGS,
): Array<SuiteLine> => {
  const random = new Random(seed, "exact-anchors");
  const nextParts = partsSource(random);
  const kinds = design.flatMap((kind) => times(kind.cases, (at) => ({ kind, long: at % LONG_EVERY === 0 })));
  const sessions = Arrays.split(random.shuffled(kinds), PROJECTS).flatMap((share, number): Array<DraftSession> => {
    const project = `exact-anchors-${seed}-${number + 1}`;
    const topic = projectTopic(random, project);
    const turns = share.flatMap(({ kind, long }) =>
      caseTurns(narrowed(topic, 30), kind, wordings[kind.family], nextParts(), long),
    );
    return Arrays.chunksOf(random.shuffled(turns), TURNS_PER_SESSION).map((some) => ({ project, turns: some }));
  });
  const header = {
    name: "exact-anchors",
    description: "Paths, symbols, errors, commits, quoted values and case variants, each among near misses.",
    labels: "By construction: the generator plants each anchor in one document.",
  };
  return assemble(random, header, sessions);
};
