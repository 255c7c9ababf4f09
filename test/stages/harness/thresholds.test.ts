import { Effect } from "effect";
import { expect, it } from "vitest";
import { describeThresholds, readThresholds, requireNewVersion } from "../../../stages/harness/thresholds.js";
import { tempFile, tempFolder } from "../../support/files.js";
import { KEPT, storeRun } from "../../support/stored-runs.js";

const read = (text: string) => readThresholds(tempFile("limits.json", text));

it("lays a file with a byte order mark and CRLF over the packaged thresholds", async () => {
  const { version, gates } = await Effect.runPromise(
    read('\ufeff{"version": "b",\r\n"gates": {"retrieval.exact-recall": 0.5}}\r\n'),
  );
  expect([version, gates["retrieval.exact-recall"], gates["perf.reclaim"]]).toEqual(["b", 0.5, 0.35]);
});

it("holds a floor of the user's own to any copy of its data set, and leaves the others with theirs", async () => {
  const { copies } = await Effect.runPromise(read('{"format": 1, "version": "b", "gates": {"real.locomo": 0.7}}'));
  expect([copies["real.locomo"], copies["real.scifact"]]).toEqual([undefined, expect.stringMatching(/^[0-9a-f]{64}$/)]);
});

it.each([
  ['{"version": 2, "gates": {"retrieval.exact": 1}}', 'field "gates.retrieval.exact": is no gate'],
  ['{"version": 2, "gates": {"perf.reclaim": "0.3"}}', 'field "gates.perf.reclaim"'],
  ['{"version": 2, "gates": {}, "gate": {}}', 'field "gate"'],
  ['{"gates": {}}', 'field "version"'],
  ["", "is not valid JSON"],
])("refuses %s", async (text, message) => {
  const error = await Effect.runPromise(Effect.flip(read(text)));
  expect([error._tag, error.message]).toEqual(["InputError", expect.stringContaining(message)]);
});

const packaged = await Effect.runPromise(readThresholds());
const own = (version, gates) => ({ ...packaged, version, gates: { ...packaged.gates, ...gates } });

it.each([
  ["retrieval.exact-recall", 0.9],
  ["hints.false-positives", 0.5],
  ["retrieval.exact-recall:held-out", 0.9],
])("refuses an easier %s under the packaged version", async (id, value) => {
  const error = await Effect.runPromise(Effect.flip(read(JSON.stringify(own(packaged.version, { [id]: value })))));
  expect(error.message).toMatch(/easier than .* of the packaged thresholds.*new version/);
});

it("holds a version to what earlier runs had under it", async () => {
  const out = tempFolder();
  const used = async (id, day, limits) =>
    (await storeRun(out, id, day, [], await Effect.runPromise(describeThresholds(limits, [])))).run;
  const allows = (limits) => Effect.runPromise(Effect.isSuccess(requireNewVersion(limits, out)));
  const strict = await used("strict", 1, own("ours", { "perf.reclaim": 0.6 }));
  await used("copy", 2, own(packaged.version, { "perf.reclaim": 0.9 }));

  expect(await allows(own("ours", { "perf.reclaim": 0.5 }))).toBe(false);
  expect(await allows(own("ours", { "perf.reclaim": 0.7 }))).toBe(true);
  expect(await allows(packaged)).toBe(true);
  const eased = own("ours-2", { "perf.reclaim": 0.5 });
  expect(await allows(eased)).toBe(true);
  expect((await Effect.runPromise(describeThresholds(eased, [strict]))).lowered).toEqual([
    { id: "perf.reclaim", from: 0.6, to: 0.5, fromVersion: "ours", fromRun: "strict" },
  ]);

  await storeRun(out, "before-an-edit", 3, [], {
    ...strict,
    thresholdVersion: packaged.version,
    packagedThresholds: true,
  });
  expect(await allows(packaged)).toBe(false);
});

it("has eased no packaged threshold since the kept run without a new version", async () => {
  await expect(Effect.runPromise(requireNewVersion(packaged, KEPT))).resolves.toBeUndefined();
});

it("shows an eased bound of a user's own gate", async () => {
  const gates = (min, maxDrop) =>
    Object.entries({ min, maxDrop }).map(([kind, bound]) => ({ id: `own.d.b.mrr.${kind}`, bound }));
  const past = { runId: "r", ...(await Effect.runPromise(describeThresholds(packaged, [], gates(0.5, 0.1)))) };
  const { lowered } = await Effect.runPromise(describeThresholds(packaged, [past], gates(0.6, 0.2)));
  expect(lowered).toMatchObject([{ id: "own.d.b.mrr.maxDrop", from: 0.1, to: 0.2 }]);
});
