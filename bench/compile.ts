/**
 * Cold and warm compiles in a running MCP server, timed by its client: `npm run bench:compile -- REPO`. The tasks are
 * the repository's own commit messages, each asked once.
 */
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { loadavg, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { Effect } from "effect";
import { table } from "../cli/table.js";
import { entriesOf, git } from "../compiler/repository/git.js";
import { packagePath } from "../schemas/package.js";

const ROUNDS = 100;
const repo = resolve(process.argv[2] ?? ".");
const scratch = mkdtempSync(join(tmpdir(), "recallgate-compile-"));
const log = await Effect.runPromise(git(repo, ["log", "-z", "--no-merges", "--max-count=3000", "--format=%B"]));
const [first = "", ...tasks] = entriesOf(log)
  .sort((a, b) => b.length - a.length)
  .slice(0, ROUNDS + 1)
  .reverse();

/** The peak where the system keeps one, and else the present size. */
const residentMiB = (pid: number): number => {
  const status = `/proc/${pid}/status`;
  const kibibytes = existsSync(status)
    ? /VmHWM:\s*(\d+)/.exec(readFileSync(status, "utf8"))?.[1]
    : execFileSync("ps", ["-o", "rss=", "-p", `${pid}`]);
  return Number(String(kibibytes)) / 1024;
};

const served = async (asked: ReadonlyArray<string>): Promise<{ times: Array<number>; mebibytes: number }> => {
  const env = {
    PATH: process.env.PATH ?? "",
    HOME: scratch,
    RECALLGATE_CACHE: join(scratch, "cache"),
    RECALLGATE_STORE: join(scratch, "store"),
  };
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [packagePath("dist", "cli.js"), "mcp", "--no-import"],
    cwd: repo,
    env,
  });
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(transport);
  const times: Array<number> = [];
  for (const task of asked) {
    const start = performance.now();
    const answer = await client.callTool({ name: "compile", arguments: { task } }, undefined, { timeout: 600_000 });
    times.push(performance.now() - start);
    if (answer.isError || !JSON.stringify(answer.content).includes("## Code")) throw new Error(`no code for: ${task}`);
  }
  const mebibytes = residentMiB(transport.pid ?? 0);
  await client.close();
  return { times, mebibytes };
};

try {
  const {
    times: [cold = 0, ...warm],
    mebibytes,
  } = await served([first, ...tasks]);
  const {
    times: [restarted = 0],
  } = await served([first]);
  const at = (share: number): number =>
    warm.toSorted((a, b) => a - b)[Math.ceil(share * warm.length) - 1] ?? Number.NaN;
  const figures = {
    "cold, ms": cold,
    "new process with the cache, ms": restarted,
    "warm p50, ms": at(0.5),
    "warm p95, ms": at(0.95),
    "cold / warm p95": cold / at(0.95),
    "server memory, MiB": mebibytes,
    "load average": loadavg()[0] ?? 0,
  };
  console.log(
    table(
      [],
      Object.entries(figures).map(([name, value]) => [name, value.toFixed(1)]),
    ),
  );
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
