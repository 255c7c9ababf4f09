/** The documents that cost the indexer most, each as long as one write may be. */
import { assistantMessage, userMessage } from "../../corpus-gen/prose.js";
import { times } from "../../corpus-gen/random.js";
import { narrowed } from "../../corpus-gen/topic.js";
import { LIMITS } from "../../schemas/archive/limits.js";
import type { Document } from "../../schemas/document.js";
import type { Payloads } from "./payloads.js";

const repeated =
  (piece: () => string) =>
  (room: number): string => {
    let text = "";
    while (text.length < room) text += piece();
    return text;
  };

const output = (payloads: Payloads, piece: () => string): Document =>
  payloads.sized("tool-result", "tool", LIMITS.textBytes, repeated(piece));

const letters = ({ topic }: Payloads, count: number): string =>
  String.fromCharCode(...times(count, () => 97 + topic.random.below(26)));

const conversation = (payloads: Payloads): Document => {
  const exchange = (): string => {
    const passage = narrowed(payloads.topic, 16);
    return `[user] ${userMessage(passage)}\n[assistant] ${assistantMessage(passage)}\n`;
  };
  return payloads.sized("message", "user", LIMITS.textBytes, repeated(exchange));
};

export const HARD_DOCUMENTS: Readonly<Record<string, (payloads: Payloads) => Document>> = {
  // Over a million terms, nearly none of which comes twice.
  "distinct-identifiers": (payloads) =>
    output(payloads, () => `${letters(payloads, 6)}_${letters(payloads, 6)} ${payloads.topic.random.hex(12)}\n`),
  // So many postings that indexing stops early.
  "dense-identifiers": (payloads) =>
    output(payloads, () => `${letters(payloads, 2)}${letters(payloads, 2).toUpperCase()}.`),
  "thousands-of-windows": (payloads) => payloads.result(LIMITS.textBytes),
  "missing-annotations": conversation,
  "most-annotations": (payloads) => {
    const step = LIMITS.textBytes / LIMITS.annotations;
    const annotations = times(LIMITS.annotations, (at) => ({
      ...{ start: at * step, end: (at + 1) * step },
      role: at % 2 === 0 ? "user" : "assistant",
    }));
    return { ...conversation(payloads), annotations };
  },
};
