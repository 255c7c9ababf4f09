import { once } from "node:events";
import { createServer, type Socket } from "node:net";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { Effect, Exit, Scope } from "effect";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { daemonClient, launchDaemon, stopDaemon } from "../../../archive/daemon/client.js";
import { GREETING, openConnection } from "../../../archive/daemon/connection.js";
import { addressOf, encodeFrame, framesOf, makeFolder, writeFrame } from "../../../archive/daemon/socket.js";
import { daemonArchive, tempStore } from "../../support/archive.js";
import { tempFile } from "../../support/files.js";

const PATIENCE_MS = 400;
const UNRESPONSIVE = { _tag: "DaemonError", reason: "unresponsive" };

const failureOf = (effect) => Effect.runPromise(Effect.flip(effect));

const clientOf = async (store: string, patienceMs = PATIENCE_MS) => {
  const scope = Effect.runSync(Scope.make());
  onTestFinished(() => Effect.runPromise(Scope.close(scope, Exit.void)));
  return Effect.runPromise(Scope.extend(daemonClient({ store, start: true, idleMs: 1000, patienceMs }), scope));
};

/** Stands in for a daemon. It reads a socket's next call only when `serve` has ended. */
const standIn = async (serve) => {
  const store = tempStore();
  const sockets: Socket[] = [];
  const server = createServer(async (socket) => {
    sockets.push(socket.on("error", () => {}));
    try {
      for await (const { message } of framesOf(socket)) {
        const reply = (result) =>
          new Promise((sent) => writeFrame(socket, encodeFrame({ id: message.id, result }), sent));
        await serve(message.method, reply, socket);
      }
    } catch {
      socket.destroy();
    }
  });
  makeFolder(addressOf(store));
  await once(server.listen(addressOf(store)), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return { store, server, sockets };
};

const resultOf = async (store: string, method: string) => {
  const connection = await Effect.runPromise(openConnection(store, undefined, PATIENCE_MS));
  onTestFinished(() => connection.close());
  return (await Effect.runPromise(connection.call(method, null))).result;
};

describe.skipIf(process.platform === "win32")("a suspended daemon", () => {
  it("fails calls after the greeting and before it, and stop, and serves again once it is continued", async () => {
    const store = tempStore();
    const { pid } = await (await daemonArchive(store)).status();
    const call = await clientOf(store, 2000);
    const status = () => Effect.runPromise(Effect.map(call("status", null), ({ result }) => result.pid));
    await vi.waitFor(async () => expect(await status()).toBe(pid), 60_000);

    process.kill(pid, "SIGSTOP");
    const errors = await Promise.all([
      failureOf(call("status", null)),
      failureOf((await clientOf(store))("status", null)),
      failureOf(stopDaemon(store, PATIENCE_MS)),
    ]).finally(() => process.kill(pid, "SIGCONT"));
    expect(errors).toMatchObject([UNRESPONSIVE, UNRESPONSIVE, UNRESPONSIVE]);
    expect(errors[0].message).toContain(`process ${pid}`);
    await vi.waitFor(async () => expect(await status()).toBe(pid), 60_000);
  });

  const launchedAfter = (code: string) => {
    vi.stubEnv("NODE_OPTIONS", `--import=${pathToFileURL(tempFile("first.mjs", code))}`);
    onTestFinished(() => void vi.unstubAllEnvs());
    return tempStore();
  };

  it("fails the launch, naming its process", async () => {
    const error = await failureOf(
      launchDaemon(launchedAfter('process.kill(process.pid, "SIGSTOP")'), 1000, PATIENCE_MS),
    );
    expect(error).toMatchObject(UNRESPONSIVE);
    process.kill(Number(/process (\d+)/.exec(error.detail)[1]), "SIGKILL");
  });

  it("is not mistaken for one that is slow to open its store", async () => {
    const store = launchedAfter("Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1500)");
    await Effect.runPromise(launchDaemon(store, 60_000, 1000));
    expect(await Effect.runPromise(stopDaemon(store))).toBeGreaterThan(0);
  });
});

it("waits for a long call, also while the daemon reads no more from that socket", async () => {
  const { store } = await standIn((method, reply) =>
    method === "hello" ? reply(GREETING) : setTimeout(2 * PATIENCE_MS, "done").then(reply),
  );
  expect(await resultOf(store, "compact")).toBe("done");
});

it("does not count the time in which the client itself was blocked", async () => {
  const { store } = await standIn(async (method, reply) => {
    if (method === "hello") return;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2 * PATIENCE_MS);
    await reply(await setTimeout(1, "done"));
  });
  expect(await resultOf(store, "status")).toBe("done");
});

it("waits for a daemon that is slow to stop, and not for one that falls silent then", async () => {
  const slow = await standIn((method, reply, socket) => {
    if (method === "stop") slow.server.close() && setTimeout(2 * PATIENCE_MS).then(() => socket.destroy());
    return reply(GREETING);
  });
  expect(await Effect.runPromise(stopDaemon(slow.store, PATIENCE_MS))).toBe(process.pid);

  let isStopping = false;
  const silent = await standIn(async (method, reply) => {
    if (!isStopping) await reply(GREETING);
    isStopping ||= method === "stop";
  });
  expect(await failureOf(stopDaemon(silent.store, PATIENCE_MS))).toMatchObject(UNRESPONSIVE);
});

it("fails the calls that wait for one greeting together", async () => {
  const { store, sockets } = await standIn(() => {});
  const call = await clientOf(store);
  const errors = await Promise.all(Array.from({ length: 10 }, () => failureOf(call("status", null))));
  expect(errors).toMatchObject(Array(10).fill(UNRESPONSIVE));
  // The connection and its probe.
  expect(sockets.length).toBeLessThanOrEqual(2);
});
