#!/usr/bin/env node
/** The `context-window-migrate` executable. Results and errors are each one line of JSON, which scripts rely on. */
import { setFlagsFromString } from "node:v8";
import { keepLean } from "../../archive/daemon/memory.js";
import { MigrationError } from "../../schemas/archive/migration.js";
import { InputError } from "../../schemas/input-error.js";
import { messageOf } from "../../schemas/message.js";
import { type Program, runProgram } from "../program.js";

const FAILURES: ReadonlyArray<string> = ["MIGRATION_BLOCKED", "VERIFICATION_FAILED", "ERR_MIGRATION_IO"];

const codeOf = (error: unknown): string => {
  if (error instanceof MigrationError) return error.code;
  return error instanceof InputError ? "ERR_MIGRATION_CLI" : "ERR_MIGRATION_IO";
};

const describe: Program["describe"] = (error) => {
  const code = codeOf(error);
  const message = messageOf(error);
  return { line: JSON.stringify({ status: "error", code, message }), isBadInput: !FAILURES.includes(code) };
};

// It runs beside the daemon, and holds only a page of rows at a time, so its young heap need not grow.
setFlagsFromString("--semi-space-growth-factor=1");
keepLean(0);

runProgram(
  {
    name: "context-window-migrate",
    summary: "Moves a legacy SQLite archive into a recallgate store, and proves the copy byte for byte.",
    describe,
    commands: {
      start: async () => (await import("./commands.js")).startCommand,
      verify: async () => (await import("./commands.js")).verifyCommand,
      status: async () => (await import("./commands.js")).statusCommand,
    },
  },
  process.argv.length > 2 ? process.argv.slice(2) : ["--help"],
);
