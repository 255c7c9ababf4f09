/** Every tool that the MCP server offers. Agents' settings name them, so a name never changes. */

import { recall, remember, status, supersede } from "./archive-tools.js";
import { compile, memoryAdd, memoryContradict, memoryList } from "./compiler-tools.js";
import { search, sessions, show } from "./history-tools.js";
import type { Tool } from "./tool.js";

export const TOOLS: ReadonlyArray<Tool> = [
  search,
  sessions,
  show,
  recall,
  remember,
  supersede,
  status,
  compile,
  memoryAdd,
  memoryList,
  memoryContradict,
];
