import { once } from "node:events";
import { createConnection, createServer } from "node:net";
import { describe, expect, it } from "vitest";
import { addressOf, encodeFrame, framesOf, makeFolder, writeFrame } from "../../../archive/daemon/socket.js";
import { LIMITS } from "../../../schemas/archive/limits.js";
import { PROTOCOL } from "../../../schemas/archive/protocol.js";
import { daemonArchive, doc, idsOf, tempStore } from "../../support/archive.js";

const header = (json, bytes) => Buffer.from(Uint32Array.of(json, bytes).buffer).swap32();

const rawClient = async (store) => {
  const socket = createConnection(addressOf(store)).on("error", () => {});
  await once(socket, "connect");
  return socket;
};
const sendFrame = (socket, frame) => new Promise((resolve) => writeFrame(socket, frame, resolve));
const closed = (socket) => new Promise((resolve) => socket.resume().on("close", resolve));

/** Stands in for a daemon of another version, which serves `hello` and `stop`. */
const otherVersion = async (store, hello) => {
  const calls = [];
  const server = createServer(async (socket) => {
    for await (const { message } of framesOf(socket.on("error", () => {}))) {
      const { id, method } = message;
      calls.push(method);
      await sendFrame(socket, encodeFrame({ id, result: method === "hello" ? { ...hello, pid: process.pid } : null }));
      if (method === "stop") return server.close() && socket.destroy();
    }
  });
  makeFolder(addressOf(store));
  await once(server.listen(addressOf(store)), "listening");
  return { calls, close: () => server.close() };
};

describe("the daemon's socket", () => {
  it("ends only the connection that sends a malformed or oversized frame", async () => {
    const store = tempStore();
    const { pid } = await (await daemonArchive(store)).status();
    const steady = await daemonArchive(store, { start: false });
    await steady.put([doc("a", "intact")]);
    const bad = [
      header(LIMITS.frameBytes + 1, 0),
      header(2, LIMITS.frameBytes - 1),
      header(0xffffffff, 0xffffffff),
      header(0, 0),
      Buffer.concat([header(5, 0), Buffer.from("{oops")]),
      Buffer.concat(encodeFrame([1, 2])),
      Buffer.concat(encodeFrame({ method: "status" })),
      Buffer.from("GET / HTTP/1.1\r\n\r\n"),
    ];
    for (const bytes of bad) {
      const socket = await rawClient(store);
      socket.write(bytes);
      await closed(socket);
    }
    // More than the daemon's whole allowance of memory for frames, each cut off half way.
    for (let round = 0; round < 4; round++) {
      await closed((await rawClient(store)).end(Buffer.concat([header(2, 15_000_000), Buffer.alloc(100_000)])));
    }
    await steady.put([doc("large", " ".repeat(LIMITS.textBytes))]);
    expect(idsOf(await steady.search({ query: "intact" }))).toEqual(["a"]);
    expect((await steady.status()).pid).toBe(pid);
  });

  it("answers an unknown call or a bad request with an error, also when it comes byte by byte", async () => {
    const store = tempStore();
    await (await daemonArchive(store)).status();
    const socket = await rawClient(store);
    const replies = framesOf(socket);
    const ask = async (method, request) => {
      for (const byte of Buffer.concat(encodeFrame({ id: 7, method, request })))
        await sendFrame(socket, [Uint8Array.of(byte)]);
      return (await replies.next()).value.message;
    };
    expect(await ask("constructor", null)).toMatchObject({ id: 7, error: { _tag: "InputError" } });
    expect(await ask("search", { query: 1 })).toMatchObject({ error: { _tag: "InputError", field: "query" } });
    expect(await ask("status", null)).toMatchObject({ result: { documents: 0 } });
    socket.destroy();
  });

  it("stops reading from a client that never reads its answers, and serves the others", async () => {
    const store = tempStore();
    const archive = await daemonArchive(store);
    const [{ locator }] = await archive.put([doc("big", " ".repeat(200_000))]);
    const socket = await rawClient(store);
    const recalls = Array.from({ length: 200 }, (_, id) => encodeFrame({ id, method: "recall", request: { locator } }));
    const { text: _, ...fields } = doc("behind the flood", "");
    socket.write(
      Buffer.concat([...recalls.flat(), ...encodeFrame({ id: 0, method: "put", request: [{ fields, size: 0 }] })]),
    );
    await once(socket, "readable");
    for (let round = 0; round < 30; round++) await archive.put([doc(`other ${round}`, "served")]);
    expect((await archive.status()).documents).toBe(31);

    const replies = framesOf(socket);
    for (let reply = 0; reply <= recalls.length; reply++) expect((await replies.next()).done).toBe(false);
    expect((await archive.status()).documents).toBe(32);
    socket.destroy();
  });
});

describe("the version handshake", () => {
  it.each([
    { protocol: PROTOCOL - 1, version: "0.0.1" },
    { protocol: PROTOCOL, version: "0.0.9" },
  ])("replaces an older daemon (%j)", async (hello) => {
    const store = tempStore();
    const older = await otherVersion(store, hello);
    expect((await (await daemonArchive(store)).status()).pid).not.toBe(process.pid);
    expect(older.calls).toEqual(["hello", "stop"]);
  });

  it("leaves a newer daemon running, and says what to do", async () => {
    const store = tempStore();
    const newer = await otherVersion(store, { protocol: PROTOCOL + 1, version: "99.0.0" });
    await expect((await daemonArchive(store)).status()).rejects.toThrow(/upgrade recallgate.*99\.0\.0/);
    expect(newer.calls).toEqual(["hello"]);
    newer.close();
  });
});
