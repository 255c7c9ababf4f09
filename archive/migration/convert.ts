/** A legacy row as a document. Nothing is lost: whatever a field cannot hold exactly is kept under `legacy`. */
import { shapeProblem } from "../../schemas/archive/admission.js";
import { type DocumentFields, DocumentId, ProjectId, SessionId } from "../../schemas/document.js";
import { annotationsFromHeaders, annotationsOf } from "./messages.js";
import { parseMetadata, provenanceOf, sourceKeysOf } from "./provenance.js";
import { type Cell, Cells, type Row } from "./row.js";

export interface Converted {
  readonly fields: DocumentFields;
  readonly text: Buffer;
}

const UNNAMED = "legacy-unnamed";

export const idOf = (row: { readonly id: Cell; readonly order: number }, cells: Cells = new Cells()): DocumentId =>
  DocumentId.make(cells.name("id", row.id, `legacy-row-${row.order}`), true);

export const convert = (row: Row): Converted => {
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
      ...{ id, project, session, kind, createdAt },
      ...(metadata && { metadata }),
      ...(sources.length > 0 && { sources }),
      ...(annotations.length > 0 && { annotations }),
      legacy,
    },
  };
};
