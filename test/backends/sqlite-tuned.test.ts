import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Effect } from "effect";
import { describe, expect, it } from "vitest";
import { openTunedBackend } from "../../backends/sqlite-tuned.js";
import { windowsOf } from "../../text/windows.js";
import { tempFolder } from "../support/files.js";

const doc = (id, text, rest = {}) => ({ id, project: "p", session: "s", kind: "message", createdAt: 1, text, ...rest });

/** FTS5 gives no weight to a word that half of its rows have. */
const FILLER = Array.from({ length: 10 }, (_, at) => doc(`filler-${at}`, "unrelated"));

const using = (documents, use, folder = tempFolder()) =>
  Effect.gen(function* () {
    const backend = yield* openTunedBackend(folder);
    yield* backend.put([...documents, ...FILLER]);
    yield* backend.settle;
    return yield* use(backend);
  }).pipe(Effect.scoped, Effect.runPromise);

const found = async (documents, query) =>
  (await using(documents, ({ search }) => search({ query, limit: 10 }))).map((hit) => hit.documentId);

describe("tuned SQLite", () => {
  it("passes over stop words, unless the query has no others", async () => {
    const documents = [doc("filled", "what is the plan"), doc("topic", "kettle")];
    expect(await found(documents, "what is the kettle")).toEqual(["topic"]);
    expect(await found(documents, "what is the")).toEqual(["filled"]);
  });

  it("finds an identifier by its words, and words by an identifier", async () => {
    expect(await found([doc("a", "call parseHTTPConfig()")], "http config")).toEqual(["a"]);
    expect(await found([doc("a", "retry_count")], "retryCount")).toEqual(["a"]);
  });

  it.each(["see src/cart/total.ts please", 'who wrote "src cart total ts"', "src cart total ts"])(
    "ranks the literal in %s above its words in another order",
    async (query) => {
      const documents = [doc("literal", "we edited src/cart/total.ts"), doc("shuffled", "src/total/cart.ts")];
      expect(await found(documents, query)).toEqual(["literal", "shuffled"]);
    },
  );

  it("matches a hash with its abbreviation, either way round, and not with a near miss", async () => {
    const documents = [doc("long", "5b8acb41f09d77c2"), doc("short", "9c01d2a7"), doc("near", "9c01d2a8")];
    expect(await found(documents, "git show 5b8acb4")).toEqual(["long"]);
    expect(await found(documents, "9c01d2a7730bb1c4")).toEqual(["short"]);
  });

  it("searches the author and the date", async () => {
    const documents = [
      doc("by-ada", "a kettle", { author: "Ada" }),
      doc("in-march", "a kettle", { createdAt: Date.UTC(2023, 2, 8) }),
      doc("newest", "kettle", { createdAt: Date.UTC(2024, 0, 1) }),
    ];
    expect((await found(documents, "Ada's kettle"))[0]).toBe("by-ada");
    expect((await found(documents, "the kettle in March"))[0]).toBe("in-march");
  });

  it("recalls the archive's window around the match", async () => {
    const bytes = Buffer.from(`${"naïve step\n".repeat(2000)}zeppelin\n${"other step\n".repeat(2000)}`);
    const { hit, text } = await using([doc("log", bytes.toString())], (it) => it.recallFirst({ query: "zeppelin" }));
    expect(windowsOf(bytes)).toContainEqual({ start: hit.start, end: hit.end });
    expect(text).toBe(bytes.toString("utf8", hit.start, hit.end));
    expect(text).toContain("zeppelin");
  });

  it("stores the text once", async () => {
    const folder = tempFolder();
    await using([doc("a", "Kettle, On!")], () => Effect.void, folder);
    expect(readFileSync(join(folder, "archive.db"), "latin1").split("Kettle, On!")).toHaveLength(2);
  });
});
