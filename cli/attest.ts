/** What the commands that judge release evidence share: the summary of a final report, and its exit code. */
import { Effect } from "effect";
import type { CandidateError } from "../release/candidate.js";
import { gateTable } from "../report/text.js";
import type { ReleaseReport } from "../schemas/evaluation/evidence.js";
import { NegativeResult } from "./command.js";
import { print, printJson } from "./output.js";
import { enforce, type GatedRunFlags, runWithProgress, summaryOf } from "./pipeline.js";
import { printable, table } from "./table.js";

const SHOWN_FINDINGS = 20;

export const releaseSummary = (release: ReleaseReport, output: string): string => {
  const { status, repository, gates, findings, gaps, lowered } = release;
  const count = (wanted: string): number => gates.filter((gate) => gate.required && gate.status === wanted).length;
  const { header, rows } = gateTable(gates.filter((gate) => gate.status === "fail"));
  const lines = [
    ...findings.slice(0, SHOWN_FINDINGS).map(({ validator, file, message }) => `${validator}: ${file}: ${message}`),
    ...(findings.length > SHOWN_FINDINGS ? [`and ${findings.length - SHOWN_FINDINGS} more findings`] : []),
    ...gaps.map((gap) => `partial: ${gap}`),
    ...lowered.map(({ id, packaged, used }) => `lowered: ${id} from ${packaged} to ${used}`),
    ...(Object.keys(repository.lockfiles).length === 0 ? ["note: the revision has no lockfile"] : []),
    `Release of ${repository.revision.slice(0, 12)}: ${status}. Required: ${count("pass")} passed, ${count("fail")} failed, ${count("not-measured")} not measured.`,
    `Final report: ${output}`,
  ];
  return [...(rows.length > 0 ? [table(header, rows), ""] : []), ...lines.map(printable)].join("\n");
};

export const enforceRelease = ({
  status,
  findings,
  gates,
  gaps,
}: ReleaseReport): Effect.Effect<void, NegativeResult> => {
  const listed = (names: ReadonlyArray<string>): string => [...new Set(names)].join(", ");
  if (findings.length > 0)
    return new NegativeResult({
      message: `the evidence is invalid: ${listed(findings.map(({ validator }) => validator))}`,
    });
  if (status === "fail")
    return new NegativeResult({
      message: `failed: ${listed(gates.filter((gate) => gate.status === "fail").map(({ id }) => id))}`,
    });
  if (status === "pass") return Effect.void;
  return new NegativeResult({
    message: `the evidence is partial, and attests no release: ${gaps[0] ?? "required gates are not measured"}`,
  });
};

/** `run release --evidence-dir`. */
export const runAndAttest = (
  { json, allowPartial, ...request }: GatedRunFlags,
  folder: string,
): Effect.Effect<void, CandidateError | NegativeResult> =>
  Effect.gen(function* () {
    const { runCandidate } = yield* Effect.promise(() => import("../release/candidate.js"));
    const { release, output, ...outcome } = yield* runCandidate(request, { folder, allowPartial }, runWithProgress);
    yield* json
      ? printJson({ ...outcome.report, release })
      : print(`${summaryOf(outcome)}\n\n${releaseSummary(release, output)}`);
    yield* allowPartial && release.status === "partial" ? enforce(outcome.report, true) : enforceRelease(release);
  });
