import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { text } from "node:stream/consumers";

export const cliPath = resolve("dist/cli.js");

/** Runs the built executable to its end. */
export const recallgate = async (args: string[], { cwd = process.cwd(), env = {}, input = "" } = {}) => {
  const child = spawn(process.execPath, [cliPath, ...args], { cwd, env: { ...process.env, ...env } });
  child.stdin.end(input);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { code, stdout, stderr, json: () => JSON.parse(stdout) };
};
