/** The text that is worth storing of what a transcript holds. */
import { stripVTControlCharacters } from "node:util";
import { stripDelimited } from "../../text/delimit.js";
import { blocksOf, stringOf } from "./fields.js";

const DATA_URL = /\bdata:([\w+.-]{1,40}\/[\w+.-]{1,60});base64,[A-Za-z0-9+/=]{200,}/g;

/** Without terminal escapes, encoded files, and whatever recallgate itself had handed to the agent. */
export const plainText = (text: string): string => {
  const visible = text.includes("\x1b") ? stripVTControlCharacters(text) : text;
  return stripDelimited(visible.includes(";base64,") ? visible.replace(DATA_URL, "[$1]") : visible).toWellFormed();
};

/** The text of a string or a list of blocks. An image leaves a marker. */
export const textOf = (content: unknown): string =>
  blocksOf(content)
    .flatMap(({ type, text, tool_name }) => {
      if (typeof text === "string") return [text];
      return typeof type === "string" && type.endsWith("image") ? ["[image]"] : (stringOf(tool_name) ?? []);
    })
    .join("\n");

/** Removes each element of this name that starts a line. One that is mentioned within a line stays. */
export const withoutElements = (text: string, name: string): string => {
  const [opening, closing] = [`<${name}>`, `</${name}>`];
  let kept = "";
  let from = 0;
  for (let at = text.indexOf(opening); at >= 0; at = text.indexOf(opening, Math.max(from, at + 1))) {
    if (at > from && text[at - 1] !== "\n") continue;
    const end = text.indexOf(closing, at);
    if (end < 0) break;
    kept += text.slice(from, at);
    from = end + closing.length;
  }
  return from === 0 ? text : (kept + text.slice(from)).trimEnd();
};

/** What the first element of this name holds. */
export const inside = (text: string, name: string): string | undefined => {
  const start = text.indexOf(`<${name}>`);
  const end = text.lastIndexOf(`</${name}>`);
  return start >= 0 && end > start ? text.slice(start + name.length + 2, end) : undefined;
};
