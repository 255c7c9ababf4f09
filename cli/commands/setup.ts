/** `recallgate setup` and `doctor`: connecting an agent to the archive, and checking that it all works. */
import { resolve } from "node:path";
import { Effect } from "effect";
import { type CliCommand, defineCommand, NegativeResult } from "../command.js";
import { jsonOption, storeOption } from "../options.js";
import { note, print, printJson } from "../output.js";
import { Argument, choice, Flag, text } from "../parameters.js";
import { AGENT_NAMES, readAgent } from "../setup/agents.js";
import { diagnose } from "../setup/doctor.js";
import { type SetupChange, setUp } from "../setup/install.js";
import { counted, printable, table } from "../table.js";

const PARTS = { server: "the MCP server", hook: "the hook" };
const VERBS = { add: ["Added", "to"], update: ["Updated", "in"], remove: ["Removed", "from"] } as const;

const described = ({ part, path, action, entry }: SetupChange, dryRun: boolean): ReadonlyArray<string> => {
  if (action === "none") return [`${path} ${entry === undefined ? "does not have" : "already has"} ${PARTS[part]}.`];
  const [done, place] = VERBS[action];
  const line = `${dryRun ? `Would ${action}` : done} ${PARTS[part]} ${place} ${path}`;
  return dryRun && entry !== undefined ? [`${line}:`, `  ${JSON.stringify(entry)}`] : [`${line}.`];
};

export const setupCommand: CliCommand = defineCommand({
  summary: "Give Claude Code or Codex the archive: install the MCP server and the hook",
  examples: ["recallgate setup claude", "recallgate setup codex --dry-run", "recallgate setup codex --undo"],
  config: {
    name: Argument.required(choice(AGENT_NAMES), "The agent"),
    dryRun: Flag.switch("dry-run", "Say what would change, and change nothing"),
    undo: Flag.switch("undo", "Take both out again. The archive stays"),
    store: Flag.optional("store", text("DIR"), "The agent's archive (default: RECALLGATE_STORE, else the data folder)"),
    json: jsonOption,
  },
  handler: ({ name, dryRun, undo, store = process.env.RECALLGATE_STORE, json }) =>
    Effect.gen(function* () {
      const agent = yield* readAgent(name);
      const changes = yield* setUp(agent, { store: store ? resolve(store) : undefined, undo, dryRun });
      if (!undo && agent.hooksOffBy) yield* note(printable(`Warning: no hook runs, because of ${agent.hooksOffBy}.`));
      if (json) return yield* printJson({ agent: name, dryRun, changes });
      yield* print(changes.flatMap((change) => described(change, dryRun).map(printable)).join("\n"));
      if (dryRun || undo || changes.every(({ action }) => action === "none")) return;
      yield* print(`${agent.nextStep} Your history is then imported in the background; recallgate import does it now.`);
    }),
});

export const doctorCommand: CliCommand = defineCommand({
  summary: "Check the native modules, the store, the transcript folders and the agents' set-up",
  examples: ["recallgate doctor"],
  config: { store: storeOption, json: jsonOption },
  handler: ({ store, json }) =>
    Effect.gen(function* () {
      const checks = yield* diagnose(store);
      const failures = checks.filter(({ status }) => status === "failed").length;
      const rows = checks.flatMap(({ status, name, detail, remedy }) => [
        [status, name, detail],
        ...(remedy ? [["", "", `To do: ${remedy}`]] : []),
      ]);
      yield* json ? printJson({ healthy: failures === 0, checks }) : print(table([], rows));
      if (failures > 0) return yield* new NegativeResult({ message: `${counted(failures, "check")} failed` });
    }),
});
