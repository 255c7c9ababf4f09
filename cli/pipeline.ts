/** What the commands that run a pipeline share: their flags, the run itself and the summary at its end. */
import * as Options from "@effect/cli/Options";
import { Array as Arrays, Effect, Option } from "effect";
import type { Request } from "../pipelines/planning.js";
import { Progress } from "../pipelines/progress.js";
import type { Outcome } from "../pipelines/run.js";
import type { GateResult } from "../schemas/evaluation/gate.js";
import { Scale } from "../schemas/evaluation/measurement.js";
import type { Report } from "../schemas/evaluation/report.js";
import { familyOf } from "../scoring/gates/catalogue.js";
import { figureTable } from "../stages/bench/summary.js";
import { checkTable, gateTable, leftOutNotes, resultTable, type TextTable, verdict } from "../stages/report-tables.js";
import { print, printJson } from "./output.js";
import { terminalProgress } from "./progress.js";
import { printable, table } from "./table.js";

export const backendOption: Options.Options<Array<string>> = Options.text("backend").pipe(
  Options.withPseudoName("NAME"),
  Options.withDescription("archive or sqlite (default: both); compiler for repository tasks"),
  Options.repeated,
);

export const reposOption: Options.Options<string | undefined> = Options.text("repos").pipe(
  Options.withPseudoName("DIR"),
  Options.withDescription("For repository tasks: the folder with their clones at <owner>/<name>"),
  Options.withDefault(undefined),
);

export const runIdOption: Options.Options<string | undefined> = Options.text("run-id").pipe(
  Options.withPseudoName("ID"),
  Options.withDescription("Name the run, or resume the run of that name"),
  Options.optional,
  Options.map(Option.getOrUndefined),
);

export const keepTextOption: Options.Options<boolean> = Options.boolean("keep-text").pipe(
  Options.withDescription("Keep queries and error messages in the case records"),
);

export const scalesOption: Options.Options<Array<Scale>> = Options.choice("scale", Scale.literals).pipe(
  Options.withDescription("Run at this corpus size, in windows"),
  Options.repeated,
);

export const onlyOption: Options.Options<Array<string>> = Options.text("only").pipe(
  Options.withPseudoName("GATE-PREFIX"),
  Options.withDescription("Decide only the gates whose id starts so"),
  Options.repeated,
);

export const thresholdsOption: Options.Options<string | undefined> = Options.text("thresholds").pipe(
  Options.withPseudoName("FILE"),
  Options.withDescription("Thresholds that replace the packaged ones"),
  Options.optional,
  Options.map(Option.getOrUndefined),
);

export const allowPartialOption: Options.Options<boolean> = Options.boolean("allow-partial").pipe(
  Options.withDescription("Exit 0 although required gates are not measured"),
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

/** Gates that no stage touched are only counted, so that the table stays short. */
export const summaryOf = ({ report, page }: Outcome): string => {
  const [touched, untouched] = Arrays.partition(report.gates, ({ cases }) => cases === 0);
  const notes = [
    ...touched.flatMap(({ id, status, reason }) =>
      reason === null ? [] : [`${id} ${status === "fail" ? "fails" : "is not-measured"}: ${reason}`],
    ),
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
    lines([verdict(report), `Report: ${page}`]),
  ]
    .filter((block) => block !== "")
    .join("\n\n");
};

export const enforce = ({ status, gates }: Report, allowPartial: boolean): Effect.Effect<void, Error> => {
  if (status === "fail") {
    const failed = new Set(gates.filter((gate) => gate.required && gate.status === "fail").map(({ id }) => id));
    return Effect.fail(new Error(`failed: ${[...failed].join(", ")}`));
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
