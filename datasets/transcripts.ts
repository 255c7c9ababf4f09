/** A folder of agents' transcripts as a data set's documents: those that `import` would store from it. */
import { Effect, Option, Stream } from "effect";
import { fileDocuments } from "../api/import/reader.js";
import { emptyReport } from "../api/import/report.js";
import { Redactor } from "../archive/redaction.js";
import type { Document, SessionId } from "../schemas/document.js";
import type { InputError } from "../schemas/input-error.js";
import { type FolderEntry, listFolder } from "./packed.js";

/** The folder of a data set that holds its transcripts, one file for each session. */
export const TRANSCRIPTS = "transcripts";

export const listTranscripts = (folder: string): Effect.Effect<ReadonlyArray<FolderEntry>, InputError> =>
  Effect.map(listFolder(folder), (entries) => entries.filter(({ kind }) => kind === "file"));

export interface FiledDocument {
  /** The name of its transcript. */
  readonly file: string;
  readonly document: Document;
}

/**
 * As in a store, a document that another session replays is kept once, and makes its holder that session's parent.
 * Documents do not say where their file lies, so the data set is the same in any folder.
 */
export const transcriptDocuments = (files: ReadonlyArray<FolderEntry>): Stream.Stream<FiledDocument, InputError> =>
  Stream.suspend(() => {
    const options = { report: emptyReport(), redactor: new Redactor(), automatic: true };
    const holders = new Map<string, SessionId>();
    const parents = new Map<SessionId, SessionId>();
    return Stream.flatMap(Stream.fromIterable(files), ({ name, path }) =>
      Stream.filterMap(fileDocuments({ path, modifiedAt: 0, project: "unknown" }, options), ({ fields, text }) => {
        const { sources: _sources, ...kept } = fields;
        const key = `${fields.id} ${fields.project}`;
        const holder = holders.get(key);
        if (holder !== undefined) {
          if (holder !== fields.session) parents.set(fields.session, holder);
          return Option.none();
        }
        holders.set(key, fields.session);
        const parentSession = fields.parentSession ?? parents.get(fields.session);
        return Option.some({ file: name, document: { ...kept, text, ...(parentSession && { parentSession }) } });
      }),
    );
  });
