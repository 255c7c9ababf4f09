import { FastCheck as fc } from "effect";
import { describe, expect, it } from "vitest";
import { convert } from "../../../archive/migration/convert.js";
import { admissionProblem } from "../../../schemas/archive/admission.js";

const bytes = (text: string) => Buffer.from(text);
const row = (rest = {}) => ({
  ...{ order: 1, id: bytes("a"), session_id: bytes("s"), project: bytes("p"), kind: bytes("turn") },
  ...{ created_at: bytes("5"), text: bytes(""), metadata_json: bytes("{}"), messages: [], ...rest },
});
const message = (role: string, text: string) => ({
  ...{ message_index: 0, message_key: bytes("k"), role: bytes(role), created_at: bytes("5"), text: bytes(text) },
  ...{ question_score: 85, request_score: 10, correction_score: 0, answer_score: 0 },
});
const marked = ({ fields, text }) =>
  fields.annotations.map(({ start, end, role }) => [role, text.toString("utf8", start, end)]);

describe("a row as a document", () => {
  it("is admitted, and gives back every cell after a trip through JSON", () => {
    const cell = fc.oneof(
      fc.constant(null),
      fc.uint8Array({ maxLength: 6 }).map((array) => Buffer.from(array)),
      fc
        .oneof(fc.fullUnicodeString(), fc.json(), fc.integer().map(String), fc.constantFrom("-0", "2025-01-01", "1e3"))
        .map(bytes),
      fc.double({ noNaN: true }),
    );
    const score = fc.integer({ min: 0, max: 100 });
    const messages = fc.array(
      fc.record({
        ...{ message_index: fc.nat(), message_key: cell, role: cell, created_at: cell, text: cell },
        ...{ question_score: score, request_score: score, correction_score: score, answer_score: score },
      }),
      { maxLength: 3 },
    );
    const cells = {
      id: cell,
      session_id: cell,
      project: cell,
      kind: cell,
      created_at: cell,
      text: cell,
      metadata_json: cell,
    };
    const asBytes = (value) =>
      value === null
        ? null
        : value.base64
          ? Buffer.from(value.base64, "base64")
          : Buffer.isBuffer(value)
            ? value
            : bytes(String(value));
    const expectSame = (given, values, originals) => {
      for (const [column, value] of Object.entries({ ...values, ...originals }))
        expect(asBytes(value)).toEqual(asBytes(given[column]));
    };

    fc.assert(
      fc.property(fc.record({ order: fc.nat(), ...cells, messages }), (given) => {
        const { fields, text } = convert(given);
        expect(admissionProblem(fields, text.length)).toBeUndefined();
        const { id, session, kind, createdAt, metadata, annotations, legacy } = JSON.parse(JSON.stringify(fields));
        const values = {
          id,
          session_id: session,
          project: legacy.project,
          kind,
          created_at: createdAt,
          text: text.toString(),
        };
        expectSame(given, { ...values, metadata_json: JSON.stringify(metadata) }, legacy.originals);
        given.messages.forEach((one, at) => {
          const {
            key,
            role,
            createdAt,
            start,
            end,
            text: own = text.toString("utf8", start, end),
            legacy,
          } = annotations[at];
          expectSame(
            one,
            { message_key: key, role, created_at: createdAt, text: own, message_index: legacy.index },
            legacy.originals,
          );
          expect(legacy.scores).toEqual([
            one.question_score,
            one.request_score,
            one.correction_score,
            one.answer_score,
          ]);
        });
      }),
      { seed: 4, numRuns: 400 },
    );
  });

  const list = { sourceMessageKeys: ["a", "b"], sourceFirstKey: "a", sourceLastKey: "b", sourceMessageCount: 2 };
  it.each([
    ["turn", list, "available", ["a", "b"]],
    ["turn", { ...list, sourceMessageCount: 3 }, "incomplete", ["a", "b"]],
    ["turn", { ...list, sourceMessageKeys: ["a", "", "b"], sourceMessageCount: 3 }, "incomplete", ["a", "", "b"]],
    ["turn", { ...list, sourceMessageKey: "c" }, "incomplete", ["a", "b"]],
    ["turn", { startKey: "a", messageCount: 2 }, "legacy-unavailable", undefined],
    ["tool-result", { sourceMessageKey: "c" }, "available", ["c"]],
    ["manual", {}, "unavailable", undefined],
    ["turn", [1], "metadata-invalid", undefined],
  ])("rates the provenance of a %s with %j as %s", (kind, metadata, provenance, sources) => {
    const { fields } = convert(row({ kind: bytes(kind), metadata_json: bytes(JSON.stringify(metadata)) }));
    expect([fields.legacy?.provenance, fields.sources]).toEqual([provenance, sources]);
  });

  it("marks a message where it was said, not where a tool printed the same", () => {
    const text = bytes("[user] é?\n\n[toolResult:bash] ok\n\n[assistant] ok");
    const { fields } = convert(
      row({ text, messages: [message("user", "é?"), message("toolResult", ""), message("assistant", "ok")] }),
    );
    expect(fields.annotations?.[0]).toMatchObject({ start: 7, end: 10, relations: ["question"] });
    expect(fields.annotations?.[2]).toMatchObject({ start: text.length - 2, end: text.length });
  });

  it("cuts a turn without message rows at its headers", () => {
    const text = bytes("[user] Où?\n\n[assistant] Wait.\n\n[toolResult:bash] x?\n\n[assistant] Là.");
    expect(marked(convert(row({ text })))).toEqual([
      ["user", "Où?"],
      ["assistant", "Wait."],
      ["assistant", "Là."],
    ]);
  });
});
