import { execFileSync } from "node:child_process";
import { expect, vi } from "vitest";

/** A zombie has ended, though nobody has collected it yet. */
export const isRunning = (pid: number) => {
  try {
    return !execFileSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).startsWith("Z");
  } catch {
    return false;
  }
};

export const untilEnded = (pid: number) =>
  vi.waitFor(() => expect(isRunning(pid)).toBe(false), { timeout: 60_000, interval: 50 });

/** The command lines of the processes that mention a path. */
export const processesNaming = (path: string) =>
  execFileSync("ps", ["-A", "-ww", "-o", "args="], { encoding: "utf8" })
    .split("\n")
    .filter((line) => line.includes(path));
