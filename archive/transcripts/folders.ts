/** Where the agents keep their transcripts. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

export const usualFolders = (): ReadonlyArray<string> => {
  const { CLAUDE_CONFIG_DIR, CODEX_HOME, PI_CODING_AGENT_DIR } = process.env;
  const codex = CODEX_HOME || join(homedir(), ".codex");
  return [
    join(CLAUDE_CONFIG_DIR || join(homedir(), ".claude"), "projects"),
    join(codex, "archived_sessions"),
    join(codex, "sessions"),
    join(PI_CODING_AGENT_DIR || join(homedir(), ".pi", "agent"), "sessions"),
  ];
};

export const presentFolders = (): ReadonlyArray<string> => usualFolders().filter((folder) => existsSync(folder));
