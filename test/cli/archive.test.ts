import { spawn } from "node:child_process";
import { once } from "node:events";
import { describe, expect, it, vi } from "vitest";
import { daemonArchive, doc, idsOf, tempStore } from "../support/archive.js";
import { cliPath, recallgate } from "../support/cli.js";
import { tempFile, tempFolder } from "../support/files.js";

const lines = (documents) => documents.map((one) => `${JSON.stringify(one)}\n`).join("");
const commandsOn =
  (store) =>
  (...args) =>
    recallgate([args[0], "--store", store, ...args.slice(1)]);

const HISTORY = [
  doc("ask", "which port does --force use\u2028\u001b[2J?", { session: "s", role: "user", sources: ["b", "a"] }),
  doc("port", "The port is 80.", { session: "s", role: "assistant", createdAt: 2000, metadata: { a: [1, null] } }),
  doc("port", "The port is 443.", { session: "s", role: "assistant", createdAt: 3000 }),
  doc("lease", "A port lease.", { expiresAt: 4000 }),
  doc("far", "Another port.", { project: "q", supersedes: "near" }),
];

describe("the archive's commands", () => {
  it("import, search, recall and forget", async () => {
    const run = commandsOn(tempStore());
    const file = tempFile(
      "history.jsonl",
      `\ufeff${lines(HISTORY).replaceAll("\n", "\r\n\r\n")}{"id": "cut\n${lines([{ id: "x" }])}`,
    );
    expect((await run("import", file, "--json")).json()).toMatchObject({
      files: 1,
      documents: 5,
      duplicates: 0,
      skipped: [
        { path: file, line: 11, reason: expect.stringContaining("JSON") },
        { path: file, line: 12, reason: expect.stringContaining("session") },
      ],
    });
    const { hits } = (await run("search", "port", "--project", "p", "--json")).json();
    // The search has waited for the index.
    expect((await run("status", "--json")).json()).toMatchObject({
      documents: 3,
      windows: 3,
      backlog: 0,
      phase: "not-started",
    });
    expect(idsOf({ hits }).sort()).toEqual(["ask", "port"]);
    expect((await run("search", "port", "--json")).json().hits).toEqual([]);
    const shown = await run("search", "--all", "--explain", "--", "--force");
    expect(shown.stdout).toMatch(/ask\n.*--force use \\u001b\[2J\?\n {4}score .* exact /);
    expect(
      idsOf((await run("search", "--relation", "latest-answer", "--session", "s", "--all", "--json")).json()),
    ).toEqual(["port"]);

    const { locator } = hits.find((hit) => hit.documentId === "ask");
    expect((await run("recall", locator)).stdout).toBe(HISTORY[0].text);
    expect((await run("forget", "--session", "s", "--project", "p", "--json")).json()).toMatchObject({ forgotten: 3 });
    expect((await run("recall", locator, "--json")).json()).toEqual({
      status: "missing",
      text: null,
      provenance: null,
    });
    expect((await run("stop", "--json")).json()).toMatchObject({ stopped: true });
  });

  it("export, and then import into an empty store, gives the same documents", async () => {
    const [from, to] = [tempStore(), tempStore()];
    const documents = [...HISTORY, doc("long", "ü\n".repeat(3_000_000), { kind: "tool-result" })];
    await (await daemonArchive(from)).put(documents, { inParts: true });
    const { stdout } = await commandsOn(from)("export", "--all");
    expect(
      stdout
        .trimEnd()
        .split("\n")
        .map((line) => JSON.parse(line)),
    ).toEqual(documents);
    await commandsOn(to)("import", tempFile("backup.jsonl", stdout));
    expect((await commandsOn(to)("export", "--all")).stdout === stdout).toBe(true);
    expect((await commandsOn(to)("export", "--project", "p", "--live", "--json")).json().map(({ id }) => id)).toEqual([
      "ask",
      "port",
      "long",
    ]);
  });

  it("answers during a large import, and after its importer is killed", async () => {
    const store = tempStore();
    const archive = await daemonArchive(store);
    await archive.put([doc("first", "lighthouse")]);
    await archive.settle();
    const count = 20_000;
    const file = tempFile(
      "large.jsonl",
      lines(Array.from({ length: count }, (_, at) => doc(`d${at}`, `entry ${at} of the log `.repeat(8)))),
    );
    const importer = spawn(process.execPath, [cliPath, "import", file, "--store", store]);
    await vi.waitFor(
      async () => {
        const [found, { documents }] = [
          await archive.search({ query: "lighthouse", waitMs: 0 }),
          await archive.status(),
        ];
        expect([idsOf(found), documents > 1]).toEqual([["first"], true]);
      },
      { timeout: 60_000, interval: 5 },
    );
    importer.kill("SIGKILL");
    await once(importer, "exit");
    expect((await archive.status()).documents).toBeLessThan(count);
    expect(idsOf(await archive.search({ query: "lighthouse" }))).toEqual(["first"]);
    await commandsOn(store)("import", file);
    expect(await archive.status()).toMatchObject({ documents: count + 1, superseded: 0 });
  });

  it("exits 2 on bad usage or input, with the cause", async () => {
    const run = commandsOn(tempStore());
    const cases = [
      [["search"], "give either a query"],
      [["search", "x", "--all", "--project", "p"], "not both"],
      [["search", "x", "--before", "03/04/2025"], "ISO 8601"],
      [["forget", "--all"], "say what to forget"],
      [["forget", "--older-than", "3m"], "is no age"],
      [["recall", "rg123"], "no locator"],
      [["import", `${tempFolder()}/gone.jsonl`], "no such file"],
      [["import", tempFile("table.csv", "id,text\n1,hello\n")], "table.csv, line 1"],
    ];
    for (const [args, cause] of cases)
      expect(await run(...args)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(cause) });
  });
});
