import { expect, it } from "vitest";
import { chunkTargeting } from "../../../corpus-gen/suites/chunk-targeting.js";
import { windowsOf } from "../../../text/windows.js";

const lines = chunkTargeting(1);
const cases = lines.filter(({ type }) => type === "case");
const outputs = new Map(
  lines.flatMap(({ type, id, text }) => {
    const bytes = Buffer.from(text ?? "");
    return type === "document" ? [[id, { bytes, windows: windowsOf(bytes) }]] : [];
  }),
);

it("plants each passage once, where some window holds all of it", () => {
  expect(cases.length).toBeGreaterThanOrEqual(200);
  for (const { gold, recall } of cases) {
    const [{ documentId, start, end }] = gold;
    const { bytes, windows } = outputs.get(documentId);
    expect([bytes.toString("utf8", start, end), bytes.lastIndexOf(recall)]).toEqual([recall, start]);
    expect(windows.some((window) => window.start <= start && end <= window.end)).toBe(true);
  }
});

it("has many passages that a window cuts, and many in the tails of outputs of 1 MiB", () => {
  const count = (holds) => cases.filter(({ gold: [gold] }) => holds(gold, outputs.get(gold.documentId))).length;
  const cuts =
    (edge) =>
    (gold, { windows }) =>
      windows.some((one) => gold.start < one[edge] && one[edge] < gold.end);
  expect(count(cuts("start"))).toBeGreaterThanOrEqual(50);
  expect(count(cuts("end"))).toBeGreaterThanOrEqual(50);
  expect(count(({ start }, { bytes }) => bytes.length >= 2 ** 20 && start > 0.9 * bytes.length)).toBeGreaterThan(30);
});
