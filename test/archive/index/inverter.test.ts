import { FastCheck as fc } from "effect";
import { expect, it } from "vitest";
import { Inverter } from "../../../archive/index/inverter.js";
import { anchorId, isJoint, isSpace, pairId, termId } from "../../../archive/index/term-ids.js";
import { signsOf, stemsOfLetters, WindowStems } from "../../../archive/index/window-stems.js";
import { LANGUAGES } from "../../../text/languages.js";
import { windowsOf } from "../../../text/windows.js";
import { RAW_WORD, wordTerms } from "../../../text/words.js";

const textId = (term) => termId("text", term);
const ROW = { time: 0, sequence: 1, start: 0, size: 0, group: 0, flags: 0 };
const stems = new WindowStems();

/** The kernel's plain twin: one window's frequencies by term and its length. It adds to the set of plain words. */
const plainScan = (text, isMessage, words) => {
  const frequencies = new Map();
  const occur = (id, isWord = false) => {
    frequencies.set(id, (frequencies.get(id) ?? 0) + 1);
    if (isWord) words.add(id);
  };
  const foreign = new Map();
  let [total, englishStopWords, before] = [0, 0, undefined];
  for (const { 0: raw, index } of text.matchAll(RAW_WORD)) {
    const { terms, length, head, tail } = wordTerms(raw);
    const isAscii = /^\w+$/.test(raw);
    for (const term of terms) {
      const isWhole = isAscii && length > 1 && term === tail;
      occur(textId(term), terms.length <= 6 && !isWhole && /^[a-zα-ωа-џґ]{2,24}$/.test(term));
    }
    if (!isAscii) for (const stem of stemsOfLetters(raw)) occur(textId(stem), true);
    total += length;
    if (signsOf(raw) < 0) englishStopWords++;
    if (signsOf(raw) > 0 && text[index + raw.length] === " ") foreign.set(raw, signsOf(raw));
    if (before?.tail !== undefined && head !== undefined) {
      const [gap, left, right] = [Buffer.from(text.slice(before.end, index)), textId(before.tail), textId(head)];
      if (isSpace(gap, 0, gap.length)) frequencies.set(pairId(left, right), 1);
      else if (isJoint(gap, 0, gap.length)) occur(anchorId(left, right));
    }
    before = { tail, end: index + raw.length };
  }
  const evidence = { words: total, englishStopWords, foreign: Int32Array.from(foreign.values()) };
  for (const id of stems.of(() => text, evidence, isMessage)) occur(id, true);
  return { frequencies, length: total };
};

const taken = (inverter) => {
  const terms = [];
  for (const term = inverter.takePostings(); term.next(); ) {
    const postings = [...term.postings.subarray(term.from, term.to)].map((value) => [value >>> 16, value & 0xffff]);
    terms.push([term.id, term.isWord, postings]);
  }
  return { terms, lengths: [...inverter.columns.take().length] };
};

const expectTwin = (inverter, texts, words = new Set()) => {
  const postings = new Map();
  const lengths = texts.map((text, window) => {
    const bytes = Buffer.from(text);
    inverter.addWindow(bytes, 0, bytes.length, [], ROW, window % 2 === 0);
    const { frequencies, length } = plainScan(text, window % 2 === 0, words);
    for (const [id, frequency] of frequencies) postings.set(id, [...(postings.get(id) ?? []), [window, frequency]]);
    return length;
  });
  const terms = [...postings].sort(([one], [other]) => one - other).map(([id, list]) => [id, words.has(id), list]);
  expect(JSON.stringify(taken(inverter))).toBe(JSON.stringify({ terms, lengths }));
};

const FRAGMENTS = [
  ..."a s e f x A S E X 0 7 _ __ IDs URLs HTTP Server parse Config running went Children defaced ABCDEF0 c0ffee".split(
    " ",
  ),
  ..."the The und der nicht ist que los é Straße й 漢字 😀 ﬁ … Ελλάδα incomprehensibilities".split(" "),
  ...[" ", " ", " ", " ", " ", "\n", "\t ", ".", "/", "::", "->", "://", "....", ", ", "(", "\0", "`", "{", "@", "["],
];
const text = fc.array(fc.constantFrom(...FRAGMENTS), { maxLength: 150, size: "max" }).map((parts) => parts.join(""));

it("gives the postings, lengths and plain words that a plain scan does, segment after segment", () => {
  const [inverter, words] = [new Inverter(), new Set()];
  for (const texts of fc.sample(fc.array(text, { maxLength: 12 }), { seed: 4, numRuns: 25 }))
    expectTwin(inverter, texts, words);
});

it("does so for the longest words, a full window and the stop words of every language", () => {
  const long = ["a".repeat(48), "b".repeat(49), "z".repeat(8192), "aB".repeat(4096), "_".repeat(64), "x ".repeat(4096)];
  const stopWords = LANGUAGES.map((language) => `${language.stopWords.slice(0, 12).join(" ")} gehenden`);
  expectTwin(new Inverter(), ["", ...long, ...stopWords]);
});

it("may take it that no stop word in ASCII has a digit", () => {
  const withDigits = LANGUAGES.flatMap(({ stopWords }) => stopWords.filter((word) => /^\w*\d\w*$/.test(word)));
  expect(withDigits.filter((word) => signsOf(word) !== 0)).toEqual([]);
});

it("reads words as before once its vocabulary has been cleared", () => {
  const inverter = new Inverter();
  for (let number = 1e6; inverter.fill < 0.7; ) {
    const bytes = Buffer.from(`parseConfig ${Array.from({ length: 900 }, () => number++).join(" ")}`);
    inverter.addWindow(bytes, 0, bytes.length, [], ROW, false);
  }
  for (const term = inverter.takePostings(); term.next(); );
  inverter.columns.take();
  expect(inverter.fill).toBeLessThan(0.1);
  expectTwin(inverter, ["1000001 parseConfig config.parse"]);
});

it("stays whole under more terms of other fields than it has room for", () => {
  const inverter = new Inverter();
  const extra = [...Array(10_000).fill(1e6), ...Array.from({ length: 400_000 }, (_, at) => 2e6 + at)];
  inverter.addWindow(Buffer.alloc(0), 0, 0, extra, ROW, false);
  const term = inverter.takePostings();
  expect([term.next(), term.id, term.postings[0]]).toEqual([true, 1e6, 8191]);
  let expected = 2e6;
  while (term.next() && term.id === expected) expected++;
  expect([term.next(), expected > 2.3e6]).toEqual([false, true]);
});

it("cuts the windows that the plain count of tokens does", () => {
  const { advance } = new Inverter();
  for (const piece of fc.sample(text, { seed: 6, numRuns: 30 })) {
    const bytes = Buffer.from(piece.repeat(40));
    expect(windowsOf(bytes, advance)).toEqual(windowsOf(bytes));
  }
});
