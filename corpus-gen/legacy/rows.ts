/**
 * The rows of a legacy archive: seeded history as the legacy program stored it (turns, their tool results and
 * decisions, forks and media markers), and odd rows that only such an archive can hold.
 */
import { assistantMessage, statement, userMessage } from "../prose.js";
import { Random, times } from "../random.js";
import { toolResult } from "../tools.js";
import { projectTopic, type Topic } from "../topic.js";

interface LegacyMessage {
  readonly key: string;
  readonly role: string;
  readonly text: string;
  /** For question, request, correction and answer. */
  readonly scores: readonly [number, number, number, number];
}

export interface LegacyDocument {
  readonly id: string;
  readonly session: string;
  readonly project: string;
  readonly kind: string;
  readonly createdAt: number | string;
  readonly text: string | Buffer;
  readonly metadataJson: string;
  /** The source keys that the metadata holds. */
  readonly keys: ReadonlyArray<string>;
  readonly messages: ReadonlyArray<LegacyMessage>;
}

const FIRST_TIME = Date.UTC(2025, 0, 6);
const PROJECTS = ["/legacy/ledger", "/legacy/gateway", "/legacy/planner"];
const TURNS_IN_SESSION = 20;
const LARGE_RESULT_EVERY = 2000;

export const said = (key: string, role: string, text: string): LegacyMessage => ({
  key,
  role,
  text,
  scores: role === "user" ? [text.includes("?") ? 100 : 10, 10, 0, 0] : [0, 0, 0, role === "assistant" ? 100 : 0],
});

type Content = Pick<LegacyDocument, "kind" | "text" | "metadataJson" | "keys" | "messages">;

export const turnOf = (messages: ReadonlyArray<LegacyMessage>, afterFirst: string = ""): Content => {
  const keys = messages.map(({ key }) => key);
  const metadata = {
    sourceMessageKeys: keys,
    sourceFirstKey: keys[0],
    sourceLastKey: keys.at(-1),
    sourceMessageCount: keys.length,
  };
  const text = messages.map(({ role, text }, at) => `[${role}] ${text}${at === 0 ? afterFirst : ""}`).join("\n\n");
  return { kind: "turn", text, metadataJson: JSON.stringify(metadata), keys, messages };
};

const markers = (random: Random): string =>
  `\n[image mimeType="image/png" bytes=${random.between(900, 90_000)} sha256=${random.hex(16)}]` +
  `\n[content type="audio" chars=${random.between(100, 9000)} sha256=${random.hex(16)}]`;

const exchange = (topic: Topic, time: number, isLarge: boolean): ReadonlyArray<Content> => {
  const { random } = topic;
  const key = (role: string, call: string = ""): string => `${role}:${time}:${call}:${random.hex(12)}`;
  const messages = [
    said(key("user"), "user", userMessage(topic)),
    said(key("assistant"), "assistant", assistantMessage(topic)),
  ];
  const turn = turnOf(messages, random.chance(0.1) ? markers(random) : "");
  const contents = [turn];
  if (random.chance(0.2)) contents.push({ ...turn, kind: "decision-candidate", text: statement(topic), messages: [] });
  if (isLarge || random.chance(0.3)) {
    const toolCallId = `call-${random.hex(8)}`;
    const sourceMessageKey = key("toolResult", toolCallId);
    const metadataJson = JSON.stringify({ sourceMessageKey, toolCallId, toolName: "bash" });
    const text = toolResult(topic, isLarge ? 1024 * 1024 : random.between(500, 10 * 1024));
    contents.push({ kind: "tool-result", text, metadataJson, keys: [sourceMessageKey], messages: [] });
  }
  return contents;
};

/** The same mix of kinds and sizes at every count. */
export function* legacyHistory(count: number, seed: number): Generator<LegacyDocument> {
  const random = new Random(seed, "legacy archive");
  const topics = PROJECTS.map((project) => projectTopic(random, project));
  let made = 0;
  let largeAt = 10;
  let last: { readonly topic: Topic; readonly contents: ReadonlyArray<Content> } | undefined;
  for (let number = 0; ; number++) {
    // A fork shows only as another session that repeats its parent's keys and text.
    const parent = random.chance(0.25) ? last : undefined;
    const topic = parent?.topic ?? random.pick(topics);
    const own = times(TURNS_IN_SESSION, (at) =>
      exchange(topic, FIRST_TIME + (made + at) * 1000, at === 0 && made >= largeAt),
    );
    if (made >= largeAt) largeAt += LARGE_RESULT_EVERY;
    const contents = [...(parent?.contents.slice(-4) ?? []), ...own.flat()];
    for (const content of contents) {
      if (made === count) return;
      // Times are neither unique nor in order.
      const createdAt = FIRST_TIME + (made++ - random.below(3)) * 1000;
      yield { id: random.hex(20), session: `session-${number}`, project: topic.project, createdAt, ...content };
    }
    last = { topic, contents };
  }
}

const MIB = 1024 * 1024;

/** Its text ends with its own name, so that a search for that name shows whether the tail was indexed. */
export const oddRow = (name: string, rest: Partial<LegacyDocument> = {}): LegacyDocument => ({
  id: name,
  session: `session of ${name}`,
  project: "/legacy/odd",
  kind: "manual",
  createdAt: 1_700_000_000_000,
  text: `The row named ${name}`,
  metadataJson: "{}",
  keys: [],
  messages: [],
  ...rest,
});

const longTurn = (name: string, count: number): LegacyDocument =>
  oddRow(name, turnOf(times(count, (at) => said(`user:${at}::${name}`, "user", `Is step ${at} of ${name} done?`))));

const buildLog = (name: string, bytes: number): LegacyDocument =>
  oddRow(name, { kind: "tool-result", text: `${"[1/9] cc -c é.c → é.o\n".repeat(Math.ceil(bytes / 26))}${name}` });

/** Rows at and beyond the limits of what a new write may be. */
export const oddRows = (): ReadonlyArray<LegacyDocument> => [
  oddRow("cut-metadata", { metadataJson: '{"sourceMessageKeys":["user:1' }),
  oddRow("blank-metadata", { metadataJson: "" }),
  oddRow("array-metadata", { metadataJson: "[1,2]" }),
  oddRow("spaced-metadata", { metadataJson: '{ "n": 12345678901234567890, "2": -0, "1": 1, "1": 2 }' }),
  oddRow("endless-metadata", { metadataJson: '{"n":1e999}' }),
  oddRow("surrogate-metadata", { metadataJson: '{"note":"x\\ud83dy","__proto__":{"a":1}}' }),
  oddRow("deep-metadata", { metadataJson: `${'{"a":'.repeat(3000)}1${"}".repeat(3000)}` }),
  oddRow("wide-metadata", { metadataJson: JSON.stringify({ dump: "m".repeat(MIB + 1) }) }),
  oddRow("control-text", { text: "\ufeffa\0b\r\n\u2028😀 control-text" }),
  oddRow("empty-text", { text: "" }),
  oddRow("binary-text", { text: Buffer.from("caf\xe9 \xff\xfe binary-text", "latin1") }),
  oddRow("empty-names", { id: "", session: "", project: "", kind: "" }),
  oddRow("long-names", { id: "i".repeat(5000), session: "s".repeat(5000), kind: "k".repeat(5000) }),
  oddRow("nul-names", { id: "a\0b", session: "s\0", project: "/legacy/\0" }),
  oddRow("fractional-time", { createdAt: 1_700_000_000_000.25 }),
  oddRow("negative-time", { createdAt: -1 }),
  oddRow("worded-time", { createdAt: "yesterday" }),
  oddRow("empty-key", turnOf([said("", "user", "Where is empty-key?"), said("assistant:1::a", "assistant", "Here.")])),
  oddRow("parted-message", {
    ...turnOf([said("user:1::p", "user", "Is one\ntwo?")]),
    text: "[user] Is one\n[image]\ntwo? parted-message",
  }),
  longTurn("many-keys", 257),
  longTurn("many-messages", 4097),
  buildLog("build-log", MIB),
  buildLog("long-log", 8 * MIB + 1),
];
