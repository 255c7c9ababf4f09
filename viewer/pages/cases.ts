/** A page of the list of cases, under the form that chooses its runs and filters. */
import { Array as Arrays, Struct } from "effect";
import { type Content, type Markup, markup, unclipped } from "../../report/markup.js";
import { notice } from "../../report/page/parts.js";
import { amount, counting, placeOf } from "../../report/text.js";
import type { PastRun } from "../../schemas/evaluation/report.js";
import { sum } from "../../scoring/statistics.js";
import {
  type CaseList,
  Change,
  type ListedCase,
  type ListPage,
  type ListQuery,
  type Outcome,
  orderOf,
  PAGE_ROWS,
  type Sort,
} from "../case-list.js";
import { type Crumb, framed, hiddenFields, href, notes } from "./frame.js";

export interface CasesView {
  readonly query: ListQuery;
  readonly runs: ReadonlyArray<PastRun>;
  readonly list: Pick<CaseList, "choices" | "notes">;
  readonly page: ListPage;
  /** One for each row. Undefined while the data set is still being read. */
  readonly questions: ReadonlyArray<string> | undefined;
  /** The suites whose cases are held out. */
  readonly hidden: ReadonlyArray<string>;
}

const TONES: Readonly<Partial<Record<Change, string>>> = { worse: "fail", better: "pass", error: "partial" };
const MOST_TAGS = 3;

export const changeBadge = (change: Change): Markup => markup`<span class="badge ${TONES[change]}">${change}</span>`;

export const tagBadges = (tags: ReadonlyArray<string>): Content =>
  tags.map((tag) => markup`<span class="badge">${tag}</span>`);

export const runCrumb = ({ after }: ListQuery): Crumb => ({ name: after ?? "", href: href("run", { id: after }) });

type Option = readonly [value: string, text: string];

const select = (query: ListQuery, name: keyof ListQuery, label: string, options: ReadonlyArray<Option>): Markup => {
  const chosen = String(query[name] ?? "");
  const all: ReadonlyArray<Option> = options.some(([value]) => value === chosen)
    ? options
    : [...options, [chosen, chosen]];
  const items = all.map(
    ([value, text]) =>
      markup`<option value="${unclipped(value)}"${value === chosen && markup` selected`}>${text}</option>`,
  );
  return markup`<div><label for="${name}">${label}</label><select id="${name}" name="${name}">${items}</select></div>`;
};

const form = ({ query, runs, list }: CasesView): Markup => {
  const runOptions = runs.map(({ runId, status }): Option => [runId, status ? `${runId} (${status})` : runId]);
  const backendsOf = (id: string | undefined): ReadonlyArray<Option> =>
    Arrays.dedupe(runs.find(({ runId }) => runId === id)?.results.map(({ backend }) => backend) ?? []).map((name) => [
      name,
      name,
    ]);
  const offered = (filter: string): ReadonlyArray<Option> =>
    list.choices
      .filter((choice) => choice.filter === filter)
      .map(({ name, cases }) => [name, `${name} (${amount(cases)})`]);
  const filter = (name: "suite" | "scale" | "tag", label: string, least: number): Content =>
    (offered(name).length >= least || query[name] !== undefined) &&
    select(query, name, label, [["", "all"], ...offered(name)]);
  const hasBackends =
    Arrays.dedupe([...backendsOf(query.before), ...backendsOf(query.after)].map(([name]) => name)).length > 1;
  return markup`<form class="card filters" action="./cases">
<div class="pair">${select(query, "before", "Before", [["", "no run"], ...runOptions])}${hasBackends && query.before !== undefined && select(query, "against", "Its backend", [["", "the same"], ...backendsOf(query.before)])}<i aria-hidden="true">→</i>${select(query, "after", "After", runOptions)}${hasBackends && select(query, "backend", "Backend", [["", "all"], ...backendsOf(query.after)])}</div>
<div>${filter("suite", "Suite", 2)}${filter("scale", "Scale", 2)}${filter("tag", "Tag", 1)}${select(query, "error", "Error", [["", "all"], ["any", "any error"], ["none", "no error"], ...offered("error")])}${select(
    query,
    "outcome",
    "Outcome",
    [
      ["", "all"],
      ["missed", "missed"],
      ["passed", "passed"],
    ],
  )}
<div class="grow"><label for="id">Case id</label><input id="id" name="id" type="search" data-key="/" value="${unclipped(query.id ?? "")}"></div>${hiddenFields(Struct.pick(query, "change", "sort", "order"))}<button>Apply</button></div></form>`;
};

const changeTabs = ({ query, page: { changes } }: CasesView): Markup => {
  const tab = (change: Change | undefined, cases: number): Markup =>
    markup`<a class="${change && TONES[change]}" href="${href("cases", { ...query, change, page: undefined })}"${change === query.change && markup` aria-current="true"`}>${change ?? "all"} <b>${amount(cases)}</b></a>`;
  const counts = Change.literals.map(
    (change) => [change, changes.find(({ name }) => name === change)?.cases ?? 0] as const,
  );
  const shown = counts.filter(
    ([change, cases]) => cases > 0 || change === query.change || change === "worse" || change === "better",
  );
  return markup`<nav class="tabs" aria-label="Change">${tab(undefined, sum(changes.map(({ cases }) => cases)))}${shown.map(([change, cases]) => tab(change, cases))}</nav>`;
};

const outcomeCell = (outcome: Outcome | null): Markup => {
  if (outcome === null) return markup`<td class="n aside">–</td>`;
  const { kind, passed, firstRank, error } = outcome;
  const missed = kind === "check" ? "missed" : "not found";
  const text = firstRank === null ? (passed ? "passed" : missed) : `rank ${firstRank}`;
  return error === null
    ? markup`<td class="n ${passed ? "" : "short"}">${text}</td>`
    : markup`<td class="n partial toned">error</td>`;
};

const table = ({ query, page, questions, list }: CasesView): Markup => {
  const isPair = query.before !== undefined;
  const current = orderOf(query);
  const heading = (sort: Sort, name: string, kind = "", first: "up" | "down" = "up"): Markup => {
    const isCurrent = current.sort === sort;
    const order = isCurrent ? ({ up: "down", down: "up" } as const)[current.order] : first;
    const state = isCurrent && markup` aria-sort="${current.order === "up" ? "ascending" : "descending"}"`;
    return markup`<th class="${kind}"${state}><a id="by-${sort}" href="${href("cases", { ...query, sort, order, page: undefined })}#by-${sort}">${name}</a></th>`;
  };
  const varies = (filter: "suite" | "backend" | "scale"): boolean =>
    query[filter] === undefined && list.choices.filter((choice) => choice.filter === filter).length > 1;
  const line = (row: ListedCase, at: number): Markup => {
    const { n, caseId, suite, tags, change, before, after } = row;
    const place = [varies("suite") && suite, (varies("backend") || varies("scale")) && placeOf(row)]
      .filter(Boolean)
      .join(", ");
    return markup`<tr><td class="which"><a data-stop id="row-${n}" href="${href("case", { ...query, page: undefined, row: n })}">${caseId}</a> <span class="aside">${place}</span><div class="asked${questions === undefined && " pending"}">${questions?.[at]}</div></td>
<td class="tags wide">${tagBadges(tags.slice(0, MOST_TAGS))}${tags.length > MOST_TAGS && markup` <span class="aside">+${tags.length - MOST_TAGS}</span>`}</td>${isPair && [markup`<td>${changeBadge(change)}</td>`, outcomeCell(before)]}${outcomeCell(after)}
<td class="aside fault">${(after?.error ?? before?.error)?.split(":")[0]}</td><td class="n aside wide">${after && `${amount(Number(after.latencyMs.toPrecision(3)))} ms`}</td></tr>\n`;
  };
  const headings = [
    heading("case", "Case"),
    heading("tags", "Tags", "wide"),
    isPair && [heading("change", "Change"), heading("before", "Before", "n", "down")],
    heading("after", isPair ? "After" : "Outcome", "n", "down"),
    heading("error", "Error"),
    heading("time", "Time", "n wide", "down"),
  ];
  return markup`<div class="card scroll"><table class="rows"><thead><tr>${headings}</tr></thead><tbody>${page.rows.map(line)}</tbody></table></div>`;
};

/** A link, or its place where it leads nowhere. */
export const stepLink = (key: string, name: string, target: Markup | false): Markup =>
  target
    ? markup`<a class="button" data-key="${key}" href="${target}">${name}</a>`
    : markup`<span class="button off">${name}</span>`;

const pager = ({ query, page: { page, matching, rows } }: CasesView): Markup => {
  const first = (page - 1) * PAGE_ROWS;
  const to = (other: number): Markup => href("cases", { ...query, page: other });
  return markup`<nav class="pager" aria-label="Pages"><span class="aside">${amount(first + 1)}–${amount(first + rows.length)} of ${amount(matching)}</span>${stepLink("p", "Previous", page > 1 && to(page - 1))}${stepLink("n", "Next", first + rows.length < matching && to(page + 1))}</nav>`;
};

const heldOutForm = ({ query, list, hidden }: CasesView): Content =>
  list.choices
    .filter(({ filter, name }) => filter === "suite" && hidden.includes(name) && name === (query.suite ?? name))
    .map(
      ({ name, cases }) =>
        markup`<form class="alert partial held" method="post" action="${href("inspect", { ...query, suite: name, page: undefined })}"><p><b>${counting(cases, "case")} of ${name} ${cases === 1 ? "is" : "are"} hidden.</b> Showing them is an inspection: the ledger turns their set into regression cases for good.</p><button>Inspect them</button></form>`,
    );

export const casesPage = (view: CasesView): string => {
  const { query, page, list } = view;
  const isPair = query.before !== undefined;
  const cleared = href("cases", Struct.pick(query, "before", "after"));
  const none =
    list.choices.length > 0
      ? markup`<p class="card empty">No case passes these filters. <a href="${cleared}">Clear them</a></p>`
      : notice("There are no case records here: the run had no cases, or they were pruned.");
  return framed(
    {
      title: "Cases",
      trail: [runCrumb(query)],
      keys: [
        ["p n", "page"],
        ["/", "find an id"],
      ],
    },
    markup`<h1 class="unseen">Cases</h1>${form(view)}${heldOutForm(view)}${notes(list.notes)}
<div class="bar-above">${isPair ? changeTabs(view) : markup`<span></span>`}${page.matching > 0 && pager(view)}</div>${page.matching > 0 ? table(view) : none}`,
  );
};
