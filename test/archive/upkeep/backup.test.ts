import { chmodSync, cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { backup, restore, stop, verify } from "../../../api/promises.js";
import { daemonArchive, doc, exported, idsOf, localArchive, tempStore } from "../../support/archive.js";
import { recallgate } from "../../support/cli.js";
import { contentsOf, copyOf, flip, inDatabase, notes, placeOf, storesAfter } from "../../support/damage.js";
import { tempFolder } from "../../support/files.js";
import { claude } from "../../support/transcripts.js";

const made = await storesAfter(notes(50), notes(1, 120, "last"));

/** A restore sets the old store aside in the parent folder. */
const nestedStore = () => join(tempFolder(), "store");

describe("a backup", () => {
  it("of a store that is being written and compacted holds all that was acknowledged before, in order", async () => {
    const store = tempStore();
    const archive = await daemonArchive(store);
    const written = [];
    let isWriting = true;
    const writing = (async () => {
      for (let round = 0; isWriting; round++) {
        const more = round % 4 === 0 ? notes(2, 100_000, `r${round}x`) : notes(3, 500, `r${round}x`);
        await archive.put(more);
        written.push(...more);
        if (round % 25 === 0) void archive.compact().catch(() => {});
      }
    })();
    await archive.status();
    for (let round = 0; round < 4; round++) {
      const [to, acknowledged] = [tempFolder(), written.length];
      const { documents } = await backup(store, to);
      expect(documents).toBeGreaterThanOrEqual(acknowledged);
      const copy = await localArchive(to);
      expect((await exported(copy)).map(({ id }) => id)).toEqual(written.slice(0, documents).map(({ id }) => id));
      await copy.close();
    }
    expect(await verify(store)).toMatchObject({ sound: true });
    isWriting = false;
    await writing;
  });

  it("of a damaged store is refused and leaves nothing, and so is restoring one", async () => {
    const [damaged, to, store] = [copyOf(made.stopped), tempFolder(), copyOf(made.stopped)];
    const place = placeOf(damaged, "wordd30 ");
    flip(damaged, place);
    const named = `the store ${damaged} is damaged (rocksdb/${place.name} fails its checksum`;
    await expect(backup(damaged, to)).rejects.toThrow(named);
    await expect(restore(damaged, store)).rejects.toThrow(named);
    expect([readdirSync(to), readdirSync(store)]).toEqual([[], ["rocksdb"]]);
    expect(contentsOf(store)).toEqual(contentsOf(made.stopped));
  });

  it.each(["stopped", "killed"])(
    "that was %s and is read-only can be searched and exported, and stays as it is",
    async (how) => {
      const store = copyOf(made[how]);
      const before = contentsOf(store);
      chmodSync(join(store, "rocksdb"), 0o500);
      const archive = await daemonArchive(store);
      expect(await exported(archive)).toEqual(made.documents);
      expect(idsOf(await archive.search({ query: "wordlast0", limit: 1 }))).toEqual(["last0"]);
      expect(await archive.recall({ locator: made.receipts[0].locator })).toMatchObject({ status: "resolved" });
      await expect(archive.put([doc("new", "text")])).rejects.toMatchObject({ reason: "read-only" });
      await expect(archive.forget({ documents: ["d1"] })).rejects.toMatchObject({ reason: "read-only" });
      for (const change of [archive.compact, archive.reindex])
        await expect(change()).rejects.toMatchObject({ reason: "read-only" });
      await archive.close();
      expect([readdirSync(store), contentsOf(store)]).toEqual([["rocksdb"], before]);
      chmodSync(join(store, "rocksdb"), 0o700);
    },
  );
});

describe("restore", () => {
  it("replaces a running store, and keeps what that held", async () => {
    const store = nestedStore();
    const archive = await daemonArchive(store);
    await archive.put([doc("later", "only here")]);
    const { documents, replaced } = await restore(made.stopped, store);
    expect(documents).toBe(made.documents.length);
    expect(await exported(archive)).toEqual(made.documents);
    expect(await exported(await localArchive(replaced))).toEqual([doc("later", "only here")]);
    await stop(store);
  });

  it("replaces a damaged store and fills a new one, but not one that a program has open", async () => {
    const [damaged, fresh, open] = [nestedStore(), nestedStore(), nestedStore()];
    cpSync(made.stopped, damaged, { recursive: true });
    rmSync(inDatabase(damaged, "CURRENT"));
    expect(await restore(made.killed, damaged)).toMatchObject({
      replaced: expect.stringContaining(`${damaged}.replaced-`),
    });
    expect(await restore(made.killed, fresh)).toMatchObject({ replaced: null });
    for (const store of [damaged, fresh]) expect(await exported(await localArchive(store))).toEqual(made.documents);
    await localArchive(open);
    await expect(restore(made.killed, open)).rejects.toMatchObject({ reason: "locked" });
    expect((await recallgate(["restore", made.killed, "--store", open])).stderr).toContain("open in another process");
  });

  it("lets no locator name another text, also where the folder was copied by hand", async () => {
    const store = copyOf(made.stopped);
    const archive = await localArchive(store);
    const [before] = await archive.put([doc("before", "in the copy")]);
    const copy = copyOf(store);
    const [after] = await archive.put([doc("after", "not in the copy")]);
    const restored = await localArchive(copy);
    await restored.put([doc("other", "takes its place")]);
    const recalled = await Promise.all(
      [made.receipts[0], before, after].map(({ locator }) => restored.recall({ locator })),
    );
    expect(recalled.map(({ text }) => text)).toEqual([made.documents[0].text, "in the copy", null]);
  });
});

describe("the commands", () => {
  it("back up, verify, repair and restore, and import then reads again what the store lacks", async () => {
    const [store, folder] = [nestedStore(), tempFolder()];
    const run = (...args) => recallgate([...args, "--store", store], { cwd: folder });
    const imported = async () => (await run("import", "talks", "--json")).json();
    const talk = (name) =>
      writeFileSync(
        join(folder, "talks", `${name}.jsonl`),
        `${JSON.stringify(claude("user", `said in ${name}`, { sessionId: name }))}\n`,
      );
    mkdirSync(join(folder, "talks"));
    talk("first");
    await imported();
    expect((await run("backup", "copy", "--json")).json()).toMatchObject({ documents: 1 });
    talk("second");
    expect(await imported()).toMatchObject({ documents: 1, unchanged: 1 });

    expect((await run("restore", "copy")).stdout).toContain("Restored 1 document version");
    expect(await imported()).toMatchObject({ documents: 1, duplicates: 1 });
    for (const name of readdirSync(join(store, "transcripts")).filter((one) => one !== "generation")) {
      const path = join(store, "transcripts", name);
      writeFileSync(path, readFileSync(path, "utf8").replace("claude-code", "claude-cold"));
    }
    expect(await imported()).toMatchObject({ documents: 0, duplicates: 2 });
    await stop(store);
    await (await localArchive(store)).close();
    expect(await imported()).toMatchObject({ unchanged: 2 });

    rmSync(inDatabase(store, "CURRENT"));
    const verified = await run("verify", "--json");
    expect([verified.code, verified.json()]).toEqual([
      1,
      { sound: false, findings: [{ file: "rocksdb/CURRENT", cause: "is missing", derived: false }] },
    ]);
    expect((await run("repair", "--to", "saved", "--json")).json()).toMatchObject({ documents: 2, lost: [] });
    expect(await recallgate(["verify", "--store", join(folder, "saved")])).toMatchObject({
      code: 0,
      stdout: "The store is sound. It holds 2 document versions.\n",
    });
  });
});
