import { Either, FastCheck } from "effect";
import { expect, it } from "vitest";
import { replyReader } from "../../../backends/command/channel.js";

const read = (...blocks) => {
  const reader = replyReader(7);
  return Either.merge(blocks.reduce((outcome, block) => outcome ?? reader(Buffer.from(block)), undefined));
};

it("reads a reply however it is cut into blocks, with blank lines, a byte order mark and CRLF", () => {
  const bytes = Buffer.from('\r\n \n\uFEFF{"id":7,"error":null,"result":"é😀\u2028"}\r\n\r\n');
  const property = FastCheck.property(FastCheck.array(FastCheck.nat(bytes.length)), (cuts) => {
    const bounds = [0, ...cuts.toSorted((a, b) => a - b)];
    expect(read(...bounds.map((from, at) => bytes.subarray(from, bounds[at + 1])))).toEqual({ result: "é😀\u2028" });
  });
  FastCheck.assert(property, { seed: 1 });
});

it.each([
  ['{"id":6,"result":1}\n', "an id other than the request's, 7"],
  ['{"id":7,"hits":[]}\n', 'neither "result" nor "error"'],
  ['{"level":"info"}\n', "no reply"],
  ['{\n"id":7}\n', "one JSON object a line"],
  ['{"id":7,"result":1}\ndone\n', "done"],
  ['{"id": 7, "result": {"score": NaN}}\n', "NaN or Infinity"],
  [[0xff, 0x0a], "not UTF-8"],
])("refuses %j", (line, reason) => expect(read(line)).toContain(reason));
