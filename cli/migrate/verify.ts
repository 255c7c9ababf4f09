/** `context-window-migrate verify`: compares the store with the legacy archive, and exits 1 if they differ. */
import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { Effect } from "effect";
import { Allowlist, describe } from "../../archive/migration/compare.js";
import { stateOf } from "../../archive/migration/destination.js";
import { verify } from "../../archive/migration/verify.js";
import { MigrationError } from "../../schemas/archive/migration.js";
import { InputError } from "../../schemas/input-error.js";
import { readJson, writeWhole } from "../../text/files.js";
import { counted } from "../amounts.js";
import { type CliCommand, defineCommand } from "../command.js";
import { print } from "../output.js";
import { terminalProgress } from "../progress.js";
import { optionalText } from "../store-options.js";
import { countOf, destinationOf, destinationOptions } from "./flags.js";

const isSameFile = (one: string | undefined, other: string | undefined): boolean =>
  one !== undefined &&
  other !== undefined &&
  existsSync(one) &&
  existsSync(other) &&
  realpathSync(one) === realpathSync(other);

export const command: CliCommand = defineCommand({
  summary: "Prove that the store holds exactly what the legacy archive holds",
  examples: ["context-window-migrate verify --artifact verification.json"],
  config: {
    source: optionalText("source", "FILE", "The legacy archive (default: the one that was copied)"),
    samples: optionalText(
      "sample-limit",
      "N",
      "How many documents a client recalls once more, from 1 to 1000000 (default: 100)",
    ),
    allowed: optionalText(
      "allowlist",
      "FILE",
      "Differences to waive: a JSON array of {type, documentId, rationale, expiresAt}",
    ),
    artifact: optionalText("artifact", "FILE", "Also write the result to this file"),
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
