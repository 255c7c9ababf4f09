import { Effect } from "effect";
import { beforeAll, expect, it } from "vitest";
import { Random, times } from "../../../corpus-gen/random.js";
import {
  DAMAGES,
  damageChecks,
  inflict,
  kindOf,
  makeTemplate,
  touchedBy,
  usedBytes,
} from "../../../stages/archive/damage.js";
import { AT_THE_END, promisedAt, type SentVersion } from "../../../stages/archive/history.js";
import { decide, notPassing } from "../../support/checks.js";
import { tempFolder } from "../../support/files.js";

let files: Array<{ kind: string; bytes: Buffer }>;
let versions: ReadonlyArray<SentVersion>;
beforeAll(async () => {
  const template = await Effect.runPromise(makeTemplate(tempFolder(), "killed", 0));
  versions = template.versions;
  files = [...template.image].flatMap(([path, bytes]) => (bytes ? [{ kind: kindOf(path, bytes), bytes }] : []));
});
const bytesOf = (kind: string) => files.find((file) => file.kind === kind).bytes;

it("has every kind of file in a template, with bytes in use", () => {
  const kinds = files.filter(({ bytes }) => usedBytes(bytes) > 0).map(({ kind }) => kind);
  const data = ["log", "JOURNAL", "record-table", "record-blob", "index-table", "index-blob", "import-note"];
  expect(kinds).toEqual(expect.arrayContaining([...data, "CURRENT", "MANIFEST", "WITNESS", "IDENTITY", "OPTIONS"]));
});

it.each(DAMAGES)("changes bytes that are in use when a file is %s, and none outside the span", (damage) => {
  const pristine = bytesOf("JOURNAL");
  for (const seed of times(20, (at) => at)) {
    const { bytes = Buffer.alloc(0), span } = inflict(damage, pristine, new Random(seed, "test"));
    const whole = Buffer.concat([bytes], pristine.length);
    expect(whole.equals(pristine)).toBe(false);
    pristine.copy(whole, span[0], ...span);
    expect(whole.equals(pristine)).toBe(true);
  }
});

it("finds every document in some file, and few in one block", () => {
  const touched = new Set(files.flatMap(({ kind, bytes }) => touchedBy([0, bytes.length], kind, bytes, versions)));
  expect(versions.filter((one) => promisedAt(one, AT_THE_END).present && !touched.has(one))).toEqual([]);
  expect(touchedBy([100, 101], "record-blob", bytesOf("record-blob"), versions)).toHaveLength(1);
  expect(touchedBy([0, 9999], "MANIFEST", bytesOf("MANIFEST"), versions)).toEqual([]);
});

it("names or mends each damage to a store that was stopped cleanly", async () => {
  const matrix = { trials: 6, templates: 1, endings: ["stopped"], cells: /(CURRENT|table)\/(flipped|deleted)/ };
  const { results, rows } = await decide(damageChecks(matrix), ["archive.damage-detected"]);
  expect(notPassing(rows)).toEqual([]);
  expect(rows).toMatchObject([{ cases: 6 }]);
  expect(results[0].metrics["named-damages"]).toBeGreaterThan(0);
});
