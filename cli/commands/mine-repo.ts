/** `recallgate mine repo`: repository tasks from a repository's own commits. */
import * as Args from "@effect/cli/Args";
import * as Options from "@effect/cli/Options";
import { Effect } from "effect";
import { mineRepository } from "../../datasets/mining/repository.js";
import { InputError } from "../../schemas/input-error.js";
import { counted } from "../amounts.js";
import { type CliCommand, defineCommand } from "../command.js";
import { repoOption } from "../compiler-options.js";
import { jsonOption } from "../options.js";
import { print, printJson } from "../output.js";
import { printable } from "../table.js";

const LIMIT = 200;

export const command: CliCommand = defineCommand({
  summary: "Make repository tasks from a repository's commits",
  examples: ["recallgate mine repo ~/code/shop --output tasks.jsonl"],
  config: {
    folder: Args.text({ name: "DIR" }).pipe(Args.withDescription("The same as --repo"), Args.withDefault(undefined)),
    repo: repoOption,
    output: Options.text("output").pipe(
      Options.withPseudoName("FILE"),
      Options.withDescription("The file to write or replace"),
    ),
    limit: Options.integer("limit").pipe(
      Options.withPseudoName("N"),
      Options.withDescription(`The most tasks, the newest commits first (default: ${LIMIT})`),
      Options.withDefault(LIMIT),
    ),
    json: jsonOption,
  },
  handler: ({ folder, repo, output, limit, json }) =>
    Effect.gen(function* () {
      if (limit < 1) return yield* new InputError({ reason: "--limit must be 1 or more" });
      if (folder !== undefined && repo !== undefined)
        return yield* new InputError({ reason: "give DIR or --repo, not both" });
      const mined = yield* mineRepository(folder ?? repo ?? ".", output, limit);
      const next = `Evaluate them with eval --dataset ${output} --repos ${mined.repos}`;
      yield* json
        ? printJson(mined)
        : print(`${counted(mined.tasks, "task")} from ${counted(mined.commits, "commit")}.\n${printable(next)}`);
    }),
});
