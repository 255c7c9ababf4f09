/** `recallgate recall`: the text that a locator names. */
import * as Args from "@effect/cli/Args";
import { Effect, Stream } from "effect";
import { connectArchive } from "../../api/archive.js";
import type { Recalled } from "../../schemas/archive/results.js";
import { InputError } from "../../schemas/input-error.js";
import { type CliCommand, defineCommand } from "../command.js";
import { jsonOption } from "../options.js";
import { note, print, printJson, printStream } from "../output.js";
import { storeOption, switchOption } from "../store-options.js";
import { printable } from "../table.js";

const whyNot = ({ status, provenance }: Recalled): Error => {
  if (status === "invalid")
    return new InputError({ reason: "this is no locator of this store; copy it whole from a search hit" });
  if (provenance === null) return new Error("the document has been forgotten");
  const successor = provenance.supersededBy;
  return new Error(
    `version ${provenance.version} of ${provenance.documentId} is ${status}${successor ? ` by ${successor.documentId}: recall ${successor.locator}` : ""}`,
  );
};

/** A terminal must not act on control characters from the archive. A pipe gets the exact bytes. */
const show = (text: string): Effect.Effect<void, Error> =>
  process.stdout.isTTY
    ? print(text.replace(/[^\n\t]+/g, (stretch) => printable(stretch.replace(/\r$/, ""))))
    : printStream(Stream.make(text));

export const command: CliCommand = defineCommand({
  summary: "Print the archived text that a locator names",
  examples: ["recallgate recall rg000000080000000000c1d5kq7m2a9hfe --whole"],
  config: {
    locator: Args.text({ name: "LOCATOR" }).pipe(Args.withDescription("From a search hit or a hint")),
    whole: switchOption("whole", "The whole document, not the window with its neighbours"),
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
          `${documentId} in ${project}, session ${session}, ${new Date(createdAt).toISOString()}, bytes ${start} to ${end} of ${bytes}`,
        ),
      );
      yield* show(recalled.text);
    }),
});
