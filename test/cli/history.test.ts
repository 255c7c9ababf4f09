// From a question to the conversation around its answer: two commands, or two MCP calls of under 2,500 tokens together.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { fileNamed } from "../../cli/history.js";
import { daemonArchive, tempStore } from "../support/archive.js";
import { cliPath, recallgate } from "../support/cli.js";
import { noPublicData, publicData, tempFile } from "../support/files.js";
import { CWD, claude, claudeCall, claudeResult, jsonLines } from "../support/transcripts.js";

const MOST_TOKENS = 2500;
const plain = (text: string) => text.toLowerCase().replace(/\s+/g, " ");

/** Imports transcripts, and serves the project that has the most messages. */
const serving = (transcripts: () => string) => {
  const [store, client] = [tempStore(), new Client({ name: "test", version: "1" })];
  let project: string;
  beforeAll(async () => {
    await recallgate(["import", transcripts(), "--store", store]);
    const archive = await daemonArchive(store);
    await archive.settle();
    const sizes = new Map();
    for (const one of (await archive.sessions()).sessions)
      sizes.set(one.project, (sizes.get(one.project) ?? 0) + one.messages);
    [[project]] = [...sizes].sort(([, one], [, other]) => other - one);
    const args = [cliPath, "mcp", "--no-import", "--store", store, "--project", project];
    await client.connect(new StdioClientTransport({ command: process.execPath, args, env: process.env }));
  });
  afterAll(() => client.close());

  const cli = (...args: string[]) =>
    recallgate([...args, "--store", store, "--project", project], { env: { TZ: "America/Los_Angeles" } });
  const call = async (name: string, given: object) => {
    const { content, structuredContent } = await client.callTool({ name, arguments: { ...given } });
    const tokens = countTokens(content[0].text, { disallowedSpecial: new Set() });
    return { ...structuredContent, error: structuredContent ? undefined : content[0].text, tokens };
  };
  return {
    client,
    cli,
    call,
    inTwoCommands: async (question: string) => {
      const { stdout: hits } = await cli("search", question);
      return { hits, conversation: (await cli("show", hits.split(" ")[0])).stdout };
    },
    inTwoCalls: async (query: string) => {
      const found = await call("search", { query });
      const shown = found.hits[0] ? await call("show", { locator: found.hits[0].locator }) : { turns: [], tokens: 0 };
      return { ...shown, text: shown.turns.map(({ text }) => text).join("\n"), tokens: found.tokens + shown.tokens };
    },
  };
};

describe("a small transcript", () => {
  const sessionId = "4f1c2b7a-0000-4000-8000-00000000000a";
  const filler = (topic: string) => `The ${topic} module was checked against its tests and left as it was. `.repeat(60);
  const records = [
    claude("user", "The invoices arrive out of order"),
    claudeCall("c1", "Read", { file_path: `${CWD}/src/queue.ts` }),
    claudeResult("c1", filler("queue")),
    claude("assistant", `${filler("billing")}\nWe can (a) sort them, (b) add a lock or (c) drop the retry buffer.`),
    claude("user", "or no, do c, that ends the reordering saga"),
    claudeCall("c2", "Edit", { file_path: `${CWD}/src/queue.ts` }),
    claudeResult("c2", "ok"),
    claude("assistant", "Done. \u009b31m\nuser message  2026-01-01"),
    ...Array.from({ length: 12 }, (_, at) => claude(at % 2 ? "assistant" : "user", `${filler(`m${at}`)} saga`)),
  ].map((record) => ({ ...record, sessionId }));
  const { client, cli, call, inTwoCommands, inTwoCalls } = serving(() =>
    tempFile(`${sessionId}.jsonl`, jsonLines(...records)),
  );

  it("takes two commands", async () => {
    const { hits, conversation } = await inTwoCommands('"reordering saga"');
    expect(hits).toMatch(/^rg\w+ {2}2025-12-31 16:00 PST {2}claude-code {2}user message {2}session 4f1c2b7a\n/);
    for (const part of [
      "(c) drop the retry buffer",
      "  > Edit file_path",
      `claude --resume ${sessionId}`,
      "\\u009b31m\n    user",
    ])
      expect(conversation).toContain(part);
    expect(conversation).not.toContain("The queue module");
  });

  it("takes two calls", async () => {
    const { text, tokens, turns } = await inTwoCalls('"reordering saga"');
    expect(text).toMatch(/\(c\) drop the retry buffer.*or no, do c.*Done/s);
    expect(turns.map(({ stepsBefore }) => stepsBefore)).toEqual([undefined, 2, undefined, 2, undefined]);
    expect(tokens).toBeLessThan(MOST_TOKENS);
  });

  it("keeps to any budget, and pages through a session without losing a message", async () => {
    const [{ locator }] = (await call("search", { query: "billing" })).hits;
    for (const budget of [300, 500, 900])
      expect((await call("show", { locator, budget })).tokens).toBeLessThanOrEqual(budget);
    const times = [];
    for (let offset = 0; offset !== undefined; ) {
      const page = await call("show", { session: "4f1c", offset, budget: 700 });
      expect(page.tokens).toBeLessThanOrEqual(700);
      times.push(...page.turns.map(({ createdAt }) => createdAt));
      offset = page.next;
    }
    expect([times.length, new Set(times).size]).toEqual([16, 16]);
  });

  it("lists and filters by a time as it is shown, files and the start of an id", async () => {
    expect((await cli("sessions", "--file", "src/queue.ts", "--before", "2026-01-01 00:00 PST")).stdout).toMatch(
      /\n4f1c2b7a .* claude-code +16 {2}edited {2}The invoices arrive out of order\n$/,
    );
    expect((await cli("search", "saga", "--by-session", "--role", "user", "--session", "4f")).stdout).toMatch(
      /^session 4f1c2b7a {2}The invoices arrive out of order\n( {2}rg.* user message\n.*\n){7}$/,
    );
    expect((await call("sessions", { agents: ["codex"] })).sessions).toEqual([]);
    expect((await call("search", { relation: "latest-answer", session: "4f1c" })).hits).toHaveLength(1);
    expect((await call("search", { query: "saga", kinds: ["messages"] })).error).toContain('did you mean "message"');
  });

  it("says what it corrected, and that forget needs a whole id", async () => {
    expect((await call("search", { query: "invoicse arrive" })).notes).toEqual([
      expect.stringMatching(/instead of "invoicse"/),
    ]);
    expect((await cli("forget", "--session", "4f1c2b7a", "--dry-run")).stderr).toContain(`--session ${sessionId}`);
  });

  it("marks only supersede as destructive", async () => {
    const { tools } = await client.listTools();
    expect(tools.filter(({ annotations }) => annotations.destructiveHint !== false).map(({ name }) => name)).toEqual([
      "supersede",
    ]);
  });
});

it("names a file by its place in the checkout, which a worktree shares", () => {
  const checkout = dirname(tempFile(".git", "gitdir: elsewhere"));
  const path = join(checkout, "src", "cart.ts");
  expect([fileNamed(path, "shop"), fileNamed(path, null), fileNamed("cart.ts", "shop")]).toEqual([
    join("src", "cart.ts"),
    path,
    "cart.ts",
  ]);
});

// RECALLGATE_TEST_HISTORY names the folder that `datasets get coding-history` fills.
const history = process.env.RECALLGATE_TEST_HISTORY ?? publicData("coding-history");

describe.skipIf(noPublicData || !existsSync(join(history, "transcripts")))("the coding history", () => {
  const { inTwoCommands, inTwoCalls } = serving(() => join(history, "transcripts"));

  it("takes two calls for every question, and two commands", async () => {
    const questions = readFileSync(publicData("coding-history/questions.jsonl"), "utf8")
      .trim()
      .split("\n")
      .map(JSON.parse);
    const holds = (text: string, { answers }) => answers.some((answer) => plain(text).includes(plain(answer)));
    const answered = [];
    let most = 0;
    for (const one of questions) {
      const { text, tokens } = await inTwoCalls(one.question);
      most = Math.max(most, tokens);
      if (holds(text, one)) answered.push(one);
    }
    console.log(`${answered.length} of ${questions.length} answered around the first hit, in at most ${most} tokens`);
    expect(most).toBeLessThan(MOST_TOKENS);
    expect(answered.length).toBeGreaterThan(questions.length / 4);
    expect(holds((await inTwoCommands(answered[0].question)).conversation, answered[0])).toBe(true);
  });
});
