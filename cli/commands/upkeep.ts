/** `recallgate verify`, `repair`, `backup` and `restore`: the commands that work on a store's files. */

import { Effect } from "effect";
import { backupStore, repairStore, restoreStore, verifyStore } from "../../api/upkeep.js";
import { keepLean } from "../../archive/daemon/memory.js";
import { type DamageFinding, damageError, type LostDocument } from "../../schemas/archive/upkeep.js";
import type { FileError } from "../../text/files.js";
import { type CliCommand, defineCommand, NegativeResult } from "../command.js";
import { jsonOption, storeOption } from "../options.js";
import { print, printJson } from "../output.js";
import { Argument, type CliParameter, Flag, text } from "../parameters.js";
import { counted, mebibytes, printable } from "../table.js";

/** Each of them streams the whole store. */
const LEAN_MIB = 120;
const lean = Effect.sync(() => keepLean(LEAN_MIB));

const shared = { store: storeOption, json: jsonOption };

const printLines = (lines: ReadonlyArray<string>): Effect.Effect<void, FileError> =>
  print(lines.map(printable).join("\n"));

const versions = (count: number): string => counted(count, "document version");

const describe = ({ file, cause, derived }: DamageFinding): string =>
  `${file} ${cause}${derived ? " (it holds only the index)" : ""}`;

export const verifyCommand: CliCommand = defineCommand({
  summary: "Read the whole archive and check it for damage",
  examples: ["recallgate verify", "recallgate verify --store /mnt/backups/history"],
  config: shared,
  handler: ({ store, json }) =>
    Effect.gen(function* () {
      const result = yield* Effect.zipRight(lean, verifyStore(store));
      const { sound, findings, documents = 0 } = result;
      if (json) yield* printJson(result);
      else yield* printLines(sound ? [`The store is sound. It holds ${versions(documents)}.`] : findings.map(describe));
      if (sound) return;
      yield* Effect.fail(
        damageError(store, findings) ??
          new NegativeResult({
            message: "the index is damaged, and no document is; recallgate reindex builds it again",
          }),
      );
    }),
});

/** Neighbours of which only the place is known share a line. */
const lostLines = (lost: ReadonlyArray<LostDocument>): ReadonlyArray<string> => {
  const runs: Array<{ readonly first: LostDocument; last: number }> = [];
  for (const one of lost) {
    const run = runs.at(-1);
    if (run?.last === one.sequence - 1 && !run.first.documentId && !one.documentId) run.last = one.sequence;
    else runs.push({ first: one, last: one.sequence });
  }
  return runs.map(({ first: { sequence, documentId, project, cause, after }, last }) => {
    if (documentId) return `lost: ${documentId} of ${project}: ${cause}`;
    const place = after
      ? `right after ${after.documentId} (session ${after.session}, ${new Date(after.createdAt).toISOString()})`
      : "first";
    return `lost: ${versions(last - sequence + 1)}, written ${place}`;
  });
};

export const repairCommand: CliCommand = defineCommand({
  summary: "Save every readable document of a damaged archive into a new store",
  examples: ["recallgate repair --to saved"],
  config: {
    to: Flag.required("to", text("DIR"), "A new or empty folder for the new store"),
    ...shared,
  },
  handler: ({ to, store, json }) =>
    Effect.gen(function* () {
      const result = yield* Effect.zipRight(lean, repairStore(store, to));
      if (json) return yield* printJson(result);
      const { documents, lost, findings } = result;
      yield* printLines([
        ...findings.map(describe),
        ...lostLines(lost),
        `Saved ${versions(documents)} in ${to}; ${lost.length > 0 ? `lost ${lost.length}` : "found none to be lost"}. The old store is as it was.`,
        `To use the new one, run recallgate restore ${to}, and then recallgate import for what the transcripts still hold.`,
      ]);
    }),
});

const folderArgument = (description: string): CliParameter<string> => Argument.required(text("DIR"), description);

export const backupCommand: CliCommand = defineCommand({
  summary: "Make a verified copy of the archive, also while it is in use",
  examples: ["recallgate backup /mnt/backups/history"],
  config: { to: folderArgument("A new or empty folder for the copy"), ...shared },
  handler: ({ to, store, json }) =>
    Effect.flatMap(Effect.zipRight(lean, backupStore(store, to)), (result) =>
      json
        ? printJson(result)
        : printLines([
            `Copied ${versions(result.documents)} (${mebibytes(result.bytes)}) to ${to}, and verified them.`,
          ]),
    ),
});

export const restoreCommand: CliCommand = defineCommand({
  summary: "Put a backup in the archive's place, and set aside what was there",
  examples: ["recallgate restore /mnt/backups/history"],
  config: { from: folderArgument("A backup, or any other store"), ...shared },
  handler: ({ from, store, json }) =>
    Effect.gen(function* () {
      const result = yield* Effect.zipRight(lean, restoreStore(from, store));
      if (json) return yield* printJson(result);
      yield* printLines([
        `Restored ${versions(result.documents)} to ${store}. recallgate import brings in what the transcripts have gained since.`,
        ...(result.replaced
          ? [`What the store held is now in ${result.replaced}. Delete that when you no longer need it.`]
          : []),
      ]);
    }),
});
