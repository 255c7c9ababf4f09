/** The commands of `context-window-migrate`: `start`, `verify` and `status`. */
import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { Effect, type Scope } from "effect";
import { socketDestination, storeDestination } from "../../api/migration.js";
import { defaultStore } from "../../api/settings.js";
import { Allowlist, describe } from "../../archive/migration/compare.js";
import { copy } from "../../archive/migration/copy.js";
import { type Destination, stateOf } from "../../archive/migration/destination.js";
import { migrationStatus, verify } from "../../archive/migration/verify.js";
import { MigrationError } from "../../schemas/archive/migration.js";
import { InputError } from "../../schemas/input-error.js";
import { readJson, writeWhole } from "../../text/files.js";
import { type CliCommand, defineCommand } from "../command.js";
import { note, print } from "../output.js";
import { Flag, text } from "../parameters.js";
import { terminalProgress } from "../progress.js";
import { counted, printable } from "../table.js";

const destinationOptions = {
  store: Flag.optional("store", text("DIR"), "The archive's folder (default: RECALLGATE_STORE, else the data folder)"),
  socket: Flag.optional("socket", text("PATH"), "The socket of a running daemon, in place of --store"),
  project: Flag.optional("project", text("NAME"), "Has no effect: a migration moves every project"),
  json: Flag.switch("json", "Has no effect: the result is always one line of JSON"),
};

interface DestinationFlags {
  readonly store: string | undefined;
  readonly socket: string | undefined;
}

const storeOf = ({ store }: DestinationFlags): string => (store === undefined ? defaultStore() : resolve(store));

const destinationOf = (flags: DestinationFlags): Effect.Effect<Destination, InputError, Scope.Scope> => {
  if (flags.socket === undefined) return storeDestination(storeOf(flags));
  return flags.store === undefined
    ? socketDestination(flags.socket)
    : new InputError({ reason: "give --store or --socket, not both" });
};

const countOf = (flag: string, given: string, most: number): Effect.Effect<number, InputError> =>
  /^\d+$/.test(given) && Number(given) >= 1 && Number(given) <= most
    ? Effect.succeed(Number(given))
    : new InputError({ reason: `${flag} takes a whole number from 1 to ${most}, not "${given}"` });

export const startCommand: CliCommand = defineCommand({
  summary: "Copy a legacy archive into an empty store, or resume the copy",
  examples: ["context-window-migrate start --offline --source ~/.pi/context-window/archive.db"],
  config: {
    source: Flag.required("source", text("FILE"), "The legacy archive"),
    offline: Flag.switch("offline", "Confirm that no program writes to the legacy archive any more (required)"),
    batch: Flag.optional("batch-size", text("N"), "The most rows in one commit, from 1 to 100000 (default: 100)"),
    ...destinationOptions,
  },
  handler: ({ source, offline, batch = "100", ...flags }) =>
    Effect.gen(function* () {
      if (!offline) {
        return yield* new InputError({
          reason: "stop every program that uses the legacy archive, and then say so with --offline",
        });
      }
      const batchSize = yield* countOf("--batch-size", batch, 100_000);
      const destination = yield* destinationOf(flags);
      yield* Effect.scoped(
        Effect.flatMap(terminalProgress.start("copy"), (onProgress) =>
          copy(destination, { source, batchSize, onProgress }),
        ),
      );
      yield* print(JSON.stringify({ accepted: true, status: yield* migrationStatus(destination) }));
    }),
});

const isSameFile = (one: string | undefined, other: string | undefined): boolean =>
  one !== undefined &&
  other !== undefined &&
  existsSync(one) &&
  existsSync(other) &&
  realpathSync(one) === realpathSync(other);

export const verifyCommand: CliCommand = defineCommand({
  summary: "Prove that the store holds exactly what the legacy archive holds",
  examples: ["context-window-migrate verify --artifact verification.json"],
  config: {
    source: Flag.optional("source", text("FILE"), "The legacy archive (default: the one that was copied)"),
    samples: Flag.optional(
      "sample-limit",
      text("N"),
      "How many documents a client recalls once more, from 1 to 1000000 (default: 100)",
    ),
    allowed: Flag.optional(
      "allowlist",
      text("FILE"),
      "Differences to waive: a JSON array of {type, documentId, rationale, expiresAt}",
    ),
    artifact: Flag.optional("artifact", text("FILE"), "Also write the result to this file"),
    ...destinationOptions,
  },
  handler: ({ source, samples = "100", allowed, artifact, ...flags }) =>
    Effect.gen(function* () {
      const sampleLimit = yield* countOf("--sample-limit", samples, 1_000_000);
      const allowlist = allowed === undefined ? [] : yield* readJson(allowed, Allowlist, { strict: true });
      const destination = yield* destinationOf(flags);
      if ([source, allowed, (yield* stateOf(destination))?.sourcePath].some((input) => isSameFile(input, artifact))) {
        return yield* new InputError({
          path: artifact,
          reason: "--artifact would overwrite an input; name another file",
        });
      }
      const onProgress = yield* terminalProgress.start("verify");
      const result = yield* verify(destination, { source, sampleLimit, allowlist, onProgress });
      if (artifact !== undefined) yield* writeWhole(artifact, `${JSON.stringify({ format: 1, ...result }, null, 2)}\n`);
      yield* print(JSON.stringify({ ...result, ...(artifact && { artifactPath: resolve(artifact) }) }));
      const [first] = result.samples;
      if (result.status === "passed" || first === undefined) return;
      const message = `${counted(result.failures, "unexplained difference")}, starting with ${describe(first)}`;
      return yield* new MigrationError({ code: "VERIFICATION_FAILED", message });
    }),
});

export const statusCommand: CliCommand = defineCommand({
  summary: "Show the phase, the progress, what blocks it and whether rollback is open",
  examples: ["context-window-migrate status"],
  config: {
    ...destinationOptions,
    source: Flag.optional("source", text("FILE"), "Has no effect: the store knows its source"),
  },
  handler: (flags) =>
    Effect.gen(function* () {
      const destination = yield* destinationOf(flags);
      if (!destination.exists()) yield* note(printable(`there is no store at ${storeOf(flags)}`));
      yield* print(JSON.stringify(yield* migrationStatus(destination)));
    }),
});
