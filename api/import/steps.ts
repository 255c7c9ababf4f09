/** Reads what is new in one file, a stretch at a time: from where the last import ended, if the file allows that. */
import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { Chunk, Effect, Either, Option, Stream } from "effect";
import { Decompress } from "fzstd";
import { prepareCheckpoint, resumable } from "../../archive/transcripts/checkpoints.js";
import { type Fields, keyOf, parseFields } from "../../archive/transcripts/format.js";
import { type ImportNotes, PASSED_OVER } from "../../archive/transcripts/ledger.js";
import { databaseSessions } from "../../archive/transcripts/opencode-database.js";
import { formatNamed, Transcript } from "../../archive/transcripts/transcript.js";
import type { LinePosition } from "../../schemas/archive/checkpoint.js";
import type { WorkingFolder } from "../../schemas/archive/repositories.js";
import { InputError } from "../../schemas/input-error.js";
import { messageOf } from "../../schemas/message.js";
import { readLines } from "../../text/lines.js";
import type { Checked } from "../transfer.js";
import { type ImportFile, isDatabase } from "./files.js";
import { FILE_START, FileReader, type ReaderOptions, type ReadFile } from "./reader.js";
import { foundOnLine } from "./records.js";
import { noteSkip } from "./report.js";

export interface Step {
  readonly documents: ReadonlyArray<Checked>;
  /** What has been learnt of the transcript's folder. */
  readonly folder?: WorkingFolder | undefined;
  /** How many bytes of the file it stands for. */
  readonly bytes: number;
  /** To be called once these documents and all before them are stored. */
  readonly saveCheckpoint?: (() => void) | undefined;
}

interface StepOptions extends ReaderOptions {
  readonly ledger: ImportNotes;
  readonly project: string;
}

/** What an import that is killed has to read again of a large file, at most. */
const CHECKPOINT_BYTES = 16 * 1024 * 1024;
/** A few bytes of zstd can stand for 128 KiB, and all that one piece gives is held at once. */
const ZSTD_PIECE_BYTES = 4096;

const isCompressed = (path: string): boolean => /\.(?:zst|gz)$/i.test(path);

async function* zstdBlocks(path: string): AsyncGenerator<Buffer> {
  const blocks: Array<Buffer> = [];
  const decoder = new Decompress((block) => blocks.push(Buffer.from(block)));
  for await (const piece of createReadStream(path, { highWaterMark: ZSTD_PIECE_BYTES })) {
    decoder.push(piece);
    yield* blocks.splice(0);
  }
  decoder.push(new Uint8Array(), true);
  yield* blocks;
}

async function* unpackedBlocks(path: string): AsyncGenerator<Buffer> {
  try {
    // A failure also destroys the last stream of a pipeline, whose reader gets it.
    yield* /\.gz$/i.test(path) ? pipeline(createReadStream(path), createGunzip(), () => {}) : zstdBlocks(path);
  } catch (cause) {
    if (cause instanceof Error && "syscall" in cause) throw cause;
    throw new InputError({ path, reason: `is damaged or cut short, and cannot be unpacked (${messageOf(cause)})` });
  }
}

const sourceOf = (file: ImportFile, project: string): ReadFile => ({
  path: file.path,
  shown: file.shown,
  named: file.named,
  modifiedAt: Math.floor(file.stats.mtimeMs),
  createdAt: file.stats.birthtimeMs,
  project,
});

const recordsAfter = (path: string, after: LinePosition): Effect.Effect<ReadonlyArray<Fields>, InputError> =>
  Effect.map(Stream.runHead(readLines(path, { after })), (line) => {
    const text = Option.match(line, { onNone: () => "", onSome: (one) => Either.getOrElse(one.text, () => "") });
    return foundOnLine(text, 0).flatMap((found) => ("record" in found ? [found.record] : []));
  });

const openReader = (file: ImportFile, options: StepOptions): Effect.Effect<FileReader, InputError> =>
  Effect.gen(function* () {
    const source = sourceOf(file, options.project);
    const reading = file.stats.isFile() && !isCompressed(file.path) ? resumable(options.ledger, file) : undefined;
    const format = reading && formatNamed(reading.agent);
    if (!reading?.after.end || format === undefined) return new FileReader(source, options);
    options.report.resumed++;
    const opening = reading.opening ? yield* recordsAfter(file.shown, reading.opening) : [];
    return new FileReader(source, options, {
      transcript: new Transcript(format, source, { reading, opening }),
      after: reading.after,
    });
  });

const lineSteps = (file: ImportFile, reader: FileReader, { ledger }: StepOptions): Stream.Stream<Step, InputError> => {
  const after = reader.reading()?.after ?? FILE_START;
  const isPacked = isCompressed(file.path);
  let [done, counted, savedAt] = [0, 0, after.end];

  const checkpoint = (complete: boolean): Step["saveCheckpoint"] => {
    const reading = reader.reading();
    savedAt = done;
    if (!file.stats.isFile()) return undefined;
    if (reader.isPassedOver) return () => ledger.write(file, PASSED_OVER, true);
    return reading && prepareCheckpoint(ledger, file, isPacked ? { ...reading, after: FILE_START } : reading, complete);
  };
  const step = (documents: ReadonlyArray<Checked>, saveCheckpoint: Step["saveCheckpoint"]): Step => {
    const bytes = done - counted;
    counted = done;
    return { documents, folder: reader.workingFolder(), bytes, saveCheckpoint };
  };

  const stretches = readLines(file.shown, isPacked ? { blocks: unpackedBlocks } : { after }).pipe(
    Stream.chunks,
    Stream.map((chunk) => {
      const lines = Chunk.toReadonlyArray(chunk);
      const documents = lines.flatMap((line) => reader.read(line));
      done = lines.at(-1)?.end ?? done;
      return step(documents, done - savedAt > CHECKPOINT_BYTES ? checkpoint(false) : undefined);
    }),
    Stream.takeUntil(() => reader.hasGivenUp),
  );
  const last = Stream.sync(() => {
    done = Math.max(done, file.stats.size);
    return step(reader.end(), checkpoint(true));
  });
  return Stream.concat(stretches, last);
};

/** A step for each session that has changed. The note has a stamp of each. */
const databaseSteps = (file: ImportFile, options: StepOptions): Stream.Stream<Step, InputError> =>
  Stream.unwrapScoped(
    Effect.map(databaseSessions(file.shown), (sessions) => {
      const { ledger, report, project } = options;
      const known = parseFields(ledger.read(file)) ?? {};
      const changed = sessions.filter(({ id, stamp }) => known[keyOf(id)] !== stamp);
      if (changed.length < sessions.length) report.resumed++;
      const steps = Stream.mapEffect(Stream.fromIterable(changed), ({ read }) =>
        Effect.map(read, ({ record, problems }): Step => {
          for (const reason of problems) noteSkip(report, { path: file.shown, line: 0, reason });
          // The file's age says nothing of any one session.
          const reader = new FileReader({ ...sourceOf(file, project), createdAt: 0 }, options);
          const documents = reader.readRecord(record);
          return {
            documents,
            folder: reader.workingFolder(),
            bytes: documents.reduce((sum, { size }) => sum + size, 0),
          };
        }),
      );
      const note = JSON.stringify(Object.fromEntries(sessions.map(({ id, stamp }) => [keyOf(id), stamp])));
      return Stream.concat(
        steps,
        Stream.make({ documents: [], bytes: 0, saveCheckpoint: () => ledger.write(file, note, true) }),
      );
    }),
  );

export const fileSteps = (file: ImportFile, options: StepOptions): Stream.Stream<Step, InputError> =>
  isDatabase(file.path)
    ? databaseSteps(file, options)
    : Stream.unwrap(Effect.map(openReader(file, options), (reader) => lineSteps(file, reader, options)));
