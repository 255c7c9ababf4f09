import { cpSync } from "node:fs";
import { Effect } from "effect";
import { beforeAll, describe, expect, test } from "vitest";
import { toPromise } from "../../../api/promises.js";
import { openBackend } from "../../../backends/registry.js";
import { caseMetrics } from "../../../scoring/metrics.js";
import { noPublicData, publicData, tempFolder } from "../../support/files.js";
import { mine } from "../../support/mining.js";
import { importing } from "../../support/transcripts.js";

/** Counted in the files by a separate script. Codex's messages were counted by its events, which the import never reads. */
const COUNTS = {
  // Plain prompts, slash commands with words after them, a queued prompt, and answers to multiple-choice questions.
  "claude-code user": 127 + 2 + 1 + 2,
  // Six text blocks are blank.
  "claude-code assistant": 764 - 6,
  // With the shell commands that users typed.
  "claude-code tool-call": 1392 + 5,
  "claude-code tool-result": 1392 + 5,
  // Without subagents' prompts, and without what two forks replay.
  "codex user": 76,
  "codex assistant": 396,
  // With the web searches that say what they looked for.
  "codex tool-call": 1411 + 2,
  "codex tool-result": 1409,
  "pi user": 143,
  "pi assistant": 497,
  "pi tool-call": 845 + 3,
  "pi tool-result": 821 + 3,
};

describe.skipIf(noPublicData)("the public transcripts", { timeout: 300_000 }, () => {
  const paths = [publicData("transcripts")];
  let store: Awaited<ReturnType<typeof importing>>;
  let report: object;
  let stored: Awaited<ReturnType<typeof store.documents>>;
  beforeAll(async () => {
    store = await importing();
    report = await store.run({ paths });
    stored = await store.documents();
  });

  test("are imported whole", () => {
    expect(report).toMatchObject({ files: 126, records: 16_190, skipped: [], unfinished: 0 });
    expect(report.unknownTypes).toEqual({});
    const counts = {};
    for (const { metadata, kind, role } of stored) {
      const name = `${metadata.agent} ${kind === "message" ? role : kind}`;
      counts[name] = (counts[name] ?? 0) + 1;
    }
    expect(counts).toMatchObject(COUNTS);
  });

  test("add nothing a second time, or from another folder", async () => {
    expect(await store.run({ paths })).toMatchObject({ documents: 0, records: 0, unchanged: 126 });
    cpSync(publicData("transcripts", "codex"), store.folder, { recursive: true });
    expect(await store.run()).toMatchObject({ documents: 0, records: 8524 });
  });

  test("give a suite on which the archive finds exact anchors and beats the baseline at later use", async () => {
    const cases = await mine(stored, { windowTokens: 10_000 });
    const means = async (tag: string, limit: number, search) => {
      const asked = cases.filter(({ tags }) => tags.includes(tag));
      const sums = { "recall@3": 0, mrr: 0 };
      for (const { query, project, before, gold } of asked) {
        const observed = await search({ query, project, limit, ...(before && { before }) });
        const scores = caseMetrics({ expected: gold, expectedSessions: [], observed, error: null });
        for (const metric in sums) sums[metric] += scores[metric] / asked.length;
      }
      return sums;
    };
    await store.archive.settle();
    const inArchive = async (request) => (await store.archive.search(request)).hits;
    const baseline = await Effect.gen(function* () {
      const sqlite = yield* openBackend("sqlite", tempFolder());
      yield* sqlite.put(stored);
      return yield* Effect.promise(() => means("later-use", 100, (request) => toPromise(sqlite.search(request))));
    }).pipe(Effect.scoped, toPromise);
    const later = await means("later-use", 100, inArchive);
    expect((await means("exact", 3, inArchive))["recall@3"]).toBeGreaterThanOrEqual(0.99);
    expect(later["recall@3"]).toBeGreaterThan(baseline["recall@3"]);
    expect(later.mrr).toBeGreaterThan(baseline.mrr);
  });
});
