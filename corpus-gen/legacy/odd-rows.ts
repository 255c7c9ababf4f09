/** Rows at and beyond the edges of what a new write may be, all of which a legacy archive can hold. */
import { times } from "../random.js";
import { type LegacyDocument, said, turnOf } from "./rows.js";

const MIB = 1024 * 1024;

/** Its text ends with its own name, so that a search for that name shows whether the tail was indexed. */
export const oddRow = (name: string, rest: Partial<LegacyDocument> = {}): LegacyDocument => ({
  ...{ id: name, session: `session of ${name}`, project: "/legacy/odd", kind: "manual", createdAt: 1_700_000_000_000 },
  ...{ text: `The row named ${name}`, metadataJson: "{}", keys: [], messages: [] },
  ...rest,
});

const longTurn = (name: string, count: number): LegacyDocument =>
  oddRow(name, turnOf(times(count, (at) => said(`user:${at}::${name}`, "user", `Is step ${at} of ${name} done?`))));

const buildLog = (name: string, bytes: number): LegacyDocument =>
  oddRow(name, { kind: "tool-result", text: `${"[1/9] cc -c é.c → é.o\n".repeat(Math.ceil(bytes / 26))}${name}` });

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
