/** One gate over the runs. Each point leads to the cases of its run, beside those of the run before. */
import { evenTicks, linearScale, lineThrough } from "../../report/charts.js";
import { type Content, type Markup, markup } from "../../report/markup.js";
import { sign, timeText } from "../../report/page/parts.js";
import { amount, counting, placeOf, signed } from "../../report/text.js";
import { casesOf, type GateKey, type Move, movesOf, type TrendPoint } from "../trend.js";
import { framed, href } from "./frame.js";
import { limitText } from "./runs.js";

const FRAME = { width: 1100, height: 260, left: 64, right: 1084, top: 16, bottom: 228 };
const MOST_POINTS = 120;

/** A benchmark's gate has no cases, so it leads to its run. */
const targetOf = ({ run, row, previous }: TrendPoint): Markup => {
  const cases = casesOf(run, row, previous?.run.runId);
  return cases ? href("cases", cases) : href("run", { id: run.runId });
};

const chart = (points: ReadonlyArray<TrendPoint>, moves: ReadonlyArray<Move>): Content => {
  if (points.every(({ row }) => row.value === null)) return false;
  const ticks = evenTicks(points.flatMap(({ row }) => [row.value, row.threshold]).filter((value) => value !== null));
  const y = linearScale([Math.min(...ticks), Math.max(...ticks)], [FRAME.bottom, FRAME.top]);
  const x = linearScale([0, points.length - 1], [FRAME.left + 24, FRAME.right - 24]);
  const line = (field: "value" | "threshold"): Markup =>
    lineThrough(
      points.map(({ row: { [field]: value } }, at) => (value === null ? undefined : { x: x(at), y: y(value) })),
    );
  const grid = ticks.map(
    (tick) =>
      markup`<path class="grid" d="M${FRAME.left} ${y(tick)}H${FRAME.right}"/><text x="${FRAME.left - 8}" y="${y(tick) + 4}" text-anchor="end">${amount(tick)}</text>`,
  );
  // The table below has the same links, so the keyboard passes over these.
  const dots = points.map((point, at) => {
    const { value, status } = point.row;
    const ring = moves.some((move) => move.point === point);
    return (
      value !== null &&
      markup`<a class="${status}" href="${targetOf(point)}" tabindex="-1"><title>${point.run.runId}: ${amount(value)}, ${status}</title><circle class="${ring ? "halo ringed" : "halo"}" cx="${x(at)}" cy="${y(value)}" r="11"/><circle cx="${x(at)}" cy="${y(value)}" r="${points.length > 60 ? 3 : 4.5}"/></a>`
    );
  });
  const day = (point: TrendPoint | undefined, at: number, anchor: string): Content =>
    point &&
    markup`<text x="${at}" y="${FRAME.bottom + 22}" text-anchor="${anchor}">${timeText(point.run.startedAt)}</text>`;
  return markup`<figure class="card"><svg class="chart large" viewBox="0 0 ${FRAME.width} ${FRAME.height}" aria-hidden="true">${grid}<g class="limit">${line("threshold")}</g><g class="c0">${line("value")}</g>${dots}${day(points[0], FRAME.left, "start")}${day(points.at(-1), FRAME.right, "end")}</svg><figcaption class="aside">The last ${counting(points.length, "run")}. The dashed line is the limit. A point opens its run beside the one before.</figcaption></figure>`;
};

const valueText = (value: number | null | undefined): string => (typeof value === "number" ? amount(value) : "–");

const moveCard = ({ title, point }: Move, at: number): Markup => {
  const { run, row, previous, isWorse, hasTurned } = point;
  const isBad = hasTurned ? row.status === "fail" : isWorse;
  return markup`<a class="card move ${isBad ? "fail" : "pass"}" href="${targetOf(point)}"${at === 0 && markup` data-key="m"`}><span class="toned">${title}</span> <b>${valueText(previous?.row.value)} → ${valueText(row.value)}</b> <span class="aside">in run <code>${run.runId}</code>, after <code>${previous?.run.runId}</code></span></a>`;
};

const pointRow = (point: TrendPoint): Markup => {
  const { run, row, step, isWorse } = point;
  return markup`<tr class="${row.status}"><td class="icon">${sign(row.status)}</td><td><a data-stop href="${targetOf(point)}">${run.runId}</a>${row.reason && markup`<small>${row.reason}</small>`}</td><td class="aside">${timeText(run.startedAt)}</td>
<td class="n"><b>${valueText(row.value)}</b></td><td class="n">${step !== 0 && markup`<span class="badge ${isWorse ? "fail" : "pass"}">${signed(step)}</span>`}</td><td class="n aside">${limitText(row)}</td><td class="n"><a href="${href("run", { id: run.runId })}">all gates</a></td></tr>\n`;
};

/** `trend` is oldest first. */
export const trendPage = (gate: GateKey, trend: ReadonlyArray<TrendPoint>): string => {
  const moves = movesOf(trend);
  return framed(
    { title: gate.id, trail: [], keys: moves.length > 0 ? [["m", "where it moved"]] : [] },
    markup`<div class="top"><div><h1>${gate.id}</h1><p class="lead">On ${placeOf(gate)}, in ${counting(trend.length, "run")}.${moves.length === 0 && " It has not moved."}</p></div></div>
<div class="moves">${moves.map(moveCard)}</div>${chart(trend.slice(-MOST_POINTS), moves)}
<div class="card scroll"><table class="rows"><thead><tr><th colspan="2">Run</th><th>Started</th><th class="n">Value</th><th class="n">Step</th><th class="n">Limit</th><td></td></tr></thead><tbody>${trend.toReversed().map(pointRow)}</tbody></table></div>`,
  );
};
