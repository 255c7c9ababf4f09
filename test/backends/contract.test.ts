import { join } from "node:path";
import { Effect } from "effect";
import { describe, expect, it } from "vitest";
import { openArchiveBackend } from "../../backends/archive.js";
import { openSqliteBackend } from "../../backends/sqlite.js";
import { openTunedBackend } from "../../backends/sqlite-tuned.js";
import { tempFile, tempFolder } from "../support/files.js";

const backends = { archive: openArchiveBackend, sqlite: openSqliteBackend, "sqlite-tuned": openTunedBackend };

const doc = (id, text, rest = {}) => ({
  id,
  project: "p",
  session: `s-${id}`,
  kind: "message",
  createdAt: 1000,
  text,
  ...rest,
});
const ids = (hits) => hits.map((hit) => hit.documentId);

describe.each(Object.entries(backends))("the %s backend", (_name, open) => {
  /** Opens the store, writes each batch, and runs each query. */
  const visit = (batches, queries, folder = join(tempFolder(), "not", "yet")) =>
    Effect.gen(function* () {
      const backend = yield* open(folder);
      yield* Effect.forEach(batches, backend.put);
      yield* backend.settle;
      return yield* Effect.forEach(queries, (query) => backend.search({ limit: 10, ...query }));
    }).pipe(Effect.scoped, Effect.runPromise);

  it("ranks the better match first, with its session, and keeps to the limit", async () => {
    const filler = ["alpha", "beta", "gamma", "delta"].map((word) => doc(word, `nothing but ${word}`));
    const documents = [doc("one", "the cache is warm"), doc("both", "the cache needs eviction"), ...filler];
    const [all, first] = await visit([documents], [{ query: "cache eviction" }, { query: "cache eviction", limit: 1 }]);
    expect(ids(all)).toEqual(["both", "one"]);
    expect(all[0].score).toBeGreaterThan(all[1].score);
    expect(all[0].session).toBe("s-both");
    expect(ids(first)).toEqual(["both"]);
  });

  it("matches across case and inflection", async () => {
    const [hits] = await visit([[doc("a", "Migrating the Invoices")]], [{ query: "migrated invoice" }]);
    expect(ids(hits)).toEqual(["a"]);
  });

  it("finds nothing in an empty store, for an absent word or for a query without words", async () => {
    expect(await visit([[]], [{ query: "cache" }])).toEqual([[]]);
    const queries = ["zebra", "", " ?! ", "--"].map((query) => ({ query }));
    expect(await visit([[doc("a", "cache"), doc("empty", "")]], queries)).toEqual([[], [], [], []]);
  });

  it("takes query syntax as text", async () => {
    const queries = ['cache" OR', "NOT cache", "text: NEAR(cache*", "cache'; DROP TABLE documents; --", "cache\0"];
    const results = await visit(
      [[doc("a", "cache")]],
      queries.map((query) => ({ query })),
    );
    expect(results.map(ids)).toEqual(queries.map(() => ["a"]));
  });

  it("keeps the same id apart in two projects", async () => {
    const documents = [doc("a", "red kettle"), doc("a", "blue kettle", { project: "q", session: "other" })];
    const [inP, inQ, blueInP, nowhere, anywhere] = await visit(
      [documents],
      [
        { query: "kettle", project: "p" },
        { query: "kettle", project: "q" },
        { query: "blue", project: "p" },
        { query: "kettle", project: "unknown" },
        { query: "kettle" },
      ],
    );
    expect([...inP, ...inQ].map((hit) => hit.session)).toEqual(["s-a", "other"]);
    expect([blueInP, nowhere]).toEqual([[], []]);
    expect(anywhere).toHaveLength(2);
  });

  it("applies filters before the limit, and `before` is exclusive", async () => {
    const better = Array.from({ length: 30 }, (_, n) => doc(`new-${n}`, "kettle kettle", { createdAt: 2000 }));
    const foreign = Array.from({ length: 30 }, (_, n) => doc(`far-${n}`, "kettle kettle", { project: "q" }));
    const old = doc("old", "a kettle among several other words", { createdAt: 1999 });
    const [hits] = await visit(
      [[old, ...better, ...foreign]],
      [{ query: "kettle", project: "p", before: 2000, limit: 2 }],
    );
    expect(ids(hits)).toEqual(["old"]);
  });

  it("stores a repeated document once", async () => {
    const again = doc("a", "kettle");
    const [hits] = await visit([[again, again], [again]], [{ query: "kettle" }]);
    expect(ids(hits)).toEqual(["a"]);
  });

  it("searches only the last text written under an id", async () => {
    const results = await visit(
      [
        [doc("a", "first"), doc("b", "bystander")],
        [doc("a", "second"), doc("a", "third")],
      ],
      ["first", "second", "third", "bystander"].map((query) => ({ query })),
    );
    expect(results.map(ids)).toEqual([[], [], ["a"], ["b"]]);
  });

  it("gives one hit for a long document, and its range covers the match", async () => {
    const text = `${"naïve build step finished\n".repeat(4000)}zeppelin`;
    const [common, [tail]] = await visit([[doc("log", text)]], [{ query: "build" }, { query: "zeppelin" }]);
    expect(ids(common)).toEqual(["log"]);
    expect(Buffer.from(text).subarray(tail.start, tail.end).toString()).toContain("zeppelin");
  });

  it("keeps its documents when it is opened again", async () => {
    const folder = tempFolder();
    await visit([[doc("a", "kettle")]], [], folder);
    const [hits] = await visit([[doc("b", "kettle")]], [{ query: "kettle" }], folder);
    expect(ids(hits).sort()).toEqual(["a", "b"]);
  });

  it("names the version of its engine", async () => {
    const { versions } = await Effect.runPromise(Effect.scoped(open(tempFolder())));
    expect(Object.values(versions)).toContainEqual(expect.stringMatching(/^\d+\.\d+/));
  });

  it("fails with a backend error where its folder cannot be made", async () => {
    const error = await Effect.runPromise(Effect.flip(Effect.scoped(open(tempFile("taken", "")))));
    expect(error._tag).toBe("BackendError");
  });
});
