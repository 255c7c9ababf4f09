/** `recallgate compile`: from a task to the code and memories that it needs, within a token budget. */
import { text } from "node:stream/consumers";
import * as Args from "@effect/cli/Args";
import * as Options from "@effect/cli/Options";
import { Effect, Stream } from "effect";
import { openCompiler } from "../../api/compiler.js";
import { Withheld } from "../../schemas/compiler/memory.js";
import { DEFAULT_BUDGET } from "../../schemas/compiler/packet.js";
import { type CliCommand, defineCommand } from "../command.js";
import { repoOption } from "../compiler-options.js";
import { jsonOption } from "../options.js";
import { note, printJson, printStream } from "../output.js";
import { optionalText, storeOption, switchOption } from "../store-options.js";
import { printable } from "../table.js";

/** A file's escape sequences must not reach a terminal. A pipe gets the packet exactly as it was counted. */
const shown = (packet: string): string =>
  process.stdout.isTTY ? packet.replace(/\r(?=\n)/g, "").replace(/[^\n\t]+/g, printable) : packet;

export const command: CliCommand = defineCommand({
  summary: "Pick the code and memories that a task needs, within a token budget",
  examples: [
    'recallgate compile "Retries ignore the Retry-After header" --budget 4000',
    "recallgate compile - < issue.md",
  ],
  config: {
    words: Args.text({ name: "TASK" }).pipe(
      Args.withDescription("The task, or - to read it from stdin"),
      Args.atLeast(1),
    ),
    repo: repoOption,
    budget: Options.integer("budget").pipe(
      Options.withPseudoName("N"),
      Options.withDescription(`The most tokens of the packet (default: ${DEFAULT_BUDGET})`),
      Options.withDefault(DEFAULT_BUDGET),
    ),
    cursor: optionalText("cursor", "C", "Give the page after the one that ended with this cursor"),
    commit: optionalText("commit", "REV", "Read this commit instead of the working tree"),
    history: switchOption("history", "Add relevant windows of the archive"),
    include: Options.choice("include", Withheld.literals).pipe(
      Options.withDescription("Also show the memories that are left out for this reason"),
      Options.repeated,
    ),
    explain: switchOption("explain", "With --json, give the parts of each file's score"),
    store: storeOption,
    json: jsonOption,
  },
  handler: ({ words, store, json, ...request }) =>
    Effect.gen(function* () {
      const given = words.join(" ");
      const task = given === "-" ? yield* Effect.promise(() => text(process.stdin)) : given;
      const packet = yield* (yield* openCompiler({ store })).compile({ ...request, task });
      if (json) return yield* printJson(packet);
      if (packet.text === "") return yield* note(`A budget of ${request.budget} tokens has no room for anything.`);
      yield* printStream(Stream.make(shown(packet.text)));
    }),
});
