import { Either, FastCheck as fc, Schema } from "effect";
import { expect, it } from "vitest";
import { HintRequest } from "../../schemas/archive/hints.js";
import { ReplyEnvelope } from "../../schemas/archive/protocol.js";
import { ForgetRequest, SearchRequest } from "../../schemas/archive/requests.js";
import { Receipt, SearchResult } from "../../schemas/archive/results.js";
import { Document } from "../../schemas/document.js";
import { fastDecoder, REFUSED } from "../../schemas/fast-decoder.js";

const HIT = { locator: "l", documentId: "d", score: 1, snippet: "", project: "p", session: "s", kind: "k" };
const Rare = Schema.Struct({
  pair: Schema.Tuple(Schema.Number, Schema.optionalElement(Schema.String)),
  ends: Schema.Tuple([Schema.Number], Schema.String, Schema.Number),
  size: Schema.optionalWith(Schema.Number, { default: () => 3 }),
  renamed: Schema.optional(Schema.String).pipe(Schema.fromKey("old")),
  lenient: Schema.Number.annotations({ decodingFallback: () => Either.right(0) }),
  anything: Schema.Struct({}),
});

const EXAMPLES = [
  [SearchRequest, { query: "q", project: "p", before: "2025-01-01", kinds: ["a"], limit: 3, timeZone: "UTC" }],
  [SearchResult, { hits: [{ ...HIT, createdAt: 1, role: "user", agent: "a", start: 0, end: 1 }], behind: 0 }],
  [HintRequest, { message: "m", session: "s", project: "p", settings: { toolDays: "off", threshold: 0.5 } }],
  [ForgetRequest, { session: "s", dryRun: true }],
  [Schema.Array(Receipt), [{ status: "stored", version: 1, locator: "l" }, { status: "forgotten" }]],
  [ReplyEnvelope, { id: 1, result: null, error: { _tag: "InputError", reason: "r" } }],
  [
    Document,
    { id: "a", project: "p", session: "s", kind: "k", createdAt: 1, text: "", supersedes: ["b"], metadata: {} },
  ],
  [Rare, { pair: [1, "a"], ends: [1, "a", 2], size: 1, old: "o", lenient: 1, anything: 1 }],
];

const DROPPED = Symbol("dropped");
const VALUES = [
  DROPPED,
  undefined,
  null,
  "",
  "x",
  "forgotten",
  "2025-01-01",
  0,
  -1,
  1.5,
  Number.NaN,
  true,
  {},
  [],
  [null],
];

/** The path of every member at any depth, and of one more in each object or array. */
const pathsIn = (value) =>
  typeof value === "object" && value !== null
    ? [...Object.keys(value), Array.isArray(value) ? value.length : "other"].flatMap((key) => [
        [key],
        ...pathsIn(value[key]).map((path) => [key, ...path]),
      ])
    : [];

const edited = (example, edits) => {
  const copy = structuredClone(example);
  for (const [path, value] of edits) {
    const parent = path.slice(0, -1).reduce((outer, key) => outer?.[key], copy);
    if (typeof parent !== "object" || parent === null) continue;
    if (value === DROPPED) delete parent[path.at(-1)];
    else parent[path.at(-1)] = structuredClone(value);
  }
  return copy;
};

it.each([true, false])("accepts and refuses what Effect does, with the same result (strict: %s)", (strict) => {
  for (const [schema, example] of EXAMPLES) {
    const decode = Schema.decodeUnknownEither(schema, { onExcessProperty: strict ? "error" : "ignore" });
    const decodeFast = fastDecoder(schema, strict);
    const edit = fc.tuple(fc.constantFrom(...pathsIn(example)), fc.constantFrom(...VALUES));
    const inputs = fc
      .sample(fc.array(edit, { maxLength: 2 }), { seed: 5, numRuns: 250 })
      .map((edits) => edited(example, edits));
    const expected = inputs.map((input) => Either.getOrElse(decode(input), () => REFUSED));
    expect(inputs.map(decodeFast)).toStrictEqual(expected);
    expect(JSON.stringify(inputs.map(decodeFast))).toBe(JSON.stringify(expected));
    expect(new Set(expected.map((one) => one === REFUSED)).size).toBe(2);
  }
});
