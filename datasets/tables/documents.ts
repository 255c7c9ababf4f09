/** A team's documents: the text files of a folder, or the rows of a table. */
import { resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { Effect, Either, Stream } from "effect";
import { DocumentId, ProjectId, SessionId } from "../../schemas/document.js";
import { CONFIG_FILE } from "../../schemas/evaluation/config.js";
import type { SuiteDocument } from "../../schemas/evaluation/suite.js";
import { InputError } from "../../schemas/input-error.js";
import { decodeText } from "../../text/lines.js";
import { type FolderEntry, firstBlock, listFolder, readBlocks, reading } from "../packed.js";
import { expand, opaqueId, UNDATED } from "../reader.js";
import { DOCUMENTS, howToMap, listed } from "./columns.js";
import { type Row, readTable, type TableOptions } from "./table.js";

/** The project of all documents and questions, unless they name their own. */
export const ONE_PROJECT = ProjectId.make("documents");

const LARGEST_FILE = 256 * 1024 * 1024;
/** A file with such a name is meant as text, so it is a fault if it is none. Any other is then passed over. */
const TEXT_NAME = /\.(md|markdown|mdx|txt|text|rst|adoc|org|html?)$/i;

/** A document that is its own session. */
export const plainDocument = (id: string, text: string, project: ProjectId = ONE_PROJECT): SuiteDocument => ({
  type: "document",
  id: DocumentId.make(id),
  project,
  session: SessionId.make(id),
  kind: "document",
  createdAt: UNDATED,
  text,
});

/** Its `name` is its path within the folder, with `/` between the parts. */
export type DocumentFile = FolderEntry;

/** The folder of `--out`, or that of one run. */
const isOutput = (entries: ReadonlyArray<FolderEntry>): boolean =>
  [
    ["runs", "views.sql"],
    ["plan.json", "artifacts"],
  ].some((marks) => marks.every((mark) => entries.some(({ name }) => name === mark)));

/** At any depth. The questions, the configuration and the output of runs would give the answers away. */
export const filesUnder = (
  folder: string,
  questions: string,
  prefix = "",
): Effect.Effect<ReadonlyArray<DocumentFile>, InputError> =>
  Effect.gen(function* () {
    const entries = yield* listFolder(folder);
    if (isOutput(entries)) return [];
    const taken = entries.filter(
      ({ name, path }) => name !== "node_modules" && name !== CONFIG_FILE && resolve(path) !== resolve(questions),
    );
    const found = yield* Effect.forEach(taken, (entry) => {
      // macOS decomposes the accents in file names.
      const name = prefix + entry.name.normalize();
      return entry.kind === "folder"
        ? filesUnder(entry.path, questions, `${name}/`)
        : Effect.succeed([{ ...entry, name }]);
    });
    return found.flat();
  });

/** Undefined for a file that is no text. */
const textOf = ({ path, kind, bytes }: DocumentFile): Effect.Effect<string | undefined, InputError> =>
  Effect.gen(function* () {
    if (kind !== "file") return undefined;
    const isBinary = (yield* firstBlock(path)).includes(0);
    if (!isBinary && bytes > LARGEST_FILE)
      return yield* new InputError({ path, reason: `has ${bytes} bytes; the limit of a document is ${LARGEST_FILE}` });
    const text = isBinary
      ? Either.left(new InputError({ path, reason: "is not UTF-8 text, since it holds NUL bytes; save it as UTF-8" }))
      : decodeText(yield* reading(path, () => buffer(readBlocks(path))), { path });
    return Either.isLeft(text) && !TEXT_NAME.test(path) ? undefined : (yield* text).replace(/\r\n?/g, "\n").trimEnd();
  });

export const fileDocuments = (
  folder: string,
  files: ReadonlyArray<DocumentFile>,
  warn: TableOptions["warn"],
): Stream.Stream<SuiteDocument, InputError> =>
  Stream.suspend(() => {
    const passed: Array<string> = [];
    const documents = Stream.mapConcatEffect(Stream.fromIterable(files), (file) =>
      Effect.map(textOf(file), (text) => {
        if (text) return [plainDocument(file.name, text)];
        passed.push(file.name);
        return [];
      }),
    );
    const verdict = Effect.suspend(() => {
      if (passed.length === files.length) return new InputError({ path: folder, reason: "holds no text files" });
      if (passed.length > 0)
        warn(`${folder}: ${passed.length} of its files hold no text and are not read: ${listed(passed)}`);
      return Effect.void;
    });
    return Stream.concat(documents, Stream.execute(verdict));
  });

/** Undefined for a row without text. One without an id column gets an id from its text. */
const rowDocument = (row: Row, inProjects: boolean): Either.Either<SuiteDocument | undefined, InputError> =>
  Either.gen(function* () {
    const text = [yield* row.text("title"), yield* row.text("text")].filter(Boolean).join("\n");
    if (text === "") return undefined;
    const id = row.hasColumn("documentId") ? yield* row.text("documentId") : opaqueId(text);
    if (id === "") return yield* Either.left(row.fault("documentId", "is empty; give every document an id"));
    const project = inProjects ? yield* row.text("documentProject") : ONE_PROJECT;
    if (project === "")
      return yield* Either.left(
        row.fault(
          "documentProject",
          `is missing, though the questions have projects; fill it in, or ${howToMap("documentProject")}`,
        ),
      );
    const [session, author, role] = [yield* row.text("session"), yield* row.text("author"), yield* row.text("role")];
    return {
      ...plainDocument(id, text, ProjectId.make(project)),
      createdAt: (yield* row.time("createdAt")) ?? UNDATED,
      ...(session && { session: SessionId.make(session) }),
      ...(author && { author }),
      ...(role && { role, kind: "message" }),
    };
  });

/** Documents keep their projects only if the questions say which to search. */
export const tableDocuments = (
  path: string,
  inProjects: boolean,
  { columns, warn }: Pick<TableOptions, "columns" | "warn">,
): Stream.Stream<SuiteDocument, InputError> =>
  Stream.suspend(() => {
    const lines = new Map<string, number>();
    const empty: Array<number> = [];
    const onUnread = (names: ReadonlyArray<string>): void => {
      if (names.length > 0) warn(`${path}: these columns are not read: ${listed(names)}`);
      if (empty.length > 0)
        warn(`${path}: ${empty.length} of its rows have no text and are not read, the first on line ${empty[0]}`);
    };
    return expand(readTable(path, { kind: DOCUMENTS, columns, warn, onUnread }), (row) =>
      Either.flatMap(rowDocument(row, inProjects), (document) => {
        if (document === undefined) {
          empty.push(row.line);
          return Either.right([]);
        }
        const key = `${document.project}\0${document.id}`;
        const earlier = lines.get(key);
        lines.set(key, earlier ?? row.line);
        if (earlier === undefined) return Either.right([document]);
        if (!row.hasColumn("documentId")) return Either.right([]);
        return Either.left(
          row.fault(
            "documentId",
            `the document on line ${earlier} is also ${listed([document.id])}; give each its own id`,
          ),
        );
      }),
    );
  });
