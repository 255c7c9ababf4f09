import { execFileSync, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { connect, stop } from "../../../api/promises.js";
import { doc, exported } from "../../support/archive.js";
import { recallgate } from "../../support/cli.js";
import { tempFolder } from "../../support/files.js";
import { processesNaming } from "../../support/processes.js";

it("says that the disk is full, and loses nothing that it acknowledged", async ({ skip, onTestFinished }) => {
  const disk = tempFolder();
  // Mounting needs Linux and root.
  skip(spawnSync("mount", ["-t", "tmpfs", "-o", "size=80m", "tmpfs", disk]).status !== 0, "cannot mount a small disk");
  const store = join(disk, "store");
  onTestFinished(async () => {
    await stop(store);
    execFileSync("umount", ["--lazy", disk]);
  });
  writeFileSync(join(disk, "ballast"), Buffer.alloc(74 * 2 ** 20));

  const archive = await connect({ store });
  const acknowledged = [];
  const fill = async () => {
    for (;;) {
      const next = doc(`d${acknowledged.length}`, randomBytes(60_000).toString("base64"));
      await archive.put([next]);
      acknowledged.push(next);
    }
  };
  await expect(fill()).rejects.toMatchObject({ reason: "disk-full" });
  expect(acknowledged.length).toBeGreaterThan(5);
  await vi.waitFor(() => expect(processesNaming(store)).toEqual([]), 60_000);
  for (const args of [["status"], ["search", "x"]]) {
    expect((await recallgate([...args, "--store", store])).stderr).toContain("full disk");
  }

  rmSync(join(disk, "ballast"));
  await stop(store);
  expect((await exported(archive)).slice(0, acknowledged.length)).toEqual(acknowledged);
  await archive.close();
});
