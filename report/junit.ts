/**
 * `junit.xml`: a test for each row of a gate, each planted fault, and each suite in which cases erred.
 * Only what fails the run is a failure or an error.
 */
import { Array as Arrays } from "effect";
import { nameOf } from "../analysis/history.js";
import type { SuiteResult } from "../schemas/evaluation/artifact.js";
import type { GateResult } from "../schemas/evaluation/gate.js";
import type { Report } from "../schemas/evaluation/report.js";
import { familyOf } from "../scoring/gates.js";
import { ERROR_METRICS } from "../scoring/own-gates.js";
import { causeFor, causeLine, errorLines, provenanceRows } from "./findings.js";
import { type Markup, markup } from "./markup.js";
import { explained, placeOf } from "./text.js";

interface Test {
  readonly group: string;
  readonly name: string;
  readonly outcome: "passed" | "failure" | "error" | "skipped";
  readonly message: string;
}

const gateTest = (report: Report, gate: GateResult): Test => {
  const cause = causeFor(report, gate);
  const message = [explained(gate), cause && causeLine(cause)].filter(Boolean).join("; ");
  const test = { group: familyOf(gate.id), name: `${gate.id} (${placeOf(gate)})`, message };
  if (gate.status === "pass") return { ...test, outcome: "passed" };
  if (gate.status === "fail" && gate.required) return { ...test, outcome: "failure" };
  const why = gate.status === "fail" ? "failed, but is not required" : "not measured";
  return { ...test, outcome: "skipped", message: `${why}: ${test.message}` };
};

/** `eval` fails on any error. In another run, errors count where a gate on that suite and backend failed of them. */
const errorsFailRun = ({ status, gates }: Report, { suite, backend, scale }: SuiteResult): boolean =>
  status === null ||
  gates
    .filter((gate) => gate.required && gate.status === "fail" && gate.backend === backend && gate.scale === scale)
    .some(({ reads }) => reads === undefined || (reads.suite === suite && ERROR_METRICS.includes(reads.metric)));

const resultTests = (report: Report, result: SuiteResult): ReadonlyArray<Test> => {
  const lines = errorLines(result);
  const test = { group: report.status === null ? "eval" : "errors", name: nameOf(result) };
  if (lines.length > 0)
    return [{ ...test, outcome: errorsFailRun(report, result) ? "error" : "passed", message: lines.join("; ") }];
  return report.status === null
    ? [{ ...test, outcome: "passed", message: `${result.cases} cases, 0 with an error` }]
    : [];
};

const testsOf = (report: Report): ReadonlyArray<Test> => [
  ...report.gates.map((gate) => gateTest(report, gate)),
  ...report.results.flatMap((result) => resultTests(report, result)),
  ...(report.selftest?.faults ?? []).map(({ gate, fault, outcome, reason }): Test => {
    const test = { group: "selftest", name: `${gate}: ${fault ?? "no fault"}`, message: reason ?? outcome };
    return { ...test, outcome: outcome === "caught" ? "passed" : outcome === "skipped" ? outcome : "failure" };
  }),
];

const counts = (tests: ReadonlyArray<Test>): Markup => {
  const count = (wanted: Test["outcome"]): number => tests.filter(({ outcome }) => outcome === wanted).length;
  return markup`tests="${tests.length}" failures="${count("failure")}" errors="${count("error")}" skipped="${count("skipped")}"`;
};

const testCase = ({ group, name, outcome, message }: Test): Markup => {
  const body = {
    passed: markup`<system-out>${message}</system-out>`,
    failure: markup`<failure type="gate" message="${message}">${message}</failure>`,
    error: markup`<error type="backend" message="${message}">${message}</error>`,
    skipped: markup`<skipped message="${message}"/>`,
  }[outcome];
  return markup`    <testcase classname="recallgate.${group}" name="${name}" time="0">${body}</testcase>\n`;
};

export const junitReport = (report: Report): string => {
  const tests = testsOf(report);
  const seconds = (Date.parse(report.finishedAt) - Date.parse(report.startedAt)) / 1000;
  const properties = provenanceRows(report.provenance).map(
    ([name, value]) => markup`<property name="${name}" value="${value}"/>`,
  );
  const suites = Object.entries(Arrays.groupBy(tests, ({ group }) => group)).map(
    ([group, own]) =>
      markup`  <testsuite name="${group}" ${counts(own)} time="0" timestamp="${report.startedAt.slice(0, 19)}">
${properties.length > 0 && markup`    <properties>${properties}</properties>\n`}${own.map(testCase)}  </testsuite>\n`,
  );
  return markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="recallgate ${report.pipeline} ${report.runId}" ${counts(tests)} time="${seconds}">
${suites}</testsuites>
`.source;
};
