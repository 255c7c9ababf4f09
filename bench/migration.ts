/**
 * Migrates and verifies generated archives of 10k and 100k documents with the built executable, and prints the peak
 * memory and the cost per document. Exits 1 if either is over its limit. It reads /proc, so it needs Linux.
 */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { connect, stop } from "../api/promises.js";
import { DEFAULT_SEED } from "../corpus-gen/corpus.js";
import { writeLegacyArchive } from "../corpus-gen/legacy/file.js";
import { legacyHistory } from "../corpus-gen/legacy/rows.js";
import { packagePath } from "../schemas/package.js";

const COUNTS = [10_000, 100_000];
const MOST_MIB = 256;
const MOST_RATIO = 1.3;
const TICK_MS = 10;

const procFile = (pid: number | undefined, name: string): string => {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch {
    return "";
  }
};

const mib = (pid: number | undefined, file: string, field: string): number =>
  Number(new RegExp(`^${field}:\\s+(\\d+)`, "m").exec(procFile(pid, file))?.[1] ?? 0) / 1024;

/** With `children`, the time of a process's children that have ended, in place of its own. */
const cpuMs = (pid: number, children: boolean): number => {
  const fields = procFile(pid, "stat").split(") ").at(-1)?.split(" ") ?? [];
  return fields.slice(children ? 13 : 11, children ? 15 : 13).reduce((sum, ticks) => sum + Number(ticks) * TICK_MS, 0);
};

interface Measured {
  readonly documents: number;
  readonly sourceMib: number;
  readonly wallUsEach: number;
  readonly cpuUsEach: number;
  readonly commandPeakMib: number;
  readonly daemonPeakMib: number;
  /** Proportional set sizes, which count the pages that the two share once. */
  readonly togetherPeakMib: number;
}

const measure = async (folder: string, documents: number): Promise<Measured> => {
  const [source, store] = [join(folder, `${documents}.db`), join(folder, `store-${documents}`)];
  writeLegacyArchive(source, legacyHistory(documents, DEFAULT_SEED), { fullText: false });
  const archive = await connect({ store });
  try {
    const { pid } = await archive.status();
    const cpu = (): number => cpuMs(pid, false) + cpuMs(process.pid, true);
    const [cpuBefore, startedAt] = [cpu(), performance.now()];
    let [commandPeakMib, togetherPeakMib] = [0, 0];
    for (const command of [["start", "--offline"], ["verify"]]) {
      const argv = [packagePath("dist", "migrate.js"), ...command, "--source", source, "--store", store];
      const child = spawn(process.execPath, argv, { stdio: ["ignore", "ignore", "inherit"] });
      const watch = setInterval(() => {
        commandPeakMib = Math.max(commandPeakMib, mib(child.pid, "status", "VmHWM"));
        togetherPeakMib = Math.max(
          togetherPeakMib,
          mib(child.pid, "smaps_rollup", "Pss") + mib(pid, "smaps_rollup", "Pss"),
        );
      }, 100);
      const [code] = await once(child, "close").finally(() => clearInterval(watch));
      if (code !== 0) throw new Error(`${command[0]} exited with ${code}`);
    }
    const [wallMs, cpuUsed] = [performance.now() - startedAt, cpu() - cpuBefore];
    const status = await archive.status();
    if (status.phase !== "offline-ready" || status.documents !== documents || status.backlog > 0) {
      throw new Error(
        `the store is ${status.phase} with ${status.documents} documents, ${status.backlog} of them not indexed`,
      );
    }
    return {
      documents,
      sourceMib: Math.round(statSync(source).size / 2 ** 20),
      wallUsEach: Math.round((wallMs * 1000) / documents),
      cpuUsEach: Math.round((cpuUsed * 1000) / documents),
      commandPeakMib: Math.round(commandPeakMib),
      daemonPeakMib: Math.round(mib(pid, "status", "VmHWM")),
      togetherPeakMib: Math.round(togetherPeakMib),
    };
  } finally {
    await archive.close();
    await stop(store);
  }
};

if (process.platform !== "linux") throw new Error("this benchmark reads /proc, and needs Linux");
const folder = mkdtempSync(join(tmpdir(), "recallgate-bench-"));
try {
  const results: Array<Measured> = [];
  for (const count of COUNTS) results.push(await measure(folder, count));
  console.table(results);
  const ratio = (cost: "wallUsEach" | "cpuUsEach"): number => (results.at(-1)?.[cost] ?? 0) / (results[0]?.[cost] ?? 0);
  const [wall, cpu] = [ratio("wallUsEach"), ratio("cpuUsEach")];
  const peak = Math.max(...results.flatMap((one) => [one.commandPeakMib, one.daemonPeakMib, one.togetherPeakMib]));
  console.log(
    `cost per document, 100k ÷ 10k: ${wall.toFixed(2)} by the clock, ${cpu.toFixed(2)} in CPU time (limit ${MOST_RATIO})`,
  );
  console.log(`peak memory: ${peak} MiB (limit ${MOST_MIB})`);
  process.exitCode = Math.max(wall, cpu) <= MOST_RATIO && peak < MOST_MIB ? 0 : 1;
} finally {
  rmSync(folder, { recursive: true, force: true });
}
