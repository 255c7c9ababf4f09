import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Effect } from "effect";
import { expect, it } from "vitest";
import { openInProcess } from "../../../archive/handlers.js";
import { doc, localArchive } from "../../support/archive.js";
import { tempFolder } from "../../support/files.js";

const HOUR = 3_600_000;
/** More than the active budget has room for. */
const ANIMALS = "heron otter lynx marmot ibex puffin stoat wombat gecko tapir okapi dingo lemur".split(" ");
const fact = (animal) => doc(animal, `The ${animal} cluster was moved to rack QZ${animal.length}X for cooling.`);
const question = (animal) => `Where did we move the ${animal} cluster?`;

const opened = async (store = tempFolder()) => {
  const archive = await localArchive(store);
  await archive.put(ANIMALS.map(fact));
  const ask = (messageId, message, rest = {}) =>
    archive.hint({ project: "p", session: "s", now: 2000, messageId, message, ...rest });
  return { archive, ask, store };
};

const onDisk = (store, text) =>
  readdirSync(join(store, "rocksdb")).some(
    (name) => name !== "LOCK" && readFileSync(join(store, "rocksdb", name)).includes(text),
  );

it("gives the same bytes after new data, a restart, a fork and other settings, silence included", async () => {
  const { archive, ask, store } = await opened();
  const messages = [
    question("heron"),
    question("yak"),
    "Add a dashboard for the otter cluster.",
    "Give the gecko cluster a spare.",
  ];
  const first = [];
  for (const [at, message] of messages.entries()) first.push(await ask(`m${at}`, message));
  expect(first.map(({ hint }) => hint?.kind)).toEqual(["disclosure", undefined, "marker", "marker"]);
  await archive.put([fact("yak"), doc("heron", "The heron cluster was moved to the basement.")]);
  await archive.close();

  const again = await opened(store);
  for (const rest of [{}, { session: "fork" }, { now: 1e12, settings: { messageTokens: 0 } }])
    for (const [at, message] of messages.entries()) expect(await again.ask(`m${at}`, message, rest)).toEqual(first[at]);
  expect((await again.ask("m9", question("yak"))).hint.documentId).toBe("yak");
});

it("never discloses one of the compiler's memories, whose trust it does not weigh", async () => {
  const { archive, ask } = await opened();
  await archive.put([{ ...fact("yak"), kind: "memory" }, fact("bison")]);
  expect((await ask("m0", question("yak"))).hint).toBeNull();
  expect((await ask("m1", question("bison"))).hint.documentId).toBe("bison");
});

it("shows a source once a day along a branch and its forks, but again in another session", async () => {
  const { ask } = await opened();
  const reason = async (id, rest) => (await ask(id, question("lynx"), rest)).reason;
  await ask("m0", "hello");
  expect(await reason("m1")).toBe("evidence");
  expect(await reason("m2", { now: 23 * HOUR })).toBe("repeated");
  expect(await reason("f1", { session: "fork", parent: "m1" })).toBe("repeated");
  expect(await reason("g1", { session: "whole fork", parent: "s" })).toBe("repeated");
  expect(await reason("h1", { session: "early fork", parent: "m0" })).toBe("evidence");
  expect(await reason("n1", { session: "new" })).toBe("evidence");
  expect(await reason("m3", { now: 25 * HOUR })).toBe("evidence");
});

it("keeps to the active budget when messages come at once, and starts again after a compaction", async () => {
  const { ask } = await opened();
  const decisions = await Promise.all(ANIMALS.map((animal) => ask(animal, question(animal))));
  const total = decisions.reduce((sum, { hint }) => sum + (hint?.tokens ?? 0), 0);
  expect(total).toBeGreaterThan(480);
  expect(total).toBeLessThanOrEqual(640);
  const denied = ANIMALS[decisions.findIndex(({ reason }) => reason === "budget")];
  expect((await ask("later", question(denied), { now: 4000, contextStart: 3000 })).hint.documentId).toBe(denied);
});

it("keeps an excerpt through a retention rule, and loses it from the disk with forget", async () => {
  const { archive, ask, store } = await opened();
  const [first, other] = [await ask("m1", question("marmot")), await ask("m2", question("ibex"))];
  await archive.retention([{ days: 1 }]);
  await archive.forget({ documents: ["marmot"], dryRun: true });
  expect(await ask("m1", question("marmot"))).toEqual(first);
  expect(onDisk(store, "marmot cluster")).toBe(true);

  await archive.forget({ documents: ["marmot"] });
  await archive.compact();
  expect(await ask("m1", question("marmot"))).toMatchObject({ hint: null, reason: "forgotten" });
  expect(await ask("m2", question("ibex"))).toEqual(other);
  expect(onDisk(store, "marmot")).toBe(false);
});

it("stores no word of the message, not even a marker's", async () => {
  const { ask, store } = await opened();
  expect((await ask("my-id", "Give the PUFFIN CLUSTER hunter2.")).hint.text).toContain("PUFFIN CLUSTER");
  for (const text of ["PUFFIN", "hunter2", "my-id"]) expect(onDisk(store, text)).toBe(false);
});

it("is silent during a migration, and does not freeze that", () =>
  Effect.gen(function* () {
    const call = yield* openInProcess(tempFolder());
    const source = { sourcePath: "legacy.db", sourceFingerprint: "f" };
    const ask = Effect.map(
      call("hint", { project: "p", session: "s", message: "hello" }),
      ({ result }) => result.reason,
    );
    for (const type of ["start", "copy-ended", "verification-passed"]) {
      yield* call("migration", { type, ...source });
      expect(yield* ask).toBe("migrating");
    }
    const { text, ...fields } = fact("heron");
    yield* call("put", [{ fields, size: text.length }], Buffer.from(text));
    expect(yield* ask).toBe("no-need");
  }).pipe(Effect.scoped, Effect.runPromise));

it("gives what release 0.1.0 froze, in that release's wording and with its counts", async () => {
  const store = tempFolder();
  cpSync("fixtures/hints/frozen-0.1.0", store, { recursive: true });
  const frozen = JSON.parse(readFileSync(join(store, "decisions.json"), "utf8"));
  expect(frozen.map(({ decision }) => decision.hint?.kind)).toEqual(["disclosure", "disclosure", "marker", undefined]);
  const archive = await localArchive(store);
  for (const { request, decision } of frozen)
    for (const session of [request.session, "fork"])
      expect(await archive.hint({ ...request, session })).toEqual(decision);
});
