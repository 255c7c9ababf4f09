import { join } from "node:path";
import Database from "better-sqlite3";
import { Effect, Stream } from "effect";
import { expect, it, vi } from "vitest";
import { openArchive } from "../../../api/archive.js";
import { generateCorpus } from "../../../corpus-gen/corpus.js";
import { sampleReclaim } from "../../../stages/perf/disk.js";
import { asSearches, exactProbes, messageProbes, rootsIn, wordProbes } from "../../../stages/perf/queries.js";
import { Payloads } from "../../../stages/perf/sampling.js";
import {
  innerWindows,
  searchTurns,
  timeHint,
  timeRecall,
  timeSearch,
  timeTurns,
  workloadOf,
} from "../../../stages/perf/searches.js";
import { hasTantivy, openTantivy } from "../../../stages/perf/tantivy.js";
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
    const probes = [
      ...exactProbes(documents, 8),
      ...wordProbes(documents, 8),
      ...asSearches(messageProbes(documents, 4)),
    ];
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

it("takes any form of a word for an answer", () => {
  expect(rootsIn("Copy the tags, running homes of trumgunot")).toEqual(["Cop", "tag", "run", "home", "trumgu"]);
});

it("asks each arm the same queries in turn, half of them in a project, and keeps no sample of the warm-up", async () => {
  const workload = workloadOf(documents, { warmUp: 1, rounds: 2 });
  const asked = [];
  const turnsOf = (arm) =>
    searchTurns(
      arm,
      (probes, suite) => {
        asked.push({ arm, suite, probes });
        return Effect.succeed(probes.map(({ project }) => ({ milliseconds: project ? 1 : 2, correct: true })));
      },
      workload,
    );
  const samples = await Effect.runPromise(timeTurns([...turnsOf("a"), ...turnsOf("b")], workload));
  const keywords = asked.filter(({ suite }) => suite === "bm25-search");
  expect(keywords.map(({ arm }) => arm).join("")).toBe("baabba");
  for (const arm of "ab")
    expect(keywords.filter((one) => one.arm === arm).flatMap(({ probes }) => probes)).toEqual(
      wordProbes(documents, 24),
    );
  const timesOf = (name) =>
    samples.filter((one) => one.operation === name && one.backend === "a").map((one) => one.milliseconds);
  expect(timesOf("message-search")).toHaveLength(16);
  expect(timesOf("scoped-message-search")).toEqual(Array(8).fill(1));
  expect(timesOf("unscoped-message-search")).toEqual(Array(8).fill(2));
});

it("finds no tantivy where there is no Python", async () => {
  vi.stubEnv("RECALLGATE_PYTHON", join(tempFolder(), "python"));
  expect(await Effect.runPromise(hasTantivy)).toBe(false);
});

it.skipIf(!process.env.RECALLGATE_TEST_PYTHON)(
  "times tantivy on the same windows, and checks its answers",
  async () => {
    vi.stubEnv("RECALLGATE_PYTHON", process.env.RECALLGATE_TEST_PYTHON);
    const workload = workloadOf(documents, { warmUp: 0, rounds: 2 });
    const samplesOn = (loaded) =>
      openTantivy(join(tempFolder(), "index"), Stream.fromIterable(loaded)).pipe(
        Effect.flatMap((time) => timeTurns(searchTurns("tantivy", time, workload), workload)),
        Effect.scoped,
        Effect.runPromise,
      );
    expect(await Effect.runPromise(hasTantivy)).toBe(true);
    expect(verdicts(await samplesOn(documents))).toEqual([true]);
    expect(verdicts(await samplesOn([]))).toEqual([false]);
  },
);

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
    expect(new Set(texts).size).toBe(ROUNDS * 16 + 8);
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
