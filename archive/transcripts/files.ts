/**
 * The files that a tool call edited or only read. They are told from the stored call, its text and its metadata, so the
 * answer is the same for a document of any release.
 */
import { Predicate } from "effect";
import type { DocumentFields } from "../../schemas/document.js";

export interface TouchedFiles {
  readonly edited: ReadonlyArray<string>;
  /** Those that were not also edited. */
  readonly read: ReadonlyArray<string>;
}

const MOST_PATHS = 100;
const LONGEST_PATH = 1024;
const LONGEST_COMMAND = 8192;

const EDITING_TOOL = /edit|write|patch|replace|create/i;
const SHELL_TOOL = /(?:^|\.)(?:bash|shell|shell_command|exec|exec_command|run_shell_command)$/i;

/** A patch's headers stand on lines of their own, or between escaped line breaks where a script holds the patch. */
const PATCHED_FILE =
  /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.{1,1024})$|\\n\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.{1,1024}?)(?=\\n)/gm;

const patchedIn = (text: string): ReadonlyArray<string> =>
  Array.from(text.matchAll(PATCHED_FILE), ([, plain, escaped]) => plain ?? escaped ?? "");

/** The command lines of a call to a shell tool. Codex's `exec` takes a script, in which each is a string. */
export const commandsIn = (tool: unknown, text: string): ReadonlyArray<string> => {
  if (typeof tool !== "string" || !SHELL_TOOL.test(tool)) return [];
  const start = text.slice(0, LONGEST_COMMAND);
  const argument = /^(?:command|cmd): (?:\w*sh -l?c )?/m.exec(start);
  if (argument) return [start.slice(argument.index + argument[0].length)];
  return Array.from(start.matchAll(/\bcmd"?: ?"((?:[^"\\]|\\.)*)"/g), ([, literal = ""]) =>
    literal.replace(/\\(.)/g, (_, letter) => (letter === "n" ? "\n" : letter)),
  );
};

const WORD = /(?:"[^"]*"|'[^']*'|[^\s"';&|<>()])+|>+|[;&|\n()]/g;
const FILE_NAME = /^(?!\/dev\/|-)(?:[\p{L}\p{N}_@+~. -]*\/)*(?:[\p{L}\p{N}_@+. -]*\.[A-Za-z]\w*|[A-Z]\w+file)$/u;
const PRINTS_FILES = new Set(["cat", "head", "tail", "nl", "sed", "bat", "less"]);
const CHANGES_FILES = new Set(["tee", "touch", "rm", "mv"]);

/** Only what a command line shows plainly: file names after a few commands, and after `>`. */
const filesOfCommand = (command: string): TouchedFiles => {
  const [edited, read]: [Array<string>, Array<string>] = [[], []];
  let words: Array<string> = [];
  // A here-document's body is no command.
  const line = command.replace(/(<<.*\n)[\s\S]*/, "$1");
  for (const word of [...(line.match(WORD) ?? []), ";"]) {
    if (!/^[;&|\n()]$/.test(word)) {
      words.push(word.replace(/["']/g, ""));
      continue;
    }
    const [program = ""] = words;
    const changes = CHANGES_FILES.has(program) || (program === "sed" && words.some((one) => /^-\w*i/.test(one)));
    for (const [at, name] of words.entries()) {
      if (at === 0 || !FILE_NAME.test(name)) continue;
      if (changes || words[at - 1]?.startsWith(">")) edited.push(name);
      else if (PRINTS_FILES.has(program)) read.push(name);
    }
    words = [];
  }
  return { edited, read };
};

const stringsIn = (value: unknown): ReadonlyArray<string> =>
  Array.isArray(value) ? value.filter(Predicate.isString) : [];

const found = (tool: unknown, named: ReadonlyArray<string>, text: string): TouchedFiles => {
  const commands = commandsIn(tool, text).map(filesOfCommand);
  if (SHELL_TOOL.test(String(tool))) {
    return {
      edited: [...patchedIn(text), ...commands.flatMap(({ edited }) => edited)],
      read: commands.flatMap(({ read }) => read),
    };
  }
  const paths = named.length > 0 ? named : patchedIn(text);
  // One tool may both show and change files, as its `command` says.
  const edits = EDITING_TOOL.test(String(tool)) && !/^[^\n]*\ncommand: view\n/.test(text);
  return edits ? { edited: paths, read: [] } : { edited: [], read: named };
};

/** Paths are as the agent wrote them. A call that has no `edited` in its metadata shows more of them with its text. */
export const touchedFiles = (
  { kind, metadata = {} }: Pick<DocumentFields, "kind" | "metadata">,
  text: string = "",
): TouchedFiles => {
  const named = stringsIn(metadata.paths);
  const isNoted = "edited" in metadata || (kind !== "tool-call" && metadata.tool === undefined);
  const all = isNoted ? { edited: stringsIn(metadata.edited), read: named } : found(metadata.tool, named, text);
  const distinct = (paths: ReadonlyArray<string>): ReadonlyArray<string> =>
    [...new Set(paths)].filter((path) => path.length <= LONGEST_PATH).slice(0, MOST_PATHS);
  const edited = distinct(all.edited);
  return { edited, read: distinct(all.read).filter((path) => !edited.includes(path)) };
};
