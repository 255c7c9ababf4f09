// The reserves are checked for their structure only. No test may put them to a backend.
import { describe, expect, it } from "vitest";
import { FROZEN_HINTS, hintSuite } from "../../corpus-gen/hints/suite.js";
import { RESERVE_GENERATORS, RESERVES, readReserve } from "../../corpus-gen/reserves.js";
import { TURN_WORDINGS } from "../../corpus-gen/suites/structural-history.js";
import { GoldCheck } from "../../datasets/suite.js";
import { messagesOf } from "../../stages/harness/new-set.js";

const reserves = RESERVES.map(({ name }) => readReserve(name));
const repeated = (texts: string[]) => texts.filter((text, at) => texts.indexOf(text) !== at);

it("has reserves that share no message with each other or with the frozen suites", () => {
  const frozen = new Set(Object.values(FROZEN_HINTS).flatMap(({ wordings }) => messagesOf(wordings)));
  expect(repeated([...frozen, ...reserves.flatMap(({ hints }) => messagesOf(hints))])).toEqual([]);
  const turns = reserves.flatMap(({ turns }) => Object.values(turns).flat());
  expect(repeated([...TURN_WORDINGS.flatMap(({ templates }) => templates), ...turns])).toEqual([]);
});

describe.each(RESERVES)("$name", ({ name, seed }) => {
  const reserve = readReserve(name);

  it("has each hint's answer in its source and not in its message", () => {
    const { cases, documents } = hintSuite({ name, seed, wordings: reserve.hints });
    const needs = cases.filter(({ gold }) => gold);
    expect(needs.length).toBeGreaterThan(200);
    for (const { gold, message, project } of needs) {
      expect(documents.find((one) => one.id === gold.source && one.project === project).text).toContain(gold.answer);
      expect(message).not.toContain(gold.answer);
    }
    expect(cases.filter(({ message }) => /<\w+>/.test(message))).toEqual([]);
  });

  it.each(Object.keys(RESERVE_GENERATORS))("has gold for %s that exists, is in range and stands once", (suite) => {
    const lines = RESERVE_GENERATORS[suite](reserve, seed);
    const [documents, cases] = ["document", "case"].map((type) => lines.filter((line) => line.type === type));
    expect(cases.length).toBeGreaterThanOrEqual(70);
    expect(repeated(cases.map(({ id }) => id))).toEqual([]);
    const check = new GoldCheck();
    for (const document of documents) check.add(document);
    expect(cases.flatMap((one) => check.problem(one) ?? [])).toEqual([]);
    if (suite === "structural-history") return;
    const bytes = new Map(documents.map(({ id, text }) => [id, Buffer.from(text)]));
    const ambiguous = cases.filter(({ gold: [{ documentId, start, end }], project }) => {
      const evidence = bytes.get(documentId).toString("utf8", start, end);
      const holders = documents.filter((one) => one.project === project && one.text.includes(evidence));
      return holders.length !== 1 || holders[0].text.indexOf(evidence) !== holders[0].text.lastIndexOf(evidence);
    });
    expect(ambiguous.map(({ id }) => id)).toEqual([]);
  });
});

it("gives the fits no reserve that is still held out", () => {
  expect(RESERVES.filter(({ isFitted, isSpent }) => isFitted && !isSpent)).toEqual([]);
});
