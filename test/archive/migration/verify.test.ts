import { describe, expect, it } from "vitest";
import { changeLegacyArchive } from "../../../corpus-gen/legacy/file.js";
import { oddRow, said, turnOf } from "../../../corpus-gen/legacy/rows.js";
import { doc } from "../../support/archive.js";
import { legacyFile, localMigration } from "../../support/migration.js";

const turn = (id: string) =>
  oddRow(id, turnOf([said(`u-${id}`, "user", "Why?"), said(`a-${id}`, "assistant", `Because of ${id}.`)]));
const rows = ["a", "b", "c"].map(turn);
const found = ({ samples }) => samples.map(({ type, documentId }) => `${type} ${documentId}`);

/** A migration whose documents are damaged on their way into the store. */
const damaged = async (damage) => {
  const migration = await localMigration((call) => (name, request, bytes) => {
    if (name !== "put") return call(name, request, bytes);
    let at = 0;
    const documents = damage(
      request.map(({ fields, size }) => {
        at += size;
        return { ...fields, text: bytes.toString("utf8", at - size, at) };
      }),
    );
    const offered = documents.map(({ text, ...fields }) => ({
      fields,
      size: Buffer.byteLength(text),
      origin: "migration",
    }));
    return call(name, offered, Buffer.from(documents.map(({ text }) => text).join("")));
  });
  await migration.start(legacyFile(rows));
  return migration;
};

const inB =
  (change) =>
  ([a, b, c]) => [a, { ...b, ...change(b) }, c];

describe("a verification", () => {
  it.each([
    ["missing-canonical b", ([a, , c]) => [a, c]],
    ["extra-canonical x", ([a, b, c]) => [a, { ...a, id: "x" }, b, c]],
    ["text b", inB(({ text }) => ({ text: text.replace("Why", "why") }))],
    ["sources b", inB(({ sources }) => ({ sources: sources.toReversed() }))],
    ["metadata b", inB(({ metadata }) => ({ metadata: { ...metadata, added: 1 } }))],
    ["messages b", inB(({ annotations }) => ({ annotations: annotations.toReversed() }))],
    ["fields b", inB(() => ({ expiresAt: 8e15 }))],
    ["order b", ([a, b, c]) => [a, c, b]],
  ])("finds %s, and blocks", async (difference, damage) => {
    const { verify, status } = await damaged(damage);
    const result = await verify();
    expect([result.status, found(result)]).toEqual(["failed", [difference]]);
    expect(await status()).toMatchObject({ phase: "blocked", comparisonFailures: 1, rollbackEligible: false });
  });

  it("waives a difference only by an entry that fits it and is in force", async () => {
    const { verify, status } = await damaged(inB(() => ({ kind: "other" })));
    const entry = { type: "fields", documentId: "b", rationale: "Renamed on purpose", expiresAt: 8e15 };
    const unfit = [
      { ...entry, documentId: "a" },
      { ...entry, type: "text" },
      { ...entry, expiresAt: 1 },
    ];
    expect(await verify({ allowlist: unfit })).toMatchObject({
      status: "failed",
      ignoredAllowlistEntries: [{ entry: 3 }],
    });
    for (const allowlist of [[entry], [{ ...entry, documentId: undefined }]]) {
      expect(await verify({ allowlist })).toMatchObject({
        differences: 1,
        failures: 0,
        samples: [{ rationale: entry.rationale }],
      });
    }
    expect((await status()).phase).toBe("offline-ready");
  });

  it("never waives a missing or an extra document", async () => {
    const { verify } = await damaged(inB(() => ({ id: "x" })));
    const allowlist = ["missing-canonical", "extra-canonical"].map((type) => ({
      type,
      rationale: "No",
      expiresAt: 8e15,
    }));
    expect(await verify({ allowlist })).toMatchObject({ status: "failed", missing: 1, extra: 1, failures: 2 });
  });

  it("fails a source that changed even outside its documents, but not one whose log was folded in", async () => {
    const source = legacyFile(rows, { logFrom: 1 });
    const { start, verify } = await localMigration();
    await start(source);
    changeLegacyArchive(source, "SELECT count(*) FROM documents");
    expect((await verify()).status).toBe("passed");
    changeLegacyArchive(source, "CREATE TABLE leases (owner)");
    expect((await verify()).failureCounts).toEqual({ "source-changed": 1 });
  });

  it("only reports once authority is sealed", async () => {
    const { verify, status, archive } = await damaged((documents) => documents);
    await verify();
    await archive.put([doc("new", "text")]);
    await archive.forget({ documents: ["b"] });
    expect(found(await verify())).toEqual(["extra-canonical new", "missing-canonical b"]);
    expect((await status()).phase).toBe("rocksdb-authority");
  });
});
