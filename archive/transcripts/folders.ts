/** Where the agents keep their transcripts. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Agent } from "./agents.js";

export interface AgentFolder {
  readonly agent: Agent;
  readonly folder: string;
}

export const agentFolders = (): ReadonlyArray<AgentFolder> => {
  const { env } = process;
  const home = homedir();
  const config = env.XDG_CONFIG_HOME || join(home, ".config");
  const codex = env.CODEX_HOME || join(home, ".codex");
  const claude = env.CLAUDE_CONFIG_DIR
    ? [env.CLAUDE_CONFIG_DIR]
    : [join(home, ".claude"), join(config, "claude"), join(home, ".config", "claude")];
  const copilot = env.COPILOT_HOME
    ? [env.COPILOT_HOME]
    : [home, env.XDG_STATE_HOME, env.XDG_CONFIG_HOME].flatMap((base) => (base ? [join(base, ".copilot")] : []));
  const of = (agent: Agent, folders: ReadonlyArray<string>): ReadonlyArray<AgentFolder> =>
    [...new Set(folders)].map((folder) => ({ agent, folder }));
  return [
    ...of(
      "claude-code",
      claude.map((base) => join(base, "projects")),
    ),
    ...of("codex", [join(codex, "archived_sessions"), join(codex, "sessions")]),
    ...of("pi", [join(env.PI_CODING_AGENT_DIR || join(home, ".pi", "agent"), "sessions")]),
    ...of("gemini", [join(env.GEMINI_CLI_HOME || home, ".gemini", "tmp")]),
    ...of("opencode", [join(env.XDG_DATA_HOME || join(home, ".local", "share"), "opencode")]),
    ...of(
      "copilot",
      copilot.map((base) => join(base, "session-state")),
    ),
  ];
};

export const usualFolders = (): ReadonlyArray<string> => agentFolders().map(({ folder }) => folder);

export const presentFolders = (): ReadonlyArray<string> => usualFolders().filter((folder) => existsSync(folder));
