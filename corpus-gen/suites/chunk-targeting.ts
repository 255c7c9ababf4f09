/**
 * The chunk suite: find the window of a long tool output that holds a passage. Passages are aimed at the edges of the
 * archive's windows, so a change to those changes the suite's fingerprint, and it must be frozen again.
 */
import { Schema } from "effect";
import type { SuiteLine } from "../../schemas/evaluation/suite.js";
import { countTokens } from "../../text/tokens.js";
import { STRIDE_TOKENS, WINDOW_TOKENS, windowsOf } from "../../text/windows.js";
import { oneOf } from "../grammar.js";
import { itemAt, Random, times } from "../random.js";
import { toolResult } from "../tools.js";
import { projectTopic, type Topic } from "../topic.js";
import { PassageWordings, packagedJson } from "../wordings.js";
import { assemble, type DraftCase, type DraftTurn } from "./assembly.js";

const Names = Schema.Array(Schema.NonEmptyString);
const WORDINGS = packagedJson(
  "wordings",
  "chunk-targeting",
  Schema.Struct({ who: Names, what: Names, passages: Schema.Array(PassageWordings) }),
);

const KIB = 1024;
const MIB = 1024 * KIB;

/** How many outputs of each size, and how many cases in each. */
const OUTPUTS = [
  { count: 4, bytes: MIB, cases: 40 },
  { count: 8, bytes: 128 * KIB, cases: 10 },
];
const MISSES = 4;
/** A quarter of the cases lie in this last part of their output. */
const TAIL = 0.9;
/** An edge falls at least this many tokens inside a passage that is aimed at it. */
const MARGIN = 6;

interface Plant {
  readonly text: string;
  /** The share of the output that comes before it. */
  readonly place: number;
  /** Where in a window, in tokens, the edge lies that it should cross. */
  readonly edge?: number | undefined;
  readonly query?: string;
  readonly tag?: string;
}

/** A case's passage and its near misses. No near miss has the names of any case. */
const plantsOf = (
  topic: Topic,
  passages: ReadonlyArray<PassageWordings>,
  names: ReadonlyArray<readonly [string, string]>,
  at: number,
): Array<Plant> => {
  const { random } = topic;
  const [who, what] = itemAt(names, at);
  const { tag, passage, queries } = random.pick(passages);
  const write = (template: string, [one, other]: readonly [string, string]): string =>
    oneOf([template], { who: () => one, what: () => other })(topic);
  const missNames = (keepsWho: boolean): readonly [string, string] => {
    const pair = keepsWho ? ([who, random.pick(WORDINGS.what)] as const) : ([random.pick(WORDINGS.who), what] as const);
    return names.some(([one, other]) => one === pair[0] && other === pair[1]) ? missNames(keepsWho) : pair;
  };
  const anywhere = at % 4 === 0 ? TAIL + (1 - TAIL) * random.next() : TAIL * random.next();
  const gold = {
    text: write(passage, [who, what]),
    // The first case ends the output and the second opens it.
    place: [1, 0][at] ?? anywhere,
    edge: at < 2 ? undefined : [WINDOW_TOKENS, STRIDE_TOKENS, undefined][at % 3],
    query: write(random.pick(queries), [who, what]),
    tag,
  };
  return [
    gold,
    ...times(MISSES, (miss) => ({ text: write(passage, missNames(miss % 2 === 0)), place: random.next() })),
  ];
};

/** Sets the plants between the lines of an output. It grows past `bytes` only by what the last of them need. */
const weave = (topic: Topic, bytes: number, plants: ReadonlyArray<Plant>): string => {
  const lines = toolResult(topic, bytes).split("\n").slice(0, -1);
  let used = 0;
  let done = "";
  /** The text from the start of the last window on. */
  let open = "";
  const addLine = (): void => {
    open += `${itemAt(lines, used++ % lines.length)}\n`;
  };
  const closeWindows = (): void => {
    const text = Buffer.from(open);
    const start = windowsOf(text).at(-1)?.start ?? 0;
    done += text.toString("utf8", 0, start);
    open = text.toString("utf8", start);
  };
  for (const { text, place, edge } of plants.toSorted((one, other) => one.place - other.place)) {
    while (done.length + open.length < place * bytes) addLine();
    for (const size = countTokens(text); edge !== undefined; addLine()) {
      closeWindows();
      const before = countTokens(open);
      if (before + MARGIN <= edge && edge <= before + size - MARGIN) break;
    }
    open += `${text}\n`;
  }
  return done + open;
};

const outputTurn = (
  topic: Topic,
  passages: ReadonlyArray<PassageWordings>,
  bytes: number,
  names: ReadonlyArray<readonly [string, string]>,
): DraftTurn => {
  const plants = names.flatMap((_, at) => plantsOf(topic, passages, names, at));
  const text = weave(topic, bytes, plants);
  const buffer = Buffer.from(text);
  const edges = windowsOf(buffer).flatMap(({ start, end }) => [start, end]);
  const answers = plants.flatMap(({ text: evidence, query, tag }): Array<DraftCase> => {
    if (query === undefined || tag === undefined) return [];
    const start = buffer.indexOf(evidence);
    const crosses = edges.some((edge) => start < edge && edge < start + Buffer.byteLength(evidence));
    const part = start >= TAIL * buffer.length ? "tail" : "body";
    const tags = [tag, crosses ? "across-boundary" : "inside-window", part, `${bytes / KIB}-kib`];
    return [{ query, evidence, tags, recalled: true }];
  });
  return { speaker: "tool-result", text, answers };
};

export const chunkTargeting = (
  seed: number,
  passages: ReadonlyArray<PassageWordings> = WORDINGS.passages,
): Array<SuiteLine> => {
  const random = new Random(seed, "chunk-targeting");
  const outputs = OUTPUTS.flatMap((output) => times(output.count, () => output));
  const sessions = outputs.map(({ bytes, cases }, at) => {
    const topic = projectTopic(random, `chunk-targeting-${seed}-${at + 1}`);
    const [who, what] = [random.shuffled(WORDINGS.who), random.shuffled(WORDINGS.what)];
    const names = times(cases, (number) => [itemAt(who, number), itemAt(what, number)] as const);
    return { project: topic.project, turns: [outputTurn(topic, passages, bytes, names)] };
  });
  const header = {
    name: "chunk-targeting",
    description: "Passages across window boundaries and in the tails of long tool outputs, each among near misses.",
    labels: "By construction: the generator plants each passage once.",
  };
  return assemble(random, header, sessions);
};
