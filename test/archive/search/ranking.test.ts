import { Effect, Exit, Layer, Schema, Scope } from "effect";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { archiveOver } from "../../../api/archive.js";
import { handle } from "../../../archive/handlers.js";
import { timeAt } from "../../../archive/index/segment.js";
import * as Parts from "../../../archive/parts.js";
import { STEPS } from "../../../archive/search/ranking.js";
import { search } from "../../../archive/search/search.js";
import { measureEach } from "../../../archive/search/steps.js";
import { SearchResult } from "../../../schemas/archive/results.js";
import { doc, idsOf } from "../../support/archive.js";
import { tempFolder } from "../../support/files.js";

/** Each is one window, so its position here is its address. */
const DOCUMENTS = [
  doc("word", "the car would not start"),
  doc("synonym", "we sold the automobile", { createdAt: 3000 }),
  doc("both", "a car is an automobile, as everybody here knows", { createdAt: 2000 }),
  doc("other project", "their automobile", { project: "other" }),
  doc("expired", "an old automobile", { expiresAt: 5 }),
];

const scope = Effect.runSync(Scope.make());
let searchWith: (more: object) => Promise<{ hits }>;

beforeAll(async () => {
  const parts = await Effect.runPromise(Layer.buildWithScope(Parts.layer(tempFolder()), scope));
  const archive = archiveOver((name, request, bytes) => Effect.provide(handle(name, request, bytes), parts));
  await Effect.runPromise(archive.put(DOCUMENTS));
  const request = { query: "car", project: "p", explain: true, waitMs: 60_000 };
  // Decoded as a client does, which must keep the further parts of a score.
  searchWith = (more) =>
    search(request, { ...STEPS, ...more }).pipe(
      Effect.flatMap(Schema.decodeUnknown(SearchResult)),
      Effect.provide(parts),
      Effect.runPromise,
    );
});
afterAll(() => Effect.runPromise(Scope.close(scope, Exit.void)));

const sumOf = (parts) => Object.values(parts).reduce((sum, part) => sum + part);

describe("a further step of ranking", () => {
  it("is not needed to find the query's own word", async () => {
    expect(idsOf(await searchWith({})).toSorted()).toEqual(["both", "word"]);
  });

  it("may be a source, whose windows become hits if they are in scope", async () => {
    const synonyms = { name: "synonym", propose: () => Effect.succeed({ addresses: [1, 2, 3, 4], areHits: true }) };
    const { hits } = await searchWith({ sources: [...STEPS.sources, synonyms] });
    expect(idsOf({ hits }).toSorted()).toEqual(["both", "synonym", "word"]);
    expect(hits.at(-1)).toMatchObject({ snippet: "we sold the automobile", explain: { text: 0 } });
    for (const { score, explain } of hits) {
      expect(score).toBeGreaterThan(0);
      expect(sumOf(explain)).toBeCloseTo(score, 9);
    }
  });

  it("may be a feature, whose values count by their weights, and which lifts hits but makes none", async () => {
    const measure = (_, pool) =>
      measureEach(pool, (candidate) => ({ time: timeAt(candidate.columns, candidate.window), unweighed: 1 }));
    const more = { features: [{ name: "recency", measure }], weights: () => ({ recency: { time: 0.01 } }) };
    expect((await searchWith(more)).hits).toMatchObject([
      { documentId: "both", explain: { recency: 20 } },
      { documentId: "word", explain: { recency: 10 } },
    ]);
  });

  it("may be a reranker, which reads the text and never lowers a score", async () => {
    const measure = ({ texts }, shortlist) =>
      Effect.succeed(shortlist.map(({ address }) => ({ characters: texts.get(address).text.length })));
    const more = { rerankers: [{ name: "size", measure }], weights: () => ({ size: { characters: -1 } }) };
    expect((await searchWith(more)).hits).toMatchObject([
      { documentId: "word", explain: { size: DOCUMENTS[2].text.length - DOCUMENTS[0].text.length } },
      { documentId: "both", explain: { size: 0 } },
    ]);
  });

  it.each(["word", "both"])("may be a rule, whose grade puts %s first whatever the weights", async (id) => {
    const grade = (_, shortlist) => shortlist.map(({ address }) => Number(DOCUMENTS[address].id === id));
    expect(idsOf(await searchWith({ rules: [{ name: "chosen", grade }] }))[0]).toBe(id);
  });
});
