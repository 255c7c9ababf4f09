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
): CliCommand => ({
  summary,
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
      return print(
        `${summary}\n\nUsage: ${invocation} ${word} [FLAGS]\n\n${table([], rows)}\n\nMore: ${invocation} ${word} --help`,
      );
    }),
});
