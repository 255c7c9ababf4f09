import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { noPublicData, publicData, tempFile } from "../../support/files.js";
import { recallgate } from "../../support/in-process.js";

const score = (qrels, run, ...flags) => recallgate(["score", tempFile("qrels", qrels), tempFile("run", run), ...flags]);

const QRELS = "1 0 a 1\n1 0 b 2\n1 0 c -1\n2 0 a 0\n3 0 a 1\n";
const RUN = "1 Q0 b 1 1.0 t\n1 Q0 c 2 3.0 t\n1 Q0 a 3 2.0 t\n2 Q0 a 1 1 t\n9 Q0 a 1 1 t\n";

describe.each(["typescript", "sql"])("score --engine %s", (engine) => {
  it("averages over the queries that are both judged and answered, and says what it left out", async () => {
    const { json, stderr } = await score(QRELS, RUN, "--engine", engine, "--per-query", "--json");
    expect(json()).toMatchObject({ queries: 2, metrics: { mrr: 0.25 }, perQuery: { 1: { mrr: 0.5 }, 2: { mrr: 0 } } });
    expect(stderr).toMatch(/without judgements, left out: 1\n.*run lacks, left out: 1/);
  });

  it("takes --complete and --min-relevance", async () => {
    const { json } = await score(
      QRELS,
      RUN,
      "--engine",
      engine,
      "--complete",
      "--min-relevance",
      "2",
      "--metric",
      "ndcg@2",
      "--json",
    );
    expect(json().metrics["ndcg@2"]).toBeCloseTo(0.63093 / (2 + 0.63093) / 3, 4);
    expect(json().metrics.mrr).toBeCloseTo(1 / 3 / 3, 12);
    expect(json().metrics["ndcg@3"]).toBeCloseTo((0.63093 + 1) / (2 + 0.63093) / 3, 4);
  });

  const TREC_NAMES = { recall: "recall", P: "precision", success: "hit", ndcg_cut: "ndcg" };
  const ourName = (name) => {
    const [, family, k] = /^(recall|P|success|ndcg_cut)_(1|3|5|10|100)$/.exec(name) ?? [];
    return family ? `${TREC_NAMES[family]}@${k}` : { map: "map", recip_rank: "mrr", num_q: "queries" }[name];
  };
  const cells = (text) => text.split("\n").map((line) => line.trim().split(/\s+/));

  it.skipIf(noPublicData).each([
    ["out.test.a", "qrels.test.with-comments", "results.test", [], 15],
    ["out.test.aq", "qrels.test", "results.test", ["--per-query"], 57],
    ["out.test.aqc", "qrels.test", "results.trunc", ["--per-query", "--complete"], 57],
    ["out.test.aql", "qrels.rel_level", "results.test", ["--per-query", "--min-relevance", "2"], 57],
  ])("prints the figures of trec_eval's %s", async (output, qrels, run, flags, count) => {
    const wanted = cells(readFileSync(publicData("trec", output), "utf8"))
      .map(([name, ...rest]) => [ourName(name), ...rest])
      .filter(([name]) => name);
    const files = [qrels, run].map((name) => publicData("trec", name));
    const { stdout } = await recallgate(["score", ...files, "--engine", engine, ...flags]);
    expect(wanted).toHaveLength(count);
    expect(cells(stdout)).toEqual(expect.arrayContaining(wanted));
  });
});

it("rounds a half to the even digit, as trec_eval prints it", async () => {
  const run = Array.from({ length: 32 }, (_, at) => `1 Q0 d${at + 1} 0 ${-at} t\n`).join("");
  expect((await score("1 0 d32 1\n", run)).stdout).toMatch(/mrr +all +0\.0312\n/);
});

it.each([
  ["files in the wrong order", RUN, QRELS, /line 1: .*name the judgements first/],
  ["files with no query in common", "q1 0 a 1\n", RUN, /none of its queries is judged.*"1".*"q1"/],
])("exits 2 on %s", async (_, qrels, run, message) => {
  expect(await score(qrels, run, "--json")).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringMatching(message),
  });
});
