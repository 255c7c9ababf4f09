/** Imports document JSON Lines. A line that cannot be stored is reported by its number, and the rest goes on. */
import { Chunk, Effect, Either, Predicate, Stream } from "effect";
import type { Call } from "../../archive/call.js";
import type { ArchiveError } from "../../schemas/archive/errors.js";
import { type Line, parseJsonLine, readLines } from "../../text/lines.js";
import { type Checked, checkDocument, sendDocuments } from "../sending.js";
import type { ImportFile } from "./files.js";

export interface SkippedLine {
  readonly path: string;
  readonly line: number;
  readonly reason: string;
}

export interface ImportReport {
  files: number;
  /** The new ones. */
  documents: number;
  duplicates: number;
  /** Documents that were forgotten earlier, and stay out. */
  forgotten: number;
  /** The first thousand of `skippedLines`. */
  readonly skipped: Array<SkippedLine>;
  skippedLines: number;
  /** Lines that were JSON objects, whatever became of them. */
  records: number;
}

export interface ImportOptions {
  /** For documents that name none. */
  readonly project: string;
  readonly onProgress?: (bytesDone: number, bytesInAll: number) => void;
}

const LISTED_SKIPS = 1000;

export const importFiles = (
  call: Call,
  files: ReadonlyArray<ImportFile>,
  { project, onProgress }: ImportOptions,
): Effect.Effect<ImportReport, ArchiveError> =>
  Effect.gen(function* () {
    const report: ImportReport = {
      files: 0,
      documents: 0,
      duplicates: 0,
      forgotten: 0,
      skipped: [],
      skippedLines: 0,
      records: 0,
    };
    const bytesInAll = files.reduce((sum, { bytes }) => sum + bytes, 0);
    let bytesBefore = 0;

    const check = (path: string, line: Line): ReadonlyArray<Checked> => {
      const document = Either.mapLeft(parseJsonLine(path, line), ({ reason }) => reason).pipe(
        Either.filterOrLeft(Predicate.isRecord, () => "is not a JSON object; expected one document a line"),
        Either.flatMap((record) => {
          report.records++;
          return Either.mapLeft(
            checkDocument({ ...record, project: record.project ?? project }, { inParts: true }),
            ({ message }) => message,
          );
        }),
      );
      if (Either.isRight(document)) return [document.right];
      if (report.skippedLines++ < LISTED_SKIPS) report.skipped.push({ path, line: line.number, reason: document.left });
      return [];
    };

    for (const { path, bytes } of files) {
      yield* Stream.chunks(readLines(path)).pipe(
        Stream.map((chunk) => Chunk.toReadonlyArray(chunk)),
        Stream.map((lines) => ({ documents: lines.flatMap((line) => check(path, line)), end: lines.at(-1)?.end })),
        // The next lines are parsed while the daemon commits these.
        Stream.buffer({ capacity: 1 }),
        Stream.runForEach(({ documents, end }) =>
          Effect.map(sendDocuments(call, documents), (receipts) => {
            for (const { status } of receipts)
              report[({ stored: "documents", duplicate: "duplicates", forgotten: "forgotten" } as const)[status]]++;
            if (end !== undefined) onProgress?.(bytesBefore + end, bytesInAll);
          }),
        ),
      );
      report.files++;
      bytesBefore += bytes;
    }
    yield* call("settle", null);
    return report;
  });
