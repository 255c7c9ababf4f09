import { readFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { Effect } from "effect";
import { describe, expect, it } from "vitest";
import { openSqliteBackend } from "../../backends/sqlite.js";
import { tempFolder } from "../support/files.js";

const doc = (id, text, rest = {}) => ({ id, project: "p", session: "s", kind: "message", createdAt: 1, text, ...rest });

const found = (write, query) =>
  Effect.gen(function* () {
    const backend = yield* openSqliteBackend(tempFolder());
    yield* write(backend);
    return (yield* backend.search({ query, limit: 10 })).map((hit) => hit.documentId);
  }).pipe(Effect.scoped, Effect.runPromise);

describe("the SQLite baseline", () => {
  it("syncs its log at every commit", () => {
    const database = new Database(join(tempFolder(), "archive.db"));
    database.exec(readFileSync("backends/sqlite.sql", "utf8"));
    const settings = ["journal_mode", "synchronous"].map((name) => database.pragma(name, { simple: true }));
    database.close();
    expect(settings).toEqual(["wal", 2]);
  });

  it("stores all of a batch or none of it", async () => {
    const unwritable = doc("b", "kettle", { metadata: { size: 1n } });
    expect(await found(({ put }) => Effect.flip(put([doc("a", "kettle"), unwritable])), "kettle")).toEqual([]);
  });

  it("breaks ties by the newest", async () => {
    const documents = [2, 3, 1].map((createdAt) => doc(`at-${createdAt}`, "kettle", { createdAt }));
    expect(await found(({ put }) => put(documents), "kettle")).toEqual(["at-3", "at-2", "at-1"]);
  });

  it("reads the first 20 distinct words of a query", async () => {
    const words = Array.from({ length: 21 }, (_, at) => `word${at + 1}`);
    const documents = [doc("last-read", "word20"), doc("unread", "word21")];
    expect(await found(({ put }) => put(documents), `WORD1 x ${words.join(" ")}`)).toEqual(["last-read"]);
  });

  it("takes words joined by an underscore or a hyphen as a phrase", async () => {
    const documents = [doc("in-order", "retry count"), doc("reversed", "count retry")];
    expect(await found(({ put }) => put(documents), "retry_count")).toEqual(["in-order"]);
  });
});
