/** Holds what the reclaim benchmark counted to the fixture that was loaded: freed disk means nothing of another store. */
import { Effect, Stream } from "effect";
import { frozenDataset } from "../datasets/frozen.js";
import type { Sample } from "../schemas/evaluation/tables.js";
import { sum } from "../scoring/statistics.js";
import type { Bed } from "../stages/bench/benchmark.js";
import type { StoredRun } from "./stored-run.js";

const UNITS = ["documents", "bytes"] as const;
type Amount = Readonly<Record<(typeof UNITS)[number], number>>;

/** Sessions are forgotten whole, so the share is only nearly a half. */
const HALF = { least: 0.45, most: 0.55 };

/** What was planted already superseded or expired. Only the structural suite has such documents. */
const plantedDead = (now: number): Effect.Effect<Amount, Error> =>
  Effect.gen(function* () {
    const { lines } = yield* frozenDataset("structural-history");
    const documents = [...(yield* Stream.runCollect(lines))].filter((line) => line.type === "document");
    const superseded = new Set(documents.map(({ supersedes }) => supersedes));
    const dead = documents.filter(({ id, expiresAt }) => superseded.has(id) || (expiresAt ?? now) < now);
    return { documents: dead.length, bytes: sum(dead.map(({ text }) => Buffer.byteLength(text))) };
  });

export const checkRetention = (
  { plan }: StoredRun,
  { corpus, archive, sqlite }: Bed,
  samples: ReadonlyArray<Sample>,
  flag: (message: string) => void,
): Effect.Effect<void, Error> =>
  Effect.map(plantedDead(plan.startedAt), (dead) => {
    const fixture = {
      documents: corpus.documents + sum(plan.frozenSuites.map(({ documents }) => documents)),
      bytes: sqlite.textBytes,
    };
    const loaded = { documents: archive.documents, bytes: archive.textBytes };
    const sampled = (name: string): Sample | undefined => samples.find(({ operation }) => operation === name);
    for (const unit of UNITS) {
      const [before, forgotten, kept] = ["text-before", "text-forgotten", "text-kept"].map(
        (name) => sampled(name)?.[unit],
      );
      const live = fixture[unit] - dead[unit];
      if (loaded[unit] !== fixture[unit])
        flag(`${loaded[unit]} ${unit} were loaded, and the fixture has ${fixture[unit]}`);
      if (before === undefined || forgotten === undefined || kept === undefined) {
        flag(`does not count the ${unit} that were there, forgotten and kept`);
        continue;
      }
      if (before !== live) flag(`the store had ${before} live ${unit}, and the fixture has ${live}`);
      if (forgotten + kept !== before)
        flag(`of ${before} ${unit}, ${forgotten} were forgotten and ${kept} were read back`);
      if (unit === "bytes" && !(forgotten >= HALF.least * before && forgotten <= HALF.most * before))
        flag(`${forgotten} of ${before} bytes were forgotten, which is not half`);
    }
  });
