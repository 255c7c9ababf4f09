/** The symbols of two snapshots, ready to be traced from one to the other. */
import { Array as Arrays, Effect } from "effect";
import type { Fingerprint } from "../schemas/compiler/code.js";
import type { GitError } from "../schemas/compiler/errors.js";
import type { Snapshot, SourceFile } from "./snapshot.js";
import { fingerprintsOf } from "./symbols/fingerprint.js";

const BATCH = 256;

export const fileAt = ({ files, byPath }: Snapshot, path: string): SourceFile | undefined =>
  files[byPath.get(path) ?? -1];

export const symbolsIn = (
  snapshot: Snapshot,
  files: ReadonlyArray<SourceFile>,
): Effect.Effect<Array<Fingerprint>, GitError> =>
  Effect.map(
    Effect.forEach(
      Arrays.chunksOf(
        files.filter(({ analysis }) => analysis.symbols.length > 0),
        BATCH,
      ),
      (batch) =>
        Effect.map(snapshot.read(batch), (texts) =>
          batch.flatMap(({ path, analysis }) => fingerprintsOf(path, analysis.symbols, texts.get(path) ?? [])),
        ),
    ),
    (batches) => batches.flat(),
  );

/** The files of `snapshot` that `other` lacks or has with other content. */
export const differing = (snapshot: Snapshot, other: Snapshot): Array<SourceFile> =>
  snapshot.files.filter(({ path, hash }) => fileAt(other, path)?.hash !== hash);
