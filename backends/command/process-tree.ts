/** Starts a command line so that it can be ended together with everything that it started. */
import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { Either } from "effect";

export interface ProcessTree {
  readonly child: ChildProcessWithoutNullStreams;
  readonly kill: () => void;
}

const WINDOWS = process.platform === "win32";
const MARK = "RECALLGATE_BACKEND_PROCESS";
const SWEEPS = 10;

/** It may have ended by itself. */
const kill = (pid: number): void => void Either.try(() => process.kill(pid, "SIGKILL"));

const aboutProcess = (pid: number | string, file: string): string =>
  Either.getOrElse(
    Either.try(() => readFileSync(`/proc/${pid}/${file}`, "latin1")),
    () => "",
  );

/** In ticks since the boot. It is the twentieth field after the program's name. */
const startOf = (pid: number | string): number =>
  Number(aboutProcess(pid, "stat").split(") ").at(-1)?.split(" ")[19] ?? Number.NaN);

/** A daemon leaves its process group and its parent, but keeps its environment. Only Linux shows that. */
const killMarked = (mark: string, since: number): void => {
  if (Number.isNaN(since)) return;
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    const marked = readdirSync("/proc").filter(
      (pid) => /^\d+$/.test(pid) && startOf(pid) >= since && aboutProcess(pid, "environ").includes(`${MARK}=${mark}`),
    );
    if (marked.length === 0) return;
    for (const pid of marked) kill(Number(pid));
  }
};

/** Ends the group if this process dies without the chance to, which closes the pipe that the shell is reading. */
const watchdog = (group: number): ChildProcess =>
  spawn("/bin/sh", ["-c", `read line; kill -s KILL -- -${group}`], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  }).on("error", () => {});

export const startTree = (command: string, cwd: string): ProcessTree => {
  const mark = randomUUID();
  const env = { ...process.env, [MARK]: mark };
  const child = spawn(command, { shell: true, cwd, env, detached: !WINDOWS, windowsHide: true });
  const { pid } = child;
  if (pid === undefined) return { child, kill: () => {} };
  if (WINDOWS) {
    const args = ["/pid", String(pid), "/t", "/f"];
    return { child, kill: () => void (child.exitCode === null && spawnSync("taskkill", args, { windowsHide: true })) };
  }
  const since = startOf(pid);
  const guard = watchdog(pid);
  return {
    child,
    kill: () => {
      kill(-pid);
      killMarked(mark, since);
      guard.kill("SIGKILL");
    },
  };
};
