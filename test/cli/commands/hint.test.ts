import { expect, it } from "vitest";
import { daemonArchive, doc, tempStore } from "../../support/archive.js";
import { recallgate } from "../../support/cli.js";

const store = tempStore();
const archive = await daemonArchive(store);
await archive.put([
  doc("queue", "We dropped the retry queue: it reordered \u001b[31minvoices.", { createdAt: "2026-01-01" }),
]);

const hint = (...flags) =>
  recallgate([
    "hint",
    "Why did we drop the retry queue?",
    "--store",
    store,
    "--project",
    "p",
    "--now",
    "2026-03-01",
    ...flags,
  ]);

it("gives the decision as JSON, under the limits of its flags", async () => {
  expect((await hint("--session", "a", "--json")).json()).toMatchObject({
    route: "history",
    hint: null,
    reason: "too-old",
  });
  const lifted = ["--conversation-days", "off", "--json"];
  expect((await hint("--session", "b", ...lifted)).json().hint).toMatchObject({
    kind: "disclosure",
    tokens: expect.any(Number),
  });
  expect((await hint("--session", "c", "--visible", "x", "--visible", "queue", ...lifted)).json().reason).toBe(
    "visible",
  );
});

it("prints archived text as text", async () => {
  const { stdout } = await hint("--session", "d", "--conversation-days", "90");
  expect(stdout).toContain("reordered");
  expect(stdout).not.toContain("\u001b");
});

it("refuses a limit that is no number", async () => {
  expect(await hint("--session", "e", "--tool-days", "soon")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("days"),
  });
});
