import { randomBytes } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { Effect, Stream } from "effect";
import { uncompressSync } from "lz4-napi";
import { describe, expect, it, vi } from "vitest";
import { sendDocuments } from "../../../api/transfer.js";
import { openInProcess } from "../../../archive/handlers.js";
import { DictionaryCursor } from "../../../archive/index/dictionary.js";
import { termId } from "../../../archive/index/term-ids.js";
import * as Rocks from "../../../archive/store/rocks.js";
import { termsOf } from "../../../text/words.js";
import { daemonArchive, doc, exported, idsOf, localArchive, tempStore } from "../../support/archive.js";
import { recallgate } from "../../support/cli.js";
import { tempFolder } from "../../support/files.js";
import { importing } from "../../support/transcripts.js";

const SECRET = "xylophonequagga";
const noise = (bytes) => randomBytes(bytes / 2).toString("hex");

/** A process that opens its own LOCK file loses the lock. */
const filesHolding = (store, bytes) =>
  readdirSync(join(store, "rocksdb")).filter(
    (name) => name !== "LOCK" && readFileSync(join(store, "rocksdb", name)).includes(bytes),
  );

/** Where a closed store holds the secret: in a value, in a decoded chunk, or as a term of a dictionary. */
const tracesIn = (store) =>
  Effect.gen(function* () {
    const { records, index } = yield* Rocks.Rocks;
    const everything = { gt: Uint8Array.of(0), lt: Uint8Array.of(0xff) };
    const traces = new Set();
    for (const { key, value } of yield* Stream.runCollect(records.scan(everything))) {
      if (key[0] === 0x63 ? uncompressSync(value).includes(SECRET) : value.includes(SECRET))
        traces.add(key[0] === 0x63 ? "chunk" : "value");
    }
    for (const { key, value } of yield* Stream.runCollect(index.scan(everything))) {
      if (key[0] === 0x62 && new DictionaryCursor(value).find(termId("text", termsOf(SECRET)[0]))) traces.add("term");
    }
    return [...traces].sort();
  }).pipe(Effect.provide(Rocks.layer(store)), Effect.runPromise);

const secretDocuments = [
  doc(`short ${SECRET}`, `the key is ${SECRET}`, { session: `s ${SECRET}` }),
  doc("long", `${noise(50_000)} ${SECRET} ${noise(50_000)}`, { session: `s ${SECRET}` }),
  doc("bulky", "text", { session: `s ${SECRET}`, metadata: { pad: noise(20_000), SECRET } }),
  doc("bulky", `second version ${SECRET}`, { session: `s ${SECRET}`, createdAt: 2000 }),
];

describe("forget", () => {
  it("leaves the text in no file, value, chunk or dictionary, and an import does not bring it back", async () => {
    const store = tempFolder();
    const first = await localArchive(store);
    await first.put([...secretDocuments, doc("kept", "stays")]);
    await first.settle();
    await first.close();
    expect(await tracesIn(store)).toEqual(["chunk", "term", "value"]);
    const termBytes = Buffer.alloc(6);
    termBytes.writeUIntBE(termId("text", termsOf(SECRET)[0]), 0, 6);
    expect(filesHolding(store, termBytes)).not.toEqual([]);

    const archive = await localArchive(store);
    await archive.put([doc("fresh", `only in the log: ${SECRET}`, { session: `s ${SECRET}` })]);
    expect(await archive.forget({ session: `s ${SECRET}`, dryRun: true })).toMatchObject({ forgotten: 5 });
    expect(await archive.forget({ session: `s ${SECRET}` })).toMatchObject({ forgotten: 5 });
    await archive.compact();
    const again = [
      ...secretDocuments,
      { ...secretDocuments[0], sources: ["moved"] },
      { ...secretDocuments[1], text: `${SECRET} [redacted]` },
    ];
    expect(await archive.put(again)).toEqual(again.map(() => ({ status: "forgotten" })));
    expect([...filesHolding(store, SECRET), ...filesHolding(store, termBytes)]).toEqual([]);
    expect((await exported(archive)).map(({ id }) => id)).toEqual(["kept"]);
    expect(await archive.put([doc("long", "a new note under an old id", { createdAt: 3000 })])).toMatchObject([
      { status: "stored" },
    ]);
    await archive.close();
    expect(await tracesIn(store)).toEqual([]);
  });

  it("frees a shared chunk with its last document, and not before", async () => {
    const archive = await localArchive();
    const text = noise(2 ** 20);
    await archive.put([doc("a", text), doc("b", text)]);
    const { diskBytesAfter: shared } = await archive.compact();
    await archive.forget({ documents: ["a"] });
    await archive.compact();
    expect((await exported(archive)).map((one) => one.text === text)).toEqual([true]);
    await archive.forget({ documents: ["b"] });
    expect((await archive.compact()).diskBytesAfter).toBeLessThan(shared - 900_000);
  });

  it("keeps a chunk that a write names while compaction runs", async () => {
    const archive = await localArchive();
    const texts = Array.from({ length: 30 }, () => noise(4000));
    await archive.put(texts.map((text, at) => doc(`old ${at}`, text, { project: "old" })));
    await archive.forget({ project: "old" });
    const compaction = archive.compact();
    for (const [at, text] of texts.entries()) await archive.put([doc(`new ${at}`, text)]);
    await compaction;
    expect((await exported(archive)).map(({ text }) => text)).toEqual(texts);
  });

  it("does not keep the parts of a long text that was forgotten", async () => {
    const store = tempFolder();
    const archive = await localArchive(store);
    const long = doc("long", `${SECRET}${" ".repeat(9 * 2 ** 20)}`);
    await archive.put([long], { inParts: true });
    await archive.forget({ project: "p" });
    await archive.compact();
    expect(await archive.put([long], { inParts: true })).toEqual([{ status: "forgotten" }]);
    expect(filesHolding(store, SECRET)).toEqual([]);
  });

  it("is finished by the next daemon if its compaction never ran", async () => {
    const store = tempStore();
    const first = await localArchive(store);
    await first.put(secretDocuments);
    await first.forget({ project: "p" });
    await first.close();
    expect(filesHolding(store, SECRET)).not.toEqual([]);
    await (await daemonArchive(store)).status();
    await vi.waitFor(() => expect(filesHolding(store, SECRET)).toEqual([]), 60_000);
  });

  it("keeps a document out under the other names of its project, and not in an unrelated one", async () => {
    const archive = await localArchive();
    const root = realpathSync(tempFolder());
    const under = (project) => doc("note", "text", { project });
    mkdirSync(join(root, "src"));
    await archive.put([under(join(root, "src")), under("old")]);
    await archive.forget({ documents: ["note"] });
    mkdirSync(join(root, ".git"));
    await archive.aliases({ project: "old", target: "new" });
    const receipts = await archive.put([join(root, "src"), "new", "unrelated"].map(under));
    expect(receipts.map(({ status }) => status)).toEqual(["forgotten", "forgotten", "stored"]);
  });

  it("refuses a request that selects everything by saying nothing", async () => {
    await expect((await localArchive()).forget({ project: null, dryRun: false })).rejects.toThrow("says nothing");
  });
});

describe("forget and a text that comes in parts", () => {
  const { text, ...fields } = doc("long", `${SECRET}${" ".repeat(9 * 2 ** 20)}`);
  const send = (call) => Effect.runPromise(sendDocuments(call, [{ fields, text, size: text.length }]));
  /** A client that does something else before its second part. */
  const pausing = (call, meanwhile) => {
    let parts = 0;
    return (name, ...rest) =>
      Effect.zipRight(name === "stagePart" && ++parts === 2 ? meanwhile : Effect.void, call(name, ...rest));
  };

  it("frees the parts of a client that died, though it selects nothing", async () => {
    const { archive, call, store } = await importing();
    await expect(send(pausing(call, Effect.interrupt))).rejects.toThrow();
    expect(filesHolding(store, SECRET)).not.toEqual([]);
    expect(await archive.forget({ project: "p" })).toMatchObject({ forgotten: 0 });
    await archive.compact();
    expect(filesHolding(store, SECRET)).toEqual([]);
  });

  it("frees the parts that an earlier owner of the store took", async () => {
    const store = tempStore();
    await openInProcess(store).pipe(
      Effect.tap((call) => call("stagePart", { upload: "cut", offset: 0 }, Buffer.from(text.slice(0, 2 ** 20)))),
      Effect.scoped,
      Effect.runPromise,
    );
    expect(filesHolding(store, SECRET)).not.toEqual([]);
    expect(await recallgate(["forget", "--project", "p", "--store", store])).toMatchObject({ code: 0 });
    expect(filesHolding(store, SECRET)).toEqual([]);
  });

  it("takes no part of a forgotten text, so that no interruption leaves one", async () => {
    const { archive, call, store } = await importing();
    await send(call);
    await archive.forget({ project: "p" });
    await archive.compact();
    expect(await send(pausing(call, Effect.interrupt))).toEqual([{ status: "forgotten" }]);
    expect(filesHolding(store, SECRET)).toEqual([]);
  });

  it.each([
    ["goes on meanwhile", Effect.forkDaemon],
    ["pauses until it has ended", (forgetting) => forgetting],
  ])("lets another client's upload succeed that %s", async (_, run) => {
    const { archive, call, texts } = await importing();
    let forgetting: Promise<unknown>;
    const forget = Effect.promise(() => {
      forgetting = archive.forget({ project: "other" }).then(() => archive.compact());
      return forgetting;
    });
    expect(await send(pausing(call, run(forget)))).toMatchObject([{ status: "stored" }]);
    await forgetting;
    expect((await texts()).map((stored) => stored === text)).toEqual([true]);
  });
});

describe("retention", () => {
  it("removes nothing without a rule, and then what a rule covers, also at a later start", async () => {
    const store = tempStore();
    const aged = (id, kind, days) => doc(id, "note", { kind, createdAt: Date.now() - days * 86_400_000 });
    const first = await localArchive(store);
    await first.put([
      aged("old talk", "message", 900),
      aged("old output", "tool-result", 31),
      aged("new output", "tool-result", 29),
    ]);
    expect(await first.retention()).toEqual([]);
    await first.retention([{ days: 30, kind: "tool-result" }]);
    expect(idsOf(await first.search({ query: "note" }))).toEqual(["new output", "old talk"]);
    await first.put([aged("late arrival", "tool-result", 40)]);
    await first.close();
    const archive = await daemonArchive(store);
    await vi.waitFor(async () => expect(await archive.status()).toMatchObject({ documents: 2, forgotten: 2 }), 60_000);
  });
});
