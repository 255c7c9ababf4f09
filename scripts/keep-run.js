// Makes the tiny run of the current format that is kept under fixtures/runs. Run it once for each new format.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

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
  { type: "suite", format: 1, name: "tiny", labels: "by construction" },
  ...Object.entries(texts).map(([id, text], createdAt) => {
    return { type: "document", id, project: "shop", session: id, kind: "message", createdAt, text };
  }),
  ...questions.map(([id, query, documentId, tag]) => {
    return { type: "case", id, project: "shop", query, gold: [{ documentId }], tags: [tag] };
  }),
];

const scratch = mkdtempSync(join(tmpdir(), "recallgate-keep-run-"));
try {
  const [out, dataset] = [join(scratch, "out"), join(scratch, "tiny.jsonl")];
  writeFileSync(dataset, suite.map((line) => `${JSON.stringify(line)}\n`).join(""));
  const flags = ["--only", "adversarial.expired", "--dataset", dataset, "--out", out, "--run-id", "kept"];
  execFileSync(process.execPath, ["dist/cli.js", "run", "quick", ...flags], { stdio: "inherit" });
  // The plan and the artifacts hold this machine's paths, and nothing reads them of a finished run.
  for (const name of ["report.json", "runs", "cases", "metrics", "gates", "timings"])
    cpSync(join(out, "runs", "kept", name), join(target, "runs", "kept", name), { recursive: true });
  cpSync(dataset, join(target, "tiny.jsonl"));
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
