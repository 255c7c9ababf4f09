import { describe, expect, it } from "vitest";
import { countTokens } from "../../../text/tokens.js";
import { doc, exported, localArchive } from "../../support/archive.js";
import { tempFolder } from "../../support/files.js";

const lines = (count) => Array.from({ length: count }, (_, at) => `line ${at}: née 😀 of the build\r\n`).join("");

describe("recall", () => {
  it("gives the window with its neighbours, or the whole, byte for byte and after a restart", async () => {
    const store = tempFolder();
    const text = `\ufeff\0${lines(3000)}the albatross failed\n${lines(3000)}`;
    const sources = ["z", { file: "a.jsonl", line: 2 }, "a"];
    const first = await localArchive(store);
    await first.put([doc("log", text, { sources, metadata: { tool: "make" } })]);
    const [hit] = (await first.search({ query: "albatross" })).hits;
    await first.close();

    const archive = await localArchive(store);
    const near = await archive.recall({ locator: hit.locator });
    expect(near).toMatchObject({
      status: "resolved",
      provenance: { documentId: "log", version: 1, sources, metadata: { tool: "make" } },
    });
    expect(near.text).toBe(Buffer.from(text).toString("utf8", near.provenance.start, near.provenance.end));
    expect(near.provenance.start).toBeLessThan(hit.start);
    expect(near.provenance.end).toBeGreaterThan(hit.end);
    expect(countTokens(near.text)).toBeGreaterThan(2300);
    expect(countTokens(near.text)).toBeLessThanOrEqual(2430);
    expect((await archive.recall({ locator: hit.locator, whole: true })).text).toBe(text);
  });

  it("refuses a locator with any character changed, and one of another store", async () => {
    const [archive, other] = [await localArchive(), await localArchive()];
    const [{ locator }] = await archive.put([doc("a", "text")]);
    await other.put([doc("a", "text")]);
    expect(locator).toMatch(/^[a-z0-9]{1,40}$/);
    const altered = [...locator].map(
      (character, at) => `${locator.slice(0, at)}${character === "1" ? "2" : "1"}${locator.slice(at + 1)}`,
    );
    for (const bad of [...altered, locator.slice(0, -1), `${locator}0`, ""]) {
      expect(await archive.recall({ locator: bad })).toEqual({ status: "invalid", text: null, provenance: null });
    }
    expect((await other.recall({ locator })).status).toBe("invalid");
  });

  it("never resolves to another version, and says what replaced it", async () => {
    const archive = await localArchive();
    const [old, current, expired] = await archive.put([
      doc("a", "port 80"),
      doc("a", "port 443"),
      doc("b", "gone", { expiresAt: 5 }),
    ]);
    expect(await archive.recall({ locator: old.locator })).toMatchObject({
      status: "superseded",
      text: null,
      provenance: { version: 1, supersededBy: { locator: current.locator } },
    });
    expect(await archive.recall({ locator: expired.locator })).toMatchObject({ status: "expired", text: null });
  });

  it("joins a text that came in parts, and finds words at its seams", async () => {
    const archive = await localArchive();
    const filler = (bytes) => "é filler ".repeat(bytes / 10);
    const text = `${filler(8 * 2 ** 20 - 8)}zzz pangolin ${filler(9_000_000)} aardvark`;
    await expect(archive.put([doc("big", text)])).rejects.toMatchObject({ reason: "text-too-large" });
    const [receipt] = await archive.put([doc("big", text)], { inParts: true });
    expect(await archive.put([doc("big", text)], { inParts: true })).toEqual([{ ...receipt, status: "duplicate" }]);
    for (const query of ["pangolin", "aardvark"])
      expect((await archive.search({ query, waitMs: 100_000 })).hits[0].snippet).toContain(query);
    expect((await archive.recall({ locator: receipt.locator })).text === text).toBe(true);
    expect((await exported(archive)).map((one) => one.text === text)).toEqual([true]);
  });
});
