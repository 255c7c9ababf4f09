import { expect, it } from "vitest";
import { RESERVES, readReserve } from "../../corpus-gen/reserves.js";
import { TURN_WORDINGS } from "../../corpus-gen/suites/structural-history.js";
import { writtenExamples } from "../../scripts/relations/examples.js";
import { relationsOf, withdrawalIn } from "../../text/relations.js";

const reserves = RESERVES.filter(({ isFitted }) => isFitted).map(({ name }) => readReserve(name).turns);
const wordings = TURN_WORDINGS.filter(({ speaker }) => !speaker.startsWith("tool")).map((kind) => ({
  ...kind,
  texts: [...kind.templates, ...reserves.flatMap((turns) => turns[kind.tag] ?? [])].map((template) =>
    template.replace(/<(\w+)>/g, (_, slot) => ({ noun: "basket", n: "12", line: "7" })[slot] ?? "src/some_name"),
  ),
}));

it.each(["", "It is fixed.", "Do you want me to open a pull request?"])(
  "takes every wording of the structural suites for what it is, and for nothing else, after %j",
  (before) => {
    const wrong = wordings.flatMap(({ speaker, is, mayBe = [], texts }) =>
      texts.flatMap((text) => {
        const found = relationsOf(speaker, text, before);
        const isRight = (!is || found.includes(is)) && found.every((one) => one === is || mayBe.includes(one));
        return isRight ? [] : [[text, found]];
      }),
    );
    expect(wrong).toEqual([]);
  },
);

it("still gets right the written examples that it was fitted on, so the model and its features agree", () => {
  const wrong = writtenExamples().filter(({ text, before, relations, mayBe }) => {
    const found = relationsOf("user", text, before);
    return (
      relations.some((one) => !found.includes(one)) || found.some((one) => ![...relations, ...mayBe].includes(one))
    );
  });
  expect(wrong).toEqual([]);
});

it("reads a reply by the turn before it", () => {
  const choice = "We can (1) vendor the font or (2) load it from a CDN. Which do you prefer?";
  for (const reply of ["2", "the CDN", "ok, the second one", "let's do 1"])
    expect(relationsOf("user", reply, choice), reply).toContain("decision");
  expect(relationsOf("user", "the CDN", "The font is vendored now.")).not.toContain("decision");
  expect(relationsOf("user", "yes", "The font is missing. Want me to add it?")).toEqual(["request"]);
  expect(relationsOf("user", "I'm going for a swim", choice)).toEqual([]);
});

it.each([
  "error: lockfile is out of date. Please run the installer again.",
  "2026-01-02 03:04:05 ERROR that's wrong: expected 3\n2026-01-02 03:04:06 INFO Did you mean 4?",
  "$ make\nmake: *** No rule to make target 'all'.  Stop.",
  "The `resize` function divides by `height` without checking for zero, which is incorrect for empty images and raises an exception in `thumbnails.py`. Consider returning early, and add a test for that case.",
])("takes what was pasted for no request or correction: %j", (text) => {
  expect(relationsOf("user", text, "Done.")).toEqual([]);
  expect(relationsOf("user", `Can you fix this?\n\n${text}`, "Done.")).toContain("request");
});

it.each([
  ["Scratch that.", true],
  ["actually, never mind", true],
  ["Hmm, I changed my mind.", true],
  ["Forget what I said about Mongo.", false],
  ["Please undo that decision.", false],
  ["Don't forget the tests.", undefined],
  ["Never mind the noise.", undefined],
  ["Ignore that warning.", undefined],
  ["Revert the last commit.", undefined],
  ["Should we scratch that?", undefined],
])("knows whether %j takes back the last exchange, an earlier one or none", (text, isOfLastExchange) => {
  expect(withdrawalIn(text)?.isOfLastExchange).toBe(isOfLastExchange);
});

it("gives tools and systems no relation", () => {
  expect([relationsOf("tool", "Why?"), relationsOf("system", "Please fix it.")]).toEqual([[], []]);
});
