import plainFs, { readdirSync, readFileSync } from "node:fs";
import fs from "node:fs/promises";
import { basename, join } from "node:path";
import { Effect } from "effect";
import { afterEach, describe, expect, it, vi } from "vitest";
import { runDaemon } from "../../../archive/daemon/daemon.js";
import { daemonArchive, doc, exported, localArchive, tempStore } from "../../support/archive.js";
import { tempFolder } from "../../support/files.js";

afterEach(() => vi.restoreAllMocks());

/** Routes every real sync of a file or folder through `around`, and calls `before` ahead of each that blocks. */
const watchSyncs = (around, before = () => {}) => {
  const syncJournal = plainFs.fdatasyncSync;
  vi.spyOn(plainFs, "fdatasyncSync").mockImplementation((fd) => {
    before(fd);
    syncJournal(fd);
  });
  const open = fs.open;
  vi.spyOn(fs, "open").mockImplementation(async (path, ...rest) => {
    const handle = await open(path, ...rest);
    for (const method of ["sync", "datasync"]) {
      const sync = handle[method].bind(handle);
      handle[method] = () => around(String(path), handle, sync);
    }
    return handle;
  });
};

const beforeEverySync = (act) =>
  watchSyncs(async (_path, _handle, sync) => {
    act();
    await sync();
  }, act);

const logsOf = (store) => readdirSync(join(store, "rocksdb")).filter((name) => name.endsWith(".log"));

describe("a write", () => {
  it("is acknowledged only after a sync that covers its bytes, also when the log rolls over", async () => {
    const store = tempFolder();
    /** For each log, how long it was when its last finished sync began. */
    const synced = new Map();
    const named = new Set();
    watchSyncs(async (path, handle, sync) => {
      const found = await handle.stat();
      const logs = found.isDirectory() && path.endsWith("rocksdb") ? logsOf(store) : [];
      await sync();
      // An acknowledgement that did not wait would now overtake the record of this sync.
      await new Promise((resolve) => setImmediate(resolve));
      synced.set(basename(path), found.size);
      for (const log of logs) named.add(log);
    });
    const archive = await localArchive(store);
    const seenIn = new Set();

    const write = async (id) => {
      await archive.put([doc(id, "text", { metadata: { bulk: "x".repeat(700_000), mark: `<${id}>` } })]);
      for (const log of logsOf(store)) {
        let content = Buffer.alloc(0);
        try {
          content = readFileSync(join(store, "rocksdb", log));
        } catch {
          // RocksDB has just moved it into synced tables.
        }
        const at = content.indexOf(`<${id}>`);
        if (at < 0) continue;
        seenIn.add(log);
        expect(synced.get(log), `${id} in ${log}`).toBeGreaterThan(at);
        expect(named, `the folder's entry for ${log}`).toContain(log);
      }
    };
    await Promise.all(
      [0, 1, 2].map(async (writer) => {
        for (let round = 0; round < 14; round++) await write(`${writer}.${round}`);
      }),
    );
    expect(seenIn.size).toBeGreaterThan(2);
  });

  it("that is small is acknowledged only after a sync of the journal that holds it", async () => {
    const store = tempFolder();
    let synced = Buffer.alloc(0);
    watchSyncs(
      (_path, _handle, sync) => sync(),
      (fd) => {
        const journal = join(store, "rocksdb", "JOURNAL");
        if (plainFs.fstatSync(fd).ino === plainFs.statSync(journal, { throwIfNoEntry: false })?.ino)
          synced = readFileSync(journal);
      },
    );
    const archive = await localArchive(store);
    for (const id of ["a", "b", "c"]) {
      await archive.put([doc(id, `<${id}>`)]);
      expect(synced.includes(`<${id}>`)).toBe(true);
    }
  });

  it("shares its sync with writes that wait at the same time", async () => {
    let syncs = 0;
    beforeEverySync(() => syncs++);
    const archive = await localArchive();
    syncs = 0;
    const receipts = await Promise.all(
      Array.from({ length: 400 }, (_, at) => archive.put([doc(`d${at % 200}`, "text")])),
    );
    expect(receipts.flat().filter(({ status }) => status === "stored")).toHaveLength(200);
    expect(syncs).toBeLessThan(20);
  });

  it.each([
    ["EIO: i/o error, fdatasync", "io", 1],
    ["ENOSPC: no space left on device, fdatasync", "disk-full", 300_000],
  ])(
    "fails with its sync (%s), which stops the daemon and loses nothing acknowledged",
    async (message, reason, bulk) => {
      const store = tempStore();
      let failing = false;
      beforeEverySync(() => {
        if (failing) throw new Error(message);
      });
      const ready = Effect.unsafeMakeLatch();
      const ended = Effect.runPromise(Effect.flip(runDaemon({ store, idleMs: 0, onReady: () => ready.open })));
      await Effect.runPromise(ready.await);
      const client = await daemonArchive(store, { start: false });
      await client.put([doc("kept", "acknowledged")]);

      failing = true;
      await expect(
        client.put([doc("doubtful", "not acknowledged", { metadata: { bulk: "x".repeat(bulk) } })]),
      ).rejects.toMatchObject({
        _tag: "StoreError",
        reason,
      });
      expect(await ended).toMatchObject({ _tag: "StoreError", reason });
      failing = false;
      await expect(client.status()).rejects.toMatchObject({ _tag: "DaemonError" });
      expect((await exported(await daemonArchive(store)))[0].id).toBe("kept");
    },
  );

  it("is not acknowledged as a duplicate of one whose sync failed", async () => {
    let failures = 0;
    beforeEverySync(() => {
      if (failures-- > 0) throw new Error("EIO");
    });
    const archive = await localArchive();
    failures = 1;
    await expect(archive.put([doc("a", "text")])).rejects.toThrow("EIO");
    await expect(archive.put([doc("a", "text")])).rejects.toThrow("EIO");
  });
});
