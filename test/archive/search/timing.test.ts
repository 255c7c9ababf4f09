import { DateTime, FastCheck as fc } from "effect";
import { beforeAll, describe, expect, it } from "vitest";
import { parseQuery } from "../../../archive/search/query.js";
import { doc, idsOf, localArchive } from "../../support/archive.js";

// A Thursday in Berlin, where it is already the 12th.
const now = Date.parse("2026-03-11T23:30:00Z");
const zone = DateTime.zoneUnsafeMakeNamed("Europe/Berlin");
const read = (text, at = now) => parseQuery(text, { now: at, zone });
const local = (time) =>
  Math.abs(time) >= 8e15
    ? "…"
    : DateTime.toDate(DateTime.unsafeMakeZoned(time, { timeZone: zone }))
        .toJSON()
        .replace(/(T00:00)?:00.000Z/, "");

describe("a date in a query", () => {
  it.each([
    ["yesterday", "2026-03-11 2026-03-12"],
    ["today", "2026-03-12 2026-03-13"],
    ["yesterday morning", "2026-03-11T04:00 2026-03-11T12:00"],
    ["last night", "2026-03-11T18:00 2026-03-12T06:00"],
    ["the day before yesterday", "2026-03-10 2026-03-11"],
    ["last week", "2026-03-02 2026-03-09"],
    ["earlier this week", "2026-03-09 2026-03-16"],
    ["last weekend", "2026-03-07 2026-03-09"],
    ["Last Month", "2026-02-01 2026-03-01"],
    ["in the last week", "2026-03-05 2026-03-13"],
    ["over the past two months", "2026-01-12 2026-03-13"],
    ["last 3 days", "2026-03-09 2026-03-13"],
    ["on Tuesday", "2026-03-10 2026-03-11"],
    ["on fri", "2026-03-06 2026-03-07"],
    ["last Thursday", "2026-03-05 2026-03-06"],
    ["Tuesday last week", "2026-03-03 2026-03-04"],
    ["three days ago", "2026-03-09 2026-03-10"],
    ["a couple of days ago", "2026-03-09 2026-03-11"],
    ["2 weeks ago", "2026-02-23 2026-03-02"],
    ["a month ago", "2026-02-01 2026-03-01"],
    ["mid May", "2025-05-10 2025-05-23"],
    ["in mid-May", "2025-05-10 2025-05-23"],
    ["at the end of January", "2026-01-21 2026-02-01"],
    ["in the last week of May 2023", "2023-05-25 2023-06-01"],
    ["the night of feb 14", "2026-02-14T18:00 2026-02-15T06:00"],
    ["on 8 May, 2023", "2023-05-08 2023-05-09"],
    ["May 8th", "2025-05-08 2025-05-09"],
    ["on the 20th", "2026-02-20 2026-02-21"],
    ["2025-10-26", "2025-10-26 2025-10-27"],
    ["in 2024", "2024-01-01 2025-01-01"],
    ["since Monday", "2026-03-09 …"],
    ["before February", "… 2026-02-01"],
    ["between Jan 5 and Feb 2", "2026-01-05 2026-02-03"],
    ["from November to January", "2025-11-01 2026-02-01"],
  ])("%s is %s", (words, range) => {
    const [period] = read(`the deploy ${words}?`).periods;
    expect(`${local(period.after)} ${local(period.before)}`).toBe(range);
  });

  it.each([
    "we may paint",
    "step 2 may fail",
    "this may break",
    "buffer of 2048 bytes",
    "timeout after 2000 ms",
    "last_week column",
    "today() returns null",
    "logs/2024-03-01.txt",
    'error "expired yesterday"',
    "the Black Friday sale",
    "retry in 5 minutes",
    "on 2025-02-31",
  ])("is not in: %s", (text) => {
    expect(read(text).periods).toEqual([]);
  });

  it("is a range that ends after it begins, whatever the words and the moment", () => {
    const words =
      "last this past the a few 3 31 2024 may feb mon friday week day hour year ago before since mid of to and between night end";
    const text = fc.array(fc.constantFrom(...words.split(" ")), { maxLength: 7 }).map((all) => all.join(" "));
    fc.assert(
      fc.property(text, fc.integer({ min: 0, max: 4e12 }), (query, at) =>
        read(query, at).periods.every(({ after, before }) => after < before),
      ),
      { seed: 1, numRuns: 300 },
    );
  });
});

it.each([
  ["the last time we touched the pool", "last"],
  ["latest change to the pool", "last"],
  ["when did we first see it", "first"],
  ["first commit last week", "first"],
  ["the first error the last time it ran", "last"],
  ["from first to last", undefined],
  ["Traceback (most recent call last):", undefined],
  ["last_modified in image:latest", undefined],
])("%s asks for the order %s", (text, order) => {
  expect(read(text).order).toBe(order);
});

describe("a search that speaks of time", () => {
  const DAY = 86_400_000;
  let archive: Awaited<ReturnType<typeof localArchive>>;
  const search = (query, rest = {}) => archive.search({ query, now, timeZone: "Europe/Berlin", ...rest });
  beforeAll(async () => {
    archive = await localArchive();
    // Admitted out of order, and more than any source proposes.
    const ages = Array.from({ length: 500 }, (_, at) => (at * 77 + 250) % 500);
    await archive.put([
      ...ages.map((age) => doc(`${age}`, "the deploy failed", { createdAt: now - age * DAY, role: "user" })),
      doc("older", "then parseConfig threw on the empty file", { createdAt: now - 200.5 * DAY }),
      doc("middle", "parseConfig threw", { createdAt: now - 150.5 * DAY }),
      doc("newer", "and parseConfig threw for a missing key", { createdAt: now - 100.5 * DAY }),
      doc("content", "error: the licence expired yesterday", { createdAt: now - 90.5 * DAY }),
    ]);
  });

  it.each([
    ["deploy yesterday", "1"],
    ["why did the deploy fail on Monday", "3"],
    ["deploy 400 days ago", "400"],
    ["what did I do three days ago", "3"],
    ["licence expired yesterday", "content"],
    ["the last time the deploy failed", "0"],
    ["when did the deploy first fail", "499"],
    ["first deploy last week", "10"],
    ["the first time parseConfig threw", "older"],
    ["latest parseConfig", "newer"],
  ])("%s gives %s", async (query, id) => {
    expect(idsOf(await search(query))[0]).toBe(id);
  });

  it("counts days in the user's zone, and says how it read them", async () => {
    const result = await search("deploy on 10 March 2026", { timeZone: "America/New_York" });
    expect(idsOf(result)[0]).toBe("1");
    const [after, before] = ["10", "11"].map((day) => Date.parse(`2026-03-${day}T00:00-04:00`));
    expect(result.periods).toEqual([{ text: "10 March 2026", after, before }]);
  });

  it("gives both what happened then and the word itself, for a date alone", async () => {
    expect(idsOf(await search("yesterday"))).toEqual(["1", "content"]);
  });
});
