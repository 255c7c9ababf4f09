import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { stop } from "../../../api/promises.js";
import { daemonArchive, exported, tempStore } from "../../support/archive.js";
import { cliPath, recallgate } from "../../support/cli.js";
import { tempFile, tempFolder } from "../../support/files.js";
import { claude, claudeCall, claudeResult, githubToken, jsonLines, nextTime } from "../../support/transcripts.js";

test("finds the agents' folders, and then needs no daemon to see that nothing is new", async () => {
  const [home, codexHome, store] = [tempFolder(), tempFolder(), tempStore()];
  const run = (...flags: string[]) =>
    recallgate(["import", "--store", store, "--json", ...flags], { env: { HOME: home, CODEX_HOME: codexHome } });
  expect(await run()).toMatchObject({ code: 0, stderr: expect.stringContaining("No transcripts in") });

  const place = (folder: string, ...records: object[]) => {
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "one.jsonl"), jsonLines(...records));
  };
  const said = { timestamp: nextTime(), type: "message", role: "user", content: "hello" };
  place(join(home, ".claude/projects/-work-shop"), claude("user", "hello"));
  place(join(codexHome, "sessions/2026/01/01"), { type: "response_item", payload: said });
  place(join(home, ".pi/agent/sessions/--work--"), { type: "message", message: said });
  expect((await run()).json()).toMatchObject({ files: 3, documents: 3, duplicates: 0, skipped: [] });

  await stop(store);
  const again = (await run()).json();
  expect(again).toMatchObject({ files: 3, documents: 0, unchanged: 3 });
  expect((await run("--project", "through-the-command")).json()).toEqual(again);
  expect(await stop(store)).toBeUndefined();
});

test("keeps a token out of the store, its log and the report, unless told not to", async () => {
  const path = tempFile(
    "s1.jsonl",
    `${jsonLines(
      { ...claudeCall("t", "Bash", { command: `GH=${githubToken} deployShop` }), gitBranch: `fix/${githubToken}` },
      claudeResult("t", `rejected ${githubToken} yesterday`),
      { type: githubToken },
    )}{"broken ${githubToken}\n`,
  );
  const [store, open] = [tempStore(), tempStore()];
  const { stdout, stderr, json } = await recallgate(["import", path, "--store", store, "--json"]);
  await recallgate(["import", path, "--store", open, "--no-redact"]);
  const onDisk = (folder: string) =>
    readdirSync(folder, { recursive: true, encoding: "utf8" })
      .map((name) => join(folder, name))
      .filter((file) => statSync(file).isFile())
      .map((file) => readFileSync(file, "latin1"))
      .join("");

  expect(json()).toMatchObject({ documents: 2, redacted: 4 });
  expect(stdout + stderr + onDisk(store)).not.toContain(githubToken);
  expect(onDisk(open)).toContain(githubToken);
  expect(onDisk(join(open, "transcripts"))).not.toMatch(/ghp_|deployShop|shop/);
  const archive = await daemonArchive(store);
  expect((await archive.search({ query: "deployShop" })).hits[0].snippet).toContain("GH=[redacted:github] deployShop");
  expect((await archive.search({ query: githubToken })).hits).toEqual([]);
});

test("streams 600 MB in less than half that memory, and goes on after a kill", async () => {
  const [path, store] = [tempFile("s1.jsonl", ""), tempStore()];
  const image = JSON.stringify("QUJD".repeat(50_000));
  for (let at = 0; at < 3000; at++) {
    appendFileSync(
      path,
      jsonLines({ ...claudeResult(`t${at}`, `screenshot ${at}`), toolUseResult: "@" }).replace('"@"', image),
    );
  }
  expect(statSync(path).size).toBeGreaterThan(600e6);
  const archive = await daemonArchive(store);
  const killed = spawn(process.execPath, [cliPath, "import", path, "--store", store], { stdio: "ignore" });
  const closed = once(killed, "close");
  await vi.waitFor(async () => expect((await archive.status()).documents).toBeGreaterThan(200), {
    timeout: 60_000,
    interval: 20,
  });
  killed.kill("SIGKILL");
  await closed;

  const peak = tempFile("peak.cjs", 'process.on("exit", () => console.error("peak", process.resourceUsage().maxRSS))');
  const { json, stderr } = await recallgate(["import", path, "--store", store, "--json"], {
    env: { NODE_OPTIONS: `--require ${peak}` },
  });
  rmSync(path);
  expect(json().resumed).toBe(1);
  expect(json().records).toBeLessThan(3000);
  expect(Number(/peak (\d+)/.exec(stderr)[1]) * 1024).toBeLessThan(300e6);
  expect((await exported(archive)).map(({ text }) => text)).toEqual(
    Array.from({ length: 3000 }, (_, at) => `screenshot ${at}`),
  );
});
