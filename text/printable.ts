/** Text as one line that shows everything it holds. */

const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}\ufffe\uffff]/gu;
const SHORT_ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

export const spelled = (character: string): string =>
  SHORT_ESCAPES[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** One line, with control characters spelled as escapes. */
export const printable = (text: string): string => text.replace(UNPRINTABLE, spelled);

/** Printable, and cut with an ellipsis after `longest` characters. */
export const clipped = (text: string, longest: number): string => {
  const shown = printable(text.slice(0, longest + 1));
  return (shown.length > longest ? `${shown.slice(0, longest)}…` : shown).toWellFormed();
};

/**
 * Keeps a terminal from acting on what is written to it; a pipe or a file gets the exact text. Line breaks and tabs
 * stay. JSON keeps its value, since such characters stand only in its strings, where these escapes mean the same.
 */
export const safeFor = ({ isTTY }: { readonly isTTY?: boolean }, text: string): string =>
  isTTY ? text.replace(UNPRINTABLE, (found) => (found === "\n" || found === "\t" ? found : spelled(found))) : text;
