/**
 * Turns what is new in one file into checked documents, a stretch of lines at a time. The file's first telling record
 * says whether it is a transcript.
 */
import { Chunk, Effect, Either, Option, Predicate, Stream } from "effect";
import type { Redactor } from "../../archive/redaction.js";
import { type Fields, fieldsOf, parseFields } from "../../archive/transcripts/format.js";
import type { ImportNotes } from "../../archive/transcripts/ledger.js";
import {
  formatNamed,
  formatOf,
  prepareCheckpoint,
  resumable,
  Transcript,
  type TranscriptDocument,
  type TranscriptFile,
} from "../../archive/transcripts/transcript.js";
import type { LinePosition, ReadingState } from "../../schemas/archive/checkpoint.js";
import type { AdmissionError } from "../../schemas/archive/errors.js";
import type { InputError } from "../../schemas/input-error.js";
import { type Line, parseJsonLine, readLines } from "../../text/lines.js";
import { type Checked, checkDocument, checkLimits } from "../transfer.js";
import type { ImportFile } from "./files.js";
import { type ImportReport, noteSkip, noteUnknown } from "./report.js";

interface ReaderOptions {
  readonly report: ImportReport;
  /** Undefined: transcripts are stored as they are. Documents always are. */
  readonly redactor: Redactor | undefined;
  /** Nobody asked for this import. It takes transcripts only. */
  readonly automatic: boolean;
}

const LONGEST_TYPE = 80;
const MOST_ATTEMPTS = 32;

/** A writer that died within a line, and was started again, goes on in that line with a whole record. */
const recordAfterCut = (text: string): Fields | undefined => {
  let attempts = 0;
  for (const { index } of text.matchAll(/(?!^)\{"(?:parentUuid|timestamp|type)":/g)) {
    const record = parseFields(text.slice(index));
    if (record?.timestamp !== undefined) return record;
    if (++attempts === MOST_ATTEMPTS) break;
  }
  return undefined;
};

class FileReader {
  private transcript: Transcript | undefined;
  private holdsDocuments = false;
  /** Records with a type, seen before it was known what the file is. */
  private readonly undecided: Array<{ readonly line: number; readonly type: string }> = [];
  private after: LinePosition;
  /** The reading before a last line without a line break. That line is read again when the file has grown. */
  private beforeTail: ReadingState | undefined;

  constructor(
    private readonly file: TranscriptFile & { readonly shown: string },
    private readonly options: ReaderOptions,
    resumed?: { readonly transcript: Transcript; readonly after: LinePosition },
  ) {
    this.transcript = resumed?.transcript;
    this.after = resumed?.after ?? { number: 0, end: 0 };
  }

  /** Undefined unless the file is a transcript. */
  reading(): ReadingState | undefined {
    return this.beforeTail ?? this.transcript?.reading(this.after);
  }

  read(line: Line): ReadonlyArray<Checked> {
    const before = this.after;
    if (line.terminated) this.after = { number: line.number, end: line.end };
    else this.beforeTail = this.reading();
    const record = this.recordOn(line);
    if (record === undefined) return [];
    this.options.report.records++;

    if (this.transcript === undefined && !this.holdsDocuments) this.decide(record, line);
    if (this.holdsDocuments) {
      const document = { ...record, project: record.project ?? this.file.project };
      return this.options.automatic ? [] : this.passed(checkDocument(document, { inParts: true }), line);
    }
    const found = this.transcript?.read(record, line.number, before) ?? [];
    if (!("unknown" in found)) return found.flatMap((one) => this.admit(one, line));
    this.countUnknown(found.unknown);
    return [];
  }

  end(): void {
    for (const { line } of this.undecided.splice(0))
      this.skip(line, "is neither a document nor a record of a known agent");
  }

  private recordOn(line: Line): Fields | undefined {
    const value = parseJsonLine(this.file.shown, line);
    if (Either.isRight(value)) {
      if (Predicate.isRecord(value.right)) return value.right;
      return this.skip(
        line.number,
        `is not a JSON object; expected one ${this.transcript ? "record" : "document"} a line`,
      );
    }
    if (this.transcript !== undefined && !line.terminated) {
      this.options.report.unfinished++;
      return undefined;
    }
    this.skip(line.number, value.left.reason);
    return this.transcript && recordAfterCut(Either.getOrElse(line.text, () => ""));
  }

  private decide(record: Fields, line: Line): void {
    const format = formatOf(record);
    if (format !== undefined) {
      this.transcript = new Transcript(format, this.file);
      if (!line.terminated) this.beforeTail = this.reading();
      for (const { type } of this.undecided.splice(0)) this.countUnknown(type);
    } else if (typeof record.type === "string" && !("text" in record)) {
      if (this.undecided.push({ line: line.number, type: record.type }) > MOST_ATTEMPTS) this.end();
    } else {
      this.holdsDocuments = true;
      this.end();
    }
  }

  private admit({ document, once }: TranscriptDocument, line: Line): ReadonlyArray<Checked> {
    const { redactor, automatic } = this.options;
    const safe = redactor && { text: redactor.text(document.text), metadata: redactor.fields(document.metadata ?? {}) };
    const checked = checkLimits({ ...document, ...safe }, { inParts: true, automatic });
    return this.passed(checked, line).map((one) => ({ ...one, once }));
  }

  private passed(checked: Either.Either<Checked, AdmissionError>, line: Line): ReadonlyArray<Checked> {
    if (Either.isRight(checked)) return [checked.right];
    this.skip(line.number, checked.left.message);
    return [];
  }

  private countUnknown(type: string): void {
    const name = (this.options.redactor?.text(type) ?? type).slice(0, LONGEST_TYPE).toWellFormed();
    noteUnknown(this.options.report, `${this.transcript?.format.agent}/${name}`);
  }

  private skip(line: number, reason: string): undefined {
    noteSkip(this.options.report, { path: this.file.shown, line, reason });
  }
}

export interface Step {
  readonly documents: ReadonlyArray<Checked>;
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

const recordAfter = (path: string, after: LinePosition): Effect.Effect<unknown, InputError> =>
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

/** All of one file, whatever an earlier import read of it. */
export const fileDocuments = (file: TranscriptFile, options: ReaderOptions): Stream.Stream<Checked, InputError> =>
  Stream.suspend(() => {
    const reader = new FileReader({ ...file, shown: file.path }, options);
    return Stream.mapConcat(readLines(file.path), (line) => reader.read(line));
  });
