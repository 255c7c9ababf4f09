/** A command whose first argument chooses among several. */
import { Effect } from "effect";
import { InputError } from "../schemas/input-error.js";
import type { CliCommand } from "./command.js";
import { print } from "./output.js";
import { table } from "./table.js";

/** `word` stands for the choice in the usage line, and `question` finishes "say first…". */
export const commandGroup = (
  summary: string,
  word: string,
  question: string,
  members: Readonly<Record<string, CliCommand>>,
): CliCommand => {
  const examples = Object.values(members).flatMap((member) => member.examples.slice(0, 1));
  return {
    summary,
    examples,
    run: (invocation, [name = "", ...rest]) =>
      Effect.suspend(() => {
        const member = Object.hasOwn(members, name) ? members[name] : undefined;
        if (member) return member.run(`${invocation} ${name}`, rest);
        if (name !== "--help" && name !== "-h") {
          return new InputError({
            reason: `say first ${question}: ${Object.keys(members).join(" or ")}\nSee ${invocation} --help`,
          });
        }
        const rows = Object.entries(members).map(([name, { summary }]) => [`  ${name}`, summary]);
        const shown = examples.map((example) => `  ${example}`).join("\n");
        const usage = `Usage: ${invocation} ${word} [FLAGS]`;
        return print(
          [summary, usage, table([], rows), `Example:\n${shown}`, `More: ${invocation} ${word} --help`].join("\n\n"),
        );
      }),
  };
};
