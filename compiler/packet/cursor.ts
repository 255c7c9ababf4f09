/**
 * A cursor is the hash of a record in the cache, so that it costs few tokens. The record says what earlier pages showed
 * and what the relevant files held then.
 */
import { basename } from "node:path";
import { Either, Schema } from "effect";
import { Lines } from "../../schemas/compiler/code.js";
import { InputError } from "../../schemas/input-error.js";
import { diskCache, sha256 } from "../cache.js";
import type { Ranking } from "../ranking/rank.js";
import { fileAt, type RepositorySnapshot } from "../snapshot.js";

const CursorPosition = Schema.Struct({
  /** A hash of the task and the repository's name. Not of its path, so that equal checkouts give equal packets. */
  subject: Schema.String,
  page: Schema.Int,
  /** The path and the hash of each file that was ranked or shown. */
  files: Schema.Array(Schema.Tuple(Schema.String, Schema.String)),
  shown: Schema.Array(Schema.Struct({ path: Schema.String, lines: Lines })),
  /** The units that have been shown to their last line. */
  done: Schema.optional(Schema.Array(Schema.String)),
});
export type CursorPosition = typeof CursorPosition.Type;

export const CURSOR_LENGTH = 12;
/** A file that was not ranked before and is now among so many has become relevant. */
const LEADING_FILES = 5;

export interface Cursors {
  readonly issue: (position: CursorPosition) => string;
  /** Where a cursor stands, or the first page without one. */
  readonly resume: (
    cursor: string | undefined,
    snapshot: RepositorySnapshot,
    ranking: Ranking,
  ) => Either.Either<CursorPosition, InputError>;
}

const cursorOf = (position: CursorPosition): string => sha256(JSON.stringify(position)).slice(0, CURSOR_LENGTH);

export const makeCursors = (cache: string): Cursors => {
  const stored = diskCache(cache, "cursor 1", CursorPosition);
  return {
    issue: (position) => {
      stored.set(cursorOf(position), position);
      return cursorOf(position);
    },
    resume: (cursor, snapshot, { query, files }) => {
      const subject = sha256(`${basename(snapshot.root)}\0${query.text}`);
      if (cursor === undefined) return Either.right({ subject, page: 1, files: [], shown: [] });
      const refuse = (problem: string): Either.Either<never, InputError> =>
        Either.left(new InputError({ reason: `the cursor ${problem}; compile again without it` }));
      const position = stored.get(cursor.trim());
      if (position === undefined) return refuse(`is not known: it is mistyped or old, or ${cache} cannot be written`);
      if (position.subject !== subject) return refuse("belongs to another task or repository");
      const known = new Map(position.files);
      const changed =
        position.files.find(([path, hash]) => fileAt(snapshot, path)?.hash !== hash)?.[0] ??
        files.slice(0, LEADING_FILES).find(({ file }) => !known.has(file.path))?.file.path;
      return changed === undefined ? Either.right(position) : refuse(`is stale, because ${changed} has changed`);
    },
  };
};
