/**
 * The hook's process. Exit code 2 would erase the user's prompt and any other shows an error, so whatever happens it
 * ends with 0, by its deadline, and prints either one whole answer or nothing.
 */

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { json } from "node:stream/consumers";
import { parseArgs } from "node:util";
import { defaultStore } from "../../api/settings.js";
import { quickCall } from "../../archive/daemon/quick-call.js";
import { HINT_FLAGS, settingsOfFlags } from "../../schemas/archive/hint-settings.js";
import { messageOf } from "../../schemas/message.js";
import { projectName } from "../project-name.js";
import { EVENT, fieldOf, requestOf } from "./event.js";

/** Long enough to start a daemon that has gone idle. */
export const DEADLINE_MS = 2000;
/** How long a hint waits for an import to be indexed. */
const INDEX_WAIT_MS = 200;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

const FLAGS = ["store", "project", "deadline-ms", ...HINT_FLAGS.map(([, flag]) => flag)];

const end = (stream: NodeJS.WriteStream, text: string): void => {
  stream.on("error", () => process.exit(0)).write(text, () => process.exit(0));
};

const giveUp = (why: unknown): void => end(process.stderr, `recallgate hook: no hint: ${messageOf(why)}\n`);

const decisionFor = async (store: string, request: object): Promise<unknown> => {
  const reply = await quickCall(store, "hint", request).catch(() => undefined);
  // The full client starts a daemon, replaces an older one, or says what is wrong.
  return fieldOf(reply, "result") ?? (await import("./full-client.js")).askFully(store, request);
};

const answer = async (args: ReadonlyArray<string>): Promise<string> => {
  const options = Object.fromEntries(FLAGS.map((flag) => [flag, { type: "string" } as const]));
  const { values } = parseArgs({ args: [...args], options });
  const deadline = Math.min(Number(values["deadline-ms"] ?? DEADLINE_MS), LONGEST_TIMER_MS);
  if (!(deadline > 0)) throw new Error("--deadline-ms needs a number of milliseconds");
  setTimeout(giveUp, deadline, `no answer in ${deadline} ms`);

  const store = values.store === undefined ? defaultStore() : resolve(values.store);
  const request = await requestOf(await json(process.stdin));
  if (request === undefined || !existsSync(store)) return "";
  const { project = request.project } = values;
  const decision = await decisionFor(store, {
    ...request,
    project: projectName(project),
    waitMs: INDEX_WAIT_MS,
    settings: settingsOfFlags((flag) => values[flag]),
  });
  const additionalContext = fieldOf(fieldOf(decision, "hint"), "text");
  if (typeof additionalContext !== "string") return "";
  return `${JSON.stringify({ hookSpecificOutput: { hookEventName: EVENT, additionalContext } })}\n`;
};

export const runHook = (args: ReadonlyArray<string>): Promise<void> =>
  answer(args).then((output) => end(process.stdout, output), giveUp);
