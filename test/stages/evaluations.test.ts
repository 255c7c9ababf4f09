import { readFileSync } from "node:fs";
import { Effect } from "effect";
import { expect, it } from "vitest";
import { GATES } from "../../stages/evaluations.js";
import { readThresholds } from "../../stages/harness/thresholds.js";
import { markdownTable } from "../support/markdown.js";

const PAGE = "docs/gates.md";
const MARKER = "<!-- The rest is generated from the gate rows: npx vitest run test/stages/evaluations --update -->";

const rule = ({ comparison, overBaseline, scale, minCases, hostBound }, threshold: number) =>
  [
    `${comparison === ">=" ? "≥" : "≤"} ${overBaseline ? `baseline + ${threshold}` : threshold}`,
    scale && `at ${scale}`,
    minCases && `over ${minCases} samples or more`,
    hostBound && "absolute time",
  ]
    .filter(Boolean)
    .join(", ");

it("keeps docs/gates.md in step with the gate rows and the thresholds", async () => {
  const { version, gates } = await Effect.runPromise(readThresholds());
  const page = [
    `${readFileSync(PAGE, "utf8").split(MARKER)[0]}${MARKER}\n`,
    `The thresholds are those of version ${version}.\n`,
    ...markdownTable(
      ["Id", "Holds when", "Suite", "Metric", "Threshold"],
      GATES.map((gate) => [`\`${gate.id}\``, gate.holds, gate.suite, gate.metric, rule(gate, gates[gate.id])]),
    ),
  ];
  await expect(`${page.join("\n")}\n`).toMatchFileSnapshot(`../../${PAGE}`);
});
