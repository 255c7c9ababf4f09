/** `recallgate mine`: suites from the user's own data. Its first argument names the source. */
import { Effect } from "effect";
import { InputError } from "../../schemas/input-error.js";
import type { CliCommand } from "../command.js";
import { print } from "../output.js";
import { table } from "../table.js";
import { command as history } from "./mine-history.js";

const SOURCES: ReadonlyMap<string, CliCommand> = new Map([["history", history]]);

const SUMMARY = "Make a suite from your own data, labelled by construction";

export const command: CliCommand = {
  summary: SUMMARY,
  run: (invocation, [word = "", ...rest]) =>
    Effect.suspend(() => {
      const source = SOURCES.get(word);
      if (source) return source.run(`${invocation} ${word}`, rest);
      if (word !== "--help" && word !== "-h") {
        return new InputError({
          reason: `say first what to mine: ${[...SOURCES.keys()].join(" or ")}\nSee ${invocation} --help`,
        });
      }
      const sources = table(
        [],
        [...SOURCES].map(([name, { summary }]) => [`  ${name}`, summary]),
      );
      return print(
        `${SUMMARY}\n\nUsage: ${invocation} SOURCE [FLAGS]\n\n${sources}\n\nMore: ${invocation} SOURCE --help`,
      );
    }),
};
