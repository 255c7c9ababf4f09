import { expect, it, vi } from "vitest";
import { stop } from "../../../api/promises.js";
import { daemonArchive, doc, tempStore } from "../../support/archive.js";

it("knows every id after a clean stop, and after a kill that leaves the saved filter behind", async () => {
  const store = tempStore();
  const archive = await daemonArchive(store);
  const statuses = async (documents) => new Set((await archive.put(documents)).map(({ status }) => status));
  const all = Array.from({ length: 5000 }, (_, at) => doc(`d${at}`, "text", { session: "s", kind: "tool-result" }));
  const early = all.filter((_, at) => at % 50 === 0);
  await archive.put(all);
  await stop(store);
  expect(await statuses(early)).toEqual(new Set(["duplicate"]));

  const late = [doc("late", "text"), doc("newer", "text", { supersedes: "older" })];
  await archive.put(late);
  const { pid } = await archive.status();
  process.kill(pid, "SIGKILL");
  await vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow(), 30_000);
  for (const documents of [late, early]) expect(await statuses(documents)).toEqual(new Set(["duplicate"]));
  const [{ locator }] = await archive.put([doc("older", "text")]);
  expect(await archive.recall({ locator })).toMatchObject({ status: "superseded" });
});
