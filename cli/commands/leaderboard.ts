/** `leaderboard`: runs every backend on every data set at hand, and writes the standings. */
import { join, resolve } from "node:path";
import { Array as Arrays, Effect } from "effect";
import { gatherLeaderboard } from "../../analysis/leaderboard.js";
import { ARCHIVE } from "../../backends/registry.js";
import { finishedRunsOf, runBoard } from "../../pipelines/leaderboard.js";
import { backendNames } from "../../pipelines/plan/backends.js";
import { leaderboardMarkdown, leaderboardPage, lossTable } from "../../report/leaderboard.js";
import { InputError } from "../../schemas/input-error.js";
import { sum } from "../../scoring/statistics.js";
import { makeFolder, writeWhole } from "../../text/files.js";
import { askingOptions } from "../asking.js";
import { type CliCommand, defineCommand, NegativeResult } from "../command.js";
import { jsonOption, outOption } from "../options.js";
import { print, printJson } from "../output.js";
import { Flag, text } from "../parameters.js";
import {
  backendOption,
  configOption,
  labelOption,
  onTerminal,
  reposOption,
  timeoutOption,
  verboseOption,
} from "../pipeline.js";
import { printable, table } from "../table.js";

export const leaderboardCommand: CliCommand = defineCommand({
  summary: "Run every backend on every cached data set, and rank them",
  examples: [
    "recallgate leaderboard --config python/peers.config.json --run-id friday",
    "recallgate leaderboard --dataset longmemeval --sample 30 --run-id friday-sample",
    "recallgate leaderboard --from friday --from friday-sample --output site",
  ],
  config: {
    datasets: Flag.repeated("dataset", text("NAME"), "Only this data set (default: the cached and configured ones)"),
    backends: backendOption,
    ours: Flag.optional("ours", text("BACKEND"), `The backend that is compared with the others (default: ${ARCHIVE})`),
    sample: askingOptions.sample,
    seed: askingOptions.seed,
    timeout: timeoutOption,
    repos: reposOption,
    config: configOption,
    labels: labelOption,
    runId: Flag.optional("run-id", text("ID"), "Name the leaderboard, or resume the one of that name"),
    from: Flag.repeated("from", text("ID"), "Run nothing: take the finished runs of this leaderboard, or this one run"),
    notes: Flag.repeated("note", text("TEXT"), "A paragraph of up to 400 characters for the top of the page"),
    output: Flag.optional(
      "output",
      text("DIR"),
      "The folder for leaderboard.md and .html (default: OUT/leaderboards/ID)",
    ),
    out: outOption,
    verbose: verboseOption,
    json: jsonOption,
  },
  handler: ({ ours: typed, from, notes, output, verbose, json, ...request }) =>
    Effect.gen(function* () {
      const { out, ...choices } = request;
      const [first] = from;
      if (
        first !== undefined &&
        Object.values(choices)
          .flat()
          .some((value) => value !== undefined)
      )
        return yield* new InputError({
          reason: "--from runs nothing, so it takes only --ours, --note, --output and --out",
        });
      const requireFolder = (path: string): Effect.Effect<void, InputError> =>
        Effect.mapError(
          makeFolder(path),
          ({ message }) => new InputError({ path, reason: `cannot hold the pages (${message})` }),
        );
      if (output !== undefined) yield* requireFolder(output);
      const { board: id, ids } =
        first === undefined
          ? yield* onTerminal(verbose)(runBoard(request))
          : {
              board: first,
              ids: Arrays.dedupe((yield* Effect.forEach(from, (name) => finishedRunsOf(out, name))).flat()),
            };

      const ours = typed && backendNames([typed]).get(typed);
      const board = yield* gatherLeaderboard(out, ids, ours ?? ARCHIVE);
      const standings = board.leagues.flatMap((league) => league.standings);
      const backends = Arrays.dedupe(standings.map(({ backend }) => backend));
      if (ours !== undefined && !backends.includes(ours)) {
        const remedy = `choose from ${backends.join(", ")}, and add --from ${id} to run nothing again`;
        return yield* new InputError({ reason: `--ours: these runs have no backend "${ours}"; ${remedy}` });
      }
      const folder = resolve(output ?? join(out, "leaderboards", id));
      const [markdown, html] = [join(folder, "leaderboard.md"), join(folder, "leaderboard.html")];
      yield* requireFolder(folder);
      yield* writeWhole(markdown, leaderboardMarkdown(board, notes));
      yield* writeWhole(html, leaderboardPage(board, notes));

      const { header, rows } = lossTable(board);
      const losses = rows.length > 0 ? table(header, rows) : "No backend scores higher than ours.";
      yield* json
        ? printJson({ id, markdown, html, ...board })
        : print(`${losses}\n\n${printable(`Leaderboard: ${html}`)}\n${printable(`As Markdown: ${markdown}`)}`);
      const erring = standings.filter(({ errors }) => errors > 0);
      if (erring.length === 0) return;
      const cases = sum(erring.map(({ errors }) => errors));
      return yield* new NegativeResult({
        message: `${cases} of the cases erred and scored zero; the reports of ${erring.map(({ runId }) => runId).join(", ")} say why`,
      });
    }),
});
