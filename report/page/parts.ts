/** The pieces that the sections of the page are made of. */
import type { GateStatus, RunStatus } from "../../schemas/evaluation/gate.js";
import { type Content, type Markup, markup } from "../markup.js";
import type { TextTable } from "../tables.js";

export interface Section {
  readonly id: string;
  readonly title: string;
  /** A sentence under the title. */
  readonly lead: Content;
  readonly body: Content;
}

export const MOST_ROWS = 100;

const NUMERIC = /^[-+<≥≤ ]*[\d,.]*$/;

/** Shapes differ as well as colours. They are drawn, since fonts differ. */
const STROKES = {
  pass: "M5.8 10.4l2.8 2.8 5.6-6.2",
  fail: "M6.7 6.7l6.6 6.6m0-6.6l-6.6 6.6",
  partial: "M10 5.5v5.3m0 3.4v.1",
  "not-measured": "M6.5 10h7",
};

export const sign = (status: GateStatus | RunStatus): Markup =>
  markup`<svg class="sign ${status}" viewBox="0 0 20 20" role="img"><title>${status}</title><circle cx="10" cy="10" r="10"/><path d="${STROKES[status]}"/></svg>`;

export const leftOut = (count: number, remedy: Content = "report.json has them all"): Content =>
  count > 0 && markup`<p class="foot">And ${count} more: ${remedy}.</p>`;

/** The sentence that a section's title has when the section is empty. */
export const notice = (text: string): Markup => markup`<p class="card empty">${text}</p>`;

export const textTable = ({ header, rows }: TextTable): Content => {
  const kinds = header.map((_, at) => (rows.every((row) => NUMERIC.test(row[at] ?? "")) ? "n" : "t"));
  const heads = header.map((name, at) => markup`<th class="${kinds[at]}">${name}</th>`);
  const lines = rows
    .slice(0, MOST_ROWS)
    .map((row) => markup`<tr>${row.map((cell, at) => markup`<td class="${kinds[at]}">${cell}</td>`)}</tr>\n`);
  const table = markup`<div class="scroll"><table><thead><tr>${heads}</tr></thead><tbody>${lines}</tbody></table></div>`;
  return rows.length > 0 && [table, leftOut(rows.length - MOST_ROWS)];
};

export const fold = (title: Content, aside: Content, body: Content, isOpen = false): Content =>
  body !== false &&
  markup`<details class="card"${isOpen && markup` open`}><summary><h3>${title}</h3><span class="aside">${aside}</span></summary>${body}</details>\n`;

export const panel = (title: string, aside: string, body: Content): Markup =>
  markup`<figure class="card"><figcaption><h3>${title}</h3><span class="aside">${aside}</span></figcaption>${body}</figure>\n`;

export const panels = (all: ReadonlyArray<Markup>, most: number): Markup =>
  markup`<div class="panels">${all.slice(0, most)}</div>${leftOut(all.length - most, markup`see <code>recallgate sql --list</code>`)}`;

export const timeText = (iso: string): string => `${iso.slice(0, 10)} ${iso.slice(11, 16)} UTC`;

export const durationText = (milliseconds: number): string => {
  const seconds = Math.round(milliseconds / 1000);
  if (seconds < 60) return `${(milliseconds / 1000).toFixed(1)} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
};
