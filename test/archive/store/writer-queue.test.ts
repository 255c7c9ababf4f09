import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Effect, Fiber } from "effect";
import { expect, onTestFinished, test } from "vitest";
import * as Parts from "../../../archive/parts.js";
import { prepare } from "../../../archive/store/commit-plan.js";
import { toBody } from "../../../archive/store/record.js";
import { Writer } from "../../../archive/store/writer.js";

const prepared = (id) =>
  prepare({ id, project: "p", session: "s", kind: "message", createdAt: 1 }, toBody(Buffer.from(id)).body, []);

test("a full queue keeps callers waiting in order, and holds nothing of those that gave up", async () => {
  const folder = mkdtempSync(join(tmpdir(), "writer-queue-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const sequences = await Effect.gen(function* () {
    const writer = yield* Writer;
    const start = (name, count) =>
      Effect.forEach(Array(count).keys(), (at) =>
        Effect.zipLeft(Effect.fork(writer.put([prepared(`${name}-${at}`)])), Effect.yieldNow()),
      );
    const staying = yield* writer.exclusively(() =>
      Effect.gen(function* () {
        const [first, leaving, last] = yield* Effect.all([start("first", 300), start("gone", 100), start("last", 300)]);
        yield* Fiber.interruptAll(leaving);
        return [...first, ...last];
      }),
    );
    return (yield* Effect.forEach(staying, Fiber.join)).map(([{ sequence }]) => sequence);
  }).pipe(Effect.provide(Parts.layer(join(folder, "store"))), Effect.runPromise);
  expect(sequences).toEqual(Array.from({ length: 600 }, (_, at) => at + 1));
});
