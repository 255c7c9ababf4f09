import { FastCheck as fc } from "effect";
import { expect, it } from "vitest";
import { ByteWriter } from "../../../archive/index/bytes.js";
import { readablePostings } from "../../../archive/index/formats.js";
import { END, PostingsCursor, PostingsWriter } from "../../../archive/index/postings.js";

const gaps = (most, widest = 3000) =>
  fc.array(fc.oneof(fc.integer({ min: 1, max: 3 }), fc.integer({ min: 1, max: widest })), {
    minLength: 1,
    maxLength: most,
    size: "max",
  });
const ascending = (steps) => {
  let last = -1;
  return steps.map((gap) => {
    last += gap;
    return last;
  });
};

const LENGTHS = new Uint16Array(1 << 20).map((_, window) => 1 + ((window * 7919) % 900));
const lengthOf = (window) => LENGTHS[window] ?? 0;
/** Gaps and frequencies of every width, in lists that end before, at and after the end of a block. */
const lists = fc
  .tuple(
    fc.oneof(
      gaps(20),
      gaps(3000, 3),
      gaps(600),
      gaps(300, 200_000),
      fc.constantFrom(127, 128, 129, 256).map((count) => Array(count).fill(1)),
    ),
    fc.constantFrom(1, 2, 9, 400, 60_000),
  )
  .map(([steps, most]) => ascending(steps).map((window) => ({ window, frequency: 1 + ((window * 31) % most) })));

const encoded = (list) => {
  const writer = new PostingsWriter(LENGTHS);
  for (const { window, frequency } of list) writer.add(window, frequency);
  return writer.take();
};

const walked = (postings) => {
  const found = [];
  for (const cursor = new PostingsCursor(postings); cursor.next() !== END; )
    found.push({ window: cursor.window, frequency: cursor.frequency });
  return found;
};

/** The plain twin of the kernel's unpacking, written from the description of the format. */
const plainlyDecoded = ({ count, bytes }) => {
  const data = Buffer.from(bytes);
  const bitOf = (start, lane, bit) => (data.readUInt32LE(start + 16 * (bit >> 5) + 4 * lane) >>> (bit & 31)) & 1;
  const valueAt = (start, width, at) =>
    Array.from({ length: width }, (_, bit) => bitOf(start, at % 4, (at >> 2) * width + bit) << bit).reduce(
      (sum, part) => sum + part,
      1,
    );
  const blocks = Math.ceil(count / 128);
  let window = -1;
  return Array.from({ length: count }, (_, at) => {
    const block = at >> 7;
    const entry = data.length - 16 * (blocks - block);
    const [start, gapBits, frequencyBits] = [data.readUInt32LE(entry + 4), data[entry + 14], data[entry + 15]];
    const vectors = Math.ceil(Math.min(128, count - 128 * block) / 4);
    window += valueAt(start, gapBits, at % 128);
    return { window, frequency: valueAt(start + 16 * Math.ceil((vectors * gapBits) / 32), frequencyBits, at % 128) };
  });
};

it("reads back what it wrote, and so does a plain decoder", () => {
  fc.assert(
    fc.property(lists, (list) => {
      expect(walked(encoded(list))).toEqual(list);
      if (list.length >= 128) expect(plainlyDecoded(encoded(list))).toEqual(list);
    }),
    { seed: 7, numRuns: 40 },
  );
});

it("seeks to the same postings as a scan of the plain list, while other cursors take its slot", () => {
  const other = encoded(ascending(Array(200).fill(5)).map((window) => ({ window, frequency: 7 })));
  fc.assert(
    fc.property(lists, gaps(60), (list, jumps) => {
      const cursor = new PostingsCursor(encoded(list));
      for (const [step, jump] of jumps.entries()) {
        if (step % 20 === 3) for (let taken = 0; taken < 128; taken++) new PostingsCursor(other).next();
        const target = cursor.window + (step % 2 === 1 ? 1 : jump);
        const expected = list.find(({ window }) => window >= target);
        expect(step % 2 === 1 ? cursor.next() : cursor.seek(Math.min(target, END))).toBe(expected?.window ?? END);
        if (expected) expect(cursor.frequency).toBe(expected.frequency);
      }
    }),
    { seed: 7, numRuns: 100 },
  );
});

it("bounds the length per occurrence in any stretch, for any padding", () => {
  fc.assert(
    fc.property(lists, gaps(30), fc.nat(600), (list, steps, padding) => {
      const cursor = new PostingsCursor(encoded(list));
      const cuts = [0, ...ascending(steps).map((cut) => cut + 1)];
      for (const [at, end] of cuts.slice(1).entries()) {
        const inside = list.filter(({ window }) => window >= cuts[at] && window < end);
        const least = Math.min(...inside.map(({ window, frequency }) => (lengthOf(window) + padding) / frequency));
        expect(cursor.leastSpacing(cuts[at], end, padding)).toBeLessThanOrEqual(least + 1e-9);
      }
    }),
    { seed: 7, numRuns: 100 },
  );
});

it("renumbers a list as a merge does", () => {
  const numbers = new Int32Array(LENGTHS.length).map((_, window) => (window % 7 === 3 ? -1 : window + 5));
  fc.assert(
    fc.property(lists, (list) => {
      const writer = new PostingsWriter(LENGTHS);
      writer.addRenumbered(encoded(list), numbers);
      const kept = list.filter(({ window }) => numbers[window] >= 0);
      expect(walked(writer.take())).toEqual(kept.map((posting) => ({ ...posting, window: posting.window + 5 })));
    }),
    { seed: 7, numRuns: 30 },
  );
});

it("reads the lists of format 1", () => {
  const segment = { format: 1, columns: { length: new Uint16Array(0) } };
  fc.assert(
    fc.property(lists, (list) => {
      const writer = new ByteWriter();
      for (const [at, { window, frequency }] of list.entries()) {
        if (list.length > 16 && at % 128 === 0) for (const field of [70_000, 300, 9, 1]) writer.varint(field);
        writer.varint(2 * (window - (list[at - 1]?.window ?? 0)) + Number(frequency > 1));
        if (frequency > 1) writer.varint(frequency);
      }
      const bytes = writer.take();
      expect(walked(readablePostings(segment, { count: list.length, bytes, from: 0, to: bytes.length }))).toEqual(list);
    }),
    { seed: 7, numRuns: 30 },
  );
});

it("merges a list that opens with a block of no bytes, whatever list came before it", () => {
  const long = Array.from({ length: 400_000 }, (_, window) => ({ window, frequency: 1 + ((window * 31) % 60_000) }));
  const dense = Array.from({ length: 300 }, (_, window) => ({ window, frequency: window < 256 ? 1 : 2 }));
  const numbers = Int32Array.from(long, ({ window }) => window);
  const writer = new PostingsWriter(LENGTHS);
  writer.addRenumbered(encoded(long), numbers);
  writer.take();

  writer.addRenumbered(encoded(dense), numbers);
  expect(walked(writer.take())).toEqual(dense);
});

it("merges any lists one after another through one writer", () => {
  const numbers = Int32Array.from({ length: 1 << 20 }, (_, window) => window);
  const writer = new PostingsWriter(LENGTHS);
  fc.assert(
    fc.property(lists, (list) => {
      writer.addRenumbered(encoded(list), numbers);
      expect(walked(writer.take())).toEqual(list.filter(({ window }) => window < numbers.length));
    }),
    { seed: 11, numRuns: 60 },
  );
});
