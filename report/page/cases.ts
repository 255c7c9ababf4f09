/** The cases that fell short, each opening to what was expected and what came back. */

import { Array as Arrays } from "effect";
import type { FailingCase } from "../../analysis/digest.js";
import { resultOf, sameKey } from "../../analysis/history.js";
import { mayShowCases } from "../../schemas/evaluation/case-set.js";
import type { Report } from "../../schemas/evaluation/report.js";
import type { Gate } from "../../scoring/gates.js";
import { type Content, type Markup, markup } from "../markup.js";
import { amount, placeOf } from "../text.js";
import { fold, leftOut, notice, type PageSection } from "./parts.js";

const MOST_RESULTS = 24;
const MOST_FACTS = 8;

const passage = ({ id, start, end }: Pick<FailingCase["hits"][number], "id" | "start" | "end">): Markup =>
  markup`<code>${id}</code>${start !== null && markup` <span class="aside">bytes ${start}–${end}</span>`}`;

const ranking = ({ isRanking, expectsNothing, evidence, hits }: FailingCase): Content => {
  const wanted = evidence.map(
    (item) =>
      markup`<li>${passage(item)}<span class="badge">${item.rank ? `rank ${item.rank}` : "not found"}</span></li>`,
  );
  const given = hits.map(
    (hit) =>
      markup`<li>${passage(hit)}${hit.relevant && markup`<span class="badge pass">relevant</span>`}${hit.forbidden && markup`<span class="badge fail">forbidden</span>`}</li>`,
  );
  const returned = hits.length > 0 ? markup`<ol>${given}</ol>` : markup`<p class="aside">Nothing</p>`;
  const expected =
    evidence.length > 0
      ? markup`<ul>${wanted}</ul>`
      : markup`<p class="aside">${expectsNothing ? "Nothing" : "A hit with the answer, or of the right session"}</p>`;
  return (
    isRanking &&
    markup`<div class="sides"><div><h4>Expected</h4>${expected}</div><div><h4>Returned first</h4>${returned}</div></div>`
  );
};

const factTable = ({ facts }: FailingCase): Content => {
  const rows = facts
    .toSorted((a, b) => Number(a.same) - Number(b.same))
    .slice(0, MOST_FACTS)
    .map(
      ({ name, expected, observed, same }) =>
        markup`<tr class="${same ? "same" : "differs"}"><td>${name}</td><td><code>${expected}</code></td><td><code>${observed ?? "not observed"}</code></td></tr>`,
    );
  return (
    rows.length > 0 &&
    markup`<table class="facts"><thead><tr><th>Fact</th><th>Expected</th><th>Observed</th></tr></thead><tbody>${rows}</tbody></table>`
  );
};

const faultOf = ({ error, missed, firstRank, expectsNothing, hits }: FailingCase): string => {
  if (error !== null) return error.split(":")[0] ?? error;
  if (missed.length > 0) return missed.join(", ");
  if (expectsNothing) return "returned something";
  if (hits.slice(0, 3).some(({ forbidden }) => forbidden)) return "returned a forbidden document";
  if (firstRank === null) return "not found";
  return firstRank > 1 ? `found at rank ${firstRank}` : "found in part";
};

const caseOf = (item: FailingCase): Markup => {
  const { caseId, tags, query, error } = item;
  const labels = tags.map((tag) => markup`<span class="badge">${tag}</span>`);
  const asked = query !== null && markup`<h4>Query</h4><blockquote>${query}</blockquote>`;
  const broke = error !== null && markup`<h4>Error</h4><blockquote>${error}</blockquote>`;
  return markup`<details class="case"><summary><span><code>${caseId}</code>${labels}</span><span class="aside">${faultOf(item)}</span></summary><div>${asked}${broke}${ranking(item)}${factTable(item)}</div></details>\n`;
};

export const caseSection = (
  report: Report,
  all: ReadonlyArray<FailingCase>,
  definitions: ReadonlyArray<Gate>,
): PageSection | undefined => {
  if (report.results.length === 0) return undefined;
  const isBehindFailure = ({ suite, backend, scale }: FailingCase): boolean =>
    report.gates.some(
      (gate) =>
        gate.status === "fail" &&
        gate.backend === backend &&
        gate.scale === scale &&
        ((gate.reads ?? definitions.find(({ id }) => id === gate.id))?.suite ?? suite) === suite,
    );
  const urgency = ([first]: Arrays.NonEmptyArray<FailingCase>): number =>
    2 * Number(isBehindFailure(first)) + Number(report.gates.some(({ backend }) => backend === first.backend));
  const shown = all.filter(mayShowCases);
  const groups = Arrays.isNonEmptyArray(shown)
    ? Arrays.groupWith(shown, sameKey).sort((a, b) => urgency(b) - urgency(a))
    : [];
  const query = markup`<code>recallgate sql failing-cases --param run=${report.runId}</code>`;
  const folds = groups.slice(0, MOST_RESULTS).map((cases) => {
    const [first] = cases;
    return fold(
      markup`${first.suite} <span class="aside">${placeOf(first)}</span>`,
      `${amount(first.among)} of ${amount(resultOf(report, first)?.cases ?? first.among)}`,
      [cases.map(caseOf), leftOut(first.among - cases.length, query)],
      isBehindFailure(first),
    );
  });
  const lead = [
    "Checks that missed, and searches that did not put the evidence first; the worst first.",
    shown.length < all.length && " Held-out cases are not shown.",
    shown.length > 0 && shown.every((item) => item.query === null) && " Queries are kept only with --keep-text.",
  ];
  const body = groups.length > 0 ? [folds, leftOut(groups.length - MOST_RESULTS, query)] : notice("No case to show.");
  return { id: "cases", title: "Failing cases", lead, body };
};
