import { Effect } from "effect";
import { beforeAll, expect, it } from "vitest";
import { neededWork } from "../../../pipelines/plan/needs.js";
import { draftPlan } from "../../../pipelines/plan/plan.js";
import { hashText } from "../../../text/files.js";
import { jsonLines } from "../../support/datasets.js";
import { tempFile, tempFolder } from "../../support/files.js";
import { recallgate } from "../../support/in-process.js";
import { folderOf, under } from "../../support/packed.js";
import { suiteFile } from "../../support/suites.js";
import { claude } from "../../support/transcripts.js";

const SAID = [
  ["user", "Please find out why the checkout webhook fails.", ["request"]],
  ["assistant", "The checkout webhook failed because its signing certificate had expired."],
  ["user", "Postgres wins.", ["decision"]],
  ["user", "We decided to use a queue.", ["decision"]],
  ["user", "Add a retry.", ["correction"]],
  ["user", "Rename it.", ["decision"], true],
];

const records = SAID.map(([role, text]) => claude(role, text));
const relations = SAID.flatMap(([, text, labels, unsure], at) =>
  labels
    ? [
        {
          session: "s1",
          createdAt: records[at].timestamp,
          sha256: hashText(text).slice(0, 12),
          relations: labels,
          unsure,
        },
      ]
    : [],
);
const asked = (id, kind, question, answer) => ({ id, kind, question, answers: [answer] });

beforeAll(async () => {
  process.env.RECALLGATE_DATASETS = tempFolder();
  const history = folderOf({
    ...under(".claude/projects/shop", { "s1.jsonl": jsonLines(records) }),
    "questions.jsonl": jsonLines([
      asked("found", "literal", "Why did the checkout webhook fail earlier?", "certificate had expired"),
      asked("lost", "paraphrase", "Which database did we pick?", "postgres wins"),
      asked("typed", "keyword", "signing certificate", "certificate had expired"),
    ]),
    "negatives.jsonl": jsonLines([{ id: "general", kind: "general", prompt: "how do i reverse a linked list" }]),
    "relations.jsonl": jsonLines(relations),
  });
  const added = await recallgate(["datasets", "add", "coding-history", history]);
  expect(added.code, added.stderr).toBe(0);
});

const draft = (flags) => Effect.runPromise(draftPlan({ out: "", keepText: false, ...flags }));

it.each([
  [{ pipeline: "nightly" }, "whole"],
  [{ pipeline: "quick" }, "none"],
  [{ pipeline: "quick", datasets: ["coding-history"] }, "whole"],
  [{ pipeline: "quick", only: ["real."] }, "whole"],
  [{ pipeline: "quick", only: ["real."], backends: ["compiler"] }, "whole"],
])("with %o asks of the cached set: %s", async (flags, part) => {
  const plan = await draft(flags);
  expect(plan.policy.copies).toMatchObject({ "coding-history": { asked: part } });
  expect(plan.datasets.map(({ name }) => name)).toEqual(part === "none" ? [] : ["coding-history"]);
});

it("leaves a user's own data set its name, and holds it to no gate on real data", async () => {
  const config = tempFile("recallgate.config.json", JSON.stringify({ datasets: { locomo: { path: suiteFile() } } }));
  const plan = await draft({ pipeline: "quick", config });
  const work = neededWork({ ...plan, outside: [], repositorySuites: [] });
  expect(work.datasets.map(({ suite, backend }) => `${suite.name} ${backend}`)).toEqual([
    "locomo archive",
    "locomo sqlite",
  ]);
});

it("scores search, hints and relations on a history, against floors of the user's own", async () => {
  const floors = { "real.hint-answered": 0.5, "real.hint-precision": 1, "real.hint-silence": 1, "real.relations": 0.9 };
  const config = tempFile("recallgate.config.json", JSON.stringify({ thresholds: floors }));
  const flags = ["--only", "real.", "--scale", "tiny", "--config", config, "--out", tempFolder(), "--json"];
  const { code, stderr, json } = await recallgate(["run", "quick", ...flags]);
  expect([code, stderr]).toEqual([1, expect.stringContaining("failed: real.relations\n")]);
  const rows = Object.fromEntries(json().gates.map((row) => [row.id, row]));
  expect(rows).toMatchObject({
    "real.coding-search": { status: "pass", cases: 3, reason: expect.stringMatching(/another copy.*sqlite-tuned has/) },
    "real.hint-answered": { status: "pass", value: 0.5, cases: 2 },
    "real.hint-precision": { status: "pass", value: 1, cases: 1 },
    "real.hint-silence": { status: "pass", value: 1, cases: 1 },
    // One request is right and one false; both decisions are found; the correction is missed.
    "real.relations": { status: "fail", value: expect.closeTo((2 / 3 + 1 + 0) / 3), cases: 4 },
    "real.locomo": { status: "not-measured", required: false },
  });
});
