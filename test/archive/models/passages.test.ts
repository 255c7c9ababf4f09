import { FastCheck as fc } from "effect";
import { expect, it } from "vitest";
import { bytesToEmbed, passagesOf } from "../../../archive/models/passages.js";

const note = { kind: "message", role: "user" };
const passages = (text, fields = note) => passagesOf(fields, Buffer.from(text).subarray(0, bytesToEmbed(fields)));
const SENTENCE = "This sentence is long enough that it cannot share a passage with another of its own length. ";

it("joins short sentences, keeps long ones apart, and names the author in each", () => {
  expect(
    passages(`Hi! How are you? ${SENTENCE}${SENTENCE}`, { ...note, author: "Ann" }).map(({ text }) => text),
  ).toEqual([`Ann: Hi! How are you? ${SENTENCE.trim()}`, `Ann: ${SENTENCE.trim()}`]);
});

it("takes all of a user's message, the opening of an assistant's, and nothing of a tool's or of mere marks", () => {
  const text = SENTENCE.repeat(20);
  expect(passages(text)).toHaveLength(20);
  expect(passages(text, { ...note, role: "assistant" })).toHaveLength(3);
  expect(passages(text, { kind: "tool-result" })).toEqual([]);
  expect(passages(" --- \n\n")).toEqual([]);
});

it("gives ranges in bytes that are short, in order, and cover every letter", () => {
  const piece = fc.constantFrom("word ", "Ünï", "終わり。", "😀", ". Next ", "\r\n", "x".repeat(300));
  const property = fc.property(fc.array(piece, { maxLength: 60, size: "max" }), (pieces) => {
    const bytes = Buffer.from(pieces.join(""));
    const found = passages(bytes.toString());
    for (const { start, end, text } of found) {
      expect(bytes.toString("utf8", start, end).trim()).toBe(text);
      expect(end - start).toBeLessThan(430);
    }
    const letters = (text) => text.replace(/\P{L}/gu, "");
    expect(letters(found.map(({ text }) => text).join(""))).toBe(letters(bytes.toString()));
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});
