/** The frozen suites: committed files whose bytes a manifest pins, so that scores of different runs compare. */
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Effect, Schema } from "effect";
import { InputError, inputDecoder } from "../../schemas/input-error.js";
import { packagePath } from "../../schemas/package.js";
import { fileError } from "../../text/lines.js";

export const FROZEN_SUITES = ["exact-anchors", "lexical-history"] as const;
export type FrozenSuiteName = (typeof FROZEN_SUITES)[number];

export const MANIFEST_FILE = "manifest.json";

export const Manifest = Schema.Struct({
  format: Schema.Literal(1),
  suites: Schema.Record({
    key: Schema.String,
    value: Schema.Struct({ seed: Schema.Int, documents: Schema.Int, cases: Schema.Int, fingerprint: Schema.String }),
  }),
});
export type Manifest = typeof Manifest.Type;

export interface FrozenSuite {
  readonly name: FrozenSuiteName;
  readonly path: string;
  /** The SHA-256 of the file's bytes, in hexadecimal. */
  readonly fingerprint: string;
}

export const frozenFolder = (): string => packagePath("fixtures", "suites");

export const fingerprintOf = (content: string | Uint8Array): string =>
  createHash("sha256").update(content).digest("hex");

const read = (path: string): Effect.Effect<Buffer, InputError> =>
  Effect.tryPromise({ try: () => readFile(path), catch: (cause) => fileError(path, cause) });

const decodeManifest = inputDecoder(Schema.parseJson(Manifest));

/** Finds a frozen suite, and fails unless its bytes are the ones in the manifest. */
export const frozenSuite = (
  name: FrozenSuiteName,
  folder: string = frozenFolder(),
): Effect.Effect<FrozenSuite, InputError> =>
  Effect.gen(function* () {
    const manifestPath = join(folder, MANIFEST_FILE);
    const manifest = yield* decodeManifest(String(yield* read(manifestPath)), { path: manifestPath });
    const frozen = manifest.suites[name];
    if (frozen === undefined) return yield* new InputError({ path: manifestPath, reason: `lists no suite "${name}"` });
    const path = join(folder, `${name}.jsonl`);
    const fingerprint = fingerprintOf(yield* read(path));
    if (fingerprint === frozen.fingerprint) return { name, path, fingerprint };
    return yield* new InputError({
      path,
      reason:
        `has changed since it was frozen (its SHA-256 is ${fingerprint}, the manifest has ${frozen.fingerprint}); ` +
        "restore the file, or run `npm run freeze:suites` in a checkout",
    });
  });
