/** The list of runs, from which any two are picked, and one run with its gates and results. */
import { sparkline } from "../../report/charts.js";
import { type Content, type Markup, markup } from "../../report/markup.js";
import { notice, sign, timeText } from "../../report/page/parts.js";
import { amount, counting, decidingRows, outcomeOf, placeOf } from "../../report/text.js";
import type { GateResult } from "../../schemas/evaluation/gate.js";
import type { PastRun } from "../../schemas/evaluation/report.js";
import { sum } from "../../scoring/statistics.js";
import { tellingMetrics } from "../explanation.js";
import { casesOf, trendOf } from "../trend.js";
import { framed, href } from "./frame.js";

const MOST_NAMED_GATES = 2;
const SPARK_RUNS = 30;

/** The latest earlier run that has a suite of this one. `runs` is newest first. */
export const runBefore = (runs: ReadonlyArray<PastRun>, run: PastRun): PastRun | undefined =>
  runs
    .slice(runs.findIndex(({ runId }) => runId === run.runId) + 1)
    .find(({ results }) => results.some(({ suite }) => run.results.some((result) => result.suite === suite)));

const provenanceOf = ({ provenance }: PastRun): Content => [
  provenance?.revision && markup`<code>${provenance.revision.slice(0, 8)}${provenance.dirty && "+"}</code>`,
  Object.entries(provenance?.labels ?? {}).map(([key, value]) => markup`<span class="badge">${key}=${value}</span>`),
];

const failedGates = ({ gates, status }: PastRun): Content => {
  const rows = decidingRows(gates.filter(({ required }) => required));
  const failed = rows.filter((row) => row.status === "fail");
  if (status === null) return markup`<span class="aside">no gates</span>`;
  if (failed.length === 0)
    return markup`<span class="aside">${rows.filter((row) => row.status === "pass").length} of ${rows.length} passed</span>`;
  const named = failed
    .slice(0, MOST_NAMED_GATES)
    .map(
      ({ id, backend, scale }) =>
        markup`<a class="fail toned" href="${href("trend", { id, backend, scale })}">${id}</a>`,
    );
  return [
    named,
    failed.length > MOST_NAMED_GATES && markup`<small>and ${failed.length - MOST_NAMED_GATES} more</small>`,
  ];
};

const errorCount = (errors: number): Content =>
  errors > 0 ? markup`<b class="partial toned">${amount(errors)}</b>` : markup`<span class="aside">0</span>`;

export const runsPage = (out: string, runs: ReadonlyArray<PastRun>): string => {
  const [latest] = runs;
  const chosen = { before: latest && runBefore(runs, latest), after: latest };
  const rows = runs.map((run) => {
    const { runId, status, pipeline, startedAt, results } = run;
    const pick = (side: "before" | "after"): Markup =>
      markup`<td class="pick"><input type="radio" name="${side}" value="${runId}" aria-label="${side}: ${runId}" data-key="${side[0]}"${chosen[side] === run && markup` checked`}></td>`;
    return markup`<tr>${pick("before")}${pick("after")}<td class="icon">${status && sign(status)}</td>
<td><a data-stop href="${href("run", { id: runId })}">${runId}</a><small>${pipeline}, ${timeText(startedAt)}</small></td>
<td class="stack">${failedGates(run)}</td><td class="wide">${provenanceOf(run)}</td>
<td class="n">${amount(sum(results.map(({ cases }) => cases)))}</td><td class="n">${errorCount(sum(results.map(({ errors }) => errors)))}</td></tr>\n`;
  });
  const table = markup`<div class="card scroll"><table class="rows"><thead><tr><th class="pick">Before</th><th class="pick">After</th><th colspan="2">Run</th><th>Required gates</th><th class="wide">Revision and labels</th><th class="n">Cases</th><th class="n">Errors</th></tr></thead><tbody>${rows}</tbody></table></div>`;
  return framed(
    {
      title: "Runs",
      keys: [
        ["b a", "pick as before, after"],
        ["c", "compare"],
      ],
    },
    markup`<form action="./cases"><div class="top"><div><h1>Runs</h1><p class="lead">${counting(runs.length, "finished run")} in <code>${out}</code></p></div>${latest && markup`<button class="main" data-key="c">Compare the cases</button>`}</div>
${latest ? table : notice("No run has finished yet. Make one with recallgate run or recallgate eval, and reload this page.")}</form>`,
  );
};

const STATUS_ORDER = ["fail", "pass", "not-measured"];

export const limitText = ({ comparison, threshold }: GateResult): string =>
  threshold === null ? "–" : `${comparison === ">=" ? "≥" : "≤"} ${amount(threshold)}`;

const gateRow = (run: PastRun, row: GateResult, upToNow: ReadonlyArray<PastRun>): Markup => {
  const { id, backend, scale, status, value, required, reason } = row;
  const trend = trendOf(upToNow, row);
  const cases = casesOf(run, row, row.reference?.runId ?? trend.at(-1)?.previous?.run.runId);
  return markup`<tr class="${status}"><td class="icon">${sign(status)}</td>
<td><a data-stop href="${href("trend", { id, backend, scale })}">${id}</a>${!required && markup`<span class="badge">not required</span>`}${reason && markup`<small>${reason}</small>`}</td>
<td class="aside">${placeOf(row)}</td><td class="n"><b>${value === null ? "–" : amount(value)}</b></td><td class="n aside">${limitText(row)}</td>
<td class="wide">${sparkline(trend.map((point) => point.row.value ?? undefined))}</td>
<td class="n">${cases && markup`<a href="${href("cases", cases)}">${counting(row.cases, "case")}</a>`}</td></tr>\n`;
};

/** `runs` is newest first. */
export const runPage = (run: PastRun, runs: ReadonlyArray<PastRun>): string => {
  const { runId, status, pipeline, startedAt, gates, results } = run;
  const at = runs.findIndex((other) => other.runId === runId);
  const pair = { before: runBefore(runs, run)?.runId, after: runId };
  const gateRows = gates
    .toSorted((a, b) => STATUS_ORDER.indexOf(a.status) - STATUS_ORDER.indexOf(b.status))
    .map((row) => gateRow(run, row, runs.slice(at, at + SPARK_RUNS)));
  const resultRows = results.map((result) => {
    const { suite, backend, scale, cases, errors, metrics } = result;
    const figures = tellingMetrics([result]).map(
      (name) => markup`<span class="figure">${name} <b>${amount(metrics[name] ?? 0)}</b></span>`,
    );
    return markup`<tr><td><a data-stop href="${href("cases", { ...pair, suite, backend, scale })}">${suite}</a></td><td class="aside">${placeOf(result)}</td><td class="wide">${figures}</td><td class="n">${amount(cases)}</td><td class="n">${errorCount(errors)}</td></tr>\n`;
  });
  return framed(
    { title: runId, trail: [], keys: [["c", "cases"]] },
    markup`<div class="top ${status}">${status && sign(status)}<div><h1>${outcomeOf(run)}</h1><p class="lead"><code>${runId}</code> ${pipeline}, ${timeText(startedAt)} ${provenanceOf(run)}</p></div><a class="button main" data-key="c" href="${href("cases", pair)}">All cases</a></div>
${gates.length > 0 && markup`<h2>Gates</h2><div class="card scroll"><table class="rows"><thead><tr><th colspan="2">Gate</th><th>On</th><th class="n">Value</th><th class="n">Limit</th><th class="wide">Trend</th><th class="n">Read from</th></tr></thead><tbody>${gateRows}</tbody></table></div>`}
${results.length > 0 && markup`<h2>Suites</h2><div class="card scroll"><table class="rows"><thead><tr><th>Suite</th><th>On</th><th class="wide">Means</th><th class="n">Cases</th><th class="n">Errors</th></tr></thead><tbody>${resultRows}</tbody></table></div>`}`,
  );
};
