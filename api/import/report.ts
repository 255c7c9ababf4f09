/** What an import did. */

export interface SkippedLine {
  readonly path: string;
  /** 0 for a whole file. */
  readonly line: number;
  readonly reason: string;
}

/** Files in a folder that were not read, all for one reason. */
export interface PassedOver {
  readonly reason: string;
  files: number;
  /** The first of them. */
  readonly example: string;
}

export interface ImportReport {
  files: number;
  /** Files that are empty, or transcripts that have not changed since they were imported. They were not read. */
  unchanged: number;
  /** Transcripts that had grown, of which only the new lines were read. */
  resumed: number;
  /** The new ones. */
  documents: number;
  duplicates: number;
  /** Documents that were forgotten earlier, and stay out. */
  forgotten: number;
  /** Secrets that were replaced. */
  redacted: number;
  /** The first thousand of `skippedLines`. */
  readonly skipped: Array<SkippedLine>;
  skippedLines: number;
  /** Lines that were JSON objects, whatever became of them. */
  records: number;
  /** How many records had each type that this version does not know. */
  readonly unknownTypes: Record<string, number>;
  /** Transcripts that end in half a line, which a later import reads once it is whole. */
  unfinished: number;
  readonly passedOver: Array<PassedOver>;
}

const LISTED = 1000;

export const emptyReport = (passedOver: ReadonlyArray<PassedOver> = []): ImportReport => ({
  files: 0,
  unchanged: 0,
  resumed: 0,
  documents: 0,
  duplicates: 0,
  forgotten: 0,
  redacted: 0,
  skipped: [],
  skippedLines: 0,
  records: 0,
  unknownTypes: {},
  unfinished: 0,
  passedOver: passedOver.map((one) => ({ ...one })),
});

export const notePassedOver = (passedOver: Array<PassedOver>, path: string, reason: string): void => {
  const alike = passedOver.find((one) => one.reason === reason);
  if (alike) alike.files++;
  else passedOver.push({ reason, files: 1, example: path });
};

export const noteSkip = (report: ImportReport, skip: SkippedLine): void => {
  if (report.skippedLines++ < LISTED) report.skipped.push(skip);
};

/** `type` starts with the agent's name. */
export const noteUnknown = ({ unknownTypes }: ImportReport, type: string): void => {
  const listed = type in unknownTypes || Object.keys(unknownTypes).length < LISTED ? type : "others";
  unknownTypes[listed] = (unknownTypes[listed] ?? 0) + 1;
};
