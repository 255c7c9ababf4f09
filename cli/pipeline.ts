/** What the commands that run a pipeline share: their flags, the run itself and the summary at its end. */
import * as Options from "@effect/cli/Options";
import { Array as Arrays, Effect, Schema } from "effect";
import { COMMAND_PREFIX } from "../backends/command/command-line.js";
import { BUILT_IN_NAMES } from "../backends/registry.js";
import type { Request } from "../pipelines/plan/plan.js";
import { Progress } from "../pipelines/progress.js";
import type { Outcome } from "../pipelines/run.js";
import { figureTable } from "../report/bench-summary.js";
import { comparisonLine } from "../report/comparison-tables.js";
import { selftestLines, unprovenGates } from "../report/selftest-summary.js";
import {
  checkTable,
  gateTable,
  leftOutNotes,
  loweredNotes,
  resultTable,
  type TextTable,
  verdict,
} from "../report/tables.js";
import { CaseSeconds, CONFIG_FILE } from "../schemas/evaluation/config.js";
import type { GateResult } from "../schemas/evaluation/gate.js";
import { offeredScales, type Scale } from "../schemas/evaluation/measurement.js";
import { DEFAULT_SECONDS, LONGEST_CASE_SECONDS } from "../schemas/evaluation/outside.js";
import type { Report } from "../schemas/evaluation/report.js";
import { familyOf } from "../scoring/gates/catalogue.js";
import { print, printJson } from "./output.js";
import { terminalProgress } from "./progress.js";
import { optionalText, repeatedText, switchOption } from "./store-options.js";
import { printable, table } from "./table.js";

export const backendOption: Options.Options<Array<string>> = repeatedText(
  "backend",
  "NAME",
  `${BUILT_IN_NAMES.join(", ")}, a name from the configuration, or "${COMMAND_PREFIX}COMMAND LINE"`,
);

export const configOption: Options.Options<string | undefined> = optionalText(
  "config",
  "FILE",
  `The configuration (default: ${CONFIG_FILE}, if the current folder has one)`,
);

export const timeoutOption: Options.Options<number | undefined> = Options.float("timeout").pipe(
  Options.withPseudoName("SECONDS"),
  Options.withDescription(`An outside backend's time for one answer (default: ${DEFAULT_SECONDS})`),
  Options.filterMap(
    Schema.decodeOption(CaseSeconds),
    `--timeout takes seconds, above 0 and at most ${LONGEST_CASE_SECONDS}`,
  ),
  Options.withDefault(undefined),
);

export const reposOption: Options.Options<string | undefined> = optionalText(
  "repos",
  "DIR",
  "For repository tasks: the folder with their clones at <owner>/<name>",
);

export const runIdOption: Options.Options<string | undefined> = optionalText(
  "run-id",
  "ID",
  "Name the run, or resume the run of that name",
);

export const keepTextOption: Options.Options<boolean> = switchOption(
  "keep-text",
  "Keep queries and error messages in the case records",
);

export const scalesOption: Options.Options<Array<Scale>> = Options.choice("scale", offeredScales()).pipe(
  Options.withDescription("Run at this corpus size, in windows"),
  Options.repeated,
);

export const onlyOption: Options.Options<Array<string>> = repeatedText(
  "only",
  "GATE-PREFIX",
  "Decide only the gates whose id starts so",
);

export const thresholdsOption: Options.Options<string | undefined> = optionalText(
  "thresholds",
  "FILE",
  "Thresholds that replace the packaged ones",
);

export const allowPartialOption: Options.Options<boolean> = switchOption(
  "allow-partial",
  "Exit 0 although required gates are not measured",
);

export const runWithProgress = (request: Request): Effect.Effect<Outcome, Error> =>
  Effect.promise(() => import("../pipelines/run.js")).pipe(
    Effect.flatMap(({ runPipeline }) => runPipeline(request)),
    Effect.provideService(Progress, terminalProgress),
  );

const drawn = ({ header, rows }: TextTable): string => (rows.length > 0 ? table(header, rows) : "");

const byFamily = (gates: ReadonlyArray<GateResult>): string =>
  Object.entries(Arrays.groupBy(gates, ({ id }) => familyOf(id)))
    .map(([family, { length }]) => `${family}.* (${length})`)
    .join(", ");

const WORDS = { pass: "passes", fail: "fails", "not-measured": "is not-measured" };

/** Gates that no stage touched are only counted, so that the table stays short. */
export const summaryOf = ({ report, page }: Outcome): string => {
  const [touched, untouched] = Arrays.partition(report.gates, ({ cases }) => cases === 0);
  const notes = [
    ...touched.flatMap(({ id, status, reason }) => (reason === null ? [] : [`${id} ${WORDS[status]}: ${reason}`])),
    ...(untouched.length > 0 ? [`not-measured: ${byFamily(untouched)}`] : []),
  ];
  const lines = (texts: ReadonlyArray<string>): string => texts.map(printable).join("\n");
  return [
    drawn(resultTable(report)),
    drawn(checkTable(report)),
    lines(leftOutNotes(report)),
    drawn(figureTable(report)),
    drawn(gateTable(touched)),
    lines(notes),
    lines(report.selftest ? selftestLines(report.selftest) : []),
    lines([...loweredNotes(report), ...(report.comparison ? [comparisonLine(report.comparison)] : [])]),
    lines([verdict(report), `Report: ${page}`]),
  ]
    .filter((block) => block !== "")
    .join("\n\n");
};

export const enforce = ({ status, gates, selftest }: Report, allowPartial: boolean): Effect.Effect<void, Error> => {
  if (status === "fail") {
    const failed = new Set(gates.filter((gate) => gate.required && gate.status === "fail").map(({ id }) => id));
    const unproven = selftest ? unprovenGates(selftest).map((id) => `selftest of ${id}`) : [];
    return Effect.fail(new Error(`failed: ${[...failed, ...unproven].join(", ")}`));
  }
  if (status === "pass" || allowPartial) return Effect.void;
  const cause = gates.some(({ required }) => required)
    ? "required gates are not measured"
    : "no chosen gate is required";
  return Effect.fail(new Error(`the run is partial: ${cause}; --allow-partial accepts that`));
};

/** Runs a pipeline that decides gates, prints its report, and fails unless the gates allow it to pass. */
export const runAndEnforce = ({
  json,
  allowPartial,
  ...request
}: Request & { readonly json: boolean; readonly allowPartial: boolean }): Effect.Effect<void, Error> =>
  Effect.gen(function* () {
    const outcome = yield* runWithProgress(request);
    yield* json ? printJson(outcome.report) : print(summaryOf(outcome));
    yield* enforce(outcome.report, allowPartial);
  });
