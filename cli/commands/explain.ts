/** The commands that show cases with their text: `explain` in the terminal, and `view` in a browser. */
import { Effect } from "effect";
import { requireFolder } from "../../analysis/query.js";
import { recordInspection } from "../../pipelines/inspection.js";
import { offeredScales } from "../../schemas/evaluation/artifact.js";
import { InputError } from "../../schemas/input-error.js";
import { textFinder } from "../../viewer/case-text.js";
import { chooseCase } from "../../viewer/choose-case.js";
import { explain, USUAL_HITS } from "../../viewer/explanation.js";
import { recordReader } from "../../viewer/records.js";
import { serve } from "../../viewer/server.js";
import { openSite } from "../../viewer/site.js";
import { type CliCommand, defineCommand } from "../command.js";
import { explanationText } from "../explanation-text.js";
import { jsonOption, outOption } from "../options.js";
import { note, noteAll, print, printJson } from "../output.js";
import { Argument, choice, Flag, integer, text } from "../parameters.js";
import { configOption } from "../pipeline.js";
import { sideOf } from "./analysis.js";

const whereaboutsOptions = {
  datasets: Flag.repeated("dataset", text("PATH"), "Read the text here, if a data set has moved"),
  documents: Flag.optional("documents", text("PATH"), "Where the documents of a table of questions are now"),
  config: configOption,
};

const USUAL_WIDTH = 120;
const WIDEST = 200;

export const explainCommand: CliCommand = defineCommand({
  summary: "Show a case's question, its right answer, and what two runs returned",
  examples: [
    "recallgate explain q17",
    "recallgate explain q17 last-passing latest",
    "recallgate explain q17 latest:sqlite latest:archive --suite locomo",
  ],
  config: {
    caseId: Argument.required(text("CASE"), "The case's id"),
    first: Argument.optional(text("RUN"), "Named as for compare (default: the last two runs that have the case)"),
    second: Argument.optional(text("RUN"), "The run to show beside it"),
    suite: Flag.optional("suite", text("NAME"), "The case's suite, where several have its id"),
    backend: Flag.optional("backend", text("NAME"), "Show only this backend"),
    scale: Flag.optional("scale", choice(offeredScales()), "Show this corpus size (default: the largest)"),
    limit: Flag.withDefault(
      "limit",
      integer("N"),
      `Show this many hits, and later ones with gold (default: ${USUAL_HITS})`,
      USUAL_HITS,
    ),
    whole: Flag.switch("whole", "Show whole passages in place of excerpts"),
    ...whereaboutsOptions,
    out: outOption,
    json: jsonOption,
  },
  handler: ({ first, second, limit, whole, datasets, documents, config, json, ...request }) =>
    Effect.gen(function* () {
      if (limit < 0) return yield* new InputError({ reason: "--limit must be 0 or more" });
      const words = [first, second].filter((word) => word !== undefined);
      const runs = yield* Effect.forEach(words, (word) => sideOf(request.out, word));
      const findText = yield* textFinder({ datasets, documents, config });
      const { cases, notes } = yield* chooseCase(yield* recordReader, { ...request, runs });
      const found = yield* explain(cases, findText, limit);
      const explanation = { ...found, notes: [...notes, ...found.notes] };
      const shown = cases.map(({ named: { out, run }, suite }) => ({ out, runId: run.runId, suite }));
      yield* noteAll(yield* recordInspection(shown));
      const width = Math.min(process.stdout.columns || USUAL_WIDTH, WIDEST);
      yield* json ? printJson(explanation) : print(explanationText(explanation, { width, whole }));
    }),
});

const LAST_PORT = 65_535;

export const viewCommand: CliCommand = defineCommand({
  summary: "Browse the stored runs, their gates and their cases, on this machine only",
  examples: ["recallgate view", "recallgate view --port 8080 --out ~/nightly"],
  config: {
    port: Flag.withDefault("port", integer("N"), "The port on 127.0.0.1 (default: a free one)", 0),
    ...whereaboutsOptions,
    out: outOption,
    json: jsonOption,
  },
  handler: ({ port, out, json, ...whereabouts }) =>
    Effect.gen(function* () {
      if (port < 0 || port > LAST_PORT)
        return yield* new InputError({ reason: `--port must be from 0 to ${LAST_PORT}` });
      yield* requireFolder(out);
      const url = yield* serve(yield* openSite(out, whereabouts, noteAll), port);
      yield* json ? printJson({ url }) : print(url);
      yield* note("Open this address in a browser. Whoever has it can read the cases' text. Ctrl-C stops the viewer.");
      return yield* Effect.never;
    }),
});
