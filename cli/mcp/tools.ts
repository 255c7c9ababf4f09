/** Every tool that the MCP server offers. Agents' settings name them, so a name never changes. */
import type { Tool } from "./tool.js";
import { compile, memoryAdd, memoryContradict, memoryList } from "./tools/compiler.js";
import { remember, supersede } from "./tools/notes.js";
import { recall } from "./tools/recall.js";
import { search } from "./tools/search.js";
import { status } from "./tools/status.js";

export const TOOLS: ReadonlyArray<Tool> = [
  search,
  recall,
  remember,
  supersede,
  status,
  compile,
  memoryAdd,
  memoryList,
  memoryContradict,
];
