import { Effect, FastCheck as fc } from "effect";
import { describe, expect, it } from "vitest";
import { archiveOver } from "../../../api/archive.js";
import { handle } from "../../../archive/handlers.js";
import { Catalog } from "../../../archive/index/catalog.js";
import { findTerms, loadPostings } from "../../../archive/index/lookup.js";
import { startAt } from "../../../archive/index/segment.js";
import { termId } from "../../../archive/index/term-ids.js";
import * as Parts from "../../../archive/parts.js";
import { placeOf, scopeView } from "../../../archive/search/scope.js";
import { topWindows } from "../../../archive/search/top-k.js";
import { B, idf, K1 } from "../../../archive/search/weights.js";
import { Liveness } from "../../../archive/store/liveness.js";
import { windowsOf } from "../../../text/windows.js";
import { RAW_WORD, termsOf, wordTerms } from "../../../text/words.js";
import { doc } from "../../support/archive.js";
import { tempFolder } from "../../support/files.js";

const WORDS = [
  "the",
  "cache",
  "error",
  "parseConfig",
  "retry_limit",
  "src/app.ts",
  "缓存失效",
  "naïve",
  "built",
].concat(
  Array.from({ length: 300 }, (_, at) => `w${(at * 7919).toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit])}`),
);
/** Skewed, so that some lists span many blocks and others have one posting. */
const wordAt = (draw) => WORDS[Math.floor(WORDS.length ** (draw / 1000)) - 1];
const DRAWS = fc.sample(fc.noBias(fc.nat(999)), { seed: 1, numRuns: 50_000 });

const known = new Map();
const analysed = (word) => known.get(word) ?? known.set(word, wordTerms(word)).get(word);

/** Every window's terms, counted by the slow and obvious way. */
const naiveWindows = (documents) =>
  documents.flatMap(({ project, createdAt, text, sequence }) => {
    const bytes = Buffer.from(text);
    return windowsOf(bytes).map(({ start, end }) => {
      const words = bytes.toString("utf8", start, end).match(RAW_WORD) ?? [];
      const counts = new Map();
      for (const term of words.flatMap((word) => analysed(word).terms)) counts.set(term, (counts.get(term) ?? 0) + 1);
      return {
        sequence,
        project,
        createdAt,
        start,
        counts,
        length: words.reduce((sum, word) => sum + analysed(word).length, 0),
      };
    });
  });

const naiveTop = (windows, terms, { project, before }, k) => {
  const average = windows.reduce((sum, { length }) => sum + length, 0) / windows.length;
  const idfs = terms.map((term) => {
    const holders = windows.filter(({ counts }) => counts.has(term)).length;
    return Math.log(1 + (windows.length - holders + 0.5) / (holders + 0.5));
  });
  const best = new Map();
  for (const window of windows) {
    if ((project && window.project !== project) || window.createdAt >= before) continue;
    const score = Math.fround(
      terms.reduce((sum, term, at) => {
        const count = window.counts.get(term) ?? 0;
        return sum + (idfs[at] * count * (K1 + 1)) / (count + K1 * (1 - B + (B * window.length) / average));
      }, 0),
    );
    if (score > (best.get(window.sequence)?.score ?? 0))
      best.set(window.sequence, { sequence: window.sequence, start: window.start, score });
  }
  return [...best.values()].sort((one, other) => other.score - one.score || other.sequence - one.sequence).slice(0, k);
};

const indexTop = (terms, { project, before }, k) =>
  Effect.gen(function* () {
    const view = (yield* Catalog).view();
    const lists = yield* loadPostings(
      view,
      yield* findTerms(
        view,
        terms.map((term) => termId("text", term)),
      ),
    );
    const clauses = lists.map((list) => ({ ...list, field: "text", weight: idf(view.windows, list.count) }));
    const scoped = scopeView(view, yield* Liveness, {
      projects: project && [project],
      kinds: undefined,
      before,
      now: 0,
    });
    return topWindows(scoped, clauses, k).map(({ address, score }) => {
      const { sequence, columns, window } = placeOf(view, address);
      return { sequence, start: startAt(columns, window), score };
    });
  });

const query = fc.record({
  words: fc.array(fc.nat(999).map(wordAt), { minLength: 1, maxLength: 7 }),
  project: fc.constantFrom(undefined, "p0", "p1"),
  before: fc.constantFrom(Number.POSITIVE_INFINITY, 500),
  k: fc.constantFrom(1, 3, 10, 60),
});

const scenario = fc.record({
  seed: fc.nat(),
  batches: fc.array(fc.constantFrom(1, 2, 30, 200), { minLength: 18, maxLength: 26 }),
  queries: fc.array(query, { minLength: 25, maxLength: 25 }),
});

describe("the segment index", () => {
  it("gives the top k of a naive BM25, across merges and after forgetting", async () => {
    const run = ({ seed, batches, queries }) =>
      Effect.gen(function* () {
        const context = yield* Effect.context();
        const archive = archiveOver((name, request, bytes) => Effect.provide(handle(name, request, bytes), context));
        let next = seed;
        const draw = () => DRAWS[next++ % DRAWS.length];
        let windows = [];
        let sequence = 0;

        const agree = Effect.gen(function* () {
          for (const { words, k, ...scope } of queries) {
            const terms = [...new Set(termsOf(words.join(" ")))];
            expect(yield* indexTop(terms, scope, k)).toEqual(naiveTop(windows, terms, scope, k));
          }
        });

        for (const [round, size] of batches.entries()) {
          const batch = Array.from({ length: size }, (_, at) => {
            const text = Array.from({ length: draw() < 8 ? 1500 : draw() % 25 }, () => wordAt(draw())).join(" ");
            return doc(`${round}.${at}`, text, { project: `p${draw() % 3}`, createdAt: draw() });
          });
          yield* archive.put(batch);
          yield* archive.settle();
          windows.push(...naiveWindows(batch.map((one) => ({ ...one, sequence: ++sequence }))));
          if (round === 5) yield* agree;
        }
        expect((yield* archive.status()).segments).toBeLessThan(batches.length - 6);
        yield* agree;

        yield* archive.forget({ project: "p1", before: 700 });
        yield* archive.compact();
        windows = windows.filter(({ project, createdAt }) => project !== "p1" || createdAt >= 700);
        yield* agree;

        const digest = yield* archive.indexDigest();
        yield* archive.reindex();
        expect(yield* archive.indexDigest()).toBe(digest);
        yield* archive.put([doc("one more", "cache")]);
        expect(yield* archive.indexDigest()).not.toBe(digest);
      }).pipe(Effect.provide(Parts.layer(tempFolder())), Effect.runPromise);

    await fc.assert(fc.asyncProperty(scenario, run), { seed: 11, numRuns: 5, endOnFailure: true });
  });
});
