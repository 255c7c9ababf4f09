/** The exact-anchor suite: find the one document that holds a string, among several that hold its words. */
import { Array as Arrays } from "effect";
import type { SuiteLine } from "../../schemas/evaluation/suite.js";
import { oneOf } from "../grammar.js";
import { statement } from "../prose.js";
import { Random, times } from "../random.js";
import { toolResult } from "../tools.js";
import { narrowed, projectTopic, type Topic } from "../topic.js";
import { NOUNS, VERBS } from "../vocabulary.js";
import { WORDINGS, type Wordings } from "./anchor-wordings.js";
import { ANCHOR_KINDS, type AnchorKind, type Family, type Parts } from "./anchors.js";
import { assemble, type DraftSession, type DraftTurn } from "./assembly.js";

const PROJECTS = 3;
const MISSES = 4;
const TURNS_PER_SESSION = 12;
/** One gold in so many lies in a tool result of several windows. */
const LONG_EVERY = 11;
const LONG_RESULT_BYTES = 7000;

/** Gives a verb and three nouns, never the same three twice. */
const partsSource = (random: Random): (() => Parts) => {
  const used = new Set<string>();
  const draw = (): Parts => {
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

const mention = (topic: Topic, wordings: Wordings, anchor: string, onlyTools: boolean): DraftTurn => {
  const mentions = wordings.mentions.filter(([speaker]) => !onlyTools || speaker === "tool-result");
  const [speaker, template] = topic.random.pick(mentions);
  return { speaker, text: around(topic, template, anchor) };
};

/** The gold says more than its distractors do, so that a preference for short texts works against it. */
const shortGold = (topic: Topic, wordings: Wordings, anchor: string): DraftTurn => {
  const { speaker, text } = mention(topic, wordings, anchor, false);
  if (speaker === "tool-call") return { speaker, text: `${text.slice(0, -1)},"description":"${statement(topic)}"}` };
  return { speaker, text: `${statement(topic)}${speaker === "tool-result" ? "\n" : " "}${text}` };
};

const longGold = (topic: Topic, wordings: Wordings, anchor: string): DraftTurn => {
  const lines = toolResult(topic, LONG_RESULT_BYTES).split("\n").slice(0, -1);
  const placed = lines.toSpliced(topic.random.between(0, lines.length), 0, mention(topic, wordings, anchor, true).text);
  return { speaker: "tool-result", text: placed.join("\n") };
};

/** A case's gold and its distractors. */
const caseTurns = (
  topic: Topic,
  { tag, make }: AnchorKind,
  wordings: Wordings,
  parts: Parts,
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
  wordings: Readonly<Record<Family, Wordings>> = WORDINGS,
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
