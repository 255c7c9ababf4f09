import { join } from "node:path";
import Database from "better-sqlite3";
import { Effect, Stream } from "effect";
import { expect, it } from "vitest";
import { openArchive } from "../../../api/archive.js";
import { generateCorpus } from "../../../corpus-gen/corpus.js";
import { sampleReclaim } from "../../../stages/perf/disk.js";
import {
  exactProbes,
  innerWindows,
  messageProbes,
  timeHint,
  timeRecall,
  timeSearch,
  wordProbes,
} from "../../../stages/perf/reads.js";
import { Payloads } from "../../../stages/perf/sampling.js";
import { archiveArm, compareWrites, ROUNDS, sqliteArm } from "../../../stages/perf/writes.js";
import { tempFolder } from "../../support/files.js";

const documents = [...generateCorpus({ windows: 600, seed: 1 })];
const withArchive = (work, store = tempFolder()) =>
  Effect.runPromise(
    Effect.scoped(Effect.flatMap(openArchive(store), (archive) => Effect.gen(() => work(archive, store)))),
  );
const verdicts = (samples) => [...new Set(samples.map(({ correct }) => correct))];

it("accepts the answers of a loaded store, and not those of an empty one or altered text", () =>
  withArchive(function* (archive) {
    const probes = [...exactProbes(documents, 8), ...wordProbes(documents, 8)];
    const searches = Effect.forEach(probes, (probe) => timeSearch(archive, probe));
    const looksBack = messageProbes(documents, 8).filter((probe) => probe.looksBack);
    const hints = Effect.forEach(looksBack, (probe) => timeHint(archive, probe));
    expect(verdicts([...(yield* searches), ...(yield* hints)])).toEqual([false]);
    yield* archive.put(documents);
    yield* archive.settle();
    expect(verdicts([...(yield* searches), ...(yield* hints)])).toEqual([true]);

    const windows = yield* innerWindows(archive, documents);
    const recalls = (from) => Effect.forEach(windows, (window) => timeRecall(from, window));
    const altered = {
      recall: (request) => Effect.map(archive.recall(request), (got) => ({ ...got, text: got.text.slice(1) })),
    };
    expect(verdicts(yield* recalls(archive))).toEqual([true]);
    expect(verdicts(yield* recalls(altered))).toEqual([false]);
  }));

it("writes the same new documents through eight clients of each arm, which alternate in going first", () =>
  withArchive(function* (archive) {
    const folder = tempFolder();
    const arms = [archiveArm("archive", archive), yield* sqliteArm(folder)];
    const samples = yield* compareWrites(arms, new Payloads(1), { suite: "append", clients: 8, writes: 2 });
    const writes = samples.filter(({ operation }) => operation === "append");
    expect(writes).toHaveLength(2 * ROUNDS * 16);
    expect(verdicts(samples)).toEqual([true]);
    expect([0, 1, 2].map((round) => writes.find((one) => one.round === round).backend)).toEqual([
      "archive",
      "sqlite",
      "archive",
    ]);

    const database = new Database(join(folder, "archive.db"), { readonly: true });
    const texts = database.prepare("SELECT text FROM documents").pluck().all();
    database.close();
    expect(new Set(texts).size).toBe((ROUNDS + 1) * 16);
    expect(new Set(Array.from(yield* Stream.runCollect(archive.export()), ({ text }) => text))).toEqual(new Set(texts));
  }));

it("forgets half the text, and notices when a kept document goes too", () =>
  withArchive(function* (archive, store) {
    const payloads = new Payloads(1);
    yield* archive.put(Array.from({ length: 8 }, (_, at) => ({ ...payloads.result(10_240), session: `s${at}` })));
    const [before, forgotten, kept, , freed] = yield* sampleReclaim(archive, store);
    expect([before.bytes, forgotten.bytes, freed.correct]).toEqual([81_920, 40_960, true]);
    expect([before.documents, forgotten.documents, kept.documents, kept.bytes]).toEqual([8, 4, 4, 40_960]);
    const greedy = { ...archive, forget: () => archive.forget({ kinds: ["tool-result"] }) };
    expect((yield* sampleReclaim(greedy, store)).at(-1).correct).toBe(false);
  }));
