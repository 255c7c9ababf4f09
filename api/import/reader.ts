/**
 * Turns the records of one file into checked documents. The file's first telling record says whether it is a transcript.
 */
import { Either, Stream } from "effect";
import type { Redactor } from "../../archive/redaction.js";
import type { Fields } from "../../archive/transcripts/format.js";
import {
  formatOf,
  type RecordPlace,
  Transcript,
  type TranscriptDocument,
  type TranscriptFile,
} from "../../archive/transcripts/transcript.js";
import type { LinePosition, ReadingState } from "../../schemas/archive/checkpoint.js";
import type { AdmissionError } from "../../schemas/archive/errors.js";
import type { WorkingFolder } from "../../schemas/archive/repositories.js";
import type { InputError } from "../../schemas/input-error.js";
import { type Line, readLines } from "../../text/lines.js";
import { type Checked, checkDocument, checkLimits } from "../transfer.js";
import { type Found, RecordFinder } from "./records.js";
import { type ImportReport, notePassedOver, noteSkip, noteUnknown } from "./report.js";

export interface ReaderOptions {
  readonly report: ImportReport;
  /** Undefined: transcripts are stored as they are. Documents always are. */
  readonly redactor: Redactor | undefined;
  /** Nobody asked for this import. It takes transcripts only. */
  readonly automatic: boolean;
}

export interface ReadFile extends TranscriptFile {
  readonly shown: string;
  /** The user named this file, so what it holds is meant to be history. */
  readonly named: boolean;
}

export const FILE_START: LinePosition = { number: 0, end: 0 };

const LONGEST_TYPE = 80;
/** A file that shows nothing known in so many records is not read on. */
const MOST_UNDECIDED = 1000;
const DOCUMENT_FIELDS = ["id", "session", "kind", "createdAt", "text"];

export class FileReader {
  private transcript: Transcript | undefined;
  private holdsDocuments = false;
  /** Records that were seen before it was known what the file is. */
  private readonly undecided: Array<{ readonly line: number; readonly type: unknown }> = [];
  private readonly finder: RecordFinder;
  private after: LinePosition;
  /** The latest place from which an import can go on, if that lies before `after`. */
  private resumeAt: ReadingState | undefined;
  private isTerminated = true;
  /** It is neither a transcript nor documents. Known at its end. */
  isPassedOver = false;

  constructor(
    private readonly file: ReadFile,
    private readonly options: ReaderOptions,
    resumed?: { readonly transcript: Transcript; readonly after: LinePosition },
  ) {
    this.transcript = resumed?.transcript;
    this.after = resumed?.after ?? FILE_START;
    this.finder = new RecordFinder(this.after.end === 0);
  }

  get hasGivenUp(): boolean {
    return this.undecided.length >= MOST_UNDECIDED && !this.file.named;
  }

  /** Undefined unless the file is a transcript. */
  reading(): ReadingState | undefined {
    return this.canResume() ? this.transcript?.reading(this.after) : this.resumeAt;
  }

  workingFolder(): WorkingFolder | undefined {
    return this.transcript?.workingFolder();
  }

  read(line: Line): ReadonlyArray<Checked> {
    if (this.hasGivenUp) return [];
    const before = this.after;
    this.resumeAt = this.reading();
    this.after = { number: line.number, end: line.end };
    this.isTerminated = line.terminated;
    const found = this.finder.read(line);
    return found.flatMap((one, at) => this.take(one, { line: one.line, before, endsRun: at === found.length - 1 }));
  }

  /** For a record that comes from no line. */
  readRecord(record: Fields): ReadonlyArray<Checked> {
    return this.take({ line: 0, record }, { line: 0, before: FILE_START });
  }

  end(): ReadonlyArray<Checked> {
    for (const cut of this.finder.end()) if ("problem" in cut) this.skip(cut.line, cut.problem);
    if (this.undecided.length > 0 && !this.file.named) {
      this.isPassedOver = true;
      notePassedOver(
        this.options.report.passedOver,
        this.file.shown,
        "neither documents nor a known agent's transcript",
      );
    } else this.skipUndecided();
    // What the transcript still holds is stored now, and may be decided otherwise when the file has grown.
    this.resumeAt = this.reading();
    this.isTerminated = false;
    return (this.transcript?.end() ?? []).flatMap((one) => this.admit(one));
  }

  /** A last line without a line break is read again when the file has grown. */
  private canResume(): boolean {
    return this.isTerminated && !this.finder.isSpread && !this.transcript?.isWaiting;
  }

  private take(found: Found, place: RecordPlace): ReadonlyArray<Checked> {
    if ("problem" in found) {
      if (this.transcript !== undefined && !this.isTerminated && found.isCut && place.endsRun)
        this.options.report.unfinished++;
      else this.skip(found.line, found.problem);
      return [];
    }
    const { record, line } = found;
    this.options.report.records++;
    if (this.transcript === undefined && !this.holdsDocuments) this.decide(record, line);
    if (this.holdsDocuments) {
      const document = { ...record, project: record.project ?? this.file.project };
      return this.options.automatic ? [] : this.passed(checkDocument(document, { inParts: true }), line);
    }
    const documents = this.transcript?.read(record, place) ?? [];
    if (!("unknown" in documents)) return documents.flatMap((one) => this.admit(one));
    this.countUnknown(documents.unknown);
    return [];
  }

  private decide(record: Fields, line: number): void {
    const format = formatOf(record);
    const likeness = DOCUMENT_FIELDS.filter((name) => name in record).length;
    if (format !== undefined) {
      this.transcript = new Transcript(format, this.file);
      this.resumeAt = this.transcript.reading(FILE_START);
      for (const { type } of this.undecided.splice(0)) this.countUnknown(typeof type === "string" ? type : "(none)");
    } else if (this.file.named ? typeof record.type !== "string" || "text" in record : likeness >= 2) {
      this.holdsDocuments = true;
      this.skipUndecided();
    } else if (this.undecided.push({ line, type: record.type }) > MOST_UNDECIDED && this.file.named)
      this.skipUndecided();
  }

  private skipUndecided(): void {
    for (const { line } of this.undecided.splice(0))
      this.skip(line, "is neither a document nor a record of a known agent");
  }

  private admit({ document, once, line }: TranscriptDocument): ReadonlyArray<Checked> {
    const { redactor, automatic } = this.options;
    const safe = redactor && { text: redactor.text(document.text), metadata: redactor.fields(document.metadata ?? {}) };
    const checked = checkLimits({ ...document, ...safe }, { inParts: true, automatic });
    return this.passed(checked, line).map((one) => ({ ...one, once }));
  }

  private passed(checked: Either.Either<Checked, AdmissionError>, line: number): ReadonlyArray<Checked> {
    if (Either.isRight(checked)) return [checked.right];
    this.skip(line, checked.left.message);
    return [];
  }

  private countUnknown(type: string): void {
    const name = (this.options.redactor?.text(type) ?? type).slice(0, LONGEST_TYPE).toWellFormed();
    noteUnknown(this.options.report, `${this.transcript?.format.agent}/${name}`);
  }

  private skip(line: number, reason: string): void {
    noteSkip(this.options.report, { path: this.file.shown, line, reason });
  }
}

/** All of one file, whatever an earlier import read of it. */
export const fileDocuments = (file: TranscriptFile, options: ReaderOptions): Stream.Stream<Checked, InputError> =>
  Stream.suspend(() => {
    const reader = new FileReader({ ...file, shown: file.path, named: true }, options);
    return Stream.concat(
      Stream.mapConcat(readLines(file.path), (line) => reader.read(line)),
      Stream.suspend(() => Stream.fromIterable(reader.end())),
    );
  });
