/** A legacy row as a document. Nothing is lost: whatever a field cannot hold exactly is kept under `legacy`. */

import { Option, Schema } from "effect";
import { shapeProblem } from "../../schemas/archive/admission.js";
import {
  type Annotation,
  type DocumentFields,
  DocumentId,
  JsonObject,
  type LegacyRow,
  ProjectId,
  type Relation,
  SessionId,
} from "../../schemas/document.js";
import { Cells, type LegacyCell, type MessageRow, type SourceRow } from "./source.js";

// The messages of a legacy turn as annotations, from which structural search answers.

/** In the order of their scores. */
const SCORED: ReadonlyArray<Relation> = ["question", "request", "correction", "answer"];
/** The legacy writer gave 0 or 10 to a message that was not one, and at least 75 to a message that was. */
const LEAST_SCORE = 50;
/** A search that finds nothing reads the rest of the turn, so a turn gets only so many. */
const MOST_MISSES = 32;

/** Each message marks its text in the turn. One whose text is not there in one piece keeps it, and marks the rest. */
const annotationsOf = (text: Buffer, messages: ReadonlyArray<MessageRow>): ReadonlyArray<Annotation> => {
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
const annotationsFromHeaders = (text: Buffer): ReadonlyArray<Annotation> => {
  // As Latin-1, so that every index is a byte offset.
  const headers = [...text.toString("latin1").matchAll(HEADER)];
  return headers.flatMap(({ 0: header, 1: role, index }, at) =>
    role === undefined ? [] : [{ start: index + header.length, end: headers[at + 1]?.index ?? text.length, role }],
  );
};

// What a legacy row's metadata says of where the row came from, and how far that can be relied on.

type Metadata = typeof JsonObject.Type;

const TURN_KINDS = ["turn", "preamble", "decision-candidate", "fact-candidate"];
const TOOL_KINDS = ["tool-result", "tool-argument"];
const LIST_FIELDS = ["sourceMessageKeys", "sourceFirstKey", "sourceLastKey", "sourceMessageCount"];

const parse = Option.liftThrowable((json: string): unknown => JSON.parse(json));
const isObject = Schema.is(JsonObject);
const isKeys = Schema.is(Schema.Array(Schema.String));

const parseMetadata = (json: string): { readonly status: LegacyRow["metadata"]; readonly value?: Metadata } =>
  Option.match(parse(json), {
    onNone: () => ({ status: "malformed-json" }),
    onSome: (value) => (isObject(value) ? { status: "valid", value } : { status: "invalid-shape" }),
  });

/** Keys are opaque, and all are kept in their order, even those of a list that is incomplete. */
const sourceKeysOf = ({ sourceMessageKeys, sourceMessageKey }: Metadata): ReadonlyArray<string> => {
  if (isKeys(sourceMessageKeys)) return sourceMessageKeys;
  return typeof sourceMessageKey === "string" ? [sourceMessageKey] : [];
};

const provenanceOf = (kind: string, metadata: Metadata | undefined): LegacyRow["provenance"] => {
  if (metadata === undefined) return "metadata-invalid";
  const [isTurn, isTool] = [TURN_KINDS.includes(kind), TOOL_KINDS.includes(kind)];
  const hasList = LIST_FIELDS.some((field) => field in metadata);
  const hasSingle = "sourceMessageKey" in metadata;
  if (!hasList && !hasSingle) return isTurn || isTool ? "legacy-unavailable" : "unavailable";
  const keys = sourceKeysOf(metadata);
  const agrees =
    metadata.sourceMessageCount === keys.length &&
    metadata.sourceFirstKey === keys[0] &&
    metadata.sourceLastKey === keys.at(-1);
  const fits = (isTurn && !hasSingle && agrees) || (isTool && !hasList);
  return fits && keys.length > 0 && !keys.includes("") ? "available" : "incomplete";
};

export interface Converted {
  readonly fields: DocumentFields;
  readonly text: Buffer;
}

const UNNAMED = "legacy-unnamed";

export const idOf = (
  row: { readonly id: LegacyCell; readonly order: number },
  cells: Cells = new Cells(),
): DocumentId => DocumentId.make(cells.name("id", row.id, `legacy-row-${row.order}`), true);

export const convert = (row: SourceRow): Converted => {
  const cells = new Cells();
  const id = idOf(row, cells);
  const project = ProjectId.make(cells.name("project", row.project, UNNAMED), true);
  const session = SessionId.make(cells.name("session_id", row.session_id, UNNAMED), true);
  const kind = cells.name("kind", row.kind, UNNAMED);
  const createdAt = cells.time("created_at", row.created_at);
  const text = cells.bytes("text", row.text);

  const json = cells.text("metadata_json", row.metadata_json);
  const { status, value } = parseMetadata(json);
  const metadata = shapeProblem("metadata", value, 1) ? undefined : value;
  if (metadata === undefined || JSON.stringify(metadata) !== json) cells.keep("metadata_json", row.metadata_json);
  const sources = value ? sourceKeysOf(value) : [];

  const isBareTurn = row.messages.length === 0 && (kind === "turn" || kind === "preamble");
  const annotations = isBareTurn ? annotationsFromHeaders(text) : annotationsOf(text, row.messages);
  const legacy = { order: row.order, project, metadata: status, provenance: provenanceOf(kind, value), ...cells.kept };
  return {
    text,
    fields: {
      id,
      project,
      session,
      kind,
      createdAt,
      ...(metadata && { metadata }),
      ...(sources.length > 0 && { sources }),
      ...(annotations.length > 0 && { annotations }),
      legacy,
    },
  };
};
