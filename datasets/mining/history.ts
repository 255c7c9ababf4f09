/** Makes a frozen suite of a store's documents, with cases whose labels follow from how they were made. */
import { randomUUID } from "node:crypto";
import { appendFile, mkdir, rename, stat, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { Effect, Stream, Struct } from "effect";
import type { Document } from "../../schemas/document.js";
import { SUITE_FORMAT, type SuiteDocument, type SuiteHeader } from "../../schemas/evaluation/suite.js";
import { InputError } from "../../schemas/input-error.js";
import { hashFile, onDisk, remove, writeJsonLines } from "../../text/files.js";
import { fileError } from "../../text/lines.js";
import { nameOfFile } from "../items.js";
import { suiteDataset } from "../suite.js";
import { ExactCases } from "./exact-cases.js";
import { errorsIn, identifiersIn } from "./identifiers.js";
import { LaterUseCases } from "./later-use-cases.js";

export const CASE_FAMILIES = ["exact", "later-use"] as const;

export interface MiningOptions {
  readonly output: string;
  /** Absent: both. */
  readonly only?: (typeof CASE_FAMILIES)[number] | undefined;
  /** The most cases of each of the five kinds. */
  readonly limit: number;
  /** How much of the conversation before a message counts as still visible. */
  readonly windowTokens: number;
}

export interface Mined {
  readonly documents: number;
  readonly cases: number;
  /** How many cases have each tag. */
  readonly tags: Readonly<Record<string, number>>;
  readonly fingerprint: string;
}

/** Without what would expire or hide a document later, and without paths and metadata, which no backend ranks by. */
const frozen = (document: Document): SuiteDocument => ({
  type: "document",
  ...Struct.omit(document, "expiresAt", "supersedes", "sources", "metadata"),
});

/** The suite holds private text, and appears whole or not at all. */
const openDraft = (output: string): Effect.Effect<string, InputError> =>
  Effect.tryPromise({
    try: async () => {
      const existing = await stat(output).catch(() => undefined);
      if (existing?.isFile() === false) throw "is not a regular file";
      const draft = `${output}.${randomUUID()}.draft`;
      await mkdir(dirname(output), { recursive: true });
      await writeFile(draft, "", { mode: 0o600 });
      return draft;
    },
    catch: (cause) => fileError(output, cause),
  });

/** `documents` are current versions, so no id comes twice in a project. */
export const mineHistory = <E>(
  documents: Stream.Stream<Document, E>,
  { output, only, limit, windowTokens }: MiningOptions,
): Effect.Effect<Mined, E | Error> =>
  Effect.gen(function* () {
    const draft = yield* Effect.acquireRelease(openDraft(output), (path) => Effect.ignore(remove(path)));
    const exact = only === "later-use" ? undefined : new ExactCases(limit);
    const laterUse = only === "exact" ? undefined : new LaterUseCases();
    let count = 0;
    const study = (document: Document): SuiteDocument => {
      const identifiers = [...identifiersIn(document.text)];
      exact?.sample(document.project, [...identifiers, ...errorsIn(document.text)]);
      laterUse?.add(document, identifiers);
      count++;
      return frozen(document);
    };
    const header: SuiteHeader = {
      type: "suite",
      format: SUITE_FORMAT,
      name: nameOfFile(output),
      description: `Mined from agent history, with a visible window of ${windowTokens} tokens`,
      labels: "by construction",
    };
    yield* writeJsonLines(draft, Stream.concat(Stream.succeed(header), Stream.map(documents, study)));
    if (count === 0)
      return yield* new InputError({
        reason: "there are no documents to mine; import some, or give --all for every project",
      });

    // The second pass reads the copy, since the store may have changed meanwhile.
    if (exact) {
      const { lines } = yield* suiteDataset(draft);
      yield* Stream.runForEach(lines, (line) => Effect.sync(() => line.type === "document" && exact.findHolders(line)));
    }
    const cases = [...(exact?.cases() ?? []), ...(laterUse?.cases(windowTokens, limit) ?? [])];
    if (cases.length === 0) {
      return yield* new InputError({
        reason: `the ${count} documents give no case; import more history, or give --all for every project`,
      });
    }
    yield* onDisk(() => appendFile(draft, cases.map((one) => `${JSON.stringify(one)}\n`).join("")));
    const fingerprint = yield* hashFile(draft);
    yield* onDisk(() => rename(draft, output));

    const tags: Record<string, number> = {};
    for (const tag of cases.flatMap((one) => one.tags ?? [])) tags[tag] = (tags[tag] ?? 0) + 1;
    return { documents: count, cases: cases.length, tags, fingerprint };
  }).pipe(Effect.scoped);
