/** `junit.xml`: a test for each row of a gate and each planted fault. Only what fails the run is a failure. */
import { Array as Arrays } from "effect";
import { nameOf } from "../analysis/history.js";
import type { GateResult } from "../schemas/evaluation/gate.js";
import type { Report } from "../schemas/evaluation/report.js";
import { familyOf } from "../scoring/gates.js";
import { type Markup, markup } from "./markup.js";
import { explained, placeOf } from "./text.js";

interface Test {
  readonly group: string;
  readonly name: string;
  readonly outcome: "passed" | "failure" | "skipped";
  readonly message: string;
}

const gateTest = (gate: GateResult): Test => {
  const test = { group: familyOf(gate.id), name: `${gate.id} (${placeOf(gate)})`, message: explained(gate) };
  if (gate.status === "pass") return { ...test, outcome: "passed" };
  if (gate.status === "fail" && gate.required) return { ...test, outcome: "failure" };
  const why = gate.status === "fail" ? "failed, but is not required" : "not measured";
  return { ...test, outcome: "skipped", message: `${why}: ${test.message}` };
};

const testsOf = ({ status, gates, results, selftest }: Report): ReadonlyArray<Test> => [
  ...gates.map(gateTest),
  ...(selftest?.faults ?? []).map(({ gate, fault, outcome, reason }): Test => {
    const test = { group: "selftest", name: `${gate}: ${fault ?? "no fault"}`, message: reason ?? outcome };
    return { ...test, outcome: outcome === "caught" ? "passed" : outcome === "skipped" ? outcome : "failure" };
  }),
  ...(status === null ? results : []).map((result): Test => {
    const message = `${result.cases} cases, ${result.errors} with an error`;
    return { group: "eval", name: nameOf(result), outcome: "passed", message };
  }),
];

const counts = (tests: ReadonlyArray<Test>): Markup => {
  const count = (wanted: Test["outcome"]): number => tests.filter(({ outcome }) => outcome === wanted).length;
  return markup`tests="${tests.length}" failures="${count("failure")}" errors="0" skipped="${count("skipped")}"`;
};

const testCase = ({ group, name, outcome, message }: Test): Markup => {
  const body = {
    passed: markup`<system-out>${message}</system-out>`,
    failure: markup`<failure type="gate" message="${message}">${message}</failure>`,
    skipped: markup`<skipped message="${message}"/>`,
  }[outcome];
  return markup`    <testcase classname="recallgate.${group}" name="${name}" time="0">${body}</testcase>\n`;
};

export const junitReport = (report: Report): string => {
  const tests = testsOf(report);
  const seconds = (Date.parse(report.finishedAt) - Date.parse(report.startedAt)) / 1000;
  const suites = Object.entries(Arrays.groupBy(tests, ({ group }) => group)).map(
    ([group, own]) =>
      markup`  <testsuite name="${group}" ${counts(own)} time="0" timestamp="${report.startedAt.slice(0, 19)}">
${own.map(testCase)}  </testsuite>\n`,
  );
  return markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="recallgate ${report.pipeline} ${report.runId}" ${counts(tests)} time="${seconds}">
${suites}</testsuites>
`.source;
};
