/** The course over the runs of each suite's headline metric, and of each gate whose value has moved. */
import { Array as Arrays } from "effect";
import { resultOf, suiteChange } from "../../analysis/history.js";
import type { SuiteResult } from "../../schemas/evaluation/artifact.js";
import type { GateResult } from "../../schemas/evaluation/gate.js";
import { Scale } from "../../schemas/evaluation/measurement.js";
import type { PastRun, Report } from "../../schemas/evaluation/report.js";
import type { Markup } from "../markup.js";
import { decidingRows, placeOf } from "../verdict.js";
import { lineChart, toneOf } from "./charts.js";
import { sameRow } from "./gates.js";
import { notice, panel, panels, type Section } from "./parts.js";

const MOST_PANELS = 21;
const HEADLINES = ["ndcg@10", "file-hit@1"];

const size = ({ scale }: SuiteResult): number => (scale === null ? -1 : Scale.literals.indexOf(scale));

export const trendSection = (report: Report, runs: ReadonlyArray<PastRun>): Section => {
  const steps = runs.map(({ startedAt }) => `${startedAt.slice(0, 10)} ${startedAt.slice(11, 16)}`);
  const backends = Arrays.dedupe(report.results.map(({ backend }) => backend));

  const suitePanel = (results: Arrays.NonEmptyReadonlyArray<SuiteResult>): ReadonlyArray<Markup> => {
    const largest = results.reduce((best, result) => (size(result) > size(best) ? result : best));
    const metric = HEADLINES.find((name) => name in largest.metrics);
    if (metric === undefined) return [];
    const lines = results
      .filter(({ scale }) => scale === largest.scale)
      .map((key) => ({
        name: key.backend,
        tone: toneOf(key.backend, backends),
        values: runs.map((run) => (suiteChange(run, report, key) ? undefined : resultOf(run, key)?.metrics[metric])),
      }));
    return [panel(largest.suite, [metric, largest.scale].filter(Boolean).join(", "), lineChart(steps, lines))];
  };

  const gatePanel = (gate: GateResult): ReadonlyArray<Markup> => {
    const rows = runs.map((run) => sameRow(run, gate));
    const values = rows.map((row) => row?.value ?? undefined);
    if (new Set(values.filter((value) => value !== undefined)).size < 2) return [];
    // A threshold far from every value would flatten their line.
    const isNear = values.some((value) => value !== undefined && (gate.threshold ?? 0) <= Math.max(5 * value, 1));
    const limits = { name: "threshold", tone: "limit", values: rows.map((row) => row?.threshold ?? undefined) };
    const own = { name: "value", tone: toneOf(gate.backend ?? "archive", backends), values };
    return [panel(gate.id, placeOf(gate), lineChart(steps, isNear ? [own, limits] : [own]))];
  };

  const [others, failed] = Arrays.partition(decidingRows(report.gates), ({ status }) => status === "fail");
  const all = [
    ...failed.flatMap(gatePanel),
    ...Array.from(new Set(report.results.map(({ suite }) => suite)), (name) =>
      report.results.filter(({ suite }) => suite === name),
    )
      .filter(Arrays.isNonEmptyArray)
      .flatMap(suitePanel),
    ...others.flatMap(gatePanel),
  ];
  const section = { id: "trends", title: "Trends" };
  if (runs.length < 2)
    return {
      ...section,
      lead: false,
      body: notice(`Trends begin with the second ${report.pipeline} run in this folder.`),
    };
  const lead = `The last ${runs.length} ${report.pipeline} runs. A suite's line leaves out the runs of other versions of it.`;
  return { ...section, lead, body: all.length > 0 ? panels(all, MOST_PANELS) : notice("No gate's value has moved.") };
};
