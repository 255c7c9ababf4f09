import { Effect, Either, Stream } from "effect";
import { describe, expect, it } from "vitest";
import { readLines } from "../../text/lines.js";
import { tempFile, tempFolder } from "../support/files.js";

const read = async (path, options = {}) => [...(await Effect.runPromise(Stream.runCollect(readLines(path, options))))];
const texts = (lines) => lines.map((line) => Either.merge(Either.mapLeft(line.text, (error) => error.reason)));

describe("readLines", () => {
  it("drops a byte order mark, carriage returns and blank lines, and keeps line numbers", async () => {
    const lines = await read(tempFile("a", "\ufeffone\r\n\r\n \t\ntwo\u2028three\nlast"));
    expect(texts(lines)).toEqual(["one", "two\u2028three", "last"]);
    expect(lines.map((line) => [line.number, line.terminated])).toEqual([
      [1, true],
      [4, true],
      [5, false],
    ]);
  });

  it("joins a line that spans blocks, and resumes after it", async () => {
    const long = "é".repeat(400_001);
    const path = tempFile("a", `x${long}\nnext\n`);
    const [first] = await read(path);
    expect(texts([first])).toEqual([`x${long}`]);
    expect(await read(path, { after: first })).toMatchObject([{ number: 2, end: 800_009 }]);
  });

  it("fails an oversized or undecodable line alone", async () => {
    const path = tempFile("a", Buffer.from("ok\n0123456789abc\n\xff\nend\n", "latin1"));
    expect(texts(await read(path, { maxLineBytes: 10 }))).toEqual([
      "ok",
      "has 13 bytes; the limit is 10",
      "is not UTF-8 text; save the file as UTF-8",
      "end",
    ]);
  });

  it("names a path that cannot be read", async () => {
    const folder = tempFolder();
    await expect(read(`${folder}/gone`)).rejects.toThrow(`${folder}/gone: no such file`);
    await expect(read(folder)).rejects.toThrow("is a folder");
  });
});
