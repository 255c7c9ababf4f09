/** What every page of the viewer has around its content, and the addresses by which pages lead to each other. */
import { type Content, type Markup, markup, unclipped } from "../../report/markup.js";

type Values = Readonly<Record<string, string | number | null | undefined>>;

export type PageName = "" | "run" | "trend" | "cases" | "case" | "inspect";

/** Relative, so that the token stays in front. */
export const addressOf = (page: PageName, values: Values = {}): string => {
  const given = Object.entries(values).flatMap(([name, value]) =>
    value === undefined || value === null ? [] : [[name, String(value)]],
  );
  const query = new URLSearchParams(Object.fromEntries(given)).toString();
  return `./${page}${query && `?${query}`}`;
};

export const href = (page: PageName, values: Values = {}): Markup => unclipped(addressOf(page, values));

export const hiddenFields = (values: Values): Content =>
  Object.entries(values).map(
    ([name, value]) =>
      value !== undefined &&
      value !== null &&
      markup`<input type="hidden" name="${name}" value="${unclipped(String(value))}">`,
  );

export const notes = (texts: ReadonlyArray<string>): Content =>
  texts.length > 0 && markup`<ul class="notes">${texts.map((text) => markup`<li>${unclipped(text)}</li>`)}</ul>`;

export interface Crumb {
  readonly name: string;
  readonly href: Markup;
}

export interface Frame {
  readonly title: string;
  /** The pages above this one, after the list of runs. */
  readonly trail?: ReadonlyArray<Crumb>;
  /** Beside those that every page has. */
  readonly keys?: ReadonlyArray<readonly [keys: string, does: string]>;
}

export const framed = ({ title, trail, keys = [] }: Frame, body: Content): string => {
  const above = trail ? [{ name: "Runs", href: href("") }, ...trail] : [];
  const crumbs = above.map(
    (crumb, at) => markup`<a href="${crumb.href}"${at === above.length - 1 && markup` data-key="u"`}>${crumb.name}</a>`,
  );
  const legend = [["j k", "move"], ["Enter", "open"], ...keys, ...(trail ? [["u", "up"]] : [])].map(
    ([pressed = "", does]) =>
      markup`<span>${pressed.split(" ").map((key) => markup`<kbd>${key}</kbd>`)} ${does}</span>`,
  );
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}: recallgate</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="./style.css">
<script type="module" src="./script.js"></script>
<a class="skip" href="#content">Skip to the content</a>
<header><b>recallgate</b><nav aria-label="Path">${crumbs}<span aria-current="page">${title}</span></nav></header>
<main id="content" tabindex="-1">
${body}
</main>
<footer>${legend}</footer>
</html>
`.source;
};

export const problemPage = (title: string, message: string): string =>
  framed({ title, trail: [] }, markup`<h1>${title}</h1><p class="card empty">${unclipped(message)}</p>`);
