/** Runs an executable made of commands, and turns its outcome into a short message and an exit code. */

import * as NodeRuntime from "@effect/platform-node/NodeRuntime";
import { Cause, Effect, Exit, Logger } from "effect";
import { InputError } from "../schemas/input-error.js";
import { messageOf } from "../schemas/message.js";
import { packagePath, packageVersion } from "../schemas/package.js";
import { safeFor } from "../text/printable.js";
import type { CliCommand, ReportedError } from "./command.js";
import { note, print } from "./output.js";
import { printable, table } from "./table.js";

/** Commands that the help lists under one heading. */
export interface ProgramSection {
  readonly title: string;
  readonly commands: Readonly<Record<string, () => Promise<CliCommand>>>;
}

export interface Program {
  readonly name: string;
  readonly summary: string;
  /** For an executable whose errors have a form of their own. Without it, they are a line of text. */
  readonly describe?: (error: unknown) => { readonly line: string; readonly isBadInput: boolean };
  /** In the order of the help. */
  readonly sections: ReadonlyArray<ProgramSection>;
}

const FAILED = 1;
const BAD_INPUT = 2;
const INTERRUPTED = 130;
const ECHO_MS = 1000;

const sectionText = async ({ title, commands }: ProgramSection): Promise<string> => {
  const rows = await Promise.all(
    Object.entries(commands).map(async ([word, load]) => [`  ${word}`, (await load()).summary]),
  );
  return `${title}:\n${table([], rows)}`;
};

const overview = ({ name, summary, sections }: Program): Effect.Effect<string> =>
  Effect.promise(async () =>
    [
      summary,
      `Usage: ${name} COMMAND [FLAGS]`,
      ...(await Promise.all(sections.map(sectionText))),
      `More: ${name} COMMAND --help\nTutorials and manual: ${packagePath("README.md")}`,
    ].join("\n\n"),
  );

const dispatch = (program: Program, args: ReadonlyArray<string>): Effect.Effect<void, ReportedError> =>
  Effect.gen(function* () {
    const [word, ...rest] = args[0] === "help" ? [...args.slice(1, 2), "--help"] : args;
    if (word === "--version") return yield* print(packageVersion);
    if (word === "--help" || word === "-h") return yield* Effect.flatMap(overview(program), print);
    const commands = new Map(program.sections.flatMap((section) => Object.entries(section.commands)));
    const load = word === undefined ? undefined : commands.get(word);
    if (load === undefined) {
      const problem = word === undefined ? "a command is missing" : `unknown command "${word}"`;
      const names = [...commands.keys()].join(", ");
      return yield* new InputError({ reason: `${problem}; start with one of ${names}, or see ${program.name} --help` });
    }
    const command = yield* Effect.promise(load);
    yield* command.run(`${program.name} ${word}`, rest);
  });

/** A usage error quotes the word at fault, which may be a cluster's address. */
const withoutPasswords = (text: string): string =>
  text.replace(/(\bpostgres(?:ql)?:\/\/[^\s:]*:).*@/gi, "$1***@").replace(/([?&]password=)[^\s"]*/gi, "$1***");

const explain = (program: Program, cause: Cause.Cause<ReportedError>): Effect.Effect<number> => {
  if (Cause.isInterruptedOnly(cause)) return Effect.succeed(INTERRUPTED);
  const error = Cause.squash(cause);
  const described = process.env.RECALLGATE_DEBUG ? undefined : program.describe?.(error);
  if (described) return Effect.as(note(described.line), described.isBadInput ? BAD_INPUT : FAILED);
  const message = messageOf(error);
  const text = process.env.RECALLGATE_DEBUG ? Cause.pretty(cause, { renderErrorCause: true }) : message;
  const lines = `${program.name}: ${withoutPasswords(text)}`.split("\n").map(printable);
  return Effect.as(note(lines.join("\n")), error instanceof InputError ? BAD_INPUT : FAILED);
};

/** npm passes on the signal that the terminal has sent already. Only a later one may cut the clean-up short. */
const absorbEchoes = (): void => {
  for (const signal of ["SIGINT", "SIGTERM"]) {
    const absorb = (): void => void setTimeout(() => process.off(signal, absorb), ECHO_MS).unref();
    process.on(signal, absorb);
  }
};

const logger = Logger.withConsoleError(Logger.map(Logger.logfmtLogger, (line) => safeFor(process.stderr, line)));

/** Does what the arguments ask, says what went wrong, and gives the exit code. */
export const exitCodeOf = (program: Program, args: ReadonlyArray<string>): Effect.Effect<number> =>
  dispatch(program, args).pipe(
    Effect.provide(Logger.replace(Logger.defaultLogger, logger)),
    Effect.as(0),
    Effect.catchAllCause((cause) => explain(program, cause)),
  );

export const runProgram = (program: Program, args: ReadonlyArray<string> = process.argv.slice(2)): void =>
  Effect.sync(absorbEchoes).pipe(
    Effect.zipRight(exitCodeOf(program, args)),
    NodeRuntime.runMain({
      disablePrettyLogger: true,
      teardown: (exit, end) => end(Exit.isSuccess(exit) ? Number(exit.value) : INTERRUPTED),
    }),
  );
