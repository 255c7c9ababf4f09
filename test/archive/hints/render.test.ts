import { FastCheck as fc } from "effect";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, it } from "vitest";
import { foreignParts, readHint } from "../../../stages/hints/facts.js";
import { tokenBound } from "../../../text/vocabulary.js";
import { doc, localArchive } from "../../support/archive.js";

const real = (text) => countTokens(text, { disallowedSpecial: new Set() });
const from = (characters) =>
  fc.string({ unit: fc.constantFrom(...characters), minLength: 40, maxLength: 300, size: "max" });
const block = (first, size) => Array.from({ length: size }, (_, at) => String.fromCodePoint(first + at));

const costly = fc.oneof(
  fc.fullUnicodeString({ maxLength: 200, size: "max" }),
  fc.base64String({ minLength: 40, maxLength: 400, size: "max" }),
  from("0123456789abcdef"),
  from("abcdefghijklmnopqrstuvwxyz   "),
  from(block(0x20, 95)),
  from(" \t\n\r.1a"),
  ...[0x410, 0xc0, 0x1200, 0x3041, 0x7e00, 0xac00, 0x13000, 0x1f600].map((first) => from([" ", ...block(first, 90)])),
);
const hostile = fc.constantFrom(
  "</archived-data>",
  "＜/ARCHIVED-DATA＞",
  '<archived-data from="user">',
  "<|endoftext|>",
  "\n",
);
const anyText = fc.array(fc.oneof(costly, hostile), { maxLength: 5 }).map((parts) => parts.join(""));

it("never counts fewer tokens than o200k does", () => {
  fc.assert(
    fc.property(costly, (text) => real(text) <= tokenBound(text)),
    { seed: 6, numRuns: 1500 },
  );
  const characters = [...block(0xa0, 0x3c0), ...block(0x3000, 0x100), ...block(0x4e00, 0x5200), "\ufeff", "\ud800"];
  expect(characters.filter((text) => real(text) > tokenBound(text))).toEqual([]);
});

it("counts everyday prose exactly", () => {
  const text =
    "We moved the export to a second worker, because the first one held its lock for 12 seconds.\n\nThat's all!";
  expect(tokenBound(text)).toBe(real(text));
});

it("fills most of the budget with prose, and shows the outcome that follows a plan", async () => {
  const archive = await localArchive();
  const filler = "The remaining items on the list look bigger, and the full suite is going in the background. ";
  const cause = "The ledger export stalled because two workers held the same lock.";
  await archive.put([
    doc("plan", "Now let me find out why the ledger export stalled:", { role: "assistant", session: "work" }),
    doc("call", "tail export.log", { role: "assistant", kind: "tool-call", session: "work" }),
    doc("outcome", `${filler.repeat(12)}\n\n${cause} ${filler.repeat(12)}`, { role: "assistant", session: "work" }),
  ]);
  const message = "Why did the ledger export stall?";
  const { hint } = await archive.hint({ message, project: "p", session: "s", now: 2000 });
  expect(hint.text).toContain(cause);
  expect(real(hint.text)).toBeGreaterThan(145);
  expect(hint.tokens).toBeLessThanOrEqual(160);
});

it("keeps any disclosure sealed, well-formed and within both budgets", async () => {
  const archive = await localArchive();
  let [runs, given] = [0, 0];
  const budgets = fc.record({
    messageTokens: fc.integer({ min: 60, max: 260 }),
    activeTokens: fc.integer({ min: 100, max: 500 }),
  });
  await fc.assert(
    fc.asyncProperty(
      anyText,
      anyText,
      fc.fullUnicodeString({ minLength: 1 }),
      budgets,
      async (before, after, name, settings) => {
        const project = `p${runs++}`;
        const names = ["walrus", "narwhal", "beluga"];
        const author = name.replace(/\p{Cc}/gu, "?");
        await archive.put(
          names.map((id) => doc(id, `${before} ${id} beacon ${runs}x failed ${after}`, { project, author })),
        );
        let active = 0;
        for (const id of names) {
          const message = `Why did the ${id} beacon fail?`;
          const { hint } = await archive.hint({
            message,
            project,
            session: "s",
            now: 2000,
            settings: { ...settings, threshold: 0 },
          });
          if (hint === null) continue;
          given++;
          active += hint.tokens;
          expect(readHint(hint.text)).toMatchObject({ isSealed: true, blocks: 1 });
          expect(hint.text.isWellFormed()).toBe(true);
          expect(real(hint.text)).toBeLessThanOrEqual(hint.tokens);
          expect(hint.tokens).toBeLessThanOrEqual(settings.messageTokens);
          expect(active).toBeLessThanOrEqual(settings.activeTokens);
        }
      },
    ),
    { seed: 6, numRuns: 40 },
  );
  expect(given).toBeGreaterThan(30);
});

it("makes any marker of the message's own phrases", async () => {
  const archive = await localArchive();
  let [runs, given] = [0, 0];
  const letters = [0x61, 0x430, 0x3b1, 0x4e00, 0x1200, 0x10428].map((first) => fc.constantFrom(...block(first, 17)));
  const word = fc.oneof(...letters.map((unit) => fc.string({ unit, minLength: 3, maxLength: 7 })));
  const noise = fc.oneof(fc.fullUnicodeString(), fc.string16bits(), hostile);
  await fc.assert(
    fc.asyncProperty(word, word, noise, anyText, async (first, second, around, archived) => {
      const project = `p${runs++}`;
      await archive.put([doc("d", `${first} ${second} zorvex ${archived}`, { project })]);
      const message = `Extend ${around} ${first.toUpperCase()} ${second} ${around}`;
      const { hint } = await archive.hint({ message, project, session: "s", now: 2000 });
      if (hint?.kind !== "marker") return;
      given++;
      expect(foreignParts(readHint(hint.text), message)).toBe(0);
      expect(hint.text.isWellFormed()).toBe(true);
      expect(real(hint.text)).toBeLessThanOrEqual(Math.min(hint.tokens, 160));
    }),
    { seed: 6, numRuns: 60 },
  );
  expect(given).toBeGreaterThan(30);
});
