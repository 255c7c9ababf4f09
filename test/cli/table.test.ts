import { expect, it } from "vitest";
import { table } from "../../cli/table.js";

it("aligns text to the left and numbers to the right, by their width on screen", () => {
  const rows = [
    ["缓存", 1],
    ["abcde", "10.5"],
    [null, null],
  ];
  expect(table(["name", "n"], rows).split("\n")).toEqual([
    "name      n",
    "-----  ----",
    "缓存      1",
    "abcde  10.5",
    "",
  ]);
});

it("spells out whatever would steer the terminal", () => {
  expect(table([], [["\u001b[2Ja\nb\u009b\u202e"]])).toBe("\\u001b[2Ja\\nb\\u009b\\u202e");
});
