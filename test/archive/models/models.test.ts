// These run the real models.
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { Effect } from "effect";
import { beforeAll, describe, expect, it, vi } from "vitest";
import { type ArchiveClient, backup, stop, verify } from "../../../api/promises.js";
import { MODELS, modelFolder, runtimeFolder } from "../../../archive/models/catalogue.js";
import { ModelProcess } from "../../../archive/models/process.js";
import { cosine } from "../../../archive/models/vectors.js";
import { openBackend } from "../../../backends/registry.js";
import { daemonArchive, doc, idsOf, localArchive, tempStore } from "../../support/archive.js";
import { recallgate } from "../../support/cli.js";
import { tempFolder } from "../../support/files.js";
import { untilEnded } from "../../support/processes.js";

const named = process.env.RECALLGATE_TEST_MODELS;
const folder = resolve(named ?? "");
const PATIENTLY = { timeout: 120_000, interval: 20 };

const HISTORY = [
  doc("dog", "My puppy was sick, so I took him to the vet."),
  doc("db", "We chose PostgreSQL over MongoDB for its transactions."),
  doc("food", "Dinner was a bowl of spicy ramen."),
];
/** It shares no word with any document. */
const ILL_PET = "ill pet doctor visit";

const withModels = <A>(use: (models: ModelProcess) => Effect.Effect<A, unknown>) =>
  Effect.runPromise(Effect.scoped(Effect.flatMap(ModelProcess.open(folder), use)));

describe.skipIf(!named)("the models (RECALLGATE_TEST_MODELS names their folder)", () => {
  const store = tempFolder();
  let archive: ArchiveClient;
  const search = (query, more = {}) => archive.search({ query, waitMs: 120_000, ...more });

  beforeAll(async () => {
    Object.assign(process.env, { RECALLGATE_MODELS: folder, RECALLGATE_MODEL_THREADS: "1" });
    archive = await localArchive(store);
    await archive.put(HISTORY);
    await archive.enableModels({ wait: true });
  });

  it("give the scores that the reranker's card publishes, and near vectors for near meanings", async () => {
    const texts = [
      "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.",
      "Berlin is well known for its museums.",
    ];
    const query = "How many people live in Berlin?";
    const [scores, vectors] = await withModels((models) =>
      Effect.all([
        models.call("rerank", query, texts, Number.POSITIVE_INFINITY),
        models.call("embedPassages", [query, ...texts]),
      ]),
    );
    expect(scores).toEqual([expect.closeTo(8.61, 0), expect.closeTo(-4.32, 0)]);
    const [same, near, far] = vectors.map((vector) => cosine(vectors[0], vector));
    expect(same).toBeCloseTo(1, 1);
    expect(near).toBeGreaterThan(far + 0.1);
  });

  it("find a document that shares no word with the query, also one written a moment ago", async () => {
    expect(await search(ILL_PET)).toMatchObject({ usedModels: true, hits: { 0: { documentId: "dog" } } });
    await archive.put([doc("car", "The engine would not start this morning.")]);
    expect(idsOf(await search("automobile trouble"))[0]).toBe("car");
  });

  it("have their reranker weigh a hint, which is still given without them", async () => {
    const request = { message: "Why did we choose PostgreSQL over MongoDB?", project: "p", session: "s", now: 2000 };
    const plain = await localArchive();
    await plain.put(HISTORY);
    const [reranked, without] = [await archive.hint(request), await plain.hint(request)];
    expect([reranked.hint?.documentId, without.hint?.documentId]).toEqual(["db", "db"]);
    expect(reranked.confidence).not.toBeCloseTo(without.confidence, 3);
  });

  it("obey scope, supersession and expiry", async () => {
    const cat = "The kitten needed medicine from the veterinarian.";
    await archive.put([
      doc("old", cat, { project: "q" }),
      doc("expired", cat, { project: "q", expiresAt: 2000 }),
      doc("late", cat, { project: "q", createdAt: 9000 }),
      doc("kept", cat, { project: "q" }),
      doc("old", "Nothing happened.", { project: "q" }),
    ]);
    const { hits } = await search(ILL_PET, { project: "q", before: 5000 });
    expect(hits.filter(({ snippet }) => !snippet.startsWith("Nothing")).map((hit) => hit.documentId)).toEqual(["kept"]);
  });

  it("lose a forgotten document's vector from the disk, even while they are off", async () => {
    const text = "My bank PIN is hidden under the piano.";
    const [vector] = await withModels((models) => models.call("embedPassages", [text]));
    const bytes = Buffer.from(vector.buffer, vector.byteOffset, vector.length).subarray(100, 116);
    const files = () => readdirSync(join(store, "rocksdb")).filter((name) => name !== "LOCK");
    const isOnDisk = () => files().some((name) => readFileSync(join(store, "rocksdb", name)).includes(bytes));
    await archive.put([doc("secret", text)]);
    expect(idsOf(await search("where is the secret code"))[0]).toBe("secret");
    await archive.compact();
    expect(isOnDisk()).toBe(true);

    await archive.forget({ documents: ["secret"], project: "p" });
    expect(idsOf(await search("where is the secret code"))).not.toContain("secret");
    const { pid } = await archive.modelsStatus();
    await archive.disableModels();
    await untilEnded(pid);
    expect(idsOf(await search(ILL_PET))).toEqual([]);
    await archive.compact();
    expect(isOnDisk()).toBe(false);
    expect(await archive.enableModels()).toMatchObject({ state: "ready" });
  });

  it("embed again after a reindex, and come along in a backup", async () => {
    await archive.reindex();
    expect(idsOf(await search(ILL_PET, { project: "p" }))[0]).toBe("dog");
    const copy = join(tempFolder(), "copy");
    await backup(store, copy);
    expect(await verify(copy)).toMatchObject({ sound: true });
    const restored = await localArchive(copy);
    const { vectors } = await archive.modelsStatus();
    await vi.waitFor(
      async () => expect(await restored.modelsStatus()).toMatchObject({ vectors, pid: null }),
      PATIENTLY,
    );
  });

  it("are done without, and the search says so, while their process is dead", async () => {
    const { pid } = await archive.modelsStatus();
    process.kill(pid, "SIGKILL");
    await untilEnded(pid);
    expect(await search("puppy")).toMatchObject({
      usedModels: false,
      warning: expect.stringMatching(/without the models: the model process (died|failed)/),
      hits: [{ documentId: "dog" }],
    });
    await vi.waitFor(async () => expect((await search("puppy")).usedModels).toBe(true), {
      ...PATIENTLY,
      interval: 500,
    });
  });

  it("resume after the daemon is killed, and are done without where they are missing or damaged", async () => {
    const killed = tempStore();
    const client = await daemonArchive(killed);
    await client.put(Array.from({ length: 200 }, (_, at) => doc(`n${at}`, `Note ${at}`)));
    await client.enableModels();
    const before = await vi.waitFor(async () => {
      const status = await client.modelsStatus();
      expect(status.done).toBeGreaterThan(0);
      return status;
    }, PATIENTLY);
    const { pid } = await client.status();
    process.kill(pid, "SIGKILL");
    await Promise.all([untilEnded(pid), untilEnded(before.pid)]);

    const empty = tempFolder();
    process.env.RECALLGATE_MODELS = empty;
    expect((await client.search({ query: "note" })).warning).toMatch(/the models are missing from/);
    await vi.waitFor(
      async () => expect((await client.modelsStatus()).done).toBeGreaterThanOrEqual(before.done),
      PATIENTLY,
    );
    symlinkSync(runtimeFolder(folder), runtimeFolder(empty), "junction");
    for (const model of MODELS) {
      mkdirSync(modelFolder(empty, model));
      writeFileSync(join(modelFolder(empty, model), "model.onnx"), "");
    }
    const damaged = await client.search({ query: "note", waitMs: 120_000 });
    expect(damaged).toMatchObject({
      warning: expect.stringMatching(/do not run.*models enable/),
      hits: { length: 10 },
    });

    process.env.RECALLGATE_MODELS = folder;
    const enabled = await recallgate(["models", "enable", "--wait", "--json", "--store", killed]);
    expect(enabled.json()).toMatchObject({ state: "ready", documents: 200, vectors: 200, backlog: 0 });
    await stop(killed);
  });

  it("serve as the backend archive-hybrid", async () => {
    const hits = await Effect.gen(function* () {
      const backend = yield* openBackend("archive-hybrid", tempFolder());
      yield* Effect.zipRight(backend.put(HISTORY), backend.settle);
      return yield* backend.search({ query: "which database did they pick", limit: 1 });
    }).pipe(Effect.scoped, Effect.runPromise);
    expect(hits).toMatchObject([{ documentId: "db" }]);
  });
});
