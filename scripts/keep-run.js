// Makes the tiny run of the current format that is kept under fixtures/runs. Run it once for each new format.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const [target] = process.argv.slice(2);
if (target === undefined || existsSync(target)) throw new Error("name a new folder, such as fixtures/runs/format-2");

const texts = {
  port: "The gateway listens on port 8443.",
  retry: "Uploads are retried three times, then parked.",
  outage: "The gateway was down because the gateway certificate of the gateway had expired.",
};
const questions = [
  ["which-port", "Which port does the gateway listen on?", "port", "setting"],
  ["how-often", "How often are uploads retried?", "retry", "setting"],
  ["second", "gateway certificate", "port", "ambiguous"],
  ["missed", "zeppelin", "outage", "reworded"],
];
const suite = [
  { type: "suite", format: 2, name: "tiny", labels: "by construction" },
  ...Object.entries(texts).map(([id, text], createdAt) => {
    return { type: "document", id, project: "shop", session: id, kind: "message", createdAt, text };
  }),
  ...questions.map(([id, query, documentId, tag]) => {
    return { type: "case", id, project: "shop", query, gold: [{ documentId }], tags: [tag] };
  }),
  {
    type: "case",
    id: "answered",
    project: "shop",
    query: "What happens to uploads?",
    gold: [],
    answers: ["parked"],
    mustNot: ["outage"],
  },
];

// An outside backend that rewrites what it stores, reports a figure, and errs on one question.
const BACKEND = `
import { createInterface } from "node:readline";
const answers = {
  capabilities: { protocol: 2, operations: ["put", "search"], version: "3.1" },
  search: { hits: [{ text: "Failed uploads get parked.", sources: ["retry"] }], figures: { usd: 0.25 } },
};
for await (const line of createInterface(process.stdin)) {
  const { id, op, query } = JSON.parse(line);
  console.log(JSON.stringify(query === "zeppelin" ? { id, error: "HTTP 503" } : { id, result: answers[op] ?? null }));
}
`;

const config = {
  backends: { archive: {}, sqlite: {}, mine: { command: "node backend.mjs" } },
  datasets: { tiny: { path: "tiny.jsonl" } },
  required: ["adversarial.expired"],
  reference: resolve("fixtures/runs/format-1/runs/kept"),
  gates: [
    { dataset: "tiny", backend: "sqlite", metric: "mrr", maxDrop: 0.01 },
    { dataset: "tiny", backend: "mine", metric: "recall@7", tag: "setting", min: 1 },
  ],
};

const scratch = mkdtempSync(join(tmpdir(), "recallgate-keep-run-"));
try {
  const [out, dataset] = [join(scratch, "out"), join(scratch, "tiny.jsonl")];
  writeFileSync(dataset, suite.map((line) => `${JSON.stringify(line)}\n`).join(""));
  writeFileSync(join(scratch, "backend.mjs"), BACKEND);
  writeFileSync(join(scratch, "recallgate.config.json"), JSON.stringify(config));
  const identity = ["-c", "user.name=recallgate", "-c", "user.email=recallgate@example.invalid"];
  for (const step of [["init"], ["add", "tiny.jsonl"], ["commit", "-m", "Add the suite"]])
    execFileSync("git", [...identity, ...step], { cwd: scratch, stdio: "ignore" });
  const flags = ["--label", "purpose=fixture", "--out", out, "--run-id", "kept"];
  // The run is meant to fail, so that it has errors and causes to keep.
  spawnSync(process.execPath, [resolve("dist/cli.js"), "run", "quick", ...flags], { cwd: scratch, stdio: "inherit" });
  // The plan and the artifacts hold this machine's paths, and nothing reads them of a finished run.
  for (const name of ["report.json", "reference-values.parquet", "runs", "cases", "metrics", "gates", "timings"])
    cpSync(join(out, "runs", "kept", name), join(target, "runs", "kept", name), { recursive: true });
  cpSync(dataset, join(target, "tiny.jsonl"));
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
