import {
  closeSync,
  copyFileSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  realpathSync,
  symlinkSync,
  utimesSync,
  writeSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { Effect } from "effect";
import { describe, expect, it } from "vitest";
import { changeLegacyArchive } from "../../../corpus-gen/legacy/file.js";
import { legacyHistory, oddRow, said, turnOf } from "../../../corpus-gen/legacy/rows.js";
import { doc, exported, idsOf } from "../../support/archive.js";
import { noPublicData, publicData, tempFolder } from "../../support/files.js";
import { hashOfFile, legacyFile, localMigration, sha256 } from "../../support/migration.js";

const rows = [...legacyHistory(30, 1)];
const ids = rows.map(({ id }) => id);
const storedIds = async (archive) => (await exported(archive)).map(({ id }) => id);

describe("the copy", () => {
  it.each([
    ["the old schema", { oldRows: Infinity }],
    ["the current schema", {}],
    ["an upgraded file with rows only in its log", { oldRows: 10, logFrom: 20 }],
  ])("reads %s, and leaves the source and its folder as they were", async (_, layout) => {
    const source = legacyFile(rows, layout);
    const folder = () => readdirSync(dirname(source)).map((name) => [name, hashOfFile(join(dirname(source), name))]);
    const before = folder();
    const link = join(tempFolder(), "link.db");
    symlinkSync(source, link);
    const { start, verify, archive } = await localMigration();
    await start(link, 7);
    expect(await verify()).toMatchObject({ status: "passed", checked: rows.length });
    expect((await exported(archive)).map(({ id, text, sources, expiresAt }) => [id, text, sources, expiresAt])).toEqual(
      rows.map(({ id, text, keys }) => [id, text, keys, undefined]),
    );
    expect(folder()).toEqual(before);
  });

  it("follows the order table, ignores its orphans and puts the rows that it lacks last", async () => {
    const source = legacyFile(["a", "b", "c"].map((id) => oddRow(id)));
    changeLegacyArchive(
      source,
      `UPDATE document_order SET document_id = 'gone' WHERE document_id = 'a'; UPDATE document_order SET sequence = 9 WHERE document_id = 'b'`,
    );
    const { start, archive } = await localMigration();
    await start(source);
    expect(await storedIds(archive)).toEqual(["c", "b", "a"]);
  });

  it.each([0, Infinity])("answers structural searches, with %d rows from before message rows", async (oldRows) => {
    const turn = (id, createdAt, question, answer) =>
      oddRow(id, {
        session: "s",
        createdAt,
        ...turnOf([said(`u${id}`, "user", question), said(`a${id}`, "assistant", answer)]),
      });
    const decision = oddRow("d", { session: "s", createdAt: 1, kind: "decision-candidate", text: "Port 80 it is." });
    const { start, archive } = await localMigration();
    await start(
      legacyFile([turn("1", 1, "Which port?", "Port 80."), decision, turn("2", 2, "Thanks.", "Glad to.")], { oldRows }),
    );
    const latest = async (relation) =>
      (await archive.latest({ relation: `latest-${relation}`, session: "s" })).hits[0]?.snippet;
    expect(await Promise.all(["question", "answer", "decision"].map(latest))).toEqual([
      "Which port?",
      "Glad to.",
      "Port 80 it is.",
    ]);
  });

  it("stores a row under the project of a new write, whatever its spelling", async () => {
    const repository = join(realpathSync(tempFolder()), "api");
    for (const name of [".git", "src"]) mkdirSync(join(repository, name), { recursive: true });
    symlinkSync(repository, `${repository}-link`);
    const { start, verify, archive } = await localMigration();
    await start(legacyFile([oddRow("linked", { project: `${repository}-link/src` })]));
    expect((await verify()).status).toBe("passed");
    await archive.put([doc("new", "named too", { project: repository })]);
    expect(idsOf(await archive.search({ query: "named", project: repository })).sort()).toEqual(["linked", "new"]);
    expect((await exported(archive))[0]).toMatchObject({
      project: repository,
      legacy: { project: `${repository}-link/src` },
    });
  });

  it("ends the same whichever call it is cut off at", async () => {
    const source = legacyFile(rows.slice(0, 6));
    let allowed = 0;
    let left = 0;
    const { start, verify, status, archive } = await localMigration(
      (call) =>
        (...given) =>
          Effect.suspend(() => (left-- > 0 ? call(...given) : Effect.fail(new Error("cut")))),
    );
    const isCut = () =>
      start(source, 2).then(
        () => false,
        (error) => error.message === "cut",
      );
    do left = allowed++;
    while (await isCut());
    left = Infinity;
    expect(allowed).toBeGreaterThan(4);
    expect(await status()).toMatchObject({ phase: "offline-verification", migratedCount: 6 });
    expect((await verify()).status).toBe("passed");
    expect(await storedIds(archive)).toEqual(ids.slice(0, 6));
  });

  it("blocks at a row that cannot be read, names it, and goes on once the file is mended", async () => {
    const sound = legacyFile([oddRow("before"), oddRow("torn", { text: "x".repeat(40_000) }), oddRow("after")]);
    const source = join(tempFolder(), "damaged.db");
    copyFileSync(sound, source);
    // A page of the text's overflow chain starts with the number of the next.
    const page = Math.floor(readFileSync(source).indexOf("x".repeat(4092)) / 4096) + 2;
    const file = openSync(source, "r+");
    writeSync(file, Buffer.from([0x7f, 0xff, 0xff, 0xff]), 0, 4, page * 4096);
    closeSync(file);
    utimesSync(source, 0, 0);

    const { start, verify, status, archive } = await localMigration();
    await expect(start(source)).rejects.toMatchObject({
      code: "MIGRATION_BLOCKED",
      message: expect.stringMatching(/"torn".*malformed/),
    });
    expect(await status()).toMatchObject({
      phase: "blocked",
      migratedCount: 1,
      failedCount: 1,
      problem: { documentId: "torn" },
    });
    await expect(verify()).rejects.toThrow("the copy is not complete");
    await start(sound);
    expect((await verify()).status).toBe("passed");
    expect(await storedIds(archive)).toEqual(["before", "torn", "after"]);
  });

  it("catches up with a source that has grown, and refuses one that has changed or is another", async () => {
    const source = legacyFile(rows, { oldRows: Infinity });
    const { start, verify, status } = await localMigration();
    await start(source);
    await expect(start(legacyFile(rows.slice(1)))).rejects.toThrow("a copy of another archive");
    changeLegacyArchive(source, "INSERT INTO documents VALUES ('late', 's', 'p', 'manual', 1, 'late', '{}')");
    await start(source);
    expect(await verify()).toMatchObject({ status: "passed", checked: rows.length + 1 });
    changeLegacyArchive(source, "UPDATE documents SET text = 'other' WHERE id = 'late'");
    await expect(start(source)).rejects.toMatchObject({
      code: "MIGRATION_SOURCE_CHANGED",
      message: expect.stringContaining('"late"'),
    });
    expect((await status()).rollbackEligible).toBe(false);
  });
});

describe.skipIf(noPublicData)("archives that the legacy writer made", () => {
  it.each(["small", "varied"])("%s.db migrates with the hashes of its manifest", async (name) => {
    const source = publicData("legacy-archive", `${name}.db`);
    const { documents } = JSON.parse(readFileSync(publicData("legacy-archive", `${name}.manifest.json`), "utf8"));
    const before = hashOfFile(source);
    const { start, verify, archive } = await localMigration();
    await start(source);
    expect(await verify()).toMatchObject({ status: "passed", checked: documents.length, sourceFingerprint: before });
    expect((await exported(archive)).map(({ id, text, legacy }) => [id, sha256(text), legacy.order])).toEqual(
      documents.map(({ id, sha256, sequence }) => [id, sha256, sequence]),
    );
    expect((await archive.search({ query: "E1091" })).hits[0]?.snippet).toContain("E1091");
    expect(hashOfFile(source)).toBe(before);
  });
});
