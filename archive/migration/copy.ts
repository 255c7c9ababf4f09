/**
 * The copy, a page to a commit. The checkpoint follows each page. After a kill between the two, that page is sent
 * again, and the store knows its documents as duplicates.
 */

import { Effect, Either, Option, Stream } from "effect";
import { admissionProblem } from "../../schemas/archive/admission.js";
import { MigrationError, type MigrationState } from "../../schemas/archive/migration.js";
import { messageOf } from "../../schemas/message.js";
import { compare, DifferenceTally, describe } from "./compare.js";
import { type Converted, convert, idOf } from "./convert.js";
import { type Destination, type MigrationFailure, type OnRowsDone, raise, stateOf } from "./destination.js";
import { type LegacySource, type Listed, openSource, reading } from "./source.js";

export interface CopyOptions {
  readonly source: string;
  /** The most rows in a page. */
  readonly batchSize: number;
  readonly onProgress: OnRowsDone;
}

interface Problem {
  readonly documentId?: string;
  readonly cause: string;
}

interface Page {
  readonly documents: ReadonlyArray<Converted>;
  readonly checkpoint: number | null;
  /** Of the row that follows the documents. */
  readonly problem?: Problem;
}

/** Bounds a page's memory, whatever the batch size. A document costs about the overhead besides its bytes. */
const PAGE_BYTES = 2 * 1024 * 1024;
const OVERHEAD_BYTES = 2048;

const readDocument = (source: LegacySource, listed: Listed): Either.Either<readonly [Converted, number], string> =>
  Either.try({
    try: () => {
      const row = source.read(listed);
      const document = convert(row);
      const problem = admissionProblem(document.fields, document.text.length);
      if (problem) throw problem;
      const cells = [row.id, row.text, row.metadata_json, ...row.messages.map(({ text }) => text)];
      const size = cells.reduce<number>((sum, cell) => sum + (Buffer.isBuffer(cell) ? cell.length : 0), OVERHEAD_BYTES);
      return [document, size] as const;
    },
    catch: messageOf,
  });

const readPage = (source: LegacySource, after: number | null, batchSize: number): Page => {
  const documents: Array<Converted> = [];
  let checkpoint = after;
  let room = PAGE_BYTES;
  for (const listed of source.after(after, Math.min(batchSize, PAGE_BYTES / OVERHEAD_BYTES))) {
    const read = readDocument(source, listed);
    if (Either.isLeft(read)) return { documents, checkpoint, problem: { documentId: idOf(listed), cause: read.left } };
    documents.push(read.right[0]);
    checkpoint = listed.order;
    room -= read.right[1];
    if (room <= 0) break;
  }
  const damage = documents.length === 0 ? source.damage() : undefined;
  return { documents, checkpoint, ...(damage && { problem: { cause: damage } }) };
};

const blocked = (path: string, { documentId, cause }: Problem): MigrationError =>
  new MigrationError({
    code: "MIGRATION_BLOCKED",
    message: `${path}: ${documentId === undefined ? "the file is damaged" : `document ${JSON.stringify(documentId)} cannot be read`} (${cause}); mend the file or restore it from a backup, and run start again`,
  });

/** A source that was mended or added to can still be resumed, if it agrees with everything that is copied. */
const checkExtends = (
  destination: Destination,
  path: string,
  state: MigrationState,
): Effect.Effect<void, MigrationFailure> =>
  Effect.gen(function* () {
    const tally = new DifferenceTally([]);
    const options = { through: state.checkpoint ?? Number.NEGATIVE_INFINITY, recalls: 0, onProgress: (): void => {} };
    yield* compare(destination, yield* openSource(path), tally, options);
    if (tally.firstFailure === undefined) return;
    const message = `${path} has changed since it was copied (${describe(tally.firstFailure)}); the store holds nothing but the copy, so run recallgate stop, delete the store's folder and start again`;
    return yield* new MigrationError({ code: "MIGRATION_SOURCE_CHANGED", message });
  }).pipe(Effect.scoped);

const begin = (
  destination: Destination,
  { identity }: LegacySource,
): Effect.Effect<MigrationState | null, MigrationFailure> =>
  Effect.gen(function* () {
    const state = yield* stateOf(destination);
    const isLater =
      state !== null &&
      state.phase !== "rocksdb-authority" &&
      state.sourceFingerprint !== identity.sourceFingerprint &&
      // What mends a damaged file usually writes a new one.
      (state.sourcePath === identity.sourcePath || state.failedCount > 0);
    if (isLater) yield* checkExtends(destination, identity.sourcePath, state);
    return yield* raise(destination, { type: isLater ? "source-extended" : "start", ...identity });
  });

const copyRest = (
  destination: Destination,
  source: LegacySource,
  state: MigrationState,
  { batchSize, onProgress }: CopyOptions,
): Effect.Effect<void, MigrationFailure> => {
  const { identity } = source;
  let { migratedCount } = state;
  const pages = Stream.paginateEffect(state.checkpoint, (after) =>
    Effect.map(
      reading(identity.sourcePath, () => readPage(source, after, batchSize)),
      (page) => [page, page.problem || page.documents.length === 0 ? Option.none() : Option.some(page.checkpoint)],
    ),
  );
  const commit = ({ documents, checkpoint, problem }: Page): Effect.Effect<void, MigrationFailure> =>
    Effect.gen(function* () {
      if (checkpoint !== null && documents.length > 0) {
        yield* destination.copy(documents);
        migratedCount += documents.length;
        yield* raise(destination, { type: "page-copied", ...identity, checkpoint, migratedCount });
        onProgress(migratedCount, source.count);
      }
      if (problem === undefined) return;
      yield* raise(destination, { type: "row-unreadable", ...identity, ...problem });
      return yield* blocked(identity.sourcePath, problem);
    });
  // The next page is read while the daemon commits this one.
  return Stream.runForEach(Stream.buffer(pages, { capacity: 1 }), commit).pipe(
    Effect.zipRight(raise(destination, { type: "copy-ended", ...identity })),
  );
};

/** Starts or resumes the copy, and ends when it is searchable. The source is checked before any store is created. */
export const copy = (destination: Destination, options: CopyOptions): Effect.Effect<void, MigrationFailure> =>
  Effect.gen(function* () {
    const source = yield* openSource(options.source);
    const state = yield* begin(destination, source);
    if (state?.phase === "offline-copy") yield* copyRest(destination, source, state, options);
    yield* destination.call("settle", null);
  }).pipe(Effect.scoped);
