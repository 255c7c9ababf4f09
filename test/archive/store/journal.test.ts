import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { FastCheck as fc } from "effect";
import RocksDB from "rocksdb-native";
import { expect, it } from "vitest";
import { Journal } from "../../../archive/store/journal.js";
import { Witness } from "../../../archive/store/witness.js";
import { tempFolder } from "../../support/files.js";

const KEYS = ["a", "b", "c", "d"].map((name) => Buffer.from(name));

const openJournal = (folder, db) =>
  Journal.open(folder, db, new Witness(folder, { run: 1, count: 0, logs: [], frame: 0, sequence: 0 }));

/** Real RocksDB, which remembers its batches and how many of them a sync has covered. */
const database = async (batches = []) => {
  const db = new RocksDB(tempFolder());
  await db.ready();
  const state = { batches: [], synced: 0, close: () => db.close() };
  state.get = (keys) => Promise.all(keys.map((key) => db.get(key)));
  state.write = async (changes) => {
    const batch = db.write({ autoDestroy: true });
    for (const [key, value] of changes) value ? batch.tryPut(key, value) : batch.tryDelete(key);
    await batch.flush();
    state.batches.push(changes);
  };
  state.sync = async () => {
    state.synced = state.batches.length;
  };
  for (const batch of batches) await state.write(batch);
  return state;
};

/** What a power cut leaves: the journal's file, and any of RocksDB's batches past the last sync, a bit for each. */
const afterPowerCut = async (folder, db, unsyncedKept, damage = (bytes) => bytes) => {
  const copy = tempFolder();
  if (existsSync(join(folder, "JOURNAL")))
    writeFileSync(join(copy, "JOURNAL"), damage(readFileSync(join(folder, "JOURNAL"))));
  const left = await database(db.batches.filter((_, at) => at < db.synced || (unsyncedKept >> (at - db.synced)) & 1));
  await openJournal(copy, left);
  expect(existsSync(join(copy, "JOURNAL"))).toBe(false);
  const values = await left.get(KEYS);
  await left.close();
  return values;
};

const shown = (values) => values.map((value) => value && `${value.length} of ${value[0]}`);

const change = fc.tuple(fc.nat(3), fc.option(fc.constantFrom(1, 500, 60_000, 60_000, 200_000)));
const step = fc.oneof(
  { weight: 12, arbitrary: fc.array(change, { minLength: 1, maxLength: 2 }) },
  { weight: 2, arbitrary: fc.constant("apply") },
);

it("shows every commit at once and after a power cut, through laps of its file and large commits between", async () => {
  const holds = async (steps, unsyncedKept) => {
    const [folder, db] = [tempFolder(), await database()];
    const journal = await openJournal(folder, db);
    const model = KEYS.map(() => null);
    for (const [at, one] of steps.entries()) {
      if (one === "apply") void journal.apply();
      else {
        const changes = one.map(([key, size]) => [key, size && Buffer.alloc(size, at)]);
        await journal.commit(changes.map(([key, value]) => [KEYS[key], value]));
        for (const [key, value] of changes) model[key] = value;
      }
      expect(shown(await journal.get(KEYS))).toEqual(shown(model));
    }
    expect(shown(await afterPowerCut(folder, db, unsyncedKept))).toEqual(shown(model));
    await journal.remove();
    expect(shown(await db.get(KEYS))).toEqual(shown(model));
    await db.close();
  };
  await fc.assert(fc.asyncProperty(fc.array(step, { minLength: 30, maxLength: 160, size: "max" }), fc.nat(15), holds), {
    seed: 8,
    numRuns: 8,
  });
});

it("keeps what it held before the file was written over, though no large commit has synced RocksDB", async () => {
  const [folder, db] = [tempFolder(), await database()];
  const journal = await openJournal(folder, db);
  await journal.commit([[KEYS[0], Buffer.from([7])]]);
  for (let at = 0; at < 30; at++) await journal.commit([[KEYS[1], Buffer.alloc(100_000, at)]]);
  expect(shown(await afterPowerCut(folder, db, 0))).toEqual(["1 of 7", "100000 of 29", null, null]);
  await journal.remove().then(db.close);
});

it("drops a torn last commit whole", async () => {
  const [folder, db] = [tempFolder(), await database()];
  const journal = await openJournal(folder, db);
  await journal.commit([[KEYS[0], Buffer.from("whole")]]);
  await journal.commit([
    [KEYS[1], Buffer.from("first half")],
    [KEYS[2], Buffer.from("second half")],
  ]);
  const torn = (bytes) => bytes.fill(0, bytes.indexOf("second half"));
  expect(await afterPowerCut(folder, db, 0, torn)).toEqual([Buffer.from("whole"), null, null, null]);
  await journal.remove().then(db.close);
});

it("applies a frame again whose batch was dropped while a later one was kept", async () => {
  const [folder, db] = [tempFolder(), await database()];
  const journal = await openJournal(folder, db);
  for (const at of [0, 1]) await journal.commit([[KEYS[at], Buffer.from([at])]]).then(() => journal.apply());
  expect(shown(await afterPowerCut(folder, db, 0b10))).toEqual(["1 of 0", "1 of 1", null, null]);
  await journal.remove().then(db.close);
});
