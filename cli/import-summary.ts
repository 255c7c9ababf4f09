/** An import's report in one line, and a line for each reason that files were passed over. */
import type { ImportReport } from "../api/import/report.js";
import { counted, printable } from "./table.js";

export const importSummary = (report: ImportReport): string => {
  const { files, unchanged, documents, duplicates, forgotten, redacted, skippedLines, unfinished } = report;
  const unknown = Object.values(report.unknownTypes).reduce((sum, count) => sum + count, 0);
  const summary = [
    `${counted(documents, "new document")} from ${counted(files, "file")}`,
    unchanged > 0 && `${counted(unchanged, "file")} with nothing new`,
    duplicates > 0 && `${duplicates} already stored`,
    forgotten > 0 && `${forgotten} forgotten earlier and left out`,
    redacted > 0 && `${counted(redacted, "secret")} redacted`,
    unknown > 0 && `${counted(unknown, "record")} of unknown types`,
    skippedLines > 0 && `${counted(skippedLines, "line")} skipped`,
    unfinished > 0 && `${counted(unfinished, "unfinished last line")} left for the next import`,
  ]
    .filter(Boolean)
    .join(", ");
  const passedOver = report.passedOver.map(({ files, reason, example }) =>
    printable(`${counted(files, "file")} passed over: ${reason} (${files > 1 ? "such as " : ""}${example})`),
  );
  return [summary, ...passedOver].join("\n");
};
