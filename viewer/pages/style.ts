/** The viewer's style sheet. It builds on that of `report.html`, whose colours follow light and dark. */
import { markup } from "../../report/markup.js";
import { STYLE } from "../../report/page/parts.js";

export const VIEWER_STYLE: string = markup`${STYLE}
body { max-width: 1280px; padding-bottom: 72px; }
body.busy::before { content: ""; position: fixed; inset: 0 auto auto 0; z-index: 3; height: 3px; background: var(--c0); animation: busy 12s .2s both cubic-bezier(0, .8, .2, 1); }
@keyframes busy { from { width: 0; } to { width: 100%; } }
:focus-visible { outline: 2px solid var(--c0); outline-offset: 2px; border-radius: 3px; }
main:focus-visible { outline: 0; }
[id], [data-stop] { scroll-margin-block: 120px; }
.skip:not(:focus), .unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
a { text-decoration: none; } a:hover { text-decoration: underline; }
main p a, .rows td a:not(.toned) { color: var(--c0); } .rows td a[data-stop] { font-weight: 500; }
.toned { color: var(--tone); }
nav { position: static; margin: 0; gap: 0; overflow: visible; border: 0; background: none; }
header { justify-content: start; padding: 16px 0; margin-bottom: 20px; border-bottom: 1px solid var(--rule); }
header nav { flex-wrap: wrap; font-weight: 500; } header nav a { padding: 0; white-space: normal; }
header nav a::after { content: "/"; display: inline-block; margin: 0 10px; color: var(--none); }
footer { position: fixed; inset: auto 0 0; display: flex; justify-content: center; gap: 22px; padding: 8px; color: var(--soft); font-size: 12px;
  background: var(--page); border-top: 1px solid var(--rule); }
kbd { margin-right: 3px; padding: 0 5px; border: 1px solid var(--rule); border-bottom-width: 2px; border-radius: 4px; background: var(--card);
  color: var(--ink); font: 11px/16px ui-monospace, Menlo, Consolas, monospace; }
h1 { font-size: 24px; } h1 + p { font-size: 14px; } h1 + .card { margin-top: 12px; }
h2 { margin: 22px 0 8px; font-size: 15px; }
.top { display: flex; flex-wrap: wrap; align-items: center; gap: 14px; margin-bottom: 16px; } .top > div { flex: 1 1 200px; }
.top > .sign { width: 42px; height: 42px; }
.notes { margin: 12px 0 0; padding: 8px 14px; list-style: none; border-left: 3px solid var(--partial); border-radius: 4px; font-size: 13px;
  background: color-mix(in srgb, var(--partial) 9%, transparent); }
.figure { margin-right: 14px; color: var(--soft); font-size: 12.5px; white-space: nowrap; } .figure b { color: var(--ink); }

button, select, input[type=search], .button, nav a.button { height: 32px; padding: 0 12px; border: 1px solid var(--rule); border-radius: 7px;
  background: var(--card); color: var(--ink); font: inherit; }
button, .button { display: inline-flex; align-items: center; font-weight: 500; white-space: nowrap; cursor: pointer; }
button:hover, a.button:hover { border-color: var(--soft); text-decoration: none; }
.main { border-color: var(--c0); background: var(--c0); color: var(--card); } .off { color: var(--none); background: none; cursor: default; }
input { accent-color: var(--c0); } input[type=radio] { width: 16px; height: 16px; vertical-align: middle; cursor: pointer; }
.filters > div { display: flex; flex-wrap: wrap; align-items: end; gap: 10px 12px; padding: 12px 16px; }
.filters .pair { background: var(--sunk); border-bottom: 1px solid var(--rule); } .pair i { color: var(--soft); font-style: normal; line-height: 32px; }
.filters label { display: block; margin-bottom: 3px; color: var(--soft); font-size: 12px; font-weight: 500; }
.filters select { min-width: 120px; max-width: 300px; padding: 0 6px; } .grow { flex: 1 1 140px; } .grow input { width: 100%; }
.held { display: flex; justify-content: space-between; align-items: center; gap: 16px; }
.bar-above { display: flex; flex-wrap: wrap; justify-content: space-between; align-items: center; gap: 8px 16px; margin: 14px 0 10px; }
.tabs { flex-wrap: wrap; gap: 4px; } .tabs a { padding: 5px 11px; border: 1px solid transparent; border-radius: 7px; }
.tabs a:hover { text-decoration: none; } .tabs b { margin-left: 3px; color: var(--tone, var(--ink)); }
.tabs [aria-current] { border-color: var(--rule); background: var(--card); color: var(--ink); }
.pager { align-items: center; gap: 6px; } .pager .aside { margin-right: 6px; }

.card.scroll { overflow-x: auto; }
thead tr > * { border-top: 0; background: var(--sunk); }
.rows tbody tr:hover { background: var(--sunk); }
.rows tbody tr:focus-within { background: color-mix(in srgb, var(--c0) 9%, transparent); }
.rows small, .stack a { display: block; } .rows .badge { margin: 0 4px 0 0; white-space: nowrap; } .rows :is(a, code) + .badge { margin-left: 8px; }
.rows td.wide { color: inherit; } .rows td.aside { color: var(--soft); } .fault { white-space: nowrap; }
.rows .icon { width: 30px; padding-right: 0; } .rows .pick { width: 56px; text-align: center; }
.rows tr.fail > :first-child { box-shadow: inset 3px 0 var(--fail); }
.rows .spark { --tone: var(--c0); }
[aria-sort] { color: var(--ink); } [aria-sort=ascending] a::after { content: " ↑"; } [aria-sort=descending] a::after { content: " ↓"; }
.rows .which { width: 52%; min-width: 220px; max-width: 0; overflow-wrap: anywhere; }
.asked { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.pending { width: 60%; height: 10px; margin: 5px 0; border-radius: 5px; background: var(--rule); }
.short { font-weight: 600; }

.moves { display: flex; flex-wrap: wrap; gap: 12px; }
.move { flex: 1 1 300px; margin-bottom: 12px; padding: 12px 16px; border-left: 3px solid var(--tone); }
.move > * { display: block; } .move .toned { font-weight: 600; } .move b { font-size: 22px; letter-spacing: -.02em; }
.move:hover { background: var(--sunk); text-decoration: none; }
figure.card { margin-bottom: 12px; } figure figcaption { margin: 4px 0 0; } .large text { font-size: 12px; }
.large .halo { opacity: 0; } .large .ringed { opacity: .2; } .large a:hover .halo { opacity: .35; }

.text { white-space: pre-wrap; unicode-bidi: plaintext; }
.question { max-height: 40vh; overflow-y: auto; font-size: 21px; line-height: 1.35; letter-spacing: -.01em; }
mark { border-radius: 3px; background: color-mix(in srgb, var(--c1) 20%, transparent); color: inherit; }
mark.answer { background: color-mix(in srgb, var(--pass) 24%, transparent); font-weight: 600; }
.answers { display: flex; flex-wrap: wrap; align-items: baseline; gap: 4px 10px; margin-top: 8px; } .answers mark { padding: 0 5px; }
.columns { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(400px, 100%), 1fr)); align-items: start; gap: 14px; }
.column { padding: 0; }
.heading { display: flex; gap: 10px; padding: 12px 14px; background: var(--sunk); } .heading .sign { margin-top: 1px; }
.heading h3::first-letter { text-transform: uppercase; }
.broke { padding: 12px 14px; border-top: 1px solid var(--rule); color: var(--partial); }
.hits { padding: 0; list-style: none; }
.hits li { display: flex; gap: 10px; padding: 10px 14px; border-top: 1px solid var(--rule); outline-offset: -2px; }
.labels > .hits li:first-child { border-top: 0; } .hits li > div { flex: 1; min-width: 0; }
.marked { background: color-mix(in srgb, var(--tone) 6%, transparent); box-shadow: inset 3px 0 var(--tone); }
.rank { min-width: 18px; color: var(--soft); text-align: center; white-space: nowrap; font-variant-numeric: tabular-nums; }
.about { display: flex; align-items: baseline; margin-bottom: 2px; } .about code { color: var(--soft); }
.about > span { flex: none; } .score { margin-left: auto; padding-left: 12px; } .shift { margin-left: 8px; } .badge.c0 { --tone: var(--c0); }
.hits summary { display: block; padding: 0; } .hits summary::before { display: none; } .hits summary:hover { background: none; }
.hits summary::after { content: "Show all"; color: var(--c0); font-size: 12.5px; }
.hits [open] > summary::after { content: "Show less"; } .hits [open] > summary .text { display: none; }
.more > summary { border-top: 1px solid var(--rule); color: var(--soft); outline-offset: -2px; }
.checked td { overflow-wrap: anywhere; vertical-align: top; } .checked tbody th { background: none; vertical-align: top; font-size: 13px; }
.moved { background: color-mix(in srgb, var(--partial) 9%, transparent); }
@media (max-width: 760px), (hover: none) and (pointer: coarse) { footer { display: none; } .filters select { max-width: 70vw; } }
@media (prefers-reduced-motion) { body.busy::before { width: 100%; animation: none; } }
`.source;
