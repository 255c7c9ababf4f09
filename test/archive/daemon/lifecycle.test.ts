import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { Effect } from "effect";
import { describe, expect, it, vi } from "vitest";
import { stop } from "../../../api/promises.js";
import { addressOf } from "../../../archive/daemon/socket.js";
import { settingKey } from "../../../archive/store/keys.js";
import * as Rocks from "../../../archive/store/rocks.js";
import { daemonArchive, doc, idsOf, localArchive, tempStore } from "../../support/archive.js";
import { cliPath, recallgate } from "../../support/cli.js";
import { tempFile } from "../../support/files.js";
import { isRunning, processesNaming, untilEnded } from "../../support/processes.js";

describe.skipIf(process.platform === "win32")("the daemon", () => {
  it("is one for 20 clients that start at once, half of them killed, and is gone after the idle time", async () => {
    const store = tempStore();
    const env = { ...process.env, RECALLGATE_IDLE_SECONDS: "5" };
    const clients = Array.from({ length: 20 }, () =>
      spawn(process.execPath, [cliPath, "status", "--json", "--store", store], { env }),
    );
    const answers = clients.slice(10).map(async (client) => JSON.parse((await client.stdout.toArray()).join("")).pid);
    // By now some clients are in the middle of starting a daemon.
    await vi.waitFor(() => expect(existsSync(join(store, "daemon.log"))).toBe(true), { timeout: 60_000, interval: 5 });
    for (const client of clients.slice(0, 10)) client.kill("SIGKILL");
    expect(new Set(await Promise.all(answers)).size).toBe(1);
    await vi.waitFor(() => expect(processesNaming(store)).toEqual([]), { timeout: 60_000, interval: 200 });
    expect(existsSync(addressOf(store))).toBe(false);
    expect(readFileSync(join(store, "daemon.log"), "utf8")).toMatch(
      /^\S+ pid \d+ ended, because it had no call for 5 s\n$/,
    );
  });

  it("says in its log why it ended", async () => {
    const store = tempStore();
    const archive = await daemonArchive(store);
    for (const end of [() => stop(store), (pid) => process.kill(pid, "SIGTERM"), () => rmSync(addressOf(store))]) {
      const { pid } = await archive.status();
      await end(pid);
      await untilEnded(pid);
    }
    expect(readFileSync(join(store, "daemon.log"), "utf8").match(/because .*/g)).toEqual([
      "because it was asked to stop",
      "because it got SIGTERM",
      "because its socket or its store was removed",
    ]);
  });

  it("starts over a stale socket, and leaves alone a process whose pid lies about", async () => {
    const store = tempStore();
    const archive = await daemonArchive(store);
    await archive.put([doc("a", "survives")]);
    const { pid } = await archive.status();
    process.kill(pid, "SIGKILL");
    await untilEnded(pid);
    expect(statSync(addressOf(store)).isSocket()).toBe(true);

    const bystander = spawn(process.execPath, ["-e", "process.stdin.resume()"]);
    for (const name of ["daemon.pid", "run/daemon.pid"]) writeFileSync(join(store, name), String(bystander.pid));
    expect(await stop(store)).toBeUndefined();
    expect(idsOf(await archive.search({ query: "survives" }))).toEqual(["a"]);
    expect(isRunning(bystander.pid)).toBe(true);
    bystander.kill();
  });

  it.each(["store", "long-".repeat(30)])("listens only on a socket in a private folder (%#)", async (name) => {
    const store = join(tempStore(), name);
    const { pid } = await (await daemonArchive(store)).status();
    expect(statSync(addressOf(store)).isSocket()).toBe(true);
    expect(statSync(dirname(addressOf(store))).mode & 0o777).toBe(0o700);
    expect(statSync(store).mode & 0o777).toBe(0o700);
    expect(await stop(store)).toBe(pid);
    // The store is free as soon as `stop` returns.
    await (await localArchive(store)).close();
  });

  it("ends when its store is removed", async () => {
    const store = tempStore();
    const { pid } = await (await daemonArchive(store)).status();
    rmSync(store, { recursive: true, maxRetries: 5 });
    await untilEnded(pid);
  });

  it("runs in the foreground, refuses a second owner, and ends cleanly on SIGTERM", async () => {
    const store = tempStore();
    const daemon = spawn(process.execPath, [cliPath, "daemon", "--store", store]);
    await once(daemon.stderr, "data");
    expect((await (await daemonArchive(store)).status()).pid).toBe(daemon.pid);
    expect(await recallgate(["daemon", "--store", store])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("open in another process"),
    });
    await expect(localArchive(store)).rejects.toMatchObject({ reason: "locked" });
    daemon.kill("SIGTERM");
    await once(daemon, "exit");
    expect(existsSync(addressOf(store))).toBe(false);
  });

  it.each(["rocksdb-native", "lz4-napi"])("says so in status and search when %s cannot load", async (name) => {
    const hooks = tempFile(
      "hooks.mjs",
      `export const resolve = (id, context, next) => { if (id === "${name}") throw new Error("wrong ELF class"); return next(id, context); };`,
    );
    const register = tempFile(
      "register.mjs",
      `import { register } from "node:module"; register("${pathToFileURL(hooks)}");`,
    );
    const env = { NODE_OPTIONS: `--import=${pathToFileURL(register)}`, RECALLGATE_STORE: tempStore() };
    for (const { code, stderr } of await Promise.all([
      recallgate(["status"], { env }),
      recallgate(["search", "x"], { env }),
    ])) {
      expect([code, stderr]).toEqual([1, expect.stringMatching(/native module does not load.*wrong ELF class\)\n$/)]);
    }
  });

  it("refuses a store of a newer format, and a path that is a file", async () => {
    const store = tempStore();
    await Effect.flatMap(Rocks.Rocks, ({ records }) =>
      records.write([[settingKey("identity"), Buffer.from('{"format":99}')]]),
    ).pipe(Effect.provide(Rocks.layer(store)), Effect.runPromise);
    await expect((await daemonArchive(store)).status()).rejects.toMatchObject({
      _tag: "StoreError",
      reason: "newer-format",
    });
    await expect((await daemonArchive(tempFile("notes.txt", "mine"))).status()).rejects.toMatchObject({
      reason: "not-a-store",
    });
  });
});
