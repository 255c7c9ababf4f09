/** `recallgate models enable`, `disable` and `status`. */
import { Effect, type Scope } from "effect";
import { type Archive, connectArchive } from "../../api/archive.js";
import type { ModelsStatus } from "../../schemas/archive/models.js";
import { type CliCommand, commandGroup, defineCommand, type ReportedError } from "../command.js";
import { jsonOption, storeOption } from "../options.js";
import { print, printJson } from "../output.js";
import { Flag, text } from "../parameters.js";
import { terminalProgress } from "../progress.js";
import { counted, mebibytes, printable } from "../table.js";

const shared = { store: storeOption, json: jsonOption };

const linesOf = (status: ModelsStatus): ReadonlyArray<string> => {
  const { state, problem, done, backlog, pid, rssBytes } = status;
  if (state === "off") return ["Models are off. recallgate models enable downloads them and switches them on."];
  const progress = `${Math.floor((100 * done) / (done + backlog))}% is done, with ${counted(backlog, "document")} to go`;
  const summary = {
    ready: "Models are on, and all is embedded.",
    embedding: `Models are on, and embed in the background: ${progress}.`,
    unavailable: `Models are on, but searches answer without them: ${problem}.`,
  };
  return [
    summary[state],
    `${counted(status.vectors, "vector")} of ${counted(status.documents, "document")}`,
    ...status.models.map(({ repository, revision }) => `${repository} at ${revision.slice(0, 12)}`),
    `in ${status.folder}`,
    ...(pid === null ? [] : [`run by process ${pid}${rssBytes === null ? "" : `, in ${mebibytes(rssBytes)}`}`]),
  ];
};

const showing = (
  { store, json }: { readonly store: string; readonly json: boolean },
  ask: (archive: Archive) => Effect.Effect<ModelsStatus, ReportedError>,
): Effect.Effect<void, ReportedError, Scope.Scope> =>
  Effect.flatMap(Effect.flatMap(connectArchive({ store }), ask), (status) =>
    json ? printJson(status) : print(linesOf(status).map(printable).join("\n")),
  );

const enable = defineCommand({
  summary: "Download the models if they are not cached, and use them for this store",
  examples: ["recallgate models enable --wait"],
  config: {
    wait: Flag.switch("wait", "Return only when every document is embedded"),
    from: Flag.optional("from", text("DIR"), "Take the models' files from DIR/OWNER/NAME instead of the hub"),
    ...shared,
  },
  handler: ({ wait, from, ...flags }) =>
    showing(flags, (archive) => archive.enableModels({ wait, from, startTask: terminalProgress.start })),
});

const disable = defineCommand({
  summary: "Search this store without models, and keep its vectors for later",
  examples: ["recallgate models disable"],
  config: shared,
  handler: (flags) => showing(flags, (archive) => archive.disableModels()),
});

const status = defineCommand({
  summary: "Show whether the models answer, and how much is embedded",
  examples: ["recallgate models status"],
  config: shared,
  handler: (flags) => showing(flags, (archive) => archive.modelsStatus()),
});

export const modelsCommand: CliCommand = commandGroup(
  "Search by meaning too, with small models that run on this machine",
  "ACTION",
  "what to do",
  { enable, disable, status },
);
