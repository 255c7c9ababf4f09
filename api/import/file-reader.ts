/** Turns the lines of one file into checked documents. Its first telling record says whether it is a transcript. */
import { Either, Predicate } from "effect";
import type { Redactor } from "../../archive/redaction/redact.js";
import { type Fields, parseFields } from "../../archive/transcripts/fields.js";
import { type Found, formatOf, Transcript, type TranscriptFile } from "../../archive/transcripts/transcript.js";
import type { Position, Reading } from "../../schemas/archive/checkpoint.js";
import { type Line, parseJsonLine } from "../../text/lines.js";
import { type Checked, checkDocument, checkLimits } from "../sending.js";
import { type ImportReport, noteSkip, noteUnknown } from "./report.js";

export interface ReaderOptions {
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

export class FileReader {
  private transcript: Transcript | undefined;
  private holdsDocuments = false;
  /** Records with a type, seen before it was known what the file is. */
  private readonly undecided: Array<{ readonly line: number; readonly type: string }> = [];
  private after: Position;
  /** The reading before a last line without a line break. That line is read again when the file has grown. */
  private beforeTail: Reading | undefined;

  constructor(
    private readonly file: TranscriptFile & { readonly shown: string },
    private readonly options: ReaderOptions,
    resumed?: { readonly transcript: Transcript; readonly after: Position },
  ) {
    this.transcript = resumed?.transcript;
    this.after = resumed?.after ?? { number: 0, end: 0 };
  }

  /** Undefined unless the file is a transcript. */
  reading(): Reading | undefined {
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

  private admit({ document, once }: Found, line: Line): ReadonlyArray<Checked> {
    const { redactor, automatic } = this.options;
    const safe = redactor && { text: redactor.text(document.text), metadata: redactor.fields(document.metadata ?? {}) };
    const checked = checkLimits({ ...document, ...safe }, { inParts: true, automatic });
    return this.passed(checked, line).map((one) => ({ ...one, once }));
  }

  private passed(checked: Either.Either<Checked, Error>, line: Line): ReadonlyArray<Checked> {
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
