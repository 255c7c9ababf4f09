/** HTML and XML from templates. A value is text, whatever it holds, unless it came from another template. */
import { clipped, safeFor } from "../text/printable.js";

/** No single value can make a document large. */
const LONGEST_TEXT = 400;

export class Markup {
  constructor(readonly source: string) {}
}

/** False, null and undefined give nothing, so that a part can be left out with `&&`. */
export type Content = Markup | string | number | false | null | undefined | ReadonlyArray<Content>;

const escaped = (text: string): string => text.replace(/[&<>"']/g, (found) => `&#${found.charCodeAt(0)};`);

/** Text of any length. It keeps its line breaks and tabs, and other control characters are spelled out as on a terminal. */
export const unclipped = (text: string): Markup =>
  new Markup(escaped(safeFor({ isTTY: true }, text.replaceAll("\r\n", "\n")).toWellFormed()));

const sourceOf = (content: Content): string => {
  if (content instanceof Markup) return content.source;
  if (typeof content === "number") return String(Math.round(content * 100) / 100);
  if (typeof content === "string") return escaped(clipped(content, LONGEST_TEXT));
  return content ? content.map(sourceOf).join("") : "";
};

/** A number is taken for a count or a coordinate, and keeps two decimals. Put every attribute's value in quotes. */
export const markup = (template: TemplateStringsArray, ...values: ReadonlyArray<Content>): Markup =>
  new Markup(template.map((part, at) => part + sourceOf(values[at])).join(""));
