/** `recallgate mine`: suites from the user's own history or repository. Its first argument names the source. */
import { Effect } from "effect";
import { connectArchive } from "../../api/archive.js";
import { CASE_FAMILIES, mineHistory } from "../../datasets/mining/history.js";
import { mineRepository } from "../../datasets/mining/repository.js";
import { InputError } from "../../schemas/input-error.js";
import { type CliCommand, commandGroup, defineCommand } from "../command.js";
import { jsonOption, projectInScope, repoOption, scopeOptions, storeOption } from "../options.js";
import { print, printJson } from "../output.js";
import { Argument, choice, Flag, integer, text } from "../parameters.js";
import { counted, printable, table } from "../table.js";

const MOST_CASES = 200;
const WINDOW_TOKENS = 10_000;

const mineHistoryCommand: CliCommand = defineCommand({
  summary: "Make a suite from the history in a store",
  examples: ["recallgate mine history --all --output mine.jsonl", "recallgate eval --dataset mine.jsonl"],
  config: {
    output: Flag.required("output", text("FILE"), "The file to write or replace"),
    ...scopeOptions,
    only: Flag.optional("only", choice(CASE_FAMILIES), "One family of cases (default: both)"),
    limit: Flag.withDefault("limit", integer("N"), `The most cases of each kind (default: ${MOST_CASES})`, MOST_CASES),
    windowTokens: Flag.withDefault(
      "window",
      integer("TOKENS"),
      `How much before a message counts as still visible (default: ${WINDOW_TOKENS})`,
      WINDOW_TOKENS,
    ),
    store: storeOption,
    json: jsonOption,
  },
  handler: ({ project, all, store, json, ...options }) =>
    Effect.gen(function* () {
      if (options.limit < 1) return yield* new InputError({ reason: "--limit must be 1 or more" });
      if (options.windowTokens < 0) return yield* new InputError({ reason: "--window must be 0 or more" });
      const scope = yield* projectInScope({ project, all });
      const archive = yield* connectArchive({ store });
      const mined = yield* mineHistory(archive.export({ project: scope, liveOnly: true }), options);
      if (json) return yield* printJson(mined);
      const { documents, cases, tags, fingerprint } = mined;
      yield* print(table([], Object.entries({ documents, cases, ...tags, fingerprint })));
    }),
});

const MOST_TASKS = 200;

const mineRepoCommand: CliCommand = defineCommand({
  summary: "Make repository tasks from a repository's commits",
  examples: ["recallgate mine repo ~/code/shop --output tasks.jsonl"],
  config: {
    folder: Argument.optional(text("DIR"), "The same as --repo"),
    repo: repoOption,
    output: Flag.required("output", text("FILE"), "The file to write or replace"),
    limit: Flag.withDefault(
      "limit",
      integer("N"),
      `The most tasks, the newest commits first (default: ${MOST_TASKS})`,
      MOST_TASKS,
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

export const mineCommand: CliCommand = commandGroup(
  "Make test cases from your own history or commits",
  "SOURCE",
  "what to mine",
  { history: mineHistoryCommand, repo: mineRepoCommand },
);
