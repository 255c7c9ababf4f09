import fs, { appendFileSync, cpSync, mkdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, it, vi } from "vitest";
import { repair, verify } from "../../../api/promises.js";
import { framed, recordsOf } from "../../../archive/store/files/log.js";
import { HeldFile } from "../../../archive/store/files/snapshot.js";
import { damageInTable, entriesOf } from "../../../archive/store/files/table.js";
import { readTestimony } from "../../../archive/store/witness.js";
import { doc, exported, idsOf, localArchive } from "../../support/archive.js";
import {
  contentsOf,
  copyOf,
  edit,
  fileNames,
  flip,
  inDatabase,
  noise,
  notes,
  placeOf,
  sizeOf,
  storesAfter,
} from "../../support/damage.js";
import { tempFolder } from "../../support/files.js";

afterEach(() => vi.restoreAllMocks());

// The first call goes to the log, and the others to the journal.
const made = await storesAfter([...notes(600), ...notes(3, 6000, "long")], notes(1, 120, "a"), notes(1, 120, "b"));

const the = (store, pattern) => fileNames(store, pattern).at(-1);
const cutAt = (store, { name, at }) => truncateSync(inDatabase(store, name), at);
const remove = (store, { name }) => rmSync(inDatabase(store, name));
const zero = (store, { name, at }) => edit(store, name, (bytes) => bytes.fill(0, at, Math.min(bytes.length, at + 600)));
const middleOf = (store, name) => ({ name, at: sizeOf(store, name) >> 1 });

const PLACES = [
  ["stopped", "CURRENT", (store) => middleOf(store, "CURRENT")],
  ["stopped", "the manifest", (store) => middleOf(store, the(store, /^MANIFEST/))],
  ["stopped", "a table", (store) => placeOf(store, "wordd300 ")],
  ["stopped", "a blob file", (store) => placeOf(store, noise("long1", 20))],
  ["killed", "the log", (store) => placeOf(store, "wordd300 ")],
  ["killed", "the journal's last write", (store) => placeOf(store, "wordb0 ", /JOURNAL/)],
];

describe.each(PLACES)("in a store that was %s, %s", (how, _, locate) => {
  it.each([flip, cutAt, zero, remove].map((damage) => [damage.name, damage]))(
    "is named after %s, and no file changes",
    async (_, damage) => {
      const store = copyOf(made[how]);
      const place = locate(store);
      damage(store, place);
      const before = contentsOf(store);
      await expect(localArchive(store)).rejects.toMatchObject({
        reason: "corrupt",
        message: expect.stringMatching(new RegExp(`is damaged \\(rocksdb/${place.name} .+recallgate repair`)),
      });
      expect(await verify(store)).toMatchObject({
        sound: false,
        findings: [{ file: `rocksdb/${place.name}`, derived: false }],
      });
      expect(contentsOf(store)).toEqual(before);
    },
  );
});

const expectWhole = async (store, documents = made.documents) => {
  const archive = await localArchive(store);
  expect(await exported(archive)).toEqual(documents);
  expect(idsOf(await archive.search({ query: "wordd300", limit: 1, waitMs: 60_000 }))).toEqual(["d300"]);
  await archive.close();
  expect(await verify(store)).toEqual({ sound: true, findings: [], documents: documents.length });
};

describe("a torn last write is no damage", () => {
  it.each([[/\.log$/], [/^MANIFEST/]])("in %s", async (pattern) => {
    const store = copyOf(made.killed);
    const name = the(store, pattern);
    const torn = framed(Buffer.alloc(300, 7), sizeOf(store, name)).fill(0, 100, 200);
    appendFileSync(inDatabase(store, name), torn);
    expect(await verify(store)).toMatchObject({ sound: true });
    await expectWhole(store);
  });

  it("in a new store, whose first log is there and whose first manifest is still in force", async () => {
    const store = tempFolder();
    mkdirSync(join(store, "rocksdb"));
    // The tags and values of an edit with no log, 2 as the next file's number, and no sequence.
    const first = framed(Buffer.from([2, 0, 3, 2, 4, 0]), 0);
    const files = { CURRENT: "MANIFEST-000001\n", "MANIFEST-000001": first, "000004.log": "", "MANIFEST-000005": "" };
    for (const [name, bytes] of Object.entries(files)) writeFileSync(inDatabase(store, name), bytes);
    expect(await verify(store)).toEqual({ sound: true, findings: [], documents: 0 });
    const archive = await localArchive(store);
    await archive.put(notes(1));
    expect(await exported(archive)).toEqual(notes(1));
  });

  it("in the journal, where the witness has not heard of it", async () => {
    const store = tempFolder();
    const archive = await localArchive(store);
    await archive.put(notes(301));
    const witness = readFileSync(inDatabase(store, "WITNESS"));
    await archive.put([doc("torn", "half of this")]);
    const killed = copyOf(store);
    edit(killed, "WITNESS", () => witness);
    zero(killed, placeOf(killed, "of this", /JOURNAL/));
    await expectWhole(killed, notes(301));
  });
});

it.each([flip, cutAt, zero, remove].map((damage) => [damage.name, damage]))(
  "mends the index and the witness after %s",
  async (_, damage) => {
    const holdRecords = ["wordd300 ", noise("long1", 20)].map((text) => placeOf(made.stopped, text).name);
    const derived = fileNames(made.stopped, /\.(sst|blob)$|WITNESS/).filter((name) => !holdRecords.includes(name));
    expect(derived).toHaveLength(3);
    for (const name of derived) {
      const store = copyOf(made.stopped);
      damage(store, middleOf(store, name));
      const findings = name === "WITNESS" ? [] : [{ file: `rocksdb/${name}`, derived: true }];
      expect(await verify(store)).toMatchObject({ findings, documents: made.documents.length });
      await expectWhole(store);
    }
  },
);

describe("a store of format 1, which has no witness", () => {
  const kept = () => {
    const store = tempFolder();
    cpSync("fixtures/stores/format-1", store, { recursive: true });
    return store;
  };

  it("verifies", async () => expect(await verify(kept())).toEqual({ sound: true, findings: [], documents: 7 }));

  it("is named as damaged whichever byte of its log is altered", async () => {
    const store = kept();
    const name = the(store, /\.log$/);
    for (let at = 0; at < sizeOf(store, name); at++) {
      flip(store, { name, at });
      expect((await verify(store)).findings, `byte ${at}`).toMatchObject([{ file: `rocksdb/${name}` }]);
      flip(store, { name, at });
    }
  });

  it("is named as damaged wherever its manifest is cut, unless it is whole without the rest", async () => {
    const name = the(kept(), /^MANIFEST/);
    const { documents } = JSON.parse(readFileSync("fixtures/stores/format-1/contents.json", "utf8"));
    for (let at = 0; at < sizeOf(kept(), name); at += 47) {
      const store = kept();
      cutAt(store, { name, at });
      const outcome = await localArchive(store).then(exported, ({ reason }) => reason);
      if (outcome !== "corrupt") expect(outcome, `byte ${at}`).toEqual(documents);
    }
  });

  it("is named as damaged without its log", async () => {
    const store = kept();
    const name = the(store, /\.log$/);
    remove(store, { name });
    await expect(localArchive(store)).rejects.toThrow(`rocksdb/${name} is missing`);
  });
});

describe("damage that comes after the opening", () => {
  const opened = async () => {
    const store = copyOf(made.stopped);
    return { store, archive: await localArchive(store) };
  };

  it.each(["wordd300 ", noise("long1", 20)])(
    "is named when a read meets it, and the index outlives a reindex",
    async (text) => {
      const { store, archive } = await opened();
      const place = placeOf(store, text);
      flip(store, place);
      const named = { reason: "corrupt", message: expect.stringContaining(`rocksdb/${place.name} fails its checksum`) };
      await expect(exported(archive)).rejects.toMatchObject(named);
      await expect(archive.reindex()).rejects.toMatchObject(named);
      expect(idsOf(await archive.search({ query: "wordd7", limit: 1 }))).toEqual(["d7"]);
      await archive.close();
      expect(readTestimony(store).isSuspect).toBe(true);
      await expect(localArchive(store)).rejects.toMatchObject(named);
    },
  );

  it.each([
    ["search", (archive) => archive.search({ query: "wordd300" })],
    ["reindex", (archive) => archive.reindex()],
    ["compact", (archive) => archive.compact()],
  ])("to the index is mended by %s, while writes go on", async (_, meet) => {
    const { store, archive } = await opened();
    const name = fileNames(store, /\.blob$/).find((one) => one !== placeOf(store, noise("long1", 20)).name);
    truncateSync(inDatabase(store, name), 100);
    const more = notes(20, 120, "more");
    const writing = (async () => {
      for (const one of more) await archive.put([one]);
    })();
    await Promise.all([meet(archive), writing]);
    await archive.close();
    expect(fileNames(store)).not.toContain(name);
    await expectWhole(store, [...made.documents, ...more]);
  });
});

describe("the readers of RocksDB's files", () => {
  it("notice a flipped bit in any part of a table", () => {
    const store = copyOf(made.stopped);
    const { name } = placeOf(store, "wordd300 ");
    const size = sizeOf(store, name);
    const file = new HeldFile(join(store, "rocksdb"), name);
    expect(damageInTable(file)).toBeUndefined();
    const entries = [...entriesOf(file)].length;
    for (let at = 0; at < size; at += at < size - 4000 ? 4999 : at < size - 200 ? 41 : 1) {
      flip(store, { name, at });
      expect(damageInTable(file), `byte ${at} of ${size}`).toBeLessThanOrEqual(at);
      if (at > size - 60) expect([...entriesOf(file)]).toHaveLength(entries);
      flip(store, { name, at });
    }
    fs.closeSync(file.fd);
  });

  it.each([0, 1, 6, 7, 8, 12])("read a record that was framed with %i bytes left in a block", (room) => {
    const folder = tempFolder();
    const first = framed(Buffer.alloc(32 * 1024 - 7 - room, 1), 0);
    fs.writeFileSync(join(folder, "log"), Buffer.concat([first, framed(Buffer.from("second"), first.length)]));
    const file = new HeldFile(folder, "log");
    expect([...recordsOf(file)].at(-1)).toMatchObject({ bytes: Buffer.from("second"), isSound: true, end: file.size });
    fs.closeSync(file.fd);
  });

  it("take what the disk cannot read for damage", async () => {
    const store = copyOf(made.stopped);
    const { name, at } = placeOf(store, noise("long1", 20));
    const [read, { ino }] = [fs.readSync, fs.statSync(inDatabase(store, name))];
    vi.spyOn(fs, "readSync").mockImplementation((fd, bytes, offset, length, position) => {
      if (fs.fstatSync(fd).ino === ino && position <= at && at < position + length)
        throw Object.assign(new Error("EIO"), { code: "EIO" });
      return read(fd, bytes, offset, length, position);
    });
    expect(await repair(store, tempFolder())).toMatchObject({
      lost: [{ documentId: "long1" }],
      findings: [{ file: `rocksdb/${name}` }],
    });
  });
});
