/** Where a data set lies and how it is read: what a configuration says of it, and all that opening it again takes. */
import { resolve } from "node:path";
import { Schema } from "effect";

const column = (description: string): Schema.optional<typeof Schema.NonEmptyString> =>
  Schema.optional(Schema.NonEmptyString).annotations({ description });

export const QuestionColumns = Schema.Struct({
  question: column("The question."),
  id: column("The question's id."),
  expected: column("The ids of the documents that answer it."),
  relevance: column("The grade of those documents, a whole number."),
  quotes: column("Passages that answer it, as the documents have them."),
  answers: column("Texts of which a hit should hold one."),
  mustNot: column("The ids of documents that it must not return."),
  expectsNothing: column("Yes, for a question that must return nothing."),
  tags: column("Labels to group results by."),
  project: column("The project that is searched."),
  before: column("Only documents from before this time are searched."),
});

export const DocumentColumns = Schema.Struct({
  text: column("The document's text."),
  documentId: column("The document's id."),
  title: column("The document's title, which is put above its text."),
  documentProject: column("The document's project."),
  session: column("The document's session."),
  createdAt: column("When the document was written."),
  author: column("The document's author."),
  role: column("The document's role, such as user or assistant."),
});

/** By what a column is for, its name in the table. */
export const Columns = Schema.Struct({ ...QuestionColumns.fields, ...DocumentColumns.fields });
export type Columns = typeof Columns.Type;

/** `official`: the data set as its authors' own script takes it, where ours differs. */
export const Protocol = Schema.Literal("official");
export type Protocol = typeof Protocol.Type;

export const Reading = Schema.Struct({
  documents: Schema.optional(Schema.NonEmptyString).annotations({
    description: "For a table of questions: its documents, as a table or a folder of text files.",
  }),
  columns: Schema.optional(Columns).annotations({
    description: "For tables: the names of columns that are not called as usual.",
  }),
  protocol: Schema.optional(Protocol).annotations({
    description: "For LongMemEval: read it as its authors' retrieval script does.",
  }),
});
export type Reading = typeof Reading.Type;

export const DatasetOrigin = Schema.Struct({
  path: Schema.String,
  /** Absent: the data set names itself. */
  name: Schema.optional(Schema.String),
  ...Reading.fields,
});
export type DatasetOrigin = typeof DatasetOrigin.Type;

/** Where a run read a data set, under the name that it has in the run. Its paths are absolute. */
export const NamedOrigin = Schema.Struct({ ...DatasetOrigin.fields, name: Schema.String, holdsTasks: Schema.Boolean });
export type NamedOrigin = typeof NamedOrigin.Type;

export const namedOrigin = (
  { path, documents, columns, protocol, holdsTasks = false }: DatasetOrigin & { readonly holdsTasks?: boolean },
  name: string,
): NamedOrigin => ({
  name,
  path: resolve(path),
  holdsTasks,
  ...(documents && { documents: resolve(documents) }),
  ...(columns && { columns }),
  ...(protocol && { protocol }),
});
