/** One case: its question and gold, and what each run returned. */
import { type Content, type Markup, markup, unclipped } from "../../report/markup.js";
import { sign } from "../../report/page/parts.js";
import { amount, counting, placeOf } from "../../report/text.js";
import { type ListQuery, PAGE_ROWS, type PlacedCase } from "../case-list.js";
import { excerptOf, matchesIn } from "../excerpt.js";
import {
  type ExplainedHit,
  type ExplainedRun,
  type Explanation,
  factText,
  outcomeText,
  type Passage,
  placeText,
  rankTexts,
  tellingMetrics,
  USUAL_GOLD,
  USUAL_HITS,
} from "../explanation.js";
import { changeBadge, runCrumb, stepLink, tagBadges } from "./cases.js";
import { framed, href, notes } from "./frame.js";

const HIT_CHARACTERS = 280;
const GOLD_CHARACTERS = 700;

const highlighted = (text: string, explanation: Explanation): Content => {
  const matches = matchesIn(text, explanation);
  const marked = matches.map(({ start, end, isAnswer }, at) => [
    unclipped(text.slice(matches[at - 1]?.end ?? 0, start)),
    markup`<mark class="${isAnswer && "answer"}">${unclipped(text.slice(start, end))}</mark>`,
  ]);
  return [marked, unclipped(text.slice(matches.at(-1)?.end ?? 0))];
};

/** A long one opens to its whole text. */
const passage = ({ text, isCut }: Passage, explanation: Explanation, length: number): Content => {
  if (text === null) return explanation.origin !== null && markup`<p class="aside">Not in the data set.</p>`;
  if (text.length <= length) return markup`<p class="text">${highlighted(text, explanation)}</p>`;
  return markup`<details><summary><p class="text">${highlighted(excerptOf(text, explanation, length), explanation)}</p></summary><p class="text">${highlighted(text, explanation)}${isCut && "…"}</p></details>`;
};

const folded = (noun: string, items: ReadonlyArray<Markup>): Content =>
  items.length > 0 &&
  markup`<details class="more"><summary>${counting(items.length, `more ${noun}`)}</summary><ul class="hits">${items}</ul></details>`;

const MARK_TONES = { gold: "pass", answer: "pass", "gold session": "pass", forbidden: "fail", "unknown id": "partial" };

/** Where the other run had the same passage, if not at the same rank. */
const shift = (hit: ExplainedHit, other: ExplainedRun | undefined, isLater: boolean): Content => {
  if (other === undefined || other.error !== null || (hit.documentId === null && hit.sources.length === 0))
    return false;
  const there = other.hits.find((one) => placeText(one) === placeText(hit));
  if (there === undefined) return markup`<span class="badge c0 shift">${isLater ? "new" : "gone"}</span>`;
  return (
    isLater &&
    there.rank !== hit.rank &&
    markup`<span class="aside shift">${there.rank > hit.rank ? "↑" : "↓"} from ${there.rank}</span>`
  );
};

const runColumn = (run: ExplainedRun, at: number, explanation: Explanation): Markup => {
  const { runs } = explanation;
  const { runId, error, passed, latencyMs, metrics, hits, returned, kind } = run;
  const other = runs.length === 2 ? runs[1 - at] : undefined;
  const hit = (one: ExplainedHit): Markup =>
    markup`<li class="${one.marks[0] && `marked ${MARK_TONES[one.marks[0]]}`}" data-stop tabindex="-1"><b class="rank">${one.rank}</b><div><p class="about"><code>${placeText(one)}</code>${one.marks.map((mark) => markup`<span class="badge ${MARK_TONES[mark]}">${mark}</span>`)}${shift(one, other, at === 1)}<span class="aside score">${amount(one.score)}</span></p>${passage(one, explanation, HIT_CHARACTERS)}</div></li>\n`;
  const items = hits.filter(({ rank, marks }) => rank <= USUAL_HITS || marks.length > 0);
  const rest = hits.filter((one) => !items.includes(one));
  const figures = tellingMetrics(runs).map(
    (name) => name in metrics && markup`<span class="figure">${name} <b>${amount(metrics[name] ?? 0)}</b></span>`,
  );
  const status = error === null ? (passed ? "pass" : "fail") : "partial";
  return markup`<section class="card column" aria-label="${runId}"><div class="heading">${sign(status)}<div><h3>${outcomeText(run, explanation)}</h3><p class="aside">${other && (at === 0 ? "Before: " : "After: ")}<a href="${href("run", { id: runId })}">${runId}</a>, ${placeOf(run)}, ${amount(latencyMs)} ms</p><p>${figures}</p></div></div>
${error !== null && markup`<p class="text broke">${unclipped(error)}</p>`}${kind === "ranking" && error === null && returned === 0 && markup`<p class="empty">No hits.</p>`}<ol class="hits">${items.map(hit)}</ol>
${folded("hit", rest.map(hit))}</section>`;
};

const factTable = ({ runs }: Explanation): Content => {
  const facts = new Map(runs.flatMap((run) => run.facts).map(({ name, expected }) => [name, expected]));
  const rows = Array.from(facts, ([name, expected]) => {
    const seen = runs.map((run) => factText(run.facts.find((fact) => fact.name === name)?.observed));
    const cells = [factText(expected), ...seen].map((text) => markup`<td><code>${unclipped(text)}</code></td>`);
    return markup`<tr class="${new Set(seen).size > 1 && "moved"}"><th scope="row">${name}</th>${cells}</tr>`;
  });
  return (
    rows.length > 0 &&
    markup`<h2>Facts</h2><div class="card scroll"><table class="checked"><thead><tr><th>Fact</th><th>Expected</th>${runs.map((run) => markup`<th>${run.runId}, ${run.backend}</th>`)}</tr></thead><tbody>${rows}</tbody></table></div>`
  );
};

const labels = (explanation: Explanation): Content => {
  const { gold, goldSessions, forbidden, answers, expectsNothing } = explanation;
  const ranks = (found: ReadonlyArray<number | null>): Markup =>
    markup`<span class="aside score">${rankTexts(found, explanation).join(" → ")}</span>`;
  const item = (one: Passage, tone: string, aside: Content = false): Markup =>
    markup`<li class="marked ${tone}" data-stop tabindex="-1"><div><p class="about"><code>${placeText(one)}</code>${aside}</p>${passage(one, explanation, GOLD_CHARACTERS)}</div></li>`;
  const list = (title: string, items: ReadonlyArray<Markup>): Content =>
    items.length > 0 &&
    markup`<h2>${title}</h2><div class="card labels"><ul class="hits">${items.slice(0, USUAL_GOLD)}</ul>${folded("item", items.slice(USUAL_GOLD))}</div>`;
  return [
    answers.length > 0 &&
      markup`<p class="answers"><span class="aside">Answers</span>${answers.map((answer) => markup`<mark class="answer">${unclipped(answer)}</mark>`)}</p>`,
    expectsNothing && markup`<p class="lead">Nothing should be returned.</p>`,
    gold.length === 0 &&
      goldSessions.length > 0 &&
      markup`<p class="answers"><span class="aside">Gold sessions</span>${goldSessions.map((session) => markup`<code>${session}</code>`)}</p>`,
    list(
      "Gold",
      gold.map((one) =>
        item(one, "pass", [
          one.relevance !== 1 && markup`<span class="badge">grade ${one.relevance}</span>`,
          ranks(one.ranks),
        ]),
      ),
    ),
    list(
      "Must not be returned",
      forbidden.map((one) => item(one, "fail")),
    ),
  ];
};

export const casePage = (query: ListQuery, placed: PlacedCase, explanation: Explanation): string => {
  const { n, caseId, suite, change, place, among, previous, next } = placed;
  const { question, tags, runs } = explanation;
  const page = Math.ceil((place ?? 1) / PAGE_ROWS);
  const list = { name: "Cases", href: markup`${href("cases", { ...query, row: undefined, page })}#row-${n}` };
  const to = (row: number | null): Markup | false => row !== null && href("case", { ...query, row });
  return framed(
    { title: caseId, trail: [runCrumb(query), list], keys: [["p n", "previous, next case"]] },
    markup`<div class="bar-above"><p><code>${caseId}</code> <span class="aside">of ${suite}</span>${query.before !== undefined && changeBadge(change)}${tagBadges(tags)}</p>
<nav class="pager" aria-label="Cases">${place !== null && among !== null && markup`<span class="aside">${amount(place)} of ${amount(among)}</span>`}${stepLink("p", "Previous", to(previous))}${stepLink("n", "Next", to(next))}</nav></div>
<h1 class="question text">${unclipped(question ?? caseId)}</h1>${notes(explanation.notes)}${labels(explanation)}
<h2>${runs.some(({ kind }) => kind === "ranking") ? "Hits" : "Outcome"}</h2><div class="columns">${runs.map((run, at) => runColumn(run, at, explanation))}</div>${factTable(explanation)}`,
  );
};
