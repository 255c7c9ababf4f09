/** Documents that are easy to store or give back wrongly. Each text holds the word "landmark". */
import { times } from "../../corpus-gen/random.js";
import { LIMITS } from "../../schemas/archive/limits.js";
import { hashText } from "../../text/files.js";
import type { Draft } from "./scenario.js";

export type Sample = Draft & { readonly text: string };

export const LANDMARK = "landmark";

/** No two lines are alike, so that a piece that is out of place changes the hash. */
export const numberedLines = (bytes: number, words = "step done"): string =>
  times(
    Math.ceil(bytes / (Buffer.byteLength(words) + 8)),
    (line) => `${String(line).padStart(6, "0")} ${words}\n`,
  ).join("");

const around = (text: string): string => `${text} ${LANDMARK} ${text}`;

export const nested = (depth: number): Readonly<Record<string, unknown>> =>
  depth > 1 ? { in: nested(depth - 1) } : {};

export const samples = (): Readonly<Record<string, Sample>> => ({
  plain: { text: around("plain words") },
  "white-space": { text: around(" \t\r\n\r\n \n") },
  "byte-order-mark": { text: around("\ufeff") },
  "control-characters": { text: around("\0\x01\x1b[31m\x7f\u2028\u0085") },
  "unnormalised-unicode": { text: around("e\u0301 é Å Å ﬁ 👩‍👩‍👧 \ufffd \u{10ffff} שלום") },
  "json-escapes": { text: around('"\\n" \\u0000 \\\\ </script>') },
  "10-kib": { kind: "tool-result", text: around(numberedLines(5 * 1024)) },
  "1-mib": { kind: "tool-result", text: around(numberedLines(512 * 1024, "compiled the module and linked it")) },
  "wide-characters": { kind: "tool-result", text: around(numberedLines(100_000, "検証に失敗しました🙂é")) },
  "repeated-chunks": { kind: "tool-result", text: around("0123456789abcde\n".repeat(16_384)) },
  "ordered-sources": { text: around("sources"), sources: ["z", "a", { path: "b.ts", line: 9 }, "a", "10", "9", ""] },
  "most-sources": { text: around("many"), sources: times(LIMITS.references, (at) => `key-${(at * 7919) % 4099}`) },
  "odd-metadata": {
    text: around("meta"),
    metadata: { b: [null, 1.5, "é\0"], a: nested(30), constructor: { "": false } },
  },
  "large-metadata": { text: around("large"), metadata: { note: numberedLines(200_000) } },
  "odd-keys": { text: around("keys"), id: "../a/b:c\n🙂", session: "é".repeat(LIMITS.keyBytes / 2), author: "Zoë" },
});

/** Lists keep their order, and objects do not have one. */
export const hashJson = (value: unknown): string =>
  hashText(
    JSON.stringify(value ?? null, (_, member: unknown) =>
      typeof member === "object" && member !== null && !Array.isArray(member)
        ? Object.fromEntries(Object.entries(member).sort(([one], [other]) => (one < other ? -1 : 1)))
        : member,
    ),
  );
