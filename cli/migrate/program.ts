/** The commands of `context-window-migrate`. Results and errors are each one line of JSON, which scripts rely on. */
import { MigrationError } from "../../schemas/archive/migration.js";
import { InputError } from "../../schemas/input-error.js";
import { messageOf } from "../../schemas/message.js";
import type { Program } from "../program.js";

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

export const MIGRATE: Program = {
  name: "context-window-migrate",
  summary: "Moves a legacy SQLite archive into a recallgate store, and proves the copy byte for byte.",
  describe,
  sections: [
    {
      title: "Migrate a legacy archive",
      commands: {
        start: async () => (await import("./commands.js")).startCommand,
        verify: async () => (await import("./commands.js")).verifyCommand,
        status: async () => (await import("./commands.js")).statusCommand,
      },
    },
  ],
};
