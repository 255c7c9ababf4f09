import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { resultsOf, writeResults } from "../../release/results.js";
import { validate } from "../../release/validate.js";
import { tempFolder } from "../support/files.js";
import { recallgate } from "../support/in-process.js";
import { gitIn, repository, run } from "../support/repositories.js";
import { suiteLines } from "../support/suites.js";

const hasPython = spawnSync("python3", ["--version"]).status === 0;

it.skipIf(!hasPython)("a release of the Python example passes, and its results say what was measured", async () => {
  const gate = { dataset: "faq", backend: "example" };
  const config = {
    backends: { example: { command: "python3 backend.py" } },
    datasets: { faq: { path: "faq.jsonl" }, other: { path: "faq.jsonl" } },
    gates: [
      { ...gate, metric: "recall@10", min: 0.9 },
      { ...gate, metric: "mrr", maxDrop: 0.01 },
      { ...gate, dataset: "other", metric: "mrr", min: 0.5 },
    ],
  };
  const cwd = await repository({
    "backend.py": readFileSync("examples/backend.py", "utf8"),
    "faq.jsonl": `${suiteLines().join("\n")}\n`,
    "recallgate.config.json": JSON.stringify(config),
  });
  const release = async (...flags: string[]) => {
    const folder = join(tempFolder(), "evidence");
    const env = { RECALLGATE_LEDGER: tempFolder() };
    return { folder, ...(await recallgate(["run", "release", "--evidence-dir", folder, ...flags], { cwd, env })) };
  };

  // A flag that drops a configured gate attests nothing. The run is still the next one's reference.
  const narrowed = await release("--dataset", "faq");
  expect([narrowed.code, narrowed.stderr]).toEqual([1, expect.stringContaining("the evidence is partial")]);

  const { code, stderr, folder } = await release();
  expect(code, stderr).toBe(0);
  const { run: stored, report } = await run(validate(folder));
  expect(report).toMatchObject({ status: "pass", findings: [], gaps: [] });
  const path = join(tempFolder(), "results.md");
  await run(writeResults(path, resultsOf(stored, report)));
  const page = readFileSync(path, "utf8");
  expect(page).toMatch(/\| `example` \| `1\.0 on SQLite [\d.]+` \|/);
  expect(page).toContain("| `faq` | `example` | `recall@10` | pass | 1 | ≥ 0.9 | 3 |");
  expect(page).toContain("| `faq` | `example` | `mrr` | pass | 1 | falls by at most 0.01 from 1 | 3 |");
  expect(page).toContain(gitIn(cwd, "rev-parse", "--short=12", "HEAD"));
  expect(page).not.toMatch(/[/\\]|zebra|backend\.py/);
});
