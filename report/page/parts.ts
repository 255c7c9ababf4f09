/** The pieces that the sections of the page are made of, and the style sheet that lays them out. */

import type { GateStatus, RunStatus } from "../../schemas/evaluation/gate.js";
import { CHART_STYLE, LIGHT_TONES } from "../charts.js";
import { type Content, type Markup, markup } from "../markup.js";
import type { TextTable } from "../text.js";

export interface PageSection {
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

/** Light and dark, from a phone's width up, and in print. */
export const STYLE: Markup = markup`
:root {
  color-scheme: light dark; --page: #f5f6f8; --card: #fff; --sunk: #f8f9fb; --rule: #e3e6eb; --ink: #171b22; --soft: #5c6675;
  --pass: #13804a; --fail: #cc2936; --partial: #9a6200; --none: #8b94a3;
  ${LIGHT_TONES}
}
@media (prefers-color-scheme: dark) { :root {
  --page: #0d1015; --card: #161a21; --sunk: #12161c; --rule: #272d38; --ink: #e7eaf0; --soft: #98a2b3;
  --pass: #41c483; --fail: #ff7078; --partial: #e8b13f; --none: #6f7989;
  --c0: #6ba2ff; --c1: #f3a44a; --c2: #b392f9; --c3: #35cfbe; --c4: #f27fbf; --c5: #b5c658;
} }
.pass { --tone: var(--pass); } .fail { --tone: var(--fail); } .partial { --tone: var(--partial); }
.not-measured, g.limit, .key.limit, .spark { --tone: var(--none); }

* { box-sizing: border-box; margin: 0; }
body { max-width: 1160px; margin: 0 auto; padding: 0 24px 64px; background: var(--page); color: var(--ink);
  font: 14px/1.45 Inter, system-ui, -apple-system, "Segoe UI", sans-serif; overflow-wrap: anywhere; }
a { color: inherit; }
b, h1, h2, h3, h4 { font-weight: 600; }
code { font: 12.5px ui-monospace, "SF Mono", Menlo, Consolas, monospace; }
header { display: flex; flex-wrap: wrap; justify-content: space-between; align-items: center; gap: 4px 16px; padding: 20px 0 16px; }
header b { font-size: 17px; letter-spacing: -.02em; }
header code { margin-right: 8px; }
nav { position: sticky; top: 0; z-index: 1; display: flex; gap: 24px; margin-top: 16px; overflow-x: auto;
  background: var(--page); border-bottom: 1px solid var(--rule); }
nav a { padding: 11px 0; color: var(--soft); font-weight: 500; text-decoration: none; white-space: nowrap; }
nav a:hover { color: var(--ink); }
section { padding-top: 28px; scroll-margin-top: 36px; }
section > h2 { font-size: 18px; letter-spacing: -.01em; }
section > .card, .panels, .cause { margin-top: 12px; }
.cause { scroll-margin-top: 56px; } .cause:target > .card { border-color: var(--fail); }
h3 { font-size: 14px; }
h4, th, dt { color: var(--soft); font-size: 12px; font-weight: 500; }
.lead, .aside, .foot, .note, .empty, small { color: var(--soft); }
.aside, .foot, .note, small { font-size: 12.5px; font-weight: 400; }
.note { margin-top: 8px; }
.foot { padding: 10px 0 0; } .card > .foot { padding: 10px 16px; border-top: 1px solid var(--rule); }
.card { background: var(--card); border: 1px solid var(--rule); border-radius: 10px; overflow: hidden; }
.empty { padding: 14px 16px; }
.badge { --tone: var(--soft); display: inline-block; margin-left: 8px; padding: 0 7px; border-radius: 9px; font-size: 11.5px; font-weight: 500;
  line-height: 18px; vertical-align: 1px; color: var(--tone); background: color-mix(in srgb, var(--tone) 11%, transparent); }
.badge.pass { --tone: var(--pass); } .badge.fail { --tone: var(--fail); } .badge.partial { --tone: var(--partial); }

.outcome { display: flex; align-items: center; gap: 12px 18px; padding: 24px;
  background: color-mix(in srgb, var(--tone, var(--c0)) 7%, transparent); }
.outcome > div:first-of-type { flex: 1; }
h1 { font-size: 30px; line-height: 1.15; letter-spacing: -.025em; color: var(--tone, var(--ink)); }
h1 + p { margin-top: 2px; font-size: 15px; }
.sign { display: block; flex: none; width: 18px; height: 18px; fill: var(--tone); }
.sign path { fill: none; stroke: var(--card); stroke-width: 2; stroke-linecap: round; stroke-linejoin: round; }
.outcome .sign { width: 52px; height: 52px; }
.strip { color: var(--soft); font-size: 12.5px; text-align: right; }
.strip div { display: flex; justify-content: end; align-items: end; gap: 3px; margin-bottom: 6px; }
.strip i { width: 7px; height: 28px; border-radius: 2px; background: var(--tone); }
.strip i.fail { height: 14px; } .strip i.partial { height: 21px; }
.tiles { display: grid; grid-auto-flow: column; grid-auto-columns: 1fr; margin-left: -1px; }
.tiles div { padding: 14px 24px; border: solid var(--rule); border-width: 1px 0 0 1px; }
dd { color: var(--soft); font-size: 12.5px; }
dd b { display: block; color: var(--ink); font-size: 22px; letter-spacing: -.02em; }
dd small { font-size: 14px; letter-spacing: 0; }
.alert { margin-top: 12px; padding: 12px 16px; border: 1px solid color-mix(in srgb, var(--tone) 40%, transparent);
  border-radius: 10px; background: var(--card); }
.alert h2 { color: var(--tone); font-size: 14px; }
.alert ul { margin-top: 2px; padding-left: 18px; }

summary { display: flex; align-items: center; gap: 10px; padding: 11px 16px; cursor: pointer; list-style: none; }
summary::-webkit-details-marker { display: none; }
summary::before { content: ""; flex: none; width: 6px; height: 6px; border: solid var(--soft); border-width: 0 1.5px 1.5px 0; rotate: -45deg; }
[open] > summary::before { rotate: 45deg; translate: 0 -2px; }
summary:hover { background: var(--sunk); }
summary > :first-child { flex: 1 1 auto; }
summary > .aside { text-align: right; }
.tally { display: inline-block; min-width: 60px; }
.marks i { display: inline-block; width: 8px; height: 8px; margin-left: 3px; border-radius: 2px; background: var(--tone); }

table { width: 100%; border-collapse: collapse; }
th, td { padding: 8px 10px; border-top: 1px solid var(--rule); text-align: left; }
th { padding-block: 6px; background: var(--sunk); white-space: nowrap; }
tr > :first-child { padding-left: 16px; } tr > :last-child { padding-right: 16px; }
.n { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
.scroll { overflow-x: auto; } .scroll td { overflow-wrap: normal; } .scroll .t { white-space: pre; }
.name small { display: block; } .name b { font-weight: 500; } .scroll .name { min-width: 220px; }
.gates { table-layout: fixed; }
.gates .icon { width: 36px; padding-right: 0; } .gates .place { width: 118px; color: var(--soft); }
.gates .value, .gates .margin { width: 84px; } .gates .limit { width: 92px; color: var(--soft); }
.gates .trend { width: 100px; } .gates .count { width: 72px; } td.value { font-weight: 600; } td.wide { color: var(--soft); }
.gates tr.fail { background: color-mix(in srgb, var(--fail) 6%, transparent); }
.gates tr.fail .margin { color: var(--fail); }
.drawn { width: 140px; }
.bar { display: block; width: 120px; fill: var(--tone); } .track { fill: var(--rule); opacity: .7; } .tick { stroke: var(--soft); }
.spark { display: block; width: 84px; fill: var(--tone); } .spark .line { stroke-width: 1.3; }

.panels { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(300px, 100%), 1fr)); gap: 12px; }
figure { padding: 14px 16px; }
figcaption { display: flex; justify-content: space-between; align-items: baseline; gap: 12px; margin-bottom: 6px; }
figcaption .aside { flex: 0 0 auto; max-width: 55%; }
.chart { display: block; width: 100%; }${CHART_STYLE}
.legend { display: flex; flex-wrap: wrap; gap: 2px 16px; margin-top: 6px; padding: 0; list-style: none; color: var(--soft); font-size: 12.5px; }
.legend b { color: var(--ink); }
.key { display: inline-block; width: 8px; height: 8px; margin-right: 6px; border-radius: 50%; background: var(--tone); }
.key.limit { height: 2px; border-radius: 0; vertical-align: 3px; }
.key-table { margin-top: 4px; font-size: 12.5px; }
.key-table tr > * { padding: 1px 0; border: 0; background: none; } .key-table .n { width: 52px; }

.case { border-top: 1px solid var(--rule); }
.case summary { padding: 8px 16px 8px 32px; }
.case > div { padding: 12px 16px 14px 48px; background: var(--sunk); border-top: 1px solid var(--rule); }
blockquote { margin: 2px 0 10px; }
.sides { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(300px, 100%), 1fr)); gap: 10px 24px; }
.sides ul, .sides ol { padding-left: 20px; } .sides li { margin-top: 3px; }
.facts { table-layout: fixed; } .facts tr > * { padding: 4px 12px 4px 0; } .facts th { border: 0; }
.same { color: var(--soft); } .differs > :first-child { font-weight: 600; }

.first-run .trend { display: none; }
@media (max-width: 940px) { .wide { display: none; } }
@media (max-width: 760px) {
  body { padding-inline: 12px; }
  .outcome { flex-wrap: wrap; gap: 14px; padding: 18px 16px; } .outcome .sign { width: 40px; height: 40px; }
  .strip { width: 100%; text-align: left; } .strip div { justify-content: start; }
  .tiles { grid-auto-flow: row; grid-template-columns: 1fr 1fr; } .tiles div { padding: 12px 16px; }
  .gates, .gates tbody { display: block; } .gates thead { display: none; }
  .gates tr { display: grid; grid-template-columns: 28px auto 1fr auto 90px; align-items: center; row-gap: 3px; padding: 10px 14px;
    border-top: 1px solid var(--rule); }
  .gates tr > td[class] { width: auto; padding: 0; border: 0; text-align: left; }
  .gates .icon { grid-row: 1 / 4; align-self: start; } .gates .name, .gates .place { grid-column: 2 / -1; }
  .gates .place { font-size: 12.5px; } .gates tr > td.limit { padding-left: 6px; } .gates .bar { width: 84px; margin-left: 6px; }
  .facts { table-layout: auto; font-size: 12px; } .facts code { font-size: 11px; } .facts td:first-child { overflow-wrap: normal; }
  .case summary, .case > div { padding-left: 16px; }
}
@media print { nav { display: none; } tr, figure { break-inside: avoid; } * { print-color-adjust: exact; } }
`;
