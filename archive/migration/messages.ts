/** The messages of a legacy turn as annotations, from which structural search answers. */
import type { Annotation, Relation } from "../../schemas/document.js";
import { Cells, type MessageRow } from "./row.js";

/** In the order of their scores. */
const SCORED: ReadonlyArray<Relation> = ["question", "request", "correction", "answer"];
/** The legacy writer gave 0 or 10 to a message that was not one, and at least 75 to a message that was. */
const LEAST_SCORE = 50;
/** A search that finds nothing reads the rest of the turn, so a turn gets only so many. */
const MOST_MISSES = 32;

/** Each message marks its text in the turn. One whose text is not there in one piece keeps it, and marks the rest. */
export const annotationsOf = (text: Buffer, messages: ReadonlyArray<MessageRow>): ReadonlyArray<Annotation> => {
  let from = 0;
  let misses = 0;
  const find = (lead: string, said: Buffer): number | undefined => {
    if (misses >= MOST_MISSES) return undefined;
    const at = text.indexOf(Buffer.concat([Buffer.from(lead), said]), from);
    if (at < 0) misses++;
    return at < 0 ? undefined : at + Buffer.byteLength(lead);
  };

  return messages.map((message) => {
    const cells = new Cells();
    const role = cells.text("role", message.role);
    const key = cells.text("message_key", message.message_key);
    const createdAt = cells.time("created_at", message.created_at);
    const said = cells.bytes("text", message.text);
    // With its header first, since a short message may also occur in the tool output before it.
    const start = said.length === 0 ? from : (find(`[${role}] `, said) ?? find("", said));
    const place =
      start === undefined
        ? { start: from, end: text.length, text: said.toString() }
        : { start, end: start + said.length };
    if (start !== undefined) from = place.end;
    const scores = [message.question_score, message.request_score, message.correction_score, message.answer_score];
    const relations = SCORED.filter((_, at) => (scores[at] ?? 0) >= LEAST_SCORE);
    return {
      ...place,
      role,
      relations,
      key,
      createdAt,
      legacy: { index: message.message_index, scores, ...cells.kept },
    };
  });
};

const HEADER = /(?:^|\n\n)\[(?:(user|assistant)\] |toolResult\b|bashExecution\b|compactionSummary\b|branchSummary\b)/g;

/** A turn from before there were message rows is cut at its headers. Its wording then decides what each message is. */
export const annotationsFromHeaders = (text: Buffer): ReadonlyArray<Annotation> => {
  // As Latin-1, so that every index is a byte offset.
  const headers = [...text.toString("latin1").matchAll(HEADER)];
  return headers.flatMap(({ 0: header, 1: role, index }, at) =>
    role === undefined ? [] : [{ start: index + header.length, end: headers[at + 1]?.index ?? text.length, role }],
  );
};
