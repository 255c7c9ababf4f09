import { FastCheck as fc, Schema } from "effect";
import { expect, it } from "vitest";
import { Document } from "../../schemas/document.js";
import { isUsualDocument } from "../../schemas/usual-document.js";

const USUAL = { id: "a", project: "p", session: "s", kind: "message", createdAt: 1, text: "" };
const NAMES = [...Object.keys(Document.fields), "other"];
const VALUES = [
  undefined,
  null,
  "",
  "x",
  "2025-01-01",
  0,
  -1,
  1.5,
  9e15,
  Number.NaN,
  true,
  {},
  [],
  ["x", {}],
  [null],
  [[]],
];

it("recognises only documents that the schema gives back unchanged", () => {
  const decode = Schema.decodeUnknownSync(Document, { onExcessProperty: "error" });
  const edit = fc.tuple(fc.constantFrom(...NAMES), fc.constantFrom(...VALUES));
  const documents = fc
    .sample(fc.tuple(fc.array(edit, { maxLength: 2 }), fc.constantFrom(...NAMES)), { seed: 3, numRuns: 4000 })
    .map(([edits, dropped]) =>
      Object.fromEntries([...Object.entries(USUAL), ...edits].filter(([name]) => name !== dropped)),
    );
  const recognised = documents.filter(isUsualDocument);
  expect(new Set(recognised.flatMap(Object.keys)).size).toBe(11);
  for (const document of recognised) expect(decode(document)).toStrictEqual(document);
});
