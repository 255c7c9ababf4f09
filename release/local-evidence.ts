/** Runs a pipeline in a private folder that is deleted afterwards, and keeps only aggregates of it. */
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Effect } from "effect";
import { type AnalysisError, scratchFolder } from "../analysis/duckdb.js";
import { runPath } from "../analysis/layout.js";
import type { RunError, RunOutcome } from "../pipelines/run.js";
import { runStatus } from "../scoring/gates.js";
import { audit } from "./audit.js";
import { EvidenceError } from "./evidence.js";
import { type PublicResults, resultsOf } from "./results.js";
import { findingList, readRun } from "./stored-run.js";

/** The runtime unwinds on SIGINT and SIGTERM. A closed terminal must not leave the folder behind either. */
const hangUp = (): void => void process.emit("SIGTERM");

export const localEvidence = (
  runIn: (out: string) => Effect.Effect<RunOutcome, RunError>,
): Effect.Effect<PublicResults, RunError | AnalysisError | EvidenceError> =>
  Effect.gen(function* () {
    yield* Effect.acquireRelease(
      Effect.sync(() => process.on("SIGHUP", hangUp)),
      () => Effect.sync(() => process.off("SIGHUP", hangUp)),
    );
    const out = yield* scratchFolder(join(tmpdir(), "recallgate-local-"));
    const { report } = yield* runIn(out);
    const { findings, flag } = findingList();
    const run = yield* readRun(runPath({ out, id: report.runId }), flag);
    if (run === undefined)
      return yield* new EvidenceError({ message: `the run cannot be read back: ${findings[0]?.message}` });
    const { gates } = yield* audit(run, flag);
    const status = findings.length > 0 || report.status === "fail" ? "fail" : runStatus(gates);
    return resultsOf(run, { status, gates, findings });
  }).pipe(Effect.scoped);
