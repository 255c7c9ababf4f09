/** `recallgate prune`: deletes old runs, or only their case records. */
import * as Options from "@effect/cli/Options";
import { Effect } from "effect";
import { requireFolder } from "../../analysis/query.js";
import { prune } from "../../pipelines/prune.js";
import { InputError } from "../../schemas/input-error.js";
import { sum } from "../../scoring/statistics.js";
import { counted, mebibytes } from "../amounts.js";
import { type CliCommand, defineCommand } from "../command.js";
import { parseDays } from "../durations.js";
import { jsonOption, outOption } from "../options.js";
import { print, printJson } from "../output.js";

const WHY = {
  "last-passing": "later runs are compared with it (--last-passing deletes it too)",
  unfinished: "it is not finished (--unfinished deletes it too, unless it is running)",
  running: "it is running",
};

const flag = (name: string, description: string): Options.Options<boolean> =>
  Options.boolean(name).pipe(Options.withDescription(description));

export const command: CliCommand = defineCommand({
  summary: "Delete old runs",
  examples: ["recallgate prune --keep 30 --dry-run", "recallgate prune --older-than 90d --cases-only"],
  config: {
    keep: Options.integer("keep").pipe(
      Options.withPseudoName("N"),
      Options.withDescription("Keep the newest N runs of each pipeline"),
      Options.withDefault(undefined),
    ),
    olderThan: Options.text("older-than").pipe(
      Options.withPseudoName("AGE"),
      Options.withDescription("Keep the runs that are younger than this, such as 90d"),
      Options.withDefault(undefined),
    ),
    casesOnly: flag("cases-only", "Delete only the case records; reports, metrics, gates and trends stay"),
    lastPassing: flag("last-passing", "Do not spare the last passing runs"),
    unfinished: flag("unfinished", "Also delete runs that were stopped, and could be resumed"),
    dryRun: flag("dry-run", "Say what would go, and delete nothing"),
    out: outOption,
    json: jsonOption,
  },
  handler: ({ olderThan, json, ...pruning }) =>
    Effect.gen(function* () {
      const { keep, out, dryRun, casesOnly } = pruning;
      if (keep === undefined && olderThan === undefined)
        return yield* new InputError({ reason: "say what to keep, with --keep N, --older-than AGE or both" });
      if (keep !== undefined && keep < 0) return yield* new InputError({ reason: "--keep must be 0 or more" });
      const olderThanDays = olderThan === undefined ? undefined : yield* parseDays(olderThan);
      yield* requireFolder(out);
      const { removed, spared } = yield* prune({ ...pruning, olderThanDays });
      const bytes = sum(removed.map((run) => run.bytes));
      if (json) return yield* printJson({ removed, spared, bytes, dryRun });
      const done = `${dryRun ? "Would delete" : "Deleted"} ${casesOnly ? "the case records of " : ""}`;
      yield* print(
        [
          ...removed.map(({ runId }) => `${done}${runId}`),
          ...spared.map(({ runId, reason }) => `Kept ${runId}: ${WHY[reason]}`),
          `${done}${counted(removed.length, "run")}, ${mebibytes(bytes)}`,
        ].join("\n"),
      );
    }),
});
