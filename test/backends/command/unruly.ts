import { readFileSync } from "node:fs";
import { resolve } from "node:path";

/** The command line of the backend that misbehaves on request. */
export const unruly = (...args: string[]) =>
  [process.execPath, resolve("test/backends/command/unruly.mjs"), ...args].map((word) => `"${word}"`).join(" ");

export const specOf = (command: string, rest = {}) => ({ name: "mine", command, cwd: process.cwd(), ...rest });

/** The processes that it wrote down before a fault. */
export const pidsIn = (path: string) => readFileSync(path, "utf8").split("\n").filter(Boolean).map(Number);
