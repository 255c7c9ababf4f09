/**
 * The best that a careful user would get from SQLite FTS5: stems, a stop list, split identifiers, phrase and prefix
 * queries for literals, author and date as columns, the archive's windows, and the text stored once.
 */
import type Database from "better-sqlite3";
import { Schema } from "effect";
import { type Document, DocumentId, ProjectId, SessionId } from "../schemas/document.js";
import { isStopWord } from "../text/stop-words.js";
import { windowsOf } from "../text/windows.js";
import { HASH_LIKE, HASH_PREFIX } from "../text/words.js";
import type { BackendQuery, OpenBackend, RecalledHit } from "./backend.js";
import { sqlFile, sqliteBackend } from "./sqlite-file.js";

/** What the tokenizer takes for a word. */
const WORD = /[\p{L}\p{N}\p{M}]+/gu;
const HUMP = /(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
const QUOTED = /"([^"]+)"|`([^`]+)`|“([^“”]+)”/g;

/** Of a pasted log or a long prompt, this many characters are read. */
const LONGEST_QUERY = 8000;
/** Longer quotations are seldom exact, and FTS5 reads the positions of every word in one. */
const LONGEST_PHRASE = 16;
/** Git's abbreviations are seldom longer. */
const LONGEST_ABBREVIATION = 12;

/** The rest of a usual stop list, beyond the function words that the archive passes over. */
const MORE_STOP_WORDS: ReadonlySet<string> = new Set(
  `all again against before after between during through until above below up down out off over under once now ever
  few more most other same own only no not don didn doesn isn wasn myself itself`.split(/\s+/),
);

const isTelling = (word: string): boolean => !isStopWord(word) && !MORE_STOP_WORDS.has(word.toLowerCase());

const wordsOf = (text: string): Array<string> => text.match(WORD) ?? [];

/** `parseHTTPConfig` gives parse, HTTP and Config. An ordinary word gives nothing. */
const partsOf = (word: string): Array<string> => {
  const parts = word.split(HUMP);
  return parts.length > 1 && !HASH_LIKE.test(word) ? parts : [];
};

/** Quoted, so that nothing in a query acts as an FTS5 operator. */
const phrase = (...words: ReadonlyArray<string>): string => `"${words.join(" ").toLowerCase()}"`;

/** A hash also finds the longer ones that start with it, and its own abbreviations. */
const wordQueries = (word: string): Array<string> => {
  if (!HASH_LIKE.test(word)) return [phrase(word)];
  const abbreviations = Math.min(word.length - 1, LONGEST_ABBREVIATION) - HASH_PREFIX + 1;
  const abbreviated = (_: unknown, at: number): string => phrase(word.slice(0, HASH_PREFIX + at));
  return [`${phrase(word)}*`, ...Array.from({ length: abbreviations }, abbreviated)];
};

/** Quotations, names joined by punctuation, identifiers, and the whole of a short query, as phrases. */
const literalsOf = (query: string): Array<string> =>
  [
    ...Array.from(query.matchAll(QUOTED), ([quotation]) => wordsOf(quotation)),
    ...query.split(/[\s'’]+/).map(wordsOf),
    ...wordsOf(query).map(partsOf),
    wordsOf(query),
  ]
    .filter((words) => words.length > 1 && words.length <= LONGEST_PHRASE)
    .map((words) => phrase(...words));

/** Any of the words and literals. FTS5 has no weights for terms, so a literal counts double by being named twice. */
const matchExpression = (whole: string): string => {
  const query = whole.slice(0, LONGEST_QUERY);
  const all = wordsOf(query);
  const telling = [...all, ...all.flatMap(partsOf)].filter(isTelling);
  const words = new Set((telling.length > 0 ? telling : all).flatMap(wordQueries));
  const literals = new Set(literalsOf(query));
  return [...words, ...literals, ...literals].join(" OR ");
};

const DAY = new Intl.DateTimeFormat("en-GB", { dateStyle: "long", timeZone: "UTC" });

const writer = (database: Database.Database): ((documents: ReadonlyArray<Document>) => void) => {
  const find = database.prepare("SELECT sequence FROM documents WHERE project = ? AND id = ?").pluck();
  const store = database.prepare("INSERT OR REPLACE INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)");
  const windowsIn = database.prepare("SELECT number FROM windows WHERE document = ?").pluck();
  const unindex = database.prepare("DELETE FROM windows_fts WHERE rowid = ?");
  const dropWindows = database.prepare("DELETE FROM windows WHERE document = ?");
  const addWindow = database.prepare("INSERT INTO windows VALUES (NULL, ?, ?, ?)");
  const index = database.prepare("INSERT INTO windows_fts (rowid, text, parts, author, date) VALUES (?, ?, ?, ?, ?)");
  const widen = database.prepare(
    `INSERT INTO projects VALUES (:project, :number, :number) ON CONFLICT DO UPDATE
     SET first_window = min(first_window, :number), last_window = max(last_window, :number)`,
  );
  return database.transaction((documents: ReadonlyArray<Document>): void => {
    for (const { id, project, session, kind, createdAt, text, author = null, metadata = {} } of documents) {
      const earlier = find.get(project, id) ?? null;
      if (earlier !== null) {
        for (const number of windowsIn.all(earlier)) unindex.run(number);
        dropWindows.run(earlier);
      }
      const row = store.run(earlier, project, id, session, kind, createdAt, author, JSON.stringify(metadata), text);
      const bytes = Buffer.from(text);
      const day = DAY.format(createdAt);
      for (const { start, end } of windowsOf(bytes)) {
        const number = addWindow.run(row.lastInsertRowid, start, end).lastInsertRowid;
        const window = bytes.toString("utf8", start, end);
        index.run(number, window, wordsOf(window).flatMap(partsOf).join(" "), author, day);
        widen.run({ project, number });
      }
    }
  }).immediate;
};

const Match = Schema.Struct({
  project: ProjectId,
  documentId: DocumentId,
  session: SessionId,
  score: Schema.Number,
  start: Schema.Int,
  end: Schema.Int,
});
const decodeMatches = Schema.decodeUnknownSync(Schema.Array(Match));

const searcher = (database: Database.Database): ((query: BackendQuery) => ReadonlyArray<typeof Match.Type>) => {
  const select = database.prepare(sqlFile("sqlite-tuned-search"));
  return ({ query, project = null, before = null, limit }) => {
    const match = matchExpression(query);
    return match === "" ? [] : decodeMatches(select.all({ match, project, before, limit }));
  };
};

export const openTunedBackend: OpenBackend = sqliteBackend(
  "sqlite-tuned",
  (database, attempt) => {
    const write = writer(database);
    const search = searcher(database);
    const textOf = database.prepare("SELECT text FROM documents WHERE project = ? AND id = ?").pluck();
    const recallFirst = (query: Omit<BackendQuery, "limit">): RecalledHit | undefined => {
      const [found] = search({ ...query, limit: 1 });
      if (found === undefined) return undefined;
      const { project, ...hit } = found;
      const bytes = Buffer.from(String(textOf.get(project, hit.documentId)));
      return { hit, text: bytes.toString("utf8", hit.start, hit.end) };
    };
    return {
      put: (documents) => attempt(() => write(documents)),
      search: (query) => attempt(() => search(query).map(({ project: _, ...hit }) => hit)),
      recallFirst: (query) => attempt(() => recallFirst(query)),
    };
  },
  // Merges the index into one segment, as FTS5's manual advises after a load.
  "INSERT INTO windows_fts (windows_fts) VALUES ('optimize')",
);
