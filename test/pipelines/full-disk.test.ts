import { execFileSync, spawnSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Effect } from "effect";
import { expect, it, type TestContext } from "vitest";
import { attemptCase } from "../../stages/harness/cases.js";
import { whileDiskHasRoom } from "../../stages/harness/full-disk.js";
import { recallgate } from "../support/cli.js";
import { tempFolder } from "../support/files.js";
import { suiteFile } from "../support/suites.js";

const smallDisk = ({ skip, onTestFinished }: TestContext, size: string) => {
  const disk = tempFolder();
  // Mounting needs Linux and root.
  skip(
    spawnSync("mount", ["-t", "tmpfs", "-o", `size=${size}`, "tmpfs", disk]).status !== 0,
    "cannot mount a small disk",
  );
  onTestFinished(() => void execFileSync("umount", ["--lazy", disk]));
  return disk;
};

it("ends a run on a full disk with exit 1, and resumes it with room, whatever PORT and the like hold", async (test) => {
  const disk = smallDisk(test, "4k");
  const args = ["eval", "--dataset", suiteFile({ size: 3 }), "--out", join(disk, "out"), "--run-id", "r", "--json"];
  const env = { PORT: "abc", HOST: "", LISTEN_PORT: "x", SHARDS_PER_GROUP: "many", ENTITY_MAILBOX_CAPACITY: "0" };
  const runWith = (size: string) => {
    execFileSync("mount", ["-o", `remount,size=${size}`, disk]);
    return recallgate(args, { env });
  };
  // The first write to fail is that of the plan, then the engine's, then the store's.
  for (const size of ["4k", "200k", "700k"]) {
    const { code, stderr } = await runWith(size);
    expect([size, code, stderr]).toEqual([
      size,
      1,
      expect.stringContaining(`the disk of ${join(disk, "out")} is full`),
    ]);
  }
  const { code, stderr, json } = await runWith("200m");
  expect(code, stderr).toBe(0);
  const whole = { cases: 3, errors: 0, metrics: { mrr: 1 } };
  expect(json().backends).toMatchObject({ archive: whole, sqlite: whole });
});

it("fails a stage whose case meets the full disk, where another error is that case's outcome", async (test) => {
  const disk = smallDisk(test, "256k");
  const ballast = join(disk, "ballast");
  const overflow = Effect.ensuring(
    Effect.sync(() => writeFileSync(ballast, Buffer.alloc(2 ** 20))),
    Effect.sync(() => rmSync(ballast)),
  );
  const guarded = whileDiskHasRoom([disk]);
  await expect(Effect.runPromise(guarded(attemptCase(overflow, false)))).rejects.toThrow(`${disk} is full`);
  expect(await Effect.runPromise(guarded(attemptCase(Effect.fail("no"), false)))).toMatchObject({
    error: "backend error",
  });

  writeFileSync(ballast, Buffer.alloc(256 * 1024));
  await expect(Effect.runPromise(guarded(Effect.never))).rejects.toThrow(`${disk} is full`);
});
