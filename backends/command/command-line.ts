/**
 * Names a command line without repeating it. Nothing can tell a secret from another argument, so a name keeps only what
 * is known to be none: the program, the scripts and the names of flags.
 */

export const COMMAND_PREFIX = "cmd:";

const HIDDEN = "…";
const LONGEST_NAME = 200;
/** Hiding a shorter word would garble every message that happens to hold it. */
const SHORTEST_SECRET = 6;

const WORD = /(?:"[^"]*"|'[^']*'|\S)+/g;
const PATH = /^(?:[A-Za-z]:)?[\p{L}\p{N} _./\\@~+-]+$/u;
const SCRIPT = /\.(?:[cm]?[jt]s|py|rb|sh|jar|php|pl|go|exs|lua|ps1)$/;
const FLAG = /^(?:-[a-z]|--[a-z][a-z-]*)$/i;
const ASSIGNMENT = /^(?:--[a-z][a-z-]*|[A-Z_][A-Z\d_]*)=/;

const unquoted = (word: string): string => word.replace(/^(["'])(.*)\1$/s, "$2");
const isScript = (word: string): boolean => PATH.test(unquoted(word)) && SCRIPT.test(unquoted(word));

/** Each word as it may be shown, and what that leaves out. */
const wordsOf = (command: string): ReadonlyArray<{ readonly shown: string; readonly hidden: string }> => {
  const words = command.match(WORD) ?? [];
  const program = words.findIndex((word) => !word.includes("="));
  return words.map((word, at) => {
    const isPlain = isScript(word) || FLAG.test(word) || (at === program && PATH.test(unquoted(word)));
    if (isPlain) return { shown: word, hidden: "" };
    const [key = ""] = ASSIGNMENT.exec(word) ?? [];
    return { shown: key + HIDDEN, hidden: unquoted(word.slice(key.length)) };
  });
};

export const nameOfCommand = (command: string): string => {
  const shown = wordsOf(command).map((word) => word.shown);
  return COMMAND_PREFIX + shown.join(" ").slice(0, LONGEST_NAME).toWellFormed();
};

export const scriptsOf = (command: string): ReadonlyArray<string> =>
  (command.match(WORD) ?? []).filter(isScript).map(unquoted);

/** For what a backend printed, which may repeat its arguments. */
export const withoutArguments = (text: string, command: string): string =>
  wordsOf(command)
    .filter(({ hidden }) => hidden.length >= SHORTEST_SECRET)
    .reduce((rest, { hidden }) => rest.replaceAll(hidden, HIDDEN), text);
