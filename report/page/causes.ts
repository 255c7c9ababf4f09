/** For each failed gate, the cases that made it fail. */
import type { GateResult } from "../../schemas/evaluation/gate.js";
import type { CaseBehind, GateCause, Report } from "../../schemas/evaluation/report.js";
import { causeFor } from "../findings.js";
import { type Content, markup } from "../markup.js";
import { amount, counting, placeOf } from "../text.js";
import { fold, leftOut, type PageSection, textTable } from "./parts.js";

/** The id of the element that lists the gate's cases. Undefined if none does. */
export const causeAnchor = (report: Report, gate: GateResult): string | undefined => {
  const cause = causeFor(report, gate);
  return cause && `cause-${report.causes.indexOf(cause) + 1}`;
};

const shellWord = (word: string): string =>
  /^[\w@%+=:,./][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

const explainCommand = ({ caseId, suite, backend, scale }: CaseBehind, runs: ReadonlyArray<string>): string => {
  const flags = ["--suite", suite, "--backend", backend, ...(scale === null ? [] : ["--scale", scale])];
  return `recallgate explain ${[caseId, ...runs, ...flags].map((word) => (word.startsWith("--") ? word : shellWord(word))).join(" ")}`;
};

const causeFold = (report: Report, gate: GateResult, { metric, total, cases }: GateCause): Content => {
  const { reference } = gate;
  const hasErrors = cases.some(({ error }) => error !== null);
  const table = textTable({
    header: ["case", "tags", ...(reference ? [`in ${reference.runId}`] : []), metric, ...(hasErrors ? ["error"] : [])],
    rows: cases.map(({ caseId, tags, before, value, error }) => [
      ...[caseId, tags.join(", ")],
      ...(reference ? [before === null ? "-" : amount(before)] : []),
      amount(value),
      ...(hasErrors ? [error ?? ""] : []),
    ]),
  });
  const runs = [...(reference ? [reference.runId] : []), report.runId];
  const explain = cases[0] && markup`<code>${explainCommand(cases[0], runs)}</code>`;
  const body = [
    table,
    leftOut(total - cases.length, markup`see <code>recallgate view</code>`),
    markup`<p class="foot">For a case's question, evidence and hits: ${explain}</p>`,
  ];
  const aside = `${placeOf(gate)}: ${counting(total, "case")} ${reference ? "moved the wrong way" : "beyond the bound"}`;
  return markup`<div class="cause" id="${causeAnchor(report, gate)}">${fold(gate.id, aside, body, true)}</div>`;
};

export const causeSection = (report: Report): PageSection | undefined => {
  const body = report.gates.flatMap((gate) => {
    const cause = causeFor(report, gate);
    return cause ? [causeFold(report, gate, cause)] : [];
  });
  const lead = "The cases that made each gate fail, the worst first.";
  return body.length > 0 ? { id: "causes", title: "Why gates failed", lead, body } : undefined;
};
