/** The frozen suites: a manifest pins their bytes, so that scores of different runs compare. */
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Effect, Schema } from "effect";
import type { SuiteLine } from "../../schemas/evaluation/suite.js";
import { InputError, inputDecoder } from "../../schemas/input-error.js";
import { packagePath } from "../../schemas/package.js";
import { fileError } from "../../text/lines.js";
import { type FrozenSuiteName, SUITE_GENERATORS, suiteText } from "./generators.js";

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

export const frozenEntry = (
  name: FrozenSuiteName,
  folder: string = frozenFolder(),
): Effect.Effect<Manifest["suites"][string], InputError> =>
  Effect.gen(function* () {
    const path = join(folder, MANIFEST_FILE);
    const manifest = yield* decodeManifest(String(yield* read(path)), { path });
    return manifest.suites[name] ?? (yield* new InputError({ path, reason: `lists no suite "${name}"` }));
  });

const changed = (found: string, frozen: string): string =>
  `has changed since it was frozen (its SHA-256 is ${found}, the manifest has ${frozen}); ` +
  "restore it, or run `npm run freeze:suites` in a checkout";

/** Finds a committed suite, and fails unless its bytes are the ones in the manifest. */
export const frozenSuite = (
  name: FrozenSuiteName,
  folder: string = frozenFolder(),
): Effect.Effect<FrozenSuite, InputError> =>
  Effect.gen(function* () {
    const frozen = yield* frozenEntry(name, folder);
    const path = join(folder, `${name}.jsonl`);
    const fingerprint = fingerprintOf(yield* read(path));
    if (fingerprint === frozen.fingerprint) return { name, path, fingerprint };
    return yield* new InputError({ path, reason: changed(fingerprint, frozen.fingerprint) });
  });

/** Generates a suite from its frozen seed, and fails unless that gives the bytes in the manifest. */
export const regenerated = (
  name: FrozenSuiteName,
  folder: string = frozenFolder(),
): Effect.Effect<ReadonlyArray<SuiteLine>, InputError> =>
  Effect.flatMap(frozenEntry(name, folder), (frozen) => {
    const lines = SUITE_GENERATORS[name](frozen.seed);
    const fingerprint = fingerprintOf(suiteText(lines));
    if (fingerprint === frozen.fingerprint) return Effect.succeed(lines);
    return new InputError({ reason: `the generated suite ${name} ${changed(fingerprint, frozen.fingerprint)}` });
  });
