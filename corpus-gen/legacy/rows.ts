/** Seeded history as the legacy program stored it: turns, their tool results and decisions, forks and media markers. */
import { assistantMessage, statement, userMessage } from "../prose.js";
import { Random, times } from "../random.js";
import { toolResult } from "../tools.js";
import { projectTopic, type Topic } from "../topic.js";

export interface LegacyMessage {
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
  ...{ key, role, text },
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
