/**
 * Reads the sessions in OpenCode's SQLite database, and never writes to it. While OpenCode has it open, it is read in
 * place, as SQLite's readers share it. At rest a copy is read, because SQLite would put a log and its index beside it.
 */
import { constants, existsSync } from "node:fs";
import { copyFile, realpath } from "node:fs/promises";
import { join } from "node:path";
import type { Database } from "better-sqlite3";
import { Effect, type Scope } from "effect";
import { InputError } from "../../schemas/input-error.js";
import { messageOf } from "../../schemas/message.js";
import { makeFolder, removeFolder } from "../migration/snapshot.js";
import { type Fields, fieldsOf, keyOf, listOf, parseFields } from "./format.js";

export interface DatabaseSession {
  readonly id: string;
  /** Changes with every row of the session. */
  readonly stamp: string;
  /** The session as `opencode export` prints it, and the rows that had to be left out. */
  readonly read: Effect.Effect<{ readonly record: Fields; readonly problems: ReadonlyArray<string> }, InputError>;
}

const MESSAGE_TABLES = ["message", "part", "session_message"];
/** Versions that write both kinds of message table date a prompt a moment apart in them. */
const SAME_PROMPT_MS = 1000;

/** OpenCode 2 keeps a message in one row. This gives it the earlier form, with its parts apart. */
const fromSingleRow = ({ id, type, time_created: created }: Fields, data: Fields): ReadonlyArray<Fields> => {
  const info = { id, role: type === "user" ? "user" : "assistant", time: { created, ...fieldsOf(data.time) } };
  if (type === "user") return [{ info, parts: [{ type: "text", text: data.text }] }];
  if (type === "compaction" && data.status !== "running")
    return [{ info: { ...info, summary: true }, parts: [{ type: "text", text: data.summary }] }];
  if (type === "shell") {
    const output = fieldsOf(data.output).output ?? data.output;
    const state = { status: data.status, input: { command: data.command }, output, metadata: { exit: data.exit } };
    return [{ info, parts: [{ type: "tool", tool: "shell", state }] }];
  }
  if (type !== "assistant") return [];
  // Its text has no end time of its own, so it counts as unfinished for as long as the message does.
  const parts = listOf(data.content).map((part) => ({
    ...part,
    callID: part.id,
    tool: part.name,
    time: { start: created },
  }));
  return [{ info: { ...info, modelID: fieldsOf(data.model).id, error: data.error }, parts }];
};

const readSession = (
  db: Database,
  tables: ReadonlySet<unknown>,
  row: Fields,
): Effect.Effect.Success<DatabaseSession["read"]> => {
  const problems: Array<string> = [];
  const rowsOf = (table: string, order: string): ReadonlyArray<readonly [row: Fields, data: Fields]> => {
    if (!tables.has(table)) return [];
    return listOf(db.prepare(`SELECT * FROM ${table} WHERE session_id = ? ORDER BY ${order}`).all(row.id)).flatMap(
      (one) => {
        const data = parseFields(String(one.data));
        if (data === undefined) problems.push(`row ${one.id} of the table ${table} is not a JSON object`);
        return data ? [[one, data] as const] : [];
      },
    );
  };
  const parts = new Map<unknown, Array<Fields>>();
  for (const [{ message_id: message }, part] of rowsOf("part", "id"))
    parts.get(message)?.push(part) ?? parts.set(message, [part]);
  const earlier = rowsOf("message", "time_created, id");
  const messages = earlier.map(([{ id, time_created: created }, info]) => ({
    info: { ...info, id, time: { created, ...fieldsOf(info.time) } },
    parts: parts.get(id) ?? [],
  }));
  // A session that was begun in the earlier tables may go on in the later one.
  const later = rowsOf("session_message", "time_created, id");
  const end = Number(earlier.at(-1)?.[0].time_created ?? Number.NEGATIVE_INFINITY) + SAME_PROMPT_MS;
  const from = later.findIndex(
    ([one]) => Number(one.time_created) > end && (one.type === "user" || earlier.length === 0),
  );
  const info = {
    id: row.id,
    projectID: row.project_id,
    parentID: row.parent_id,
    directory: row.directory,
    title: row.title,
    revert: parseFields(String(row.revert)),
    time: { created: row.time_created },
  };
  const rest = from < 0 ? [] : later.slice(from).flatMap(([one, data]) => fromSingleRow(one, data));
  return { record: { info, messages: [...messages, ...rest] }, problems };
};

const unreadable = (path: string, cause: unknown): InputError =>
  new InputError({ path, reason: `cannot be read as a database of OpenCode (${messageOf(cause)})` });

const openDatabase = (path: string): Effect.Effect<Database, InputError, Scope.Scope> =>
  Effect.gen(function* () {
    const attempt = <A>(work: () => Promise<A>): Effect.Effect<A, InputError> =>
      Effect.tryPromise({ try: work, catch: (cause) => unreadable(path, cause) });
    const real = yield* attempt(() => realpath(path));
    let file = real;
    if (!existsSync(`${real}-shm`) || !existsSync(`${real}-wal`)) {
      const folder = yield* Effect.acquireRelease(attempt(makeFolder), (made) =>
        Effect.promise(() => removeFolder(made)),
      );
      file = join(folder, "opencode.db");
      for (const suffix of ["", "-wal"].filter((one) => existsSync(real + one)))
        yield* attempt(() => copyFile(real + suffix, file + suffix, constants.COPYFILE_FICLONE));
    }
    return yield* Effect.acquireRelease(
      attempt(async () => new (await import("better-sqlite3")).default(file, { readonly: true, fileMustExist: true })),
      (db) => Effect.sync(() => db.close()),
    );
  });

/** The oldest first. Each is read in a transaction of its own, so that OpenCode's log is never held up for long. */
export const databaseSessions = (
  path: string,
): Effect.Effect<ReadonlyArray<DatabaseSession>, InputError, Scope.Scope> =>
  Effect.flatMap(openDatabase(path), (db) => {
    const attempt = <A>(work: () => A): Effect.Effect<A, InputError> =>
      Effect.try({ try: () => db.transaction(work)(), catch: (cause) => unreadable(path, cause) });
    return attempt(() => {
      const all = (query: string): ReadonlyArray<Fields> => listOf(db.prepare(query).all());
      const tables = new Set(all("SELECT name FROM sqlite_master").map(({ name }) => name));
      const present = (names: ReadonlyArray<string>): ReadonlyArray<string> => names.filter((name) => tables.has(name));
      const [sessionTables, messageTables] = [present(["session", "session_v2"]), present(MESSAGE_TABLES)];
      if (sessionTables.length === 0 || messageTables.length === 0)
        throw new Error("it has no tables of sessions and messages");
      const totals = messageTables.map((table) => {
        const query = `SELECT session_id, count(*), total(time_updated), total(octet_length(data)) FROM ${table} GROUP BY 1`;
        return new Map(all(query).map((row) => [row.session_id, row]));
      });
      const rows = new Map(sessionTables.flatMap((table) => all(`SELECT * FROM ${table}`)).map((row) => [row.id, row]));
      return [...rows.values()]
        .sort((one, other) => Number(one.time_created) - Number(other.time_created))
        .map((row) => ({
          id: String(row.id),
          stamp: keyOf(
            row,
            totals.map((total) => total.get(row.id)),
          ),
          read: attempt(() => readSession(db, tables, row)),
        }));
    });
  });
