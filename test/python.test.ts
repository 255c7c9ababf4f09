import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { Effect, Stream } from "effect";
import { expect, it, vi } from "vitest";
import { readConfig } from "../pipelines/plan/config.js";
import { conformance } from "../stages/harness/conformance.js";
import { specOf } from "./backends/command/unruly.js";
import { tempFile } from "./support/files.js";

const PYTHON = process.platform === "win32" ? "python" : "python3";
const hasPython = spawnSync(PYTHON, ["-c", "import sys; assert sys.version_info >= (3, 11)"]).status === 0;

it.skipIf(!hasPython)("the backend in the Python package's manual conforms", async () => {
  const [, example] = /```python\n(.*?)```/s.exec(readFileSync("docs/gate/backends.md", "utf8"));
  vi.stubEnv("PYTHONPATH", resolve("python"));
  const command = specOf(`${PYTHON} -B "${tempFile("overlap.py", example)}"`);
  const findings = [...(await Effect.runPromise(Stream.runCollect(conformance(command))))];
  vi.unstubAllEnvs();
  expect(findings.filter(({ status }) => status === "fail")).toEqual([]);
  expect(findings).toContainEqual(expect.objectContaining({ check: "keeps projects apart", status: "pass" }));
});

it("the peers' configuration names all four", async () => {
  const { backends } = await Effect.runPromise(readConfig("python/peers.config.json"));
  expect(Object.keys(backends)).toEqual(["tantivy", "bm25s", "chroma", "mem0"]);
});
