import { Effect } from "effect";
import { describe, expect, it } from "vitest";
import { openInProcess } from "../../../archive/handlers.js";
import { LIMITS } from "../../../schemas/archive/limits.js";
import { doc, exported, localArchive } from "../../support/archive.js";
import { tempFolder } from "../../support/files.js";

const nested = (depth) => (depth === 1 ? {} : { a: nested(depth - 1) });
const many = (count, item) => Array.from({ length: count }, () => item);

/** The field, the largest value that is admitted, the smallest that is not, and the reason. */
const EDGES = [
  ["text", "é".repeat(LIMITS.textBytes / 2), `${"é".repeat(LIMITS.textBytes / 2)}x`, "text-too-large"],
  [
    "metadata",
    { a: "x".repeat(LIMITS.metadataBytes - 8) },
    { a: "x".repeat(LIMITS.metadataBytes - 7) },
    "metadata-too-large",
  ],
  ["metadata", nested(64), nested(65), "too-deep"],
  ["sources", many(4096, "k"), many(4097, "k"), "too-many-sources"],
  ["annotations", many(4096, { start: 0, end: 1 }), many(4097, { start: 0, end: 1 }), "too-many-annotations"],
  ["annotations", [{ start: 0, end: 4 }], [{ start: 0, end: 5 }], "malformed"],
  ["id", "é".repeat(512), `${"é".repeat(512)}x`, "unsafe-key"],
  ["session", "a\nb", "a\0b", "unsafe-key"],
  ["project", "😀", "\ud83d", "unsafe-key"],
];

describe("admission", () => {
  it("takes a document at each limit, and refuses one past it with the whole call", async () => {
    const archive = await localArchive();
    const admitted = EDGES.map(([field, most], at) => doc(`d${at}`, "text", { [field]: most }));
    for (const [field, , tooMuch, reason] of EDGES) {
      await expect(archive.put([doc("fine", "text"), doc("bad", "text", { [field]: tooMuch })])).rejects.toMatchObject({
        _tag: "AdmissionError",
        field,
        reason,
      });
    }
    expect(await exported(archive)).toEqual([]);
    await archive.put(admitted);
    expect(await exported(archive)).toEqual(admitted);
  });

  it("checks again in the store, for a client that does not", async () => {
    await Effect.gen(function* () {
      const call = yield* openInProcess(tempFolder());
      const refusal = ({ text, ...fields }, bytes = Buffer.from(text)) =>
        Effect.flip(call("put", [{ fields, size: bytes.length }], bytes));
      for (const [field, , tooMuch, reason] of EDGES)
        expect(yield* refusal(doc("bad", "text", { [field]: tooMuch }))).toMatchObject({ field, reason });
      expect(yield* refusal(doc("bad", ""), Buffer.of(0xff))).toMatchObject({ field: "text", reason: "malformed" });
      expect((yield* call("status", null)).result.documents).toBe(0);
    }).pipe(Effect.scoped, Effect.runPromise);
  });

  it("refuses what JSON or UTF-8 would change", async () => {
    const archive = await localArchive();
    const cycle = {};
    cycle.self = cycle;
    for (const bad of [
      { text: "half \ud83d" },
      { metadata: { at: new Date(0) } },
      { metadata: { n: Number.NaN } },
      { metadata: cycle },
      { titel: "x" },
    ]) {
      await expect(archive.put([doc("bad", "text", bad)])).rejects.toMatchObject({
        _tag: "AdmissionError",
        field: Object.keys(bad)[0],
      });
    }
  });

  it("keeps odd metadata keys, and knows a retry whose keys come in another order", async () => {
    const archive = await localArchive();
    const metadata = JSON.parse('{"b": 1, "__proto__": {"x": "\\ud83d"}}');
    const receipts = await Promise.all(
      [metadata, JSON.parse('{"__proto__": {"x": "\\ud83d"}, "b": 1}')].map((one) =>
        archive.put([doc("a", "", { metadata: one })]),
      ),
    );
    expect(receipts.flat().map(({ status }) => status)).toEqual(["stored", "duplicate"]);
    expect(JSON.stringify((await exported(archive))[0].metadata)).toBe(JSON.stringify(metadata));
  });
});
