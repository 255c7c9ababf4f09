import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { afterAll, expect, it } from "vitest";
import { compile, connect, stop } from "../../api/index.js";
import { cliPath, recallgate } from "../support/cli.js";
import { tempFolder } from "../support/files.js";
import { recallgate as inProcess } from "../support/in-process.js";
import { commit, gitIn, repository, SHOP, write } from "../support/repositories.js";

const task = "The discount is missing from the total";
const store = join(tempFolder(), "store");
afterAll(() => stop(store));

it("compiles without a store, and makes none", async () => {
  const cwd = await repository(SHOP);
  const packet = (
    await recallgate(["compile", "-", "--budget", "500", "--history", "--json"], { cwd, input: task })
  ).json();
  expect(packet).toMatchObject({ tokens: { budget: 500, tokenizer: "o200k_base" }, cursor: null, warnings: [] });
  expect([packet.files[0].path, packet.symbols[0].name]).toEqual(["src/cart.ts", "total"]);
  expect(await compile({ repo: cwd, task, budget: 500 })).toEqual(packet);
  expect(existsSync(process.env.RECALLGATE_STORE)).toBe(false);
  expect(await recallgate(["compile", task, "--budget=-1"], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("whole number"),
  });
});

it("keeps memories in the archive, for the commands and for an agent alike", async () => {
  const cwd = await repository(SHOP);
  const cli = async (...args: string[]) => (await inProcess([...args, "--store", store, "--json"], { cwd })).json();
  const { id } = await cli(
    "memory",
    "add",
    "A discount is in cents",
    "--kind",
    "decision",
    "--evidence",
    "src/cart.ts#total",
    "--expires",
    "90d",
  );
  await cli("memory", "add", "The discount ends soon", "--expires", "2001-01-01");
  const archive = await connect({ store });
  await archive.put([
    { id: "m", project: cwd, session: "s", kind: "message", createdAt: 1, text: "We dropped the discount in May" },
  ]);
  await archive.close();

  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [cliPath, "mcp", "--no-import", "--store", store],
      cwd,
      env: process.env,
    }),
  );
  const call = (name: string, input: object) => client.callTool({ name, arguments: input });
  try {
    await call("memory_contradict", { id, reason: "It is a percentage" });
    expect((await call("memory_add", { text: "Totals are rounded", trust: "trusted" })).isError).toBe(true);
    await call("memory_add", { text: "Totals are rounded" });
    expect((await call("memory_list", {})).structuredContent.memories).toMatchObject([
      { id, status: "contradicted" },
      { withheld: "expired", text: null },
      { trust: "agent" },
    ]);
    const [{ text }] = (await call("compile", { task, history: true, budget: 1500 })).content;
    for (const part of [
      "Contradicted: It is a percentage",
      "Memories left out: 1 expired",
      "dropped the discount in May",
    ])
      expect(text).toContain(part);
    expect(text).toBe((await cli("compile", task, "--history", "--budget", "1500")).text);

    const note = (await call("remember", { text: "The discount is never negative" })).structuredContent;
    const found = (await call("search", { query: "totals discount negative rounded" })).content[0].text;
    const listed = JSON.stringify(await cli("memory", "list"));
    for (const said of [found, listed, (await call("compile", { task })).content[0].text])
      for (const part of ["never negative", "Totals are rounded"]) expect(said).toContain(part);
    await call("supersede", { locator: note.locator, text: "The discount may be zero" });
    expect((await call("memory_list", {})).content[0].text).not.toContain("never negative");

    const quoted = (at: number) => `export function total${at}() {\n${'\tdiscount("a", "b");\n'.repeat(30)}}\n`;
    await write(cwd, Object.fromEntries(Array.from({ length: 60 }, (_, at) => [`src/total${at}.ts`, quoted(at)])));
    for (const budget of [100, 1000, 8000]) {
      const { content, structuredContent } = await call("compile", { task, budget });
      expect(structuredContent.tokens).toMatchObject({ budget, used: countTokens(content[0].text) });
      expect(countTokens(JSON.stringify(structuredContent))).toSatisfy((used) => used <= budget && used > budget / 2);
    }
  } finally {
    await client.close();
  }
  await cli("forget", "--document", id);
  expect((await cli("memory", "list")).memories).toHaveLength(3);
});

it("mines tasks from commits and evaluates them, leaving the clone as it is", async () => {
  const repos = tempFolder();
  const repo = await repository(SHOP, join(repos, "acme", "shop"));
  await commit(repo, { "src/cart.ts": SHOP["src/cart.ts"].replace("- d", "+ d") }, `${task}\n\nSigned-off-by: x`);
  await commit(repo, { "README.md": "A better shop.\n" }, "Say more about the shop");
  await write(repo, { "src/cart.ts": "unfinished" });
  const [dataset, out] = [join(repos, "tasks.jsonl"), join(repos, "out")];
  expect((await recallgate(["mine", "repo", repo, "--output", dataset, "--json"])).json()).toMatchObject({ tasks: 1 });
  const mined = JSON.parse(readFileSync(dataset, "utf8"));
  expect(mined).toMatchObject({
    repo: "acme/shop",
    base_commit: gitIn(repo, "rev-parse", "HEAD~2"),
    problem_statement: task,
    gold_lines: { "src/cart.ts": [[5, 5]] },
  });

  const evaluate = (...flags: string[]) => inProcess(["eval", "--dataset", dataset, "--out", out, "--json", ...flags]);
  const { backends } = (await evaluate("--repos", repos, "--backend", "compiler")).json();
  expect(backends).toMatchObject({
    compiler: {
      cases: 1,
      errors: 0,
      metrics: { "file-hit@1": 1, "symbol-recall@8": 1, "token-fit": 1, "provenance-coverage": 1 },
    },
    bm25: { metrics: { "file-recall@5": 1 } },
  });
  expect(gitIn(repo, "status", "--porcelain")).toBe("M src/cart.ts");
  expect(await evaluate()).toMatchObject({ code: 2, stderr: expect.stringContaining("--repos") });
  writeFileSync(dataset, JSON.stringify({ ...mined, base_commit: "0".repeat(40) }));
  expect(await evaluate("--repos", repos)).toMatchObject({ code: 2, stderr: expect.stringContaining("has no commit") });
});
