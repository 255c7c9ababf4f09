import { Either } from "effect";
import { expect, it } from "vitest";
import { parseTime } from "../../cli/times.js";

const NOW = Date.parse("2026-07-10T03:00:00Z");
const parsed = (typed: string) =>
  Either.match(parseTime("after", typed, NOW, "America/Los_Angeles"), {
    onLeft: ({ message }) => message,
    onRight: (time) => new Date(time).toISOString(),
  });

it.each([
  ["2026-03-02", "2026-03-02T00:00:00"],
  ["2026-07-02 14:30", "2026-07-02T14:30:00"],
  ["2026-07-02T14:30:05.5", "2026-07-02T14:30:05.500"],
  ["2026-07-02T14:30Z", "2026-07-02T14:30:00"],
  ["2026-07-02 14:30 UTC", "2026-07-02T14:30:00"],
  ["2026-07-02T14:30+02:00", "2026-07-02T12:30:00"],
  ["2027", "2027-01-01T00:00:00"],
  ["2026-12", "2026-12-01T00:00:00"],
  ["20261231", "2026-12-31T00:00:00"],
  ["1772418600000", "2026-03-02T02:30:00"],
  ["3d", "2026-07-07T03:00:00"],
  ["2 hours ago", "2026-07-10T01:00:00"],
  ["Yesterday", "2026-07-08T07:00:00"],
  ["1772418600", "looks like Unix seconds"],
  ["2026-02-30", "expected ISO 8601"],
  ["2026-07-02 14:30 JST", "JST is not the zone in use"],
  ["yesterday or so", "expected ISO 8601"],
])("reads %s as %s", (typed, expected) => {
  expect(parsed(typed)).toContain(expected);
});
