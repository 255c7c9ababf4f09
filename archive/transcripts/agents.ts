/** The agents whose history can be imported, and how each takes a session up again. It loads no library. */
import { hash } from "node:crypto";
import type { DocumentFields } from "../../schemas/document.js";

const RESUME = {
  "claude-code": "claude --resume ",
  codex: "codex resume ",
  pi: "pi --session ",
  gemini: "gemini --resume ",
  opencode: "opencode --session ",
  copilot: "copilot --resume=",
} as const;

export type Agent = keyof typeof RESUME;

export const AGENT_NAMES: ReadonlyArray<string> = Object.keys(RESUME);

const isAgent = (name: unknown): name is Agent => typeof name === "string" && Object.hasOwn(RESUME, name);

/** The project of a chat of Gemini CLI whose folder is known only by its SHA-256. */
export const geminiProject = (digest: string): string => `gemini:${digest}`;

export const geminiProjectOf = (folder: string): string => geminiProject(hash("sha256", folder));

/** A text as one word of a POSIX shell. */
export const shellWord = (text: string): string =>
  /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

export interface Resume {
  readonly command: string;
  /** Where to run it. */
  readonly folder: string;
}

/** From a document of the session, best a user's message. A subagent without a session of its own gives its parent's. */
export const resumeOf = ({ session, project, metadata = {} }: DocumentFields): Resume | undefined => {
  const id = session.replace(/\/agent-[^/]*$/, "");
  // An id that starts with a dash would be read as an option.
  if (!isAgent(metadata.agent) || id.startsWith("-")) return undefined;
  return {
    command: RESUME[metadata.agent] + shellWord(id),
    folder: typeof metadata.cwd === "string" ? metadata.cwd : project,
  };
};
