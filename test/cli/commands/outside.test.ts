import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { Effect } from "effect";
import { describe, expect, it, vi } from "vitest";
import { git } from "../../../compiler/repository/git.js";
import { commitFiles, makeRepository } from "../../../corpus-gen/repositories.js";
import { pidsIn, unruly } from "../../backends/command/unruly.js";
import { cliPath, recallgate } from "../../support/cli.js";
import { jsonLines } from "../../support/datasets.js";
import { tempFile, tempFolder } from "../../support/files.js";
import { untilEnded } from "../../support/processes.js";
import { suiteFile, suiteLines } from "../../support/suites.js";

/** A suite whose every query should find d0, in the session s. */
const asking = (...queries: string[]) => {
  const [header, document, question] = suiteLines({ size: 1 }).map((line) => JSON.parse(line));
  const cases = queries.map((query, at) => ({ ...question, id: `c${at}`, query, goldSessions: ["s"] }));
  return tempFile("suite.jsonl", jsonLines([header, document, ...cases]));
};

describe.skipIf(process.platform === "win32")("an outside backend", () => {
  it("is configured once by init, and then runs in its configuration's folder", async () => {
    const cwd = tempFolder();
    const [script, config] = [join(cwd, "backend.py"), join(cwd, "recallgate.config.json")];
    copyFileSync("examples/backend.py", script);
    const init = ["init", "--backend", "cmd:python3 backend.py", "--dataset", suiteFile()];
    expect((await recallgate(init, { cwd })).code).toBe(0);
    const written = readFileSync(config, "utf8");
    expect([(await recallgate(["init"], { cwd })).code, readFileSync(config, "utf8")]).toEqual([2, written]);
    expect((await recallgate(["conform", "--config", config, "--json"])).json().conforms).toBe(true);
  });

  it("scores zero on the cases that it loses, and its arguments reach no file", async () => {
    const out = tempFolder();
    const [faulty, unloadable] = [unruly("hunter2"), unruly("put")].map((command) => `cmd:${command}`);
    const { code, json, stderr } = await recallgate([
      ...["eval", "--dataset", asking("crash", "zebra0x", "noise", "zebra0x"), "--out", out, "--json", "--keep-text"],
      ...["--backend", faulty, "--backend", unloadable],
    ]);
    expect(json().backends).toMatchObject({
      [faulty]: { cases: 4, errors: 2, metrics: { mrr: 0.5, "session-hit@1": 0.5 } },
      [unloadable]: { cases: 4, errors: 4, metrics: { mrr: 0 } },
    });
    const files = readdirSync(out, { recursive: true }).map((name) => join(out, name));
    const contents = files.filter((path) => statSync(path).isFile()).map((path) => readFileSync(path, "latin1"));
    expect([code, stderr]).toEqual([1, expect.stringMatching(/4 of 4 cases erred .*: crash: .*exited with code 3/)]);
    expect([stderr, ...files, ...contents].join()).not.toContain("hunter2");
  });

  it("is ended with all its children by SIGINT", async () => {
    const pids = tempFile("pids", "");
    const args = [
      "eval",
      "--dataset",
      asking("hang"),
      "--backend",
      `cmd:${unruly("none", pids)}`,
      "--out",
      tempFolder(),
    ];
    const child = spawn(process.execPath, [cliPath, ...args], { stdio: "ignore" });
    await vi.waitFor(() => expect(pidsIn(pids).length).toBeGreaterThan(1), { timeout: 60_000 });
    child.kill("SIGINT");
    expect((await once(child, "exit"))[0]).toBe(130);
    await Promise.all(pidsIn(pids).map(untilEnded));
  });

  it("is held to the hint and compiler gates that the protocol carries, and gets tasks at their commit", async () => {
    const repos = tempFolder();
    const repo = await Effect.runPromise(makeRepository(join(repos, "a/b"), { "old.py": "kettle", "other.py": "x" }));
    const commit = (await Effect.runPromise(git(repo, ["rev-parse", "HEAD"]))).trim();
    await Effect.runPromise(commitFiles(repo, { "old.py": null, "new.py": "kettle" }, "Rename"));
    const task = {
      instance_id: "t",
      repo: "a/b",
      base_commit: commit,
      problem_statement: "kettle",
      gold_files: ["old.py"],
    };
    const config = {
      backends: { mine: { command: unruly("twice") } },
      datasets: { tasks: { path: tempFile("tasks.jsonl", jsonLines([task])), repos } },
      required: ["hints.", "compiler.", "migration.parity"],
      gates: [{ dataset: "tasks", backend: "mine", metric: "file-hit@1", min: 1 }],
    };
    const path = tempFile("c.json", JSON.stringify(config));
    const { gates, results } = (
      await recallgate(["run", "quick", "--config", path, "--out", tempFolder(), "--json"])
    ).json();
    expect(new Set([...gates, ...results].map(({ backend }) => backend))).toEqual(new Set(["mine", "bm25"]));
    expect(results.filter(({ errors }) => errors > 0)).toEqual([]);
    expect(Object.fromEntries(gates.map(({ id, status }) => [id, status]))).toMatchObject({
      ...{ "hints.max-one": "fail", "hints.false-positives": "fail", "hints.marker-leakage": "pass" },
      ...{ "compiler.token-fit": "pass", "compiler.symbol-recall": "fail", "own.tasks.mine.file-hit@1.min": "pass" },
      ...{ "hints.tool-text-delimited": "not-measured", "migration.parity": "not-measured" },
      ...{ "compiler.provenance": "not-measured", "compiler.safety": "not-measured" },
    });
  });
});
