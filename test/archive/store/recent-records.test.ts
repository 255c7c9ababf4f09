import { expect, it } from "vitest";
import { RecentRecords } from "../../../archive/store/recent-records.js";
import { doc, localArchive } from "../../support/archive.js";

const MIB = 1024 * 1024;
const value = Buffer.from("record");
const sequencesOf = (records) => records.map(({ sequence }) => sequence);

it("gives only an unbroken run, and counts a buffer that texts share once and whole", () => {
  const recent = new RecentRecords();
  const shared = Buffer.alloc(6 * MIB);
  for (const sequence of [1, 2, 3]) recent.add({ sequence, value, text: shared.subarray(0, 10) });
  recent.add({ sequence: 4, value, text: Buffer.alloc(6 * MIB).subarray(0, 10) });
  recent.add({ sequence: 5, value, text: undefined });
  expect(sequencesOf(recent.take(1, 2))).toEqual([2]);
  expect(sequencesOf(recent.take(2, 9))).toEqual([3]);
  expect([recent.take(3, 9), recent.first]).toEqual([[], 5]);
  expect(sequencesOf(recent.take(4, 9))).toEqual([5]);
});

it("gives the index that the stored records do, whatever the caller does with its objects afterwards", async () => {
  const archive = await localArchive();
  const metadata = { agent: "pi", paths: ["src/app.ts"] };
  await archive.put([
    doc("short", "a question?", { metadata, author: "Ada" }),
    doc("long", "many wörds\u00a0here ".repeat(5000)),
    doc("bulky", "details apart", { metadata: { ...metadata, bulk: "x".repeat(9000) } }),
  ]);
  metadata.agent = "other";
  const fromMemory = await archive.indexDigest();
  await archive.reindex();
  expect(await archive.indexDigest()).toBe(fromMemory);
});
