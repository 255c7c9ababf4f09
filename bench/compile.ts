/**
 * Cold and warm compiles in a running MCP server, timed by its client: `npm run bench:compile -- REPO [CLI]...`. The
 * tasks are the repository's own commit messages, each asked once. Each CLI is the `dist/cli.js` of another build to compare.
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

const served = async (
  cli: string,
  asked: ReadonlyArray<string>,
): Promise<{ times: Array<number>; mebibytes: number }> => {
  const env = {
    PATH: process.env.PATH ?? "",
    HOME: scratch,
    RECALLGATE_CACHE: join(scratch, "cache"),
    RECALLGATE_STORE: join(scratch, "store"),
  };
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [cli, "mcp", "--no-import"],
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

const figuresOf = async (cli: string): Promise<Record<string, number>> => {
  rmSync(join(scratch, "cache"), { recursive: true, force: true });
  const { times, mebibytes } = await served(cli, [first, ...tasks]);
  const [cold = 0, ...warm] = times;
  const [restarted = 0] = (await served(cli, [first])).times;
  const at = (share: number): number =>
    warm.toSorted((a, b) => a - b)[Math.ceil(share * warm.length) - 1] ?? Number.NaN;
  return {
    "cold, ms": cold,
    "new process with the cache, ms": restarted,
    "warm p50, ms": at(0.5),
    "warm p95, ms": at(0.95),
    "cold / warm p95": cold / at(0.95),
    "server memory, MiB": mebibytes,
    "load average": loadavg()[0] ?? 0,
  };
};

try {
  const own = await figuresOf(packagePath("dist", "cli.js"));
  const clis = process.argv.slice(3);
  const others: Array<Record<string, number>> = [];
  for (const cli of clis) others.push(await figuresOf(resolve(cli)));
  console.log(
    table(
      ["", "this build", ...clis.flatMap((cli) => [cli, "ratio"])],
      Object.entries(own).map(([name, value]) => [
        name,
        value.toFixed(1),
        ...others.flatMap(({ [name]: other = Number.NaN }) => [other.toFixed(1), (value / other).toFixed(2)]),
      ]),
    ),
  );
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
