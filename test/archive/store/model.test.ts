import { Effect, Exit, FastCheck as fc, Scope, Stream, TestClock, TestContext } from "effect";
import { expect, it } from "vitest";
import { openArchive } from "../../../api/archive.js";
import { tempFolder } from "../../support/files.js";

const WORDS = ["walrus", "pelican", "quokka", "ibex"];
const id = fc.constantFrom("a", "b", "c", "d", "e");
const project = fc.constantFrom("p", "q");
const session = fc.constantFrom("s", "t");
const document = fc.record(
  {
    id,
    project,
    session,
    kind: fc.constant("message"),
    createdAt: fc.nat(30),
    // The long ones are chunks, which documents then share.
    text: fc
      .tuple(fc.subarray(WORDS, { minLength: 1 }), fc.constantFrom(0, 0, 2000))
      .map(([words, pad]) => words.join(" ") + " ".repeat(pad)),
    supersedes: fc.oneof(id, fc.array(id, { maxLength: 2 })),
    expiresAt: fc.nat(40),
  },
  { requiredKeys: ["id", "project", "session", "kind", "createdAt", "text"] },
);

const step = fc.oneof(
  { weight: 8, arbitrary: fc.record({ put: fc.array(document, { minLength: 1, maxLength: 3 }) }) },
  { weight: 3, arbitrary: fc.record({ retry: fc.nat() }) },
  { weight: 2, arbitrary: fc.record({ wait: fc.integer({ min: 1, max: 8 }) }) },
  {
    weight: 2,
    arbitrary: fc.record({
      forget: fc.oneof(
        fc.record({ project, documents: fc.tuple(id) }),
        fc.record({ project, session }),
        fc.record({ before: fc.nat(8) }),
      ),
    }),
  },
  { weight: 1, arbitrary: fc.constantFrom({ restart: true }, { compact: true }) },
);

/** The archive as a list. */
class Model {
  versions = [];
  now = 0;

  under(projectName, documentId) {
    return this.versions.filter(({ given }) => given.project === projectName && given.id === documentId);
  }

  put(given) {
    const earlier = this.under(given.project, given.id);
    const same = earlier.find((one) => !one.forgotten && JSON.stringify(one.given) === JSON.stringify(given));
    if (same) return { status: "duplicate", entry: same };
    if (
      earlier.some((one) => one.forgotten && (one.given.text === given.text || one.given.createdAt === given.createdAt))
    )
      return { status: "forgotten" };
    const names = (one) => [one.given.supersedes ?? []].flat();
    const replacement = this.versions.find(
      (one) =>
        !one.forgotten &&
        one.given.project === given.project &&
        one.given.id !== given.id &&
        names(one).includes(given.id) &&
        one.given.createdAt >= given.createdAt,
    );
    const entry = { given, version: earlier.length + 1, superseded: Boolean(replacement) };
    for (const name of [given.id, ...names(entry)])
      for (const other of this.under(given.project, name)) other.superseded = true;
    this.versions.push(entry);
    return { status: "stored", entry };
  }

  forget({ project: name, documents, session: sessionId, before = Number.POSITIVE_INFINITY }) {
    const selected = this.versions.filter(
      ({ given, forgotten }) =>
        !forgotten &&
        given.createdAt < before &&
        (name ?? given.project) === given.project &&
        (sessionId ?? given.session) === given.session &&
        (documents ?? [given.id]).includes(given.id),
    );
    for (const entry of selected) entry.forgotten = true;
    return selected.length;
  }

  statusOf({ given, forgotten, superseded }) {
    if (forgotten) return "missing";
    if (superseded) return "superseded";
    return given.expiresAt <= this.now ? "expired" : "resolved";
  }

  get live() {
    return this.versions.filter((entry) => this.statusOf(entry) === "resolved").map(({ given }) => given);
  }
}

const agree = (archive, model) =>
  Effect.gen(function* () {
    for (const query of WORDS) {
      const { hits } = yield* archive.search({ query, project: "p", limit: 100 });
      const expected = model.live.filter((one) => one.project === "p" && one.text.includes(query));
      expect(hits.map((hit) => hit.documentId).sort()).toEqual(expected.map((one) => one.id).sort());
    }
    for (const entry of model.versions) {
      const status = model.statusOf(entry);
      expect(yield* archive.recall({ locator: entry.locator })).toMatchObject({
        status,
        text: status === "resolved" ? entry.given.text : null,
      });
    }
    expect([...(yield* Stream.runCollect(archive.export({ liveOnly: true })))]).toEqual(model.live);
    expect((yield* archive.status()).documents).toBe(model.live.length);
  });

const run = (steps) =>
  Effect.gen(function* () {
    const [store, model, sent] = [tempFolder(), new Model(), []];
    let scope = yield* Scope.make();
    yield* Effect.addFinalizer(() => Scope.close(scope, Exit.void));
    let archive = yield* Scope.extend(openArchive(store), scope);
    for (const { put, retry, wait, forget, restart, compact } of steps) {
      const documents = put ?? (retry === undefined || sent.length === 0 ? [] : [sent[retry % sent.length]]);
      sent.push(...documents);
      for (const [at, receipt] of (yield* archive.put(documents)).entries()) {
        const { status, entry } = model.put(documents[at]);
        if (entry) entry.locator ??= receipt.locator;
        expect(receipt).toEqual({ status, ...(entry && { version: entry.version, locator: entry.locator }) });
      }
      if (wait) {
        model.now += wait;
        yield* TestClock.adjust(wait);
      }
      if (forget) expect((yield* archive.forget(forget)).forgotten).toBe(model.forget(forget));
      if (compact) yield* archive.compact();
      if (restart) {
        yield* Scope.close(scope, Exit.void);
        scope = yield* Scope.make();
        archive = yield* Scope.extend(openArchive(store), scope);
      }
      yield* agree(archive, model);
    }

    const copy = yield* openArchive(tempFolder());
    yield* copy.put([...(yield* Stream.runCollect(archive.export()))]);
    expect([...(yield* Stream.runCollect(copy.export({ liveOnly: true })))]).toEqual(model.live);
  }).pipe(Effect.scoped, Effect.provide(TestContext.TestContext), Effect.runPromise);

it("agrees with a plain model through puts, retries, supersession, expiry, forgetting and restarts", async () => {
  await fc.assert(fc.asyncProperty(fc.array(step, { minLength: 25, maxLength: 40 }), run), {
    seed: 2,
    numRuns: Number(process.env.MODEL_RUNS ?? 12),
    endOnFailure: true,
  });
});
