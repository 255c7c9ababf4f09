import { expect, it } from "vitest";
import { countLines, unseenLines } from "../../../stages/compiler/facts.js";
import { hashText } from "../../../text/files.js";

const lines = Array.from({ length: 20 }, (_, at) => `line ${at + 1}\n`);
const origin = { root: "/r", commit: "c".repeat(40), lines: new Map([["a.ts", lines]]) };
const packetOf = (...ranges) => {
  const parts = ranges.map(([first, last]) => {
    const code = lines.slice(first - 1, last).join("");
    const fragment = {
      repository: "/r",
      commit: origin.commit,
      path: "a.ts",
      lines: [first, last],
      hash: hashText(code),
    };
    return { fragment, text: `a.ts:${first}-${last} #${fragment.hash} ${origin.commit}\n${code}` };
  });
  return { text: parts.map(({ text }) => text).join(""), fragments: parts.map(({ fragment }) => fragment) };
};
const changed = {
  "a.ts": [
    [8, 12],
    [3, 4],
    [10, 11],
  ],
  "b.ts": [[1, 2]],
};

it("counts a changed line once, and a range of any length at once", () => {
  expect([countLines(changed), countLines({ a: [[1, 1e12]] })]).toEqual([9, 1e12]);
});

it("sees a changed line only in a fragment whose code the text holds", () => {
  const packet = packetOf([4, 9], [9, 10]);
  expect(unseenLines(changed, packet, origin)).toBe(5);
  expect(unseenLines(changed, { ...packet, text: packet.text.replace("line 5", "") }, origin)).toBe(7);
  expect(unseenLines(changed, packetOf(), origin)).toBe(9);
});
