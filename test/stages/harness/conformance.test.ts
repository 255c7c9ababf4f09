import { readFileSync } from "node:fs";
import { Effect, Stream } from "effect";
import { expect, it } from "vitest";
import { conformance } from "../../../stages/harness/conformance.js";
import { specOf, unruly } from "../../backends/command/unruly.js";

const check = async (command: string) => {
  const findings = [...(await Effect.runPromise(Stream.runCollect(conformance(specOf(command)))))];
  const named = (wanted) => findings.filter(({ status }) => status === wanted).map(({ check }) => check);
  return { passed: named("pass"), failed: named("fail") };
};

it.each([
  ["examples/backend.ts", "node --import tsx", "recalls the bytes of a hit"],
  ["examples/rewriting.ts", "node --import tsx", "keeps to the limit"],
  ["examples/backend.py", process.platform === "win32" ? "python" : "python3", "keeps its documents over a restart"],
])("passes %s, which has under 60 lines", async (file, runner, optional) => {
  expect(await check(`${runner} ${file}`)).toEqual({ passed: expect.arrayContaining([optional]), failed: [] });
  expect(readFileSync(file, "utf8").split("\n").length).toBeLessThan(60);
});

it.each(["rewriting", "annotated"])("passes a backend of version 1 with %s hits", async (kind) => {
  const { passed, failed } = await check(unruly(kind));
  expect(passed).toContain("keeps projects apart");
  expect(failed).toEqual([]);
});

it("suggests settle to a backend that indexes late", async () => {
  const [, first] = await Effect.runPromise(Stream.runCollect(Stream.take(conformance(specOf(unruly("late"))), 2)));
  expect(first).toMatchObject({ status: "fail", detail: expect.stringMatching(/indexes late.*list "settle"/) });
});

it("names startSeconds to a backend that starts slowly", async () => {
  const [first] = await Effect.runPromise(Stream.runCollect(conformance(specOf(unruly(), { startSeconds: 0.001 }))));
  expect(first.detail).toMatch(/within 0.001 s .*raise its startSeconds/);
});

it.each([
  ["limit", "keeps to the limit"],
  ["projects", "keeps projects apart"],
  ["before", "applies before ahead of the limit"],
  ["replace", "replaces a document that is put again"],
  ["distance", "puts the best hit first"],
  ["persistent", "keeps its documents over a restart"],
  ["recall", "recalls the bytes of a hit"],
  ["hint", "quotes the source of a hint"],
  ["paths", "names files by their path in the repository"],
])("finds the defect %s", async (defect, name) => {
  const { failed } = await check(unruly(defect));
  expect(failed).toEqual(defect === "projects" ? expect.arrayContaining([name]) : [name]);
});
