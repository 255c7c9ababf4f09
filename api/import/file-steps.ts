/** Streams what is new in one file, a stretch of lines at a time. */
import { Chunk, Effect, Either, Option, Stream } from "effect";
import { prepareCheckpoint, resumable } from "../../archive/transcripts/checkpoints.js";
import { fieldsOf } from "../../archive/transcripts/fields.js";
import type { Ledger } from "../../archive/transcripts/ledger.js";
import { formatNamed, Transcript } from "../../archive/transcripts/transcript.js";
import type { Position } from "../../schemas/archive/checkpoint.js";
import type { InputError } from "../../schemas/input-error.js";
import { parseJsonLine, readLines } from "../../text/lines.js";
import type { Checked } from "../sending.js";
import { FileReader, type ReaderOptions } from "./file-reader.js";
import type { ImportFile } from "./files.js";

export interface Step {
  readonly documents: ReadonlyArray<Checked>;
  /** How many bytes of the file it stands for. */
  readonly bytes: number;
  /** To be called once these documents and all before them are stored. */
  readonly saveCheckpoint?: (() => void) | undefined;
}

export interface StepOptions extends ReaderOptions {
  readonly ledger: Ledger;
  readonly project: string;
}

/** What an import that is killed has to read again of a large file, at most. */
const CHECKPOINT_BYTES = 16 * 1024 * 1024;

const recordAfter = (path: string, after: Position): Effect.Effect<unknown, InputError> =>
  Effect.map(Stream.runHead(readLines(path, { after })), (line) =>
    Option.getOrUndefined(Option.flatMap(line, (found) => Either.getRight(parseJsonLine(path, found)))),
  );

const openReader = (file: ImportFile, options: StepOptions): Effect.Effect<FileReader, InputError> =>
  Effect.gen(function* () {
    const source = {
      path: file.path,
      shown: file.shown,
      modifiedAt: Math.floor(file.stats.mtimeMs),
      createdAt: file.stats.birthtimeMs,
      project: options.project,
    };
    const reading = file.stats.isFile() ? resumable(options.ledger, file) : undefined;
    const format = reading && formatNamed(reading.agent);
    if (reading === undefined || format === undefined) return new FileReader(source, options);
    options.report.resumed++;
    const opening = fieldsOf(reading.opening && (yield* recordAfter(file.shown, reading.opening)));
    return new FileReader(source, options, {
      transcript: new Transcript(format, source, { reading, opening }),
      after: reading.after,
    });
  });

export const fileSteps = (file: ImportFile, options: StepOptions): Stream.Stream<Step, InputError> =>
  Stream.unwrap(
    Effect.map(openReader(file, options), (reader) => {
      const after = reader.reading()?.after ?? { number: 0, end: 0 };
      let done = 0;
      let savedAt = after.end;

      const checkpoint = (complete: boolean): Step["saveCheckpoint"] => {
        const reading = reader.reading();
        savedAt = done;
        return reading && file.stats.isFile() ? prepareCheckpoint(options.ledger, file, reading, complete) : undefined;
      };
      const stretches = Stream.map(Stream.chunks(readLines(file.shown, { after })), (chunk): Step => {
        const lines = Chunk.toReadonlyArray(chunk);
        const documents = lines.flatMap((line) => reader.read(line));
        const bytes = (lines.at(-1)?.end ?? done) - done;
        done += bytes;
        return { documents, bytes, saveCheckpoint: done - savedAt > CHECKPOINT_BYTES ? checkpoint(false) : undefined };
      });
      const last = Stream.sync((): Step => {
        reader.end();
        return { documents: [], bytes: Math.max(0, file.stats.size - done), saveCheckpoint: checkpoint(true) };
      });
      return Stream.concat(stretches, last);
    }),
  );
