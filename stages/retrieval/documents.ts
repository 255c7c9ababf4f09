/**
 * A suite's documents by id, for judging hits against them. They lie in a scratch SQLite file, so memory does not grow
 * with the suite.
 */
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import Database from "better-sqlite3";
import { Effect, Schema, type Scope, Stream } from "effect";
import { type Document, SessionId } from "../../schemas/document.js";
import type { SuiteFile } from "../../schemas/evaluation/artifact.js";
import type { InputError } from "../../schemas/input-error.js";
import { packagePath } from "../../schemas/package.js";
import { FileError, hashText, makeFolder, remove } from "../../text/files.js";
import { countTokens } from "../../text/tokens.js";
import { suiteDocuments } from "../harness/ingest.js";

const Known = Schema.Struct({ session: SessionId, tokens: Schema.Number, digest: Schema.String });

export interface SuiteDocuments {
  readonly find: (project: string, id: string) => typeof Known.Type | undefined;
  /** In UTF-8. Empty for an unknown document. */
  readonly bytes: (project: string, id: string) => Buffer;
  readonly texts: (project: string) => Iterable<string>;
  /** The digests of a session's documents, sorted. */
  readonly sessionDigests: (project: string, session: string) => ReadonlyArray<string>;
  /** A digest of all that a search of the project can find. */
  readonly haystack: (project: string, before: number | undefined) => string;
}

/** 80 bits of SHA-256 over a JSON value, whatever the order of its keys. */
export const digestOf = (value: unknown): string => {
  const sorted = (_: string, part: unknown): unknown =>
    typeof part === "object" && part !== null && !Array.isArray(part)
      ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)))
      : part;
  return hashText(JSON.stringify(value, sorted)).slice(0, 20);
};

const sqlFile = (name: string): string => readFileSync(packagePath("stages", "retrieval", `${name}.sql`), "utf8");

const inFile = <A>(work: () => A): Effect.Effect<A, FileError> =>
  Effect.try({ try: work, catch: (cause) => new FileError({ cause }) });

const writer = (database: Database.Database): ((documents: Iterable<Document>) => void) => {
  database.exec(sqlFile("documents"));
  const store = database.prepare("INSERT OR REPLACE INTO documents VALUES (?, ?, ?, ?, ?, ?, ?)");
  const share = database.prepare("INSERT INTO shares VALUES (?, ?, ?, ?)");
  return database.transaction((documents: Iterable<Document>): void => {
    for (const document of documents) {
      const { project, id, session, createdAt, text } = document;
      const [bytes, digest] = [Buffer.from(text), digestOf({ ...document, text: hashText(text) })];
      store.run(project, id, session, createdAt, countTokens(bytes), digest, bytes);
      share.run(project, createdAt, BigInt(`0x${digest.slice(0, 8)}`), BigInt(`0x${digest.slice(8, 16)}`));
    }
  });
};

const isKnown = Schema.is(Known);

const reader = (database: Database.Database): SuiteDocuments => {
  database.exec(sqlFile("haystacks"));
  const one = database.prepare("SELECT session, tokens, digest FROM documents WHERE project = ? AND id = ?");
  const column = (sql: string): Database.Statement => database.prepare(sql).pluck();
  const text = column("SELECT text FROM documents WHERE project = ? AND id = ?");
  const texts = column("SELECT text FROM documents WHERE project = ?");
  const session = column("SELECT digest FROM documents WHERE project = ? AND session = ? ORDER BY digest");
  const haystack = column(
    "SELECT digest FROM haystacks WHERE project = ? AND created_at < ? ORDER BY created_at DESC LIMIT 1",
  );
  return {
    find: (project, id) => {
      const found = one.get(project, id);
      return isKnown(found) ? found : undefined;
    },
    bytes: (project, id) => {
      const found = text.get(project, id);
      return Buffer.isBuffer(found) ? found : Buffer.alloc(0);
    },
    *texts(project) {
      for (const found of texts.iterate(project)) yield String(found);
    },
    sessionDigests: (project, id) => session.all(project, id).map(String),
    haystack: (project, before = Number.POSITIVE_INFINITY) => String(haystack.get(project, before) ?? "empty"),
  };
};

/** Without a `path`, SQLite keeps them in a temporary file of its own. */
export const storeDocuments = (
  documents: Stream.Stream<Document, InputError>,
  path = "",
): Effect.Effect<SuiteDocuments, InputError | FileError, Scope.Scope> =>
  Effect.gen(function* () {
    const database = yield* Effect.acquireRelease(
      inFile(() => new Database(path)),
      (opened) => Effect.ignore(inFile(() => opened.close())),
    );
    const write = yield* inFile(() => writer(database));
    yield* Stream.runForEachChunk(documents, (some) => inFile(() => write(some)));
    return yield* inFile(() => reader(database));
  });

/** The file at `path` holds users' text, and is removed when the scope closes. */
export const openDocuments = (
  suite: SuiteFile,
  path: string,
): Effect.Effect<SuiteDocuments, InputError | FileError, Scope.Scope> =>
  Effect.gen(function* () {
    yield* Effect.zipRight(makeFolder(dirname(path)), remove(path));
    yield* Effect.addFinalizer(() => Effect.ignore(remove(path)));
    return yield* storeDocuments(suiteDocuments(suite), path);
  });
