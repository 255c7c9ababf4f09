import { execFileSync } from "node:child_process";
import { expect, vi } from "vitest";

const onWindows = process.platform === "win32";

/** A zombie has ended, though nobody has collected it yet. */
export const isRunning = (pid: number) => {
  try {
    if (onWindows) return process.kill(pid, 0);
    return !execFileSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).startsWith("Z");
  } catch {
    return false;
  }
};

export const untilEnded = (pid: number) =>
  vi.waitFor(() => expect(isRunning(pid)).toBe(false), { timeout: 60_000, interval: 50 });

/** The command lines of the processes that mention a path. */
export const processesNaming = (path: string) =>
  (onWindows
    ? execFileSync("powershell", ["-NoProfile", "-Command", "(Get-CimInstance Win32_Process).CommandLine"], {
        encoding: "utf8",
      })
    : execFileSync("ps", ["-A", "-ww", "-o", "args="], { encoding: "utf8" })
  )
    .split("\n")
    .filter((line) => line.includes(path));
