/** What the commands that run a pipeline share: their flags, the run itself and the summary at its end. */
import { Array as Arrays, Effect, Logger, LogLevel } from "effect";
import { COMMAND_PREFIX } from "../backends/command/command-line.js";
import { BUILT_IN_NAMES } from "../backends/registry.js";
import type { Request } from "../pipelines/plan/plan.js";
import type { RunError, RunOutcome } from "../pipelines/run.js";
import { Progress } from "../pipelines/runtime/runtime.js";
import { causeLine, noticeLines, provenanceLine, runErrorLines, tagTable } from "../report/findings.js";
import {
  checkTable,
  comparisonLine,
  figureTable,
  gateTable,
  leftOutNotes,
  loweredNotes,
  resultTable,
  selftestLines,
  type TextTable,
  unprovenGates,
  verdict,
} from "../report/text.js";
import { offeredScales, type Scale } from "../schemas/evaluation/artifact.js";
import { CaseSeconds, CONFIG_FILE } from "../schemas/evaluation/config.js";
import type { GateResult } from "../schemas/evaluation/gate.js";
import { DEFAULT_SECONDS, LONGEST_CASE_SECONDS } from "../schemas/evaluation/protocol.js";
import type { Report, TagResult } from "../schemas/evaluation/report.js";
import { familyOf } from "../scoring/gates.js";
import { NegativeResult } from "./command.js";
import { print, printJson } from "./output.js";
import { type CliParameter, choice, decimal, decoded, Flag, text } from "./parameters.js";
import { plainProgress, terminalProgress } from "./progress.js";
import { printable, table } from "./table.js";

export const backendOption: CliParameter<Array<string>> = Flag.repeated(
  "backend",
  text("NAME"),
  `${BUILT_IN_NAMES.join(", ")}, a name from the configuration, or "${COMMAND_PREFIX}COMMAND LINE"`,
);

export const configOption: CliParameter<string | undefined> = Flag.optional(
  "config",
  text("FILE"),
  `The configuration (default: ${CONFIG_FILE}, if the current folder has one)`,
);

export const timeoutOption: CliParameter<number | undefined> = Flag.optional(
  "timeout",
  decoded(decimal("SECONDS"), CaseSeconds, `--timeout takes seconds, above 0 and at most ${LONGEST_CASE_SECONDS}`),
  `An outside backend's time for one answer (default: ${DEFAULT_SECONDS})`,
);

export const reposOption: CliParameter<string | undefined> = Flag.optional(
  "repos",
  text("DIR"),
  "For repository tasks: the folder with their clones at <owner>/<name>",
);

export const runIdOption: CliParameter<string | undefined> = Flag.optional(
  "run-id",
  text("ID"),
  "Name the run, or resume the run of that name",
);

export const keepTextOption: CliParameter<boolean> = Flag.switch(
  "keep-text",
  "Keep queries, hits' own text and whole error messages in the case records",
);

export const scalesOption: CliParameter<Array<Scale>> = Flag.repeated(
  "scale",
  choice(offeredScales()),
  "Run at this corpus size, in windows",
);

export const onlyOption: CliParameter<Array<string>> = Flag.repeated(
  "only",
  text("GATE-PREFIX"),
  "Decide only the gates whose id starts with this",
);

export const thresholdsOption: CliParameter<string | undefined> = Flag.optional(
  "thresholds",
  text("FILE"),
  "Thresholds that replace the packaged ones",
);

export const labelOption: CliParameter<Array<string>> = Flag.repeated(
  "label",
  text("KEY=VALUE"),
  "Record this with the run, for sql, compare and the reports",
);

export const referenceOption: CliParameter<string | undefined> = Flag.optional(
  "reference",
  text("RUN"),
  "Compare with this run, named as for compare (default: the last that passed)",
);

export const allowPartialOption: CliParameter<boolean> = Flag.switch(
  "allow-partial",
  "Exit 0 although required gates are not measured",
);

export const verboseOption: CliParameter<boolean> = Flag.switch("verbose", "Log what each stage does, on stderr");

/** Without `verbose` only errors are logged, since the engine warns even when a run is merely stopped. */
export const onTerminal =
  (verbose: boolean) =>
  <A, E>(work: Effect.Effect<A, E, Progress>): Effect.Effect<A, E> =>
    work.pipe(
      Effect.provideService(Progress, verbose ? plainProgress : terminalProgress),
      Logger.withMinimumLogLevel(verbose ? LogLevel.Info : LogLevel.Error),
    );

interface RunFlags extends Request {
  readonly verbose: boolean;
}

/** Those of a command that decides gates. */
export interface GatedRunFlags extends RunFlags {
  readonly json: boolean;
  readonly allowPartial: boolean;
}

export const runWithProgress = ({ verbose, ...request }: RunFlags): Effect.Effect<RunOutcome, RunError> =>
  Effect.promise(() => import("../pipelines/run.js")).pipe(
    Effect.flatMap(({ runPipeline }) => runPipeline(request)),
    onTerminal(verbose),
  );

const drawn = ({ header, rows }: TextTable): string => (rows.length > 0 ? table(header, rows) : "");

const TAG_ROWS = 20;

const shortened = ({ header, rows }: TextTable): string =>
  drawn({ header, rows: rows.slice(0, TAG_ROWS) }) +
  (rows.length > TAG_ROWS ? `\nThe report has ${rows.length - TAG_ROWS} more rows.` : "");

const byFamily = (gates: ReadonlyArray<GateResult>): string =>
  Object.entries(Arrays.groupBy(gates, ({ id }) => familyOf(id)))
    .map(([family, { length }]) => `${family}.* (${length})`)
    .join(", ");

const WORDS = { pass: "passes", fail: "fails", "not-measured": "is not-measured" };

/** Gates that no stage touched are only counted, so that the table stays short. Those on real data are always listed. */
export const summaryOf = ({ report, page }: RunOutcome): string => {
  const [touched, untouched] = Arrays.partition(
    report.gates,
    ({ id, cases, reads }) => cases === 0 && reads === undefined && familyOf(id) !== "real",
  );
  const notes = [
    ...touched.flatMap(({ id, status, reason }) => (reason === null ? [] : [`${id} ${WORDS[status]}: ${reason}`])),
    ...(untouched.length > 0 ? [`not-measured: ${byFamily(untouched)}`] : []),
  ];
  const isOfDataset = ({ suite, scale }: TagResult): boolean =>
    scale === null && report.suites.some(({ name }) => name === suite);
  const lines = (texts: ReadonlyArray<string>): string => texts.map(printable).join("\n");
  return [
    drawn(resultTable(report)),
    shortened(tagTable({ ...report, tags: report.tags.filter(isOfDataset) })),
    drawn(checkTable(report)),
    lines([...leftOutNotes(report), ...noticeLines(report)]),
    drawn(figureTable(report)),
    drawn(gateTable(touched)),
    lines(notes),
    lines(report.causes.map((cause) => `${cause.id} has ${causeLine(cause)}`)),
    lines(runErrorLines(report).map((line) => `Errors: ${line}`)),
    lines(report.selftest ? selftestLines(report.selftest) : []),
    lines([...loweredNotes(report), ...(report.comparison ? [comparisonLine(report.comparison)] : [])]),
    lines([...[provenanceLine(report)].filter(Boolean), verdict(report), `Report: ${page}`]),
  ]
    .filter((block) => block !== "")
    .join("\n\n");
};

export const enforce = (
  { status, gates, selftest }: Report,
  allowPartial: boolean,
): Effect.Effect<void, NegativeResult> => {
  if (status === "fail") {
    const failed = new Set(gates.filter((gate) => gate.required && gate.status === "fail").map(({ id }) => id));
    const unproven = selftest ? unprovenGates(selftest).map((id) => `selftest of ${id}`) : [];
    return new NegativeResult({ message: `failed: ${[...failed, ...unproven].join(", ")}` });
  }
  if (status === "pass" || allowPartial) return Effect.void;
  const cause = gates.some(({ required }) => required)
    ? "required gates are not measured"
    : "no chosen gate is required";
  return new NegativeResult({ message: `the run is partial: ${cause}; --allow-partial accepts that` });
};

/** Runs a pipeline that decides gates, prints its report, and fails unless the gates allow it to pass. */
export const runAndEnforce = ({
  json,
  allowPartial,
  ...request
}: GatedRunFlags): Effect.Effect<void, RunError | NegativeResult> =>
  Effect.gen(function* () {
    const outcome = yield* runWithProgress(request);
    yield* json ? printJson(outcome.report) : print(summaryOf(outcome));
    yield* enforce(outcome.report, allowPartial);
  });
