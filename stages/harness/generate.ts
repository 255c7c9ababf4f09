/** Generates the corpus of a scale, or finds it in the output folder's cache. */

import { randomUUID } from "node:crypto";
import { rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Effect, Schema, Stream } from "effect";
import { runPath } from "../../analysis/layout.js";
import { GENERATOR_VERSION, generateCorpus, SCALES } from "../../corpus-gen/corpus.js";
import type { Document } from "../../schemas/document.js";
import { CorpusFile, CorpusSummary, Scale } from "../../schemas/evaluation/artifact.js";
import { type FileError, hashFile, makeFolder, onDisk, readJson, writeJson, writeJsonLines } from "../../text/files.js";
import { windowsOf } from "../../text/windows.js";
import { defineStage, type OnProgress } from "./stage.js";

const Recipe = Schema.Struct({ scale: Scale, seed: Schema.Int });

/** Few enough that a chunk of the largest documents is still small. */
const CHUNK_DOCUMENTS = 64;

export const writeCorpus = (
  path: string,
  { scale, seed }: typeof Recipe.Type,
  progress: OnProgress,
): Effect.Effect<CorpusSummary, FileError> =>
  Effect.gen(function* () {
    const counts = { documents: 0, windows: 0 };
    function* counted(): Generator<Document> {
      for (const document of generateCorpus({ windows: SCALES[scale], seed })) {
        counts.documents += 1;
        counts.windows += windowsOf(Buffer.from(document.text)).length;
        progress(counts.windows, SCALES[scale]);
        yield document;
      }
    }
    const written = yield* writeJsonLines(path, Stream.fromIteratorSucceed(counted(), CHUNK_DOCUMENTS));
    return { ...counts, ...written, scale, seed, generatorVersion: GENERATOR_VERSION };
  });

export const generate = defineStage({
  name: "generate",
  input: Recipe,
  result: CorpusFile,
  subject: ({ scale }) => ({ scale }),
  run: (recipe, { run, key, progress }) =>
    Effect.gen(function* () {
      const cache = join(run.out, "corpora");
      const stem = join(cache, `v${GENERATOR_VERSION}-seed${recipe.seed}-${recipe.scale}`);
      const path = `${stem}.jsonl`;
      const cached = yield* Effect.option(Effect.all([readJson(`${stem}.json`, CorpusSummary), hashFile(path)]));
      if (cached._tag === "Some" && cached.value[0].fingerprint === cached.value[1])
        return { path, ...cached.value[0] };

      // Two runs may get here at once. Each writes a draft of its own, and the bytes are the same.
      const draft = runPath(run, "work", `${key}.${randomUUID()}.jsonl`);
      yield* Effect.forEach([cache, dirname(draft)], makeFolder);
      const summary = yield* writeCorpus(draft, recipe, progress);
      yield* onDisk(() => rename(draft, path));
      yield* writeJson(`${stem}.json`, CorpusSummary, summary);
      return { path, ...summary };
    }),
});
