import { FastCheck as fc } from "effect";
import { expect, it } from "vitest";
import { PostingsWriter } from "../../../archive/index/postings.js";
import { ColumnsWriter } from "../../../archive/index/segment.js";
import { termId } from "../../../archive/index/term-ids.js";
import { scopeView } from "../../../archive/search/scope.js";
import { countWithAll, topWindows, windowsWithAll } from "../../../archive/search/top-k.js";
import { saturation } from "../../../archive/search/weights.js";
import { Random } from "../../../corpus-gen/random.js";

/** Segments of several stretches, with lists from half of all windows down to a handful. */
const random = new Random(1, "top-k");
const SIZES = [20_000, 300, 9000];
const DENSITIES = [0.5, 0.3, 0.1, 0.03, 0.01, 0.002, 0.0003];
const windows = [];
let sequence = 0;
let project = "p0";
const segments = SIZES.map((size) => {
  const writer = new ColumnsWriter(size);
  const own = Array.from({ length: size }, (_, window) => {
    if (random.chance(0.7)) sequence++;
    if (random.chance(0.01)) project = `p${random.below(4)}`;
    const length = 1 + random.below(random.pick([20, 900]));
    const group = writer.group([termId("label", project), 0, 0, 0, 0, 0]);
    writer.add({ time: 0, sequence: sequence + 1, start: 0, size: 0, flags: 0, length, group });
    const frequencies = DENSITIES.map((density) => (random.chance(density) ? 1 + random.below(1 + length / 30) : 0));
    return { address: windows.length + window, window, sequence, project, length, frequencies };
  });
  windows.push(...own);
  return { columns: writer.take(), own };
});
const bases = segments.map(({ own }) => own[0].address);
const terms = DENSITIES.map((_, term) => ({
  term,
  count: windows.filter(({ frequencies }) => frequencies[term] > 0).length,
  lists: segments.map(({ columns, own }) => {
    const writer = new PostingsWriter(columns.length);
    for (const { window, frequencies } of own) if (frequencies[term] > 0) writer.add(window, frequencies[term]);
    return writer.count > 0 ? writer.take() : undefined;
  }),
}));

const search = fc.record({
  clauses: fc.uniqueArray(
    fc.record({
      at: fc.nat(terms.length - 1),
      weight: fc.integer({ min: 1, max: 9 }),
      field: fc.constantFrom("text", "text", "author"),
    }),
    { minLength: 1, selector: ({ at }) => at },
  ),
  project: fc.constantFrom(undefined, "p1"),
  averageLength: fc.constantFrom(15, 200, 700),
  k: fc.constantFrom(1, 10, 200),
});

const scopedTo = (project, averageLength) =>
  scopeView({ segments, bases, averageLength }, { isLive: () => true }, { projects: project && [project], now: 0 });
const best = (scored, k) =>
  scored.sort((one, other) => other.score - one.score || other.address - one.address).slice(0, k);

it("gives the top k that scoring every window gives", () => {
  fc.assert(
    fc.property(search, ({ clauses, project, averageLength, k }) => {
      const byDocument = new Map();
      for (const { address, sequence, length, frequencies, project: own } of windows) {
        if (project && own !== project) continue;
        let sum = 0;
        for (const { at, weight, field } of clauses)
          if (frequencies[at] > 0)
            sum += weight * (field === "text" ? saturation(frequencies[at], length / averageLength) : 1);
        const score = Math.fround(sum);
        if (score > (byDocument.get(sequence)?.score ?? 0)) byDocument.set(sequence, { address, score });
      }
      const scored = clauses.map((clause) => ({ ...terms[clause.at], ...clause }));
      expect(topWindows(scopedTo(project, averageLength), scored, k)).toEqual(best([...byDocument.values()], k));
    }),
    { seed: 2, numRuns: 60 },
  );
});

it("gives and counts the windows that hold every term", () => {
  fc.assert(
    fc.property(search, ({ clauses, project, averageLength, k }) => {
      const asked = clauses.slice(0, 3).map(({ at }) => terms[at]);
      const holders = windows
        .filter((one) => (!project || one.project === project) && asked.every(({ term }) => one.frequencies[term] > 0))
        .map(({ address, length, frequencies }) => ({
          address,
          score: Math.fround(
            asked.reduce((sum, { term }) => sum + saturation(frequencies[term], length / averageLength), 0),
          ),
        }));
      const scoped = scopedTo(project, averageLength);
      expect(countWithAll(scoped, asked, k)).toBe(Math.min(k, holders.length));
      expect(windowsWithAll(scoped, asked, k)).toEqual(best(holders, k));
    }),
    { seed: 2, numRuns: 60 },
  );
});
