/** `recallgate status`: what the store holds and what its daemon is doing. */
import { Effect } from "effect";
import { connectArchive } from "../../api/archive.js";
import { mebibytes } from "../amounts.js";
import { type CliCommand, defineCommand } from "../command.js";
import { jsonOption } from "../options.js";
import { note, print, printJson } from "../output.js";
import { storeOption } from "../store-options.js";
import { table } from "../table.js";

export const command: CliCommand = defineCommand({
  summary: "Show what the archive holds and what its daemon is doing",
  examples: ["recallgate status --json"],
  config: { store: storeOption, json: jsonOption },
  handler: ({ store, json }) =>
    Effect.gen(function* () {
      const status = yield* (yield* connectArchive({ store })).status();
      if (status.warning) yield* note(`Warning: ${status.warning}.`);
      if (json) return yield* printJson(status);
      const { versions } = status;
      yield* print(
        table(
          [],
          [
            ["store", `${status.store} (${mebibytes(status.diskBytes)}, format ${versions.storeFormat})`],
            [
              "daemon",
              `pid ${status.pid}, ${mebibytes(status.rssBytes)}, recallgate ${versions.recallgate}, RocksDB ${versions.rocksdb}`,
            ],
            [
              "documents",
              `${status.documents} current, ${status.superseded} superseded, ${status.expired} expired, ${status.forgotten} forgotten`,
            ],
            [
              "index",
              [
                `${status.windows} windows`,
                `${status.segments} segments`,
                `backlog ${status.backlog}`,
                ...status.activity,
              ].join(", "),
            ],
            ["not in full", `${status.partial} partial, ${status.skipped} skipped`],
            ...status.shortfalls.map(({ outcome, documentId, locator, indexedBytes }) => [
              "",
              `${outcome} after ${indexedBytes} bytes: ${documentId} ${locator}`,
            ]),
            ["migration", status.phase],
          ],
        ),
      );
    }),
});
