import { Either } from "effect";
import { describe, expect, it } from "vitest";
import { Document } from "../../schemas/document.js";
import { inputDecoder } from "../../schemas/input-error.js";

const decode = (fields) =>
  inputDecoder(Document, { strict: true })(
    { id: "a", project: "p", session: "s", kind: "message", createdAt: 1, text: "t", ...fields },
    { path: "f.jsonl", line: 3 },
  );

describe("Document", () => {
  it.each([
    ["2025-01-31T09:30:00Z", Date.UTC(2025, 0, 31, 9, 30)],
    ["2025-01-31 09:30:00.123456", Date.UTC(2025, 0, 31, 9, 30, 0, 123)],
    ["2025-01-31T09:30+02", Date.UTC(2025, 0, 31, 7, 30)],
    ["2025-01-31T09:30:00-0130", Date.UTC(2025, 0, 31, 11)],
    ["2025-01-31", Date.UTC(2025, 0, 31)],
    ["1738315800000", 1738315800000],
  ])("reads the time %s", (createdAt, millis) => {
    expect(Either.getOrThrow(decode({ createdAt })).createdAt).toBe(millis);
  });

  it.each(["01/02/2025", "2025-02-30", "2025-13-01", "2025-01-31T25:00", "", 1.5, 1e20, true])(
    "refuses the time %j",
    (createdAt) => {
      expect(decode({ createdAt }).left.message).toMatch(/^f.jsonl, line 3, field "createdAt": expected ISO 8601/);
    },
  );

  it("takes null for an absent field, and names an unknown one", () => {
    expect(Either.getOrThrow(decode({ role: null }))).not.toHaveProperty("role");
    expect(decode({ expiresat: 1 }).left.field).toBe("expiresat");
    expect(decode({ sources: ["a", 1] }).left.field).toBe("sources[1]");
  });
});
