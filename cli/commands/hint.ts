/** `recallgate hint`: the preflight for one user message. */
import * as Args from "@effect/cli/Args";
import * as Options from "@effect/cli/Options";
import { Effect } from "effect";
import { connectArchive } from "../../api/archive.js";
import { settingsOfFlags } from "../../schemas/archive/hint-settings.js";
import type { HintReason } from "../../schemas/archive/hints.js";
import { METHODS } from "../../schemas/archive/protocol.js";
import { InputError } from "../../schemas/input-error.js";
import { type CliCommand, defineCommand } from "../command.js";
import { limitOptions } from "../hint-options.js";
import { jsonOption } from "../options.js";
import { note, print, printJson } from "../output.js";
import { optionalText, projectOption, projectOrCurrent, repeatedText, storeOption } from "../store-options.js";
import { printable } from "../table.js";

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

export const command: CliCommand = defineCommand({
  summary: "Decide whether a user's message gets a hint from the archive",
  examples: [
    'recallgate hint "why did we drop the retry queue?" --session 4f1c',
    'recallgate hint "is that still so?" --session 4f1c --message-id m7 --parent m6 --json',
  ],
  config: {
    words: Args.text({ name: "MESSAGE" }).pipe(Args.withDescription("What the user wrote"), Args.repeated),
    session: Options.text("session").pipe(
      Options.withPseudoName("ID"),
      Options.withDescription("The message's session"),
    ),
    project: projectOption,
    messageId: optionalText("message-id", "ID", "The message's id, under which its decision is frozen"),
    parent: optionalText("parent", "ID", "The user message before it (default: the session's latest)"),
    visible: repeatedText("visible", "DOCUMENT-ID", "A document that the model can see already"),
    contextStart: optionalText(
      "context-start",
      "TIME",
      "The session is visible from here on, and earlier hints are not",
    ),
    now: optionalText("now", "TIME", "The time of the message (default: the clock)"),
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
