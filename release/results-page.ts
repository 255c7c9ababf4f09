/** Writes `evaluation-results.md`. Only what has passed the schema is rendered. */
import { Effect, Schema } from "effect";
import { writeWhole } from "../text/files.js";
import { Results } from "./results.js";

type Cell = string | number;

const table = (header: ReadonlyArray<string>, rows: ReadonlyArray<ReadonlyArray<Cell>>): string =>
  [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");

const count = (value: number): string => value.toLocaleString("en-US");
const figure = (value: number | null): string => (value === null ? "-" : String(Number(value.toFixed(4))));

const overview = (results: Results): string => {
  const { pipeline, narrowed, attested, status, selftest, findings } = results;
  return table(
    ["Run", "Value"],
    [
      ["Pipeline", `${pipeline}${narrowed ? ", narrowed to some gates" : ""}`],
      ["Evidence", attested ? "release evidence of a clean revision" : "local, without held-out cases"],
      ["Exit status, without `--allow-partial`", status === "pass" ? 0 : 1],
      ["Threshold version", results.thresholdVersion ?? "custom"],
      ["Case records", count(results.cases)],
      ["Cases that ended in an error", count(results.errors)],
      ["Planted faults caught", selftest ? `${selftest.caught} of ${selftest.faults}` : "not run"],
      ["Findings of the validators", findings.map(([name, number]) => `${name}: ${number}`).join(", ") || "none"],
      ["Seconds in stages", count(results.seconds)],
      ["Machine", `${results.cores} cores, ${(results.memoryBytes / 2 ** 30).toFixed(1)} GiB`],
      ["Versions", results.versions.map((pair) => pair.join(" ")).join(", ")],
    ],
  );
};

const page = (results: Results): string => {
  const { status, gates, corpora } = results;
  const rows = (wanted: string): number => gates.filter((gate) => gate.required && gate.status === wanted).length;
  const sizes = corpora.map(({ scale, documents, windows, bytes }) => [
    scale,
    ...[documents, windows, bytes].map(count),
  ]);
  const blocks = [
    "# Evaluation results",
    `Status: **${status}**. Required gate rows: ${rows("pass")} passed, ${rows("fail")} failed, ${rows("not-measured")} not measured.`,
    "Written by recallgate, which decided each gate again from the run's case records and raw timings. It holds aggregates only.",
    overview(results),
    ...(sizes.length > 0 ? ["## Corpora", table(["Scale", "Documents", "Windows", "Bytes"], sizes)] : []),
    "## Gates",
    table(
      ["Gate", "Status", "Backend", "Scale", "Value", "Threshold", "Cases"],
      gates.map((gate) => [
        `\`${gate.id}\``,
        `${gate.status === "fail" ? "**fail**" : gate.status}${gate.required ? "" : " (not required)"}`,
        ...[gate.backend, gate.scale ?? "-", figure(gate.value)],
        gate.threshold === null ? "-" : `${gate.comparison === ">=" ? "≥" : "≤"} ${figure(gate.threshold)}`,
        count(gate.cases),
      ]),
    ),
  ];
  return `${blocks.join("\n\n")}\n`;
};

export const writeResults = (path: string, results: Results): Effect.Effect<void, Error> =>
  Schema.validate(Results, { onExcessProperty: "error" })(results).pipe(
    Effect.flatMap((admitted) => writeWhole(path, page(admitted))),
  );
