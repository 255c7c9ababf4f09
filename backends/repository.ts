/** What is evaluated on repository tasks: the compiler, and plain BM25 over whole files beside it. */

import { Effect, type Scope } from "effect";
import { openCompiler } from "../api/compiler.js";
import { idf, saturatedTf } from "../compiler/ranking/bm25.js";
import { isCode } from "../compiler/repository/file-kinds.js";
import type { RepositorySnapshot } from "../compiler/snapshot.js";
import { MOST_COUNTED } from "../compiler/symbols/analysis.js";
import { keysOf, TEXT } from "../compiler/symbols/keys.js";
import type { ArchiveError } from "../schemas/archive/errors.js";
import type { CompilerError } from "../schemas/compiler/code.js";
import type { Packet } from "../schemas/compiler/packet.js";
import { isStopWord } from "../text/stop-words.js";
import { RAW_WORD } from "../text/words.js";

const LISTED = 20;

/** Over the code files that the compiler may read, with its terms. Documents would only make it a weaker opponent. */
export const wholeFileBm25 = (snapshot: RepositorySnapshot, task: string): ReadonlyArray<string> => {
  const files = snapshot.files.filter(({ path }) => isCode(path));
  const words = (task.match(RAW_WORD) ?? []).filter((word) => !isStopWord(word));
  const asked = new Map<number, number>();
  for (const key of keysOf(TEXT, words.join(" "))) asked.set(key, (asked.get(key) ?? 0) + 1);
  const holders = new Map<number, number>();
  const counts = files.map(({ analysis: { keys, starts, postings } }) => {
    const own: Array<readonly [number, number]> = [];
    keys.forEach((key, at) => {
      if (!asked.has(key)) return;
      own.push([
        key,
        postings.subarray(starts[at], starts[at + 1]).reduce((sum, posting) => sum + (posting & MOST_COUNTED), 0),
      ]);
      holders.set(key, (holders.get(key) ?? 0) + 1);
    });
    return own;
  });
  const usual = files.reduce((sum, { analysis }) => sum + analysis.length, 0) / files.length;
  return files
    .map(({ path, analysis }, at) => ({
      path,
      score: (counts[at] ?? []).reduce(
        (sum, [key, count]) =>
          sum +
          (asked.get(key) ?? 0) *
            idf(holders.get(key) ?? 0, files.length) *
            saturatedTf(count, analysis.length / usual),
        0,
      ),
    }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, LISTED)
    .map(({ path }) => path);
};

export type CompileAt = (
  repo: string,
  commit: string,
  task: string,
  budget?: number,
) => Effect.Effect<Packet, CompilerError | ArchiveError>;

/** With a cache of its own and no store, so that nobody's memories take part. */
export const openCompilerBackend = (cache: string): Effect.Effect<CompileAt, never, Scope.Scope> =>
  Effect.map(
    openCompiler({ cache, store: cache, start: false }),
    (compiler) => (repo, commit, task, budget) => compiler.compile({ repo, commit, task, budget }),
  );
