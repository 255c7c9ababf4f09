import { rmSync, writeFileSync } from "node:fs";
import { Effect } from "effect";
import { expect, it } from "vitest";
import { casesBehind } from "../../analysis/gate-cases.js";
import { tableFolder, tablePath } from "../../analysis/layout.js";
import { decideOwnGates, decideOwnGatesAgain } from "../../analysis/own-gates.js";
import { times } from "../../corpus-gen/random.js";
import { ownGatesOf, unknownIdRows, withErrorGates } from "../../scoring/own-gates.js";
import { caseRecord } from "../support/case-records.js";
import { tempFolder } from "../support/files.js";
import { storeRun } from "../support/stored-runs.js";

const out = tempFolder();
const gatesOf = (...entries) =>
  entries.flatMap((entry) => ownGatesOf({ dataset: "suite", backend: "backend", metric: "mrr", ...entry }));

/** Ten cases that find their gold first, but for what `change` says of each. The first four are tagged `a`. */
const records = (change = (_: number) => ({})) =>
  times(10, (at) => {
    const { hits = [`g${at}`], ...fields } = change(at);
    return caseRecord([`g${at}`], hits, { caseId: `c${at}`, digest: `d${at}`, tags: [at < 4 ? "a" : "b"], ...fields });
  });

let count = 0;
const stored = (cases, fingerprint = `v${count}`) =>
  storeRun(out, `r${++count}`, count, cases, {
    suites: [{ name: "suite", fingerprint, documents: 1, cases: cases.length, leftOut: {} }],
  });
const decide = (gates, now, before?, pinned = false) =>
  Effect.runPromise(
    decideOwnGates(gates, now, pinned ? { earlier: [], pinned: before } : { earlier: before ? [before.run] : [] }),
  );
const behind = async (now, row) =>
  (await Effect.runPromise(casesBehind(now, row, { definitions: [], limit: 9 }))).cases.map(({ caseId }) => caseId);

const good = await stored(records());

it("bounds quality, latency, tokens and reported figures, for all cases or one tag, and leaves errors to their gate", async () => {
  const now = await stored(
    records((at) => ({
      hits: [...(at < 2 ? ["other"] : []), { documentId: `g${at}`, tokens: 30 }],
      latencyMs: at === 9 ? 5000 : 10 * at,
      figures: { "reported:cost": at },
      ...(at === 9 && { error: "timeout", figures: {} }),
    })),
  );
  const rows = await decide(
    withErrorGates(
      gatesOf(
        { min: 0.88 },
        { tag: "a", min: 0.8 },
        { metric: "recall@2", min: 1 },
        { metric: "latency-p95-ms", max: 65 },
        { metric: "returned-tokens@7", max: 30 },
        { metric: "reported:cost", max: 3.9 },
        { metric: "reported:nothing", max: 1 },
        { tag: "A", max: 1 },
      ),
    ),
    now,
  );
  expect(
    rows.map(({ id, status, value, cases }) => [id.slice("own.suite.backend.".length), status, value, cases]),
  ).toEqual([
    ["mrr.min", "pass", 8 / 9, 9],
    ["mrr:a.min", "fail", 0.75, 4],
    ["recall@2.min", "pass", 1, 9],
    ["latency-p95-ms.max", "fail", 80, 9],
    ["returned-tokens@7.max", "pass", 30, 9],
    ["reported:cost.max", "fail", 4, 9],
    ["reported:nothing.max", "not-measured", null, 0],
    ["mrr:A.max", "not-measured", null, 0],
    ["error-rate.max", "fail", 0.1, 10],
  ]);
  expect([rows[0].reason, rows[7].reason]).toEqual([
    "1 of 10 cases erred and are left out",
    'no case of suite has the tag "A"; did you mean "a"?',
  ]);
  expect([await behind(now, rows[1]), await behind(now, rows[3]), await behind(now, rows[8])]).toEqual([
    ["c0", "c1"],
    ["c8", "c7"],
    ["c9"],
  ]);
});

it("decides a drop on the cases that did not change, whatever their ids, and again without the reference", async () => {
  const before = await stored(records());
  const shifted = records((at) => ({
    caseId: `c${at + 1}`,
    ...(at < 2 && { hits: [] }),
    ...(at === 0 && { digest: "new" }),
  }));
  const added = times(30, (at) => caseRecord(["x"], ["x"], { caseId: `n${at}`, digest: `n${at}` }));
  const now = await stored([...shifted, ...added]);
  const gates = gatesOf({ maxDrop: 0.1 });
  const [row] = await decide(gates, now, before);
  expect(row).toMatchObject({ status: "fail", value: 8 / 9, threshold: 0.9, cases: 9 });
  expect(row.reason).toContain("9 of its 40 cases could be paired");

  rmSync(tableFolder(out, before.run.runId, "cases"), { recursive: true });
  expect(await behind(now, row)).toEqual(["c2"]);
  const claim = { ...row, status: "pass", reference: { ...row.reference, value: 0 } };
  expect(await Effect.runPromise(decideOwnGatesAgain(gates, { out, id: now.run.runId }, [claim], false))).toMatchObject(
    [{ status: "fail", threshold: 0.9 }],
  );
});

it("pairs records without a digest by their ids and labels, for a rise in latency too", async () => {
  const before = await stored(records(() => ({ digest: undefined })));
  const relabelled = { expected: [{ documentId: "elsewhere" }] };
  const now = await stored(
    records((at) => ({ latencyMs: 9, ...(at === 0 && relabelled), ...(at === 1 && { hits: [] }) })),
  );
  expect(await decide(gatesOf({ maxDrop: 0.1 }, { metric: "latency-p50-ms", maxRise: 5 }), now, before)).toMatchObject([
    { status: "fail", value: 8 / 9, reason: expect.stringContaining("paired by their ids and labels") },
    { status: "fail", value: 9, threshold: 6.5 },
  ]);
});

it("counts a drop that must be significant only once it is", async () => {
  const now = await stored(records((at) => (at < 6 ? { hits: [] } : {})));
  const rows = await decide(
    gatesOf({ maxDrop: 0, significant: true }, { tag: "a", maxDrop: 0, significant: true }),
    now,
    good,
  );
  expect(rows).toMatchObject([
    { status: "fail", reference: { p: 2 / 64 } },
    { status: "pass", reference: { p: 2 / 16 }, reason: expect.stringContaining("does not become the reference") },
  ]);
});

it("says when there is nothing to compare with, which is no pass where a run was pinned", async () => {
  const now = await stored(records((at) => ({ digest: `other${at}` })));
  const gates = gatesOf({ maxDrop: 0 });
  const changed = expect.stringContaining("every case of suite has changed since run r1");
  expect([
    ...(await decide(gates, now)),
    ...(await decide(gates, now, good)),
    ...(await decide(gates, now, good, true)),
  ]).toMatchObject([
    { status: "pass", threshold: null, reason: "there is nothing to compare with: no earlier run has passed" },
    { status: "pass", threshold: null, reason: changed },
    { status: "not-measured", reason: changed },
  ]);
});

it("takes the reported value of a reference whose records are damaged, if the suite is the same", async () => {
  const before = await stored(records(), "same");
  writeFileSync(tablePath({ out, id: before.run.runId }, "cases", "all"), "cut");
  const now = await stored(
    records((at) => (at === 0 ? { hits: [] } : {})),
    "same",
  );
  expect(await decide(gatesOf({ maxDrop: 0.05 }), now, before)).toMatchObject([{ status: "fail", threshold: 0.95 }]);
});

it("keeps a configured error rate, and fails a gated data set on hits that were never put", () => {
  const gates = gatesOf({ min: 1 }, { metric: "error-rate", max: 0.05 });
  expect(withErrorGates(gates)).toEqual(gates);
  const result = { ...good.run.results[0], unknownIds: { cases: 2, examples: ["x"] } };
  expect(unknownIdRows(gates, [result, { ...result, suite: "ungated" }])).toMatchObject([
    { status: "fail", required: true },
  ]);
});
