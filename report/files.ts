/** Writes a report in each of its forms. */

import { Effect } from "effect";
import { readDigest } from "../analysis/digest.js";
import type { AnalysisError } from "../analysis/duckdb.js";
import { pagePath, reportPath, runPath } from "../analysis/layout.js";
import type { Run } from "../schemas/evaluation/plan.js";
import { type PastRun, Report } from "../schemas/evaluation/report.js";
import type { Gate } from "../scoring/gates.js";
import { type FileError, writeJson, writeWhole } from "../text/files.js";
import { junitReport } from "./junit.js";
import { reportPage } from "./page/page.js";
import { markdownSummary } from "./summary.js";

/**
 * `earlier` is newest first, and `definitions` are those of the built-in gates. `report.json` comes last, since it
 * marks the run as complete.
 */
export const writeReports = (
  run: Pick<Run, "out" | "id">,
  report: Report,
  earlier: ReadonlyArray<PastRun>,
  definitions: ReadonlyArray<Gate> = [],
): Effect.Effect<void, FileError | AnalysisError> =>
  Effect.gen(function* () {
    yield* writeWhole(pagePath(run), reportPage(report, earlier, yield* readDigest(run), definitions));
    yield* writeWhole(runPath(run, "junit.xml"), junitReport(report));
    yield* writeWhole(runPath(run, "summary.md"), markdownSummary(report));
    yield* writeJson(reportPath(run), Report, report);
  });
