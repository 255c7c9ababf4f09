import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";
import { FastCheck, Schema } from "effect";
import { describe, expect, it } from "vitest";
import { CORPUS_END, DEFAULT_SEED, GENERATOR_VERSION, generateCorpus, SCALES } from "../../corpus-gen/corpus.js";
import { Document } from "../../schemas/document.js";
import { windowsOf } from "../../text/windows.js";

const DAY = 86_400_000;
const sum = (items, measure) => items.reduce((total, item) => total + measure(item), 0);
const windowsIn = (documents) => sum([...documents], ({ text }) => windowsOf(Buffer.from(text)).length);
const hashOf = (documents) =>
  createHash("sha256")
    .update(JSON.stringify([...documents]))
    .digest("hex");

describe("generateCorpus", () => {
  it("has exactly the windows asked for, at any count and seed", () => {
    const exact = FastCheck.property(FastCheck.nat(300), FastCheck.maxSafeInteger(), (windows, seed) => {
      expect(windowsIn(generateCorpus({ windows, seed }))).toBe(windows);
    });
    FastCheck.assert(exact, {
      seed: 1,
      numRuns: 25,
      examples: [
        [0, 0],
        [1, 0],
      ],
    });
  });

  it("stays exact where a 1 MiB result only just fits, or just does not", () => {
    for (const windows of [2300, 2380, 2420, 2460])
      expect(windowsIn(generateCorpus({ windows, seed: windows }))).toBe(windows);
  });

  it("gives other bytes for another seed, and the same on a second pass", () => {
    const corpora = [1, 2, -1, 2 ** 32 + 1].map((seed) => generateCorpus({ windows: 20, seed }));
    expect(new Set(corpora.map(hashOf)).size).toBe(corpora.length);
    expect(hashOf(corpora[0])).toBe(hashOf(corpora[0]));
  });

  it("is lazy", () => {
    const [first] = generateCorpus({ windows: 1e12, seed: 1 });
    expect(first.role).toBe("user");
  });

  it.each([
    [-1, 1],
    [1.5, 1],
    [Number.NaN, 1],
    [10, 0.5],
  ])("refuses %s windows with seed %s", (windows, seed) => {
    expect(() => generateCorpus({ windows, seed })).toThrow(RangeError);
  });
});

describe("the 10k corpus", () => {
  const documents = [...generateCorpus({ windows: SCALES["10k"], seed: DEFAULT_SEED })];
  const ofSize = (bytes) => documents.filter(({ text }) => Buffer.byteLength(text) === bytes);

  it("keeps its bytes as long as the generator keeps its version", () => {
    expect([GENERATOR_VERSION, hashOf(documents)]).toEqual([
      1,
      "b96f26a697f82548841f7cf81106ebdcf3c72273f080dd0ce38f99a5cf0932b6",
    ]);
  });

  it("has about 70% short texts, 20% of windows from 10 KiB results and 10% from 1 MiB ones", () => {
    const [medium, large] = [ofSize(10 * 1024), ofSize(1024 * 1024)];
    expect(windowsIn(documents)).toBe(10_000);
    expect(Math.abs(windowsIn(medium) - 2000)).toBeLessThan(50);
    expect(Math.abs(windowsIn(large) - 1000)).toBeLessThan(250);
    expect(documents.length - medium.length - large.length).toBe(10_000 - windowsIn([...medium, ...large]));
  });

  it("holds valid documents with distinct ids, in order within each session", () => {
    expect(Schema.decodeSync(Schema.Array(Document))(documents)).toEqual(documents);
    expect(new Set(documents.map(({ id }) => id)).size).toBe(documents.length);
    expect(documents.filter(({ text }) => text === "" || text.includes("\ufffd"))).toEqual([]);
    const backwards = documents.filter(
      ({ session, createdAt }, at) =>
        session === documents[at - 1]?.session && createdAt <= documents[at - 1].createdAt,
    );
    expect(backwards).toEqual([]);
  });

  it("has many projects, some cold for over half a year", () => {
    const ages = [...new Map(documents.map(({ project, createdAt }) => [project, CORPUS_END - createdAt])).values()];
    expect(ages.length).toBeGreaterThanOrEqual(15);
    expect(ages.filter((age) => age > 180 * DAY).length).toBeGreaterThanOrEqual(3);
    expect(Math.min(...ages)).toBeGreaterThan(0);
  });

  it("compresses within 15% of real transcripts, whose ratio is 2.69", () => {
    const ratio =
      sum(documents, ({ text }) => Buffer.byteLength(text)) / sum(documents, ({ text }) => gzipSync(text).length);
    expect(Math.abs(ratio / 2.69 - 1)).toBeLessThan(0.15);
  });
});
