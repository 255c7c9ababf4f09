import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { Effect } from "effect";
import { expect, it, vi } from "vitest";
import { localEvidence } from "../../../release/local-evidence.js";
import { cliPath, recallgate } from "../../support/cli.js";
import { tempFolder } from "../../support/files.js";
import { run } from "../../support/repositories.js";

it("leaves nothing but the aggregates", async () => {
  const [cwd, TMPDIR] = [tempFolder(), tempFolder()];
  const { code, stderr } = await recallgate(
    ["local-evidence", "quick", "--scale", "tiny", "--only", "archive.idempotent"],
    {
      cwd,
      env: { TMPDIR },
    },
  );
  expect(code, stderr).toBe(0);
  expect([readdirSync(cwd), readdirSync(TMPDIR)]).toEqual([["evaluation-results.md"], []]);
  const text = readFileSync(join(cwd, "evaluation-results.md"), "utf8");
  expect(text).toContain("| `archive.idempotent-retry` | pass | archive |");
  expect(text).toMatch(/Threshold version \| [\d.]+ \|/);
  expect(text).not.toMatch(/[/\\]/);
});

it("works in a private folder, which goes when the run fails", async () => {
  let [folder, mode] = ["", 0];
  const failing = (out: string) => {
    [folder, mode] = [out, statSync(out).mode & 0o777];
    return Effect.fail(new Error("a stage failed"));
  };
  await expect(run(localEvidence(failing))).rejects.toThrow("a stage failed");
  expect([mode, statSync(folder, { throwIfNoEntry: false })]).toEqual([0o700, undefined]);
});

it.each(["SIGTERM", "SIGHUP"])("deletes the folder on %s", async (signal) => {
  const [cwd, TMPDIR] = [tempFolder(), tempFolder()];
  const child = spawn(process.execPath, [cliPath, "local-evidence", "quick", "--scale", "tiny"], {
    cwd,
    env: { ...process.env, TMPDIR },
    stdio: "ignore",
  });
  const closed = once(child, "close");
  await vi.waitFor(() => expect(readdirSync(TMPDIR, { recursive: true }).join()).toContain(".jsonl"), 60_000);
  child.kill(signal);
  expect([(await closed)[0], readdirSync(cwd), readdirSync(TMPDIR)]).toEqual([130, [], []]);
});
