import { expect, it } from "vitest";
import { LANGUAGES } from "../../text/languages.js";

it("stems every stop word of every language", () => {
  for (const { stem, stopWords } of LANGUAGES)
    expect(stopWords.filter((word) => typeof stem(word) !== "string")).toEqual([]);
});

it("gives the Bulgarian forms whose letters change one stem", () => {
  const { stem } = LANGUAGES.find(({ name }) => name === "bulgarian");
  expect(["автентичен", "автентична", "ученици", "ученик"].map(stem)).toEqual([
    "автентичн",
    "автентичн",
    "ученик",
    "ученик",
  ]);
});
