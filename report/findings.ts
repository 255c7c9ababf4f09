/**
 * What tells the reader why a run went as it did, as sentences and rows for every form of the report: its errors, the
 * cases behind a failed gate, its results by tag, and the commit and versions that it was of.
 */
import { Array as Arrays } from "effect";
import { nameOf, sameKey } from "../analysis/history.js";
import { mayShowCases } from "../schemas/evaluation/case-set.js";
import type { GateResult } from "../schemas/evaluation/gate.js";
import { directionOf, HEADLINE_METRICS } from "../schemas/evaluation/metric-names.js";
import type { Provenance } from "../schemas/evaluation/provenance.js";
import type { GateCause, Report, ResultErrors, RunComparison, TagChange } from "../schemas/evaluation/report.js";
import { sum } from "../scoring/statistics.js";
import { amount, counting, metricChangeTable, type TextTable } from "./text.js";

const MOST_MESSAGES = 3;

/** Nothing for a result without errors. A held-out case is never named. */
export const errorLines = (result: ResultErrors): ReadonlyArray<string> => {
  const { cases, errors, failures = [], unknownIds } = result;
  const share = (count: number): string => `${nameOf(result)}: ${amount(count)} of ${counting(cases, "case")}`;
  const shown = failures.slice(0, MOST_MESSAGES);
  const others = errors - sum(shown.map((failure) => failure.cases));
  const examples = mayShowCases(result) ? `, such as ${unknownIds?.examples.join(", ")}` : "";
  return [
    ...shown.map(({ error, message, caseId, cases: count }) => {
      const first = mayShowCases(result) ? ` (first: ${caseId})` : "";
      return `${share(count)} erred${first}: ${message === null ? error : `${error}: ${message}`}`;
    }),
    ...(others > 0 ? [`${share(others)} erred${shown.length > 0 ? " in other ways" : ""}`] : []),
    ...(unknownIds ? [`${share(unknownIds.cases)} got a hit whose id was never put${examples}`] : []),
  ];
};

export const runErrorLines = ({ results }: Pick<Report, "results">): ReadonlyArray<string> =>
  results.flatMap(errorLines);

export const comparedErrorLines = ({ errors }: RunComparison): ReadonlyArray<string> =>
  errors.flatMap(({ runId, ...result }) => errorLines(result).map((line) => `In run ${runId}, ${line}`));

/** What fails nothing, but bears on the figures: doubts about a data set, retries, and answers kept from another run. */
export const noticeLines = ({ suites, results }: Pick<Report, "suites" | "results">): ReadonlyArray<string> => [
  ...suites.flatMap(({ name, warnings = [] }) => warnings.map((warning) => `${name}: ${warning}`)),
  ...results.flatMap(({ retries, kept, ...result }) => [
    ...(retries ? [`${nameOf(result)}: ${counting(retries, "request")} had to be repeated`] : []),
    ...(kept ? [`${nameOf(result)}: the answers to ${counting(kept, "case")} were kept from an earlier run`] : []),
  ]),
];

/** The gates on a drop or a rise that passed for want of a reference. */
export const uncompared = (gates: ReadonlyArray<GateResult>): ReadonlyArray<GateResult> =>
  gates.filter(({ status, threshold }) => status === "pass" && threshold === null);

export const causeFor = ({ causes }: Report, { id, backend, scale }: GateResult): GateCause | undefined =>
  causes.find((cause) => cause.id === id && cause.backend === backend && cause.scale === scale);

const NAMED_CASES = 5;

export const causeLine = ({ total, cases }: GateCause): string => {
  const named = cases.slice(0, NAMED_CASES).map(({ caseId, before, value, error }) => {
    const moved = before === null ? amount(value) : `${amount(before)} to ${amount(value)}`;
    return `${caseId} (${error === null ? moved : "erred"})`;
  });
  const rest = total > named.length ? ` and ${amount(total - named.length)} more` : "";
  return `${counting(total, "case")} behind it: ${named.join(", ")}${rest}`;
};

/** Data sets come before the suites that are planted in a corpus. Tags without a headline metric are left out. */
export const tagTable = ({ tags, gates }: Pick<Report, "tags" | "gates">): TextTable => {
  const gated = gates.flatMap(({ reads }) => (reads?.tag === undefined ? [] : [reads.metric]));
  const names = Arrays.dedupe([...HEADLINE_METRICS, ...gated]).filter((name) =>
    tags.some(({ metrics }) => name in metrics),
  );
  return {
    header: ["suite", "scale", "backend", "tag", "cases", "errors", ...names],
    rows: tags
      .filter(({ metrics }) => names.some((name) => name in metrics))
      .toSorted((a, b) => Number(a.scale !== null) - Number(b.scale !== null))
      .map(({ suite, scale, backend, tag, cases, errors, metrics }) => [
        ...[suite, scale ?? "-", backend, tag, String(cases), String(errors)],
        ...names.map((name) => metrics[name]?.toFixed(4) ?? "-"),
      ]),
  };
};

/** What the tag adds to its suite's change, positive for the better. */
const gain = ({ metric, difference, cases }: TagChange): number => difference * cases * (directionOf(metric) || 1);

const moved = (changes: ReadonlyArray<TagChange>): number => sum(changes.map(({ worse, better }) => worse + better));

/** For each suite in which a case moved, every tag on the one metric that moved most cases. The largest fall is first. */
export const tagChangeTable = ({ tags }: RunComparison): TextTable => {
  const changes = Arrays.dedupeWith(tags, sameKey).flatMap((key) => {
    const own = tags.filter((change) => sameKey(change, key));
    const [most = []] = Object.values(Arrays.groupBy(own, ({ metric }) => metric)).sort((a, b) => moved(b) - moved(a));
    return moved(most) > 0 ? most.toSorted((a, b) => gain(a) - gain(b)) : [];
  });
  const { header, rows } = metricChangeTable(changes);
  const withTag = (row: ReadonlyArray<string>, tag = ""): ReadonlyArray<string> => row.toSpliced(3, 0, tag);
  return { header: withTag(header, "tag"), rows: rows.map((row, at) => withTag(row, changes[at]?.tag)) };
};

/** Names and values, such as `commit` and `1f3a9c0d2b7e`. */
export const provenanceRows = ({
  revision,
  dirty,
  backends,
  labels,
}: Provenance): ReadonlyArray<readonly [name: string, value: string]> => [
  ...(revision === null ? [] : [["commit", `${revision.slice(0, 12)}${dirty ? " with changes" : ""}`] as const]),
  ...Object.entries(backends).map(([name, version]) => [`backend ${name}`, version ?? "no version given"] as const),
  ...Object.entries(labels).map(([key, value]) => [`label ${key}`, value] as const),
];

/** The built-in backends share one version, and so one entry. */
export const provenanceLine = ({ provenance }: Pick<Report, "provenance">): string => {
  const alike = Arrays.groupBy(Object.entries(provenance.backends), ([, version]) => `version ${version}`);
  const backends = Object.values(alike).map((same) => [same.map(([name]) => name).join(", "), same[0][1]]);
  return provenanceRows({ ...provenance, backends: Object.fromEntries(backends) })
    .map(([name, value]) => `${name}: ${value}`)
    .join("; ");
};

export const provenanceChangeTable = ({ before, after, provenance }: RunComparison): TextTable => {
  const sides = provenance ? [provenance.before, provenance.after].map((side) => new Map(provenanceRows(side))) : [];
  const names = Arrays.dedupe(sides.flatMap((side) => [...side.keys()]));
  return {
    header: ["run", before, after],
    rows: names.map((name) => [name, ...sides.map((side) => side.get(name) ?? "-")]),
  };
};
