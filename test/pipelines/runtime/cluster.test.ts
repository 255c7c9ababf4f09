import { appendFileSync, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { stop } from "../../../api/promises.js";
import { copyOfPackage, recallgate, started } from "../../support/cli.js";
import { jsonLines } from "../../support/datasets.js";
import { tempFile, tempFolder } from "../../support/files.js";
import { noPostgres, startPostgres } from "../../support/postgres.js";
import { processesNaming } from "../../support/processes.js";
import { gitIn, repository, SHOP } from "../../support/repositories.js";
import { rowsFrom } from "../../support/stored-runs.js";
import { suiteFile } from "../../support/suites.js";

const SECRET = "tangerine9";
const PASSWORD = `${SECRET}/#@ é`;

/** Its metrics are fractions, whose sums depend on their order. */
const fuzzySuite = () => {
  const numbers = Array.from({ length: 401 }, (_, at) => at);
  const document = (at) => ({ id: `d${at}`, session: `s${at % 7}`, createdAt: at, text: `w${at % 113} v${at % 127}` });
  const question = (at) => ({ id: `c${at}`, query: `w${at % 113} v${at % 5}`, gold: [{ documentId: `d${at}` }] });
  const lines = [
    { type: "suite", format: 1, name: "fuzzy" },
    ...numbers.map((at) => ({ type: "document", project: "p", kind: "message", ...document(at) })),
    ...numbers.map((at) => ({
      type: "case",
      project: "p",
      ...question(at),
      ...(at % 3 ? {} : { goldSessions: ["s1"] }),
    })),
  ];
  return tempFile("fuzzy.jsonl", jsonLines(lines));
};

const taskFlags = async () => {
  const repos = tempFolder();
  const base_commit = gitIn(await repository(SHOP, join(repos, "acme", "shop")), "rev-parse", "HEAD");
  const tasks = Array.from({ length: 20 }, (_, at) => ({
    instance_id: `t${at}`,
    repo: "acme/shop",
    base_commit,
    gold_files: ["src/cart.ts"],
    problem_statement: ["The discount is wrong", "Send the mail", "Round the cents"][at % 3],
  }));
  return ["--dataset", tempFile("tasks.jsonl", jsonLines(tasks)), "--repos", repos];
};

const filesIn = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile());

describe.skipIf(noPostgres)("a cluster on PostgreSQL", () => {
  const [out, scratch] = [tempFolder(), tempFolder()];
  const processes = [];
  const workers = {};
  let postgres: Awaited<ReturnType<typeof startPostgres>>;
  let [bareUrl, fullUrl] = ["", ""];
  const start = (args: string[], options = {}) => processes[processes.push(started(args, options)) - 1];
  const hire = (name: string, url: string, options = {}) => {
    workers[name] = start(["worker", "--cluster", url, "--name", name, "--scratch", scratch], options);
    return workers[name].said(/is ready on 127\.0\.0\.1 /);
  };

  beforeAll(async () => {
    postgres = await startPostgres(PASSWORD);
    bareUrl = `postgres://tester@${postgres.address}`;
    fullUrl = `postgres://tester:${encodeURIComponent(PASSWORD)}@${postgres.address}`;
    const otherCode = copyOfPackage(tempFolder());
    appendFileSync(otherCode, "\n;");
    await Promise.all([
      hire("a", fullUrl),
      hire("b", bareUrl, { env: { RECALLGATE_PASSWORD_FILE: postgres.passwordFile } }),
      hire("odd", bareUrl, { env: { PGPASSWORD: PASSWORD }, path: otherCode }),
    ]);
  });

  afterAll(async () => {
    for (const { child } of processes) child.kill("SIGTERM");
    await Promise.all(processes.map(({ ended }) => ended));
    await postgres?.stop();
  });

  it("finishes a run although a worker is killed in mid-stage, with the embedded run's metrics", async () => {
    const narrowed = ["--scale", "tiny", "--only", "adversarial.expired"];
    const args = ["run", "quick", ...narrowed, "--dataset", fuzzySuite(), ...(await taskFlags())];
    const common = [...args, "--backend", "archive", "--backend", "compiler", "--out", out, "--json"];
    const run = start([...common, "--run-id", "spread", "--cluster", fullUrl]);
    expect(processesNaming(SECRET).filter((line) => line.includes("worker"))).toEqual([]);

    // This is the third job, so its worker has finished another.
    const victim = await Promise.any(
      ["a", "b"].map((name) => workers[name].said(/^evaluate-shard fuzzy archive 2-of-2: started/).then(() => name)),
    );
    workers[victim].child.kill("SIGKILL");
    const survivor = victim === "a" ? "b" : "a";
    workers.survivor = workers[survivor];
    const embedded = recallgate([...common, "--run-id", "embedded"]);

    const { code, stderr, json } = await run.ended;
    expect(code, stderr).toBe(0);
    expect(stderr).toContain(`shard 2 of 2: lost ${victim}`);
    expect(stderr).toContain("worker odd is refused");
    const [report, expected] = [json(), (await embedded).json()];
    const untimed = ({ metrics, ...row }) => [row, Object.entries(metrics).filter(([name]) => !name.endsWith("-ms"))];
    expect(report.results.map(untimed)).toEqual(expected.results.map(untimed));
    expect(report.gates).toEqual(expected.gates);
    expect(report.results.map(({ cases }) => cases).slice(-3)).toEqual([401, 20, 20]);

    const runners = (pattern: RegExp) =>
      report.stages.filter(({ key }) => pattern.test(key)).map(({ runner }) => runner);
    expect(new Set(runners(/./))).toEqual(new Set(["a", "b"]));
    expect(runners(/^evaluate-shard_fuzzy_archive_2/)).toEqual([survivor]);
    expect(runners(/^evaluate-task-shard/)).toHaveLength(4);

    const rowsOf = (id: string) => `SELECT * EXCLUDE (run_id, latency_ms) FROM cases WHERE run_id = '${id}'`;
    const differing = `(${rowsOf("spread")} EXCEPT ALL ${rowsOf("embedded")})`;
    const query = `SELECT (SELECT count(*) FROM ${differing})::INT AS differing, count(*)::INT AS stored FROM (${rowsOf("spread")})`;
    expect(await rowsFrom(out, query)).toEqual([
      { differing: 0, stored: report.results.reduce((sum, { cases }) => sum + cases, 0) },
    ]);

    // The killed worker could not stop its daemon, which would otherwise end by itself a minute later.
    for (const log of filesIn(scratch).filter((path) => path.endsWith("daemon.log"))) await stop(join(log, ".."));
  });

  it("stops the worker's stage when the run is stopped, and resumes with the jobs that are left", async () => {
    const args = ["eval", "--dataset", suiteFile({ size: 3 }), "--out", out, "--run-id", "stopped", "--json"];
    const first = start([...args, "--cluster", fullUrl]);
    await first.said(/^data set tiny on sqlite: started/);
    first.child.kill("SIGTERM");
    expect((await first.ended).code).toBe(130);
    expect(await recallgate(args)).toMatchObject({ code: 2, stderr: expect.stringContaining("began with --cluster") });

    const { code, stderr, json } = await start([...args, "--cluster", fullUrl]).ended;
    expect([code, stderr]).toEqual([0, expect.not.stringContaining("on archive")]);
    expect(json().backends).toMatchObject({ archive: { cases: 3 }, sqlite: { cases: 3, metrics: { mrr: 1 } } });
    expect(postgres.query("SELECT count(*) FROM recallgate1_messages")).toBe("0");
  });

  it("gives the job of a suspended worker to another, and not that of one whose thread is blocked", async () => {
    postgres.query("CREATE DATABASE silence");
    const url = fullUrl.replace(/postgres$/, "silence");
    const hireAfter = async (name: string, action: string) => {
      const hook = `const write = process.stderr.write.bind(process.stderr);
        let isFirst = true;
        process.stderr.write = (text, ...rest) => {
          if (isFirst && /^ingest.*started/.test(text)) { isFirst = false; ${action}; }
          return write(text, ...rest);
        };`;
      const env = { NODE_OPTIONS: `--import=${pathToFileURL(tempFile("hook.mjs", hook))}`, PORT: "abc" };
      const flags = ["--name", name, "--scratch", tempFolder(), "--deadline", "3"];
      const worker = start(["worker", "--cluster", url, ...flags], { env });
      await worker.said(/is ready/);
      return worker;
    };
    const suspended = await hireAfter("suspended", 'process.kill(process.pid, "SIGSTOP")');
    onTestFinished(() => void suspended.child.kill("SIGCONT"));
    const args = ["eval", "--dataset", suiteFile({ size: 3 }), "--backend", "sqlite", "--out", out, "--json"];
    const run = start([...args, "--cluster", url], { env: { PORT: "abc" } });
    await run.said(/started on suspended/);
    await hireAfter("busy", "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 4500)");

    const { code, stderr, json } = await run.ended;
    expect(code, stderr).toBe(0);
    expect(stderr).toMatch(/worker suspended is silent.*lost suspended.*on sqlite: done in .* on busy/s);
    expect(stderr).not.toContain("lost busy");
    expect(json().backends.sqlite).toMatchObject({ cases: 3, metrics: { mrr: 1 } });
  });

  it("says what is wrong with an address, without its password", async () => {
    const unused = join(tempFolder(), "out");
    const attempt = async (...flags: string[]) => {
      const env = { RECALLGATE_DEBUG: "1" };
      const { code, stderr } = await start(["run", "quick", "--out", unused, ...flags], { env }).ended;
      return [code, stderr];
    };
    const says = (words: string) => [2, expect.stringContaining(words)];
    expect(
      await Promise.all([
        attempt("--cluster", `postgres://tester:${SECRET}@${postgres.address}`),
        attempt("--cluster", bareUrl),
        attempt("--cluster", `postgres://tester:1/${SECRET}@${postgres.address}`),
        attempt(fullUrl),
      ]),
    ).toEqual([says("authentication failed"), says("PGPASSWORD"), says("percent-encode"), says("tester:***@")]);
    expect(existsSync(unused)).toBe(false);
  });

  it("ends a worker cleanly on a signal or without its database, and lets the password reach no log or file", async () => {
    workers.survivor.child.kill("SIGTERM");
    expect((await workers.survivor.ended).code).toBe(130);
    await postgres.stop();
    expect(await workers.odd.ended).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("lost the cluster's database"),
    });
    await vi.waitFor(() => expect(processesNaming(scratch)).toEqual([]));
    expect(readdirSync(scratch).filter((name) => !name.endsWith("lock"))).toHaveLength(1);

    const outputs = await Promise.all(processes.map(({ ended }) => ended));
    expect(outputs.filter(({ stdout, stderr }) => `${stdout}${stderr}`.includes(SECRET))).toEqual([]);
    expect([...filesIn(out), ...filesIn(scratch)].filter((path) => readFileSync(path).includes(SECRET))).toEqual([]);
  });
});
