/** The bits of a window's `flags` column. Every window of a document has the same. */

import type { Annotation, Relation } from "../../schemas/document.js";
import { relationsOf } from "../../text/relations.js";
import type { Piece } from "./piece.js";

/** The document ends with a question mark, so the answer is likely in the next one. */
export const ASKS = 1;

/** The document has an author. */
export const AUTHORED = 64;

export const RELATION_BITS: Readonly<Record<Relation, number>> = {
  question: 2,
  request: 4,
  correction: 8,
  answer: 16,
  decision: 32,
};

/** What a message is shows near its ends. Between them there is a pasted log, if anything. */
const EDGE_BYTES = 4096;

const edgesOf = (text: Uint8Array): string => {
  const bytes = Buffer.from(text.buffer, text.byteOffset, text.length);
  if (bytes.length <= 2 * EDGE_BYTES) return bytes.toString();
  return `${bytes.toString("utf8", 0, EDGE_BYTES)} … ${bytes.toString("utf8", bytes.length - EDGE_BYTES)}`;
};

/** The relations of one message, marked or whole, in a text that starts at `offset` of its document. */
export const relationsOfMessage = (
  { start, end, role, relations }: Annotation,
  text: Uint8Array,
  offset: number,
): ReadonlyArray<Relation> =>
  relations ?? relationsOf(role, edgesOf(text.subarray(Math.max(0, start - offset), Math.max(0, end - offset))));

/** The messages of a document: those that are marked, else the whole of it if someone said it. */
export const messagesOf = (
  { annotations, kind, role }: Pick<Piece, "annotations" | "kind" | "role">,
  bytes: number,
): ReadonlyArray<Annotation> => {
  if (annotations !== undefined && annotations.length > 0) return annotations;
  if (kind.startsWith("decision")) return [{ start: 0, end: bytes, relations: ["decision"] }];
  if (kind.startsWith("tool") || kind === "thinking" || (role === undefined && kind !== "message")) return [];
  return [{ start: 0, end: bytes, ...(role !== undefined && { role }) }];
};

export const flagsOf = (piece: Piece): number =>
  messagesOf(piece, piece.offset + piece.text.length)
    .flatMap((message) => relationsOfMessage(message, piece.text, piece.offset))
    .reduce(
      (flags, relation) => flags | RELATION_BITS[relation],
      /[?？]\s*$/.test(edgesOf(piece.text.subarray(-8))) ? ASKS : 0,
    );
