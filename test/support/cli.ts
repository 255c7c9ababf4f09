import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";

export const cliPath = resolve("dist/cli.js");

/** Runs the built executable to its end. */
export const recallgate = async (args: string[], { cwd = process.cwd(), env = {}, input = "" } = {}) => {
  const child = spawn(process.execPath, [cliPath, ...args], { cwd, env: { ...process.env, ...env } });
  child.stdin.end(input);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { code, stdout, stderr, json: () => JSON.parse(stdout) };
};

/** Starts the built executable. `said` waits for a line of its stderr, and fails if it ends without one. */
export const started = (args: string[], { env = {}, path = cliPath } = {}) => {
  const child = spawn(process.execPath, [path, ...args], { env: { ...process.env, ...env } });
  const lines: string[] = [];
  const reader = createInterface(child.stderr).on("line", (line) => lines.push(line));
  const ended = Promise.all([text(child.stdout), once(child, "close")]).then(([stdout, [code, signal]]) => {
    return { code, signal, stdout, stderr: lines.join("\n"), json: () => JSON.parse(stdout) };
  });
  const said = (pattern: RegExp) =>
    new Promise<string>((resolve, reject) => {
      const check = (line: string) => pattern.test(line) && resolve(line);
      lines.forEach(check);
      reader.on("line", check);
      ended.then(({ stderr }) => reject(new Error(`it ended without saying ${pattern}:\n${stderr}`)));
    });
  return { child, lines, said, ended };
};

/** The executable of a copy of the package, whose code a test may change. */
export const copyOfPackage = (folder: string) => {
  for (const part of ["package.json", "dist", "fixtures", "backends", "analysis", "stages", "text"])
    cpSync(part, join(folder, part), { recursive: true });
  symlinkSync(resolve("node_modules"), join(folder, "node_modules"), "junction");
  return join(folder, "dist/cli.js");
};
