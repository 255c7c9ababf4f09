/**
 * The frozen suites. A manifest pins their bytes, so that the scores of different runs compare. Another seed gives
 * other cases of the same design, under other project names.
 */

import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Effect, Schema } from "effect";
import type { SuiteLine } from "../../schemas/evaluation/suite.js";
import { InputError, inputDecoder } from "../../schemas/input-error.js";
import { packagePath } from "../../schemas/package.js";
import { fileError } from "../../text/lines.js";
import { chunkTargeting } from "./chunk-targeting.js";
import { exactAnchors } from "./exact-anchors.js";
import { lexicalHistory } from "./lexical-history.js";
import { structuralHistory } from "./structural-history.js";

export const FROZEN_SUITES = ["exact-anchors", "lexical-history", "structural-history", "chunk-targeting"] as const;
export type FrozenSuiteName = (typeof FROZEN_SUITES)[number];

export const SUITE_GENERATORS: Readonly<Record<FrozenSuiteName, (seed: number) => ReadonlyArray<SuiteLine>>> = {
  "exact-anchors": exactAnchors,
  "lexical-history": lexicalHistory,
  "structural-history": structuralHistory,
  "chunk-targeting": chunkTargeting,
};

/** Too large to commit. A run generates these again, and the manifest pins them all the same. */
export const UNCOMMITTED_SUITES: ReadonlyArray<FrozenSuiteName> = ["chunk-targeting"];

const suiteText = (lines: ReadonlyArray<SuiteLine>): string =>
  lines.map((line) => `${JSON.stringify(line)}\n`).join("");

const MANIFEST_FILE = "manifest.json";

const SuiteManifest = Schema.Struct({
  format: Schema.Literal(1),
  suites: Schema.Record({
    key: Schema.String,
    value: Schema.Struct({ seed: Schema.Int, documents: Schema.Int, cases: Schema.Int, fingerprint: Schema.String }),
  }),
});
type SuiteManifest = typeof SuiteManifest.Type;

interface FrozenSuite {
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

const decodeManifest = inputDecoder(Schema.parseJson(SuiteManifest));

export const frozenEntry = (
  name: FrozenSuiteName,
  folder: string = frozenFolder(),
): Effect.Effect<SuiteManifest["suites"][string], InputError> =>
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

const FROZEN_SEED = 1;

/** Writes the suites and their manifest from the generators. */
export const freezeSuites = (folder: string): void => {
  const entries = FROZEN_SUITES.map((name) => {
    const lines = SUITE_GENERATORS[name](FROZEN_SEED);
    const content = suiteText(lines);
    if (!UNCOMMITTED_SUITES.includes(name)) writeFileSync(join(folder, `${name}.jsonl`), content);
    const count = (type: SuiteLine["type"]): number => lines.filter((line) => line.type === type).length;
    const fingerprint = fingerprintOf(content);
    return [name, { seed: FROZEN_SEED, documents: count("document"), cases: count("case"), fingerprint }] as const;
  });
  const manifest: SuiteManifest = { format: 1, suites: Object.fromEntries(entries) };
  writeFileSync(join(folder, MANIFEST_FILE), `${JSON.stringify(manifest, null, 2)}\n`);
};
