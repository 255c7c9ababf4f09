/** The commands that read the archive: `recall`, `hint`, `status` and `export`. */

import { Effect, Stream } from "effect";
import { connectArchive } from "../../api/archive.js";
import { settingsOfFlags } from "../../schemas/archive/hint-settings.js";
import type { HintReason } from "../../schemas/archive/hints.js";
import { METHODS } from "../../schemas/archive/protocol.js";
import type { Recalled } from "../../schemas/archive/results.js";
import { InputError } from "../../schemas/input-error.js";
import type { FileError } from "../../text/files.js";
import { type CliCommand, defineCommand, NegativeResult } from "../command.js";
import {
  jsonOption,
  limitOptions,
  projectInScope,
  projectOption,
  projectOrCurrent,
  scopeOptions,
  storeOption,
} from "../options.js";
import { note, print, printJson, printStream } from "../output.js";
import { Argument, Flag, text } from "../parameters.js";
import { mebibytes, printable, table } from "../table.js";
import { localTime } from "../times.js";

const whyNot = ({ status, provenance }: Recalled): InputError | NegativeResult => {
  if (status === "invalid")
    return new InputError({ reason: "this is no locator of this store; copy it whole from a search hit" });
  if (provenance === null) return new NegativeResult({ message: "the document has been forgotten" });
  const successor = provenance.supersededBy;
  return new NegativeResult({
    message: `version ${provenance.version} of ${provenance.documentId} is ${status}${successor ? ` by ${successor.documentId}: recall ${successor.locator}` : ""}`,
  });
};

/** A terminal must not act on control characters from the archive. A pipe gets the exact bytes. */
const show = (text: string): Effect.Effect<void, FileError> =>
  process.stdout.isTTY
    ? print(text.replace(/[^\n\t]+/g, (stretch) => printable(stretch.replace(/\r$/, ""))))
    : printStream(Stream.make(text));

export const recallCommand: CliCommand = defineCommand({
  summary: "Print the exact text of a search hit",
  examples: ["recallgate recall rg000000080000000000c1d5kq7m2a9hfe --whole"],
  config: {
    locator: Argument.required(text("LOCATOR"), "From a search hit or a hint"),
    whole: Flag.switch("whole", "The whole document, not the window with its neighbours"),
    store: storeOption,
    json: jsonOption,
  },
  handler: ({ locator, whole, store, json }) =>
    Effect.gen(function* () {
      const recalled = yield* (yield* connectArchive({ store })).recall({ locator, whole });
      if (json) return yield* printJson(recalled);
      if (recalled.text === null || recalled.provenance === null) return yield* Effect.fail(whyNot(recalled));
      const { documentId, project, session, createdAt, start, end, bytes } = recalled.provenance;
      yield* note(
        printable(
          `${documentId} in ${project}, session ${session}, ${localTime(createdAt)}, bytes ${start} to ${end} of ${bytes}`,
        ),
      );
      yield* show(recalled.text);
    }),
});

const WHY: Readonly<Record<HintReason, string>> = {
  evidence: "a source answers the message",
  recurring: "the message uses phrases from earlier work",
  "no-need": "the message needs no history",
  "weak-evidence": "no source answers the message well enough",
  visible: "the source is visible already",
  "too-old": "the source is past its age limit; search still finds it",
  repeated: "the source was shown recently",
  budget: "the token budget has no room for one",
  forgotten: "its source was forgotten",
  migrating: "the store takes no automatic writes during a migration",
};

export const hintCommand: CliCommand = defineCommand({
  summary: "Decide whether a user's message gets a hint from the archive",
  examples: [
    'recallgate hint "why did we drop the retry queue?" --session 4f1c',
    'recallgate hint "is that still so?" --session 4f1c --message-id m7 --parent m6 --json',
  ],
  config: {
    words: Argument.repeated(text("MESSAGE"), "What the user wrote"),
    session: Flag.required("session", text("ID"), "The message's session"),
    project: projectOption,
    messageId: Flag.optional("message-id", text("ID"), "The message's id, under which its decision is frozen"),
    parent: Flag.optional("parent", text("ID"), "The user message before it (default: the session's latest)"),
    visible: Flag.repeated("visible", text("DOCUMENT-ID"), "A document that the model can see already"),
    contextStart: Flag.optional(
      "context-start",
      text("TIME"),
      "The model sees the session from this time on, and no earlier hint",
    ),
    now: Flag.optional("now", text("TIME"), "The time of the message (default: the clock)"),
    limits: limitOptions,
    store: storeOption,
    json: jsonOption,
  },
  handler: ({ words, project, limits, store, json, ...given }) =>
    Effect.gen(function* () {
      if (words.length === 0) return yield* new InputError({ reason: "give the message" });
      const request = yield* METHODS.hint.decodeRequest({
        ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)),
        message: words.join(" "),
        project: projectOrCurrent(project),
        settings: settingsOfFlags((flag) => limits[flag]),
      });
      const decision = yield* (yield* connectArchive({ store })).hint(request);
      if (json) return yield* printJson(decision);
      const { hint, route, reason } = decision;
      if (hint) yield* print(hint.text.split("\n").map(printable).join("\n"));
      yield* note(`${hint ? `A ${hint.kind} of ${hint.tokens} tokens` : "No hint"}: ${WHY[reason]}. Route: ${route}.`);
    }),
});

export const statusCommand: CliCommand = defineCommand({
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

export const exportCommand: CliCommand = defineCommand({
  summary: "Print documents as JSON Lines that import reads back",
  examples: ["recallgate export --all > backup.jsonl"],
  config: {
    ...scopeOptions,
    liveOnly: Flag.switch("live", "Leave out superseded and expired versions"),
    store: storeOption,
    json: Flag.switch("json", "Print one JSON array instead of lines"),
  },
  handler: ({ liveOnly, store, json, ...flags }) =>
    Effect.gen(function* () {
      const project = yield* projectInScope(flags);
      const lines = Stream.map((yield* connectArchive({ store })).export({ project, liveOnly }), (document) =>
        JSON.stringify(document),
      );
      yield* printStream(
        json
          ? Stream.intersperseAffixes(lines, { start: "[", middle: ",\n", end: "]\n" })
          : Stream.map(lines, (line) => `${line}\n`),
      );
    }),
});
