import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";
import { describe, expect, it } from "vitest";
import { addressOf } from "../../archive/daemon/socket.js";
import { changeLegacyArchive } from "../../corpus-gen/legacy/file.js";
import { legacyHistory, oddRow, oddRows } from "../../corpus-gen/legacy/rows.js";
import { daemonArchive, exported, idsOf, tempStore } from "../support/archive.js";
import { recallgate } from "../support/cli.js";
import { tempFile, tempFolder } from "../support/files.js";
import { legacyFile, localMigration, migrate, sha256, spawnMigrate } from "../support/migration.js";

const start = (source: string, store: string) => ["start", "--offline", "--source", source, "--store", store];
const digestOf = async (archive) => (await exported(archive)).map((document) => sha256(JSON.stringify(document)));

describe("context-window-migrate", { timeout: 300_000 }, () => {
  it("takes every odd row, which can then be searched, recalled, exported and imported", async () => {
    const dump = "m".repeat(17 * 1024 * 1024);
    const rows = [...oddRows(), oddRow("past-a-frame", { metadataJson: JSON.stringify({ dump }) })];
    const [store, second] = [tempStore(), tempStore()];
    expect((await migrate(start(legacyFile(rows), store))).json()).toMatchObject({
      accepted: true,
      status: { phase: "offline-verification", migratedCount: rows.length, failedCount: 0 },
    });
    expect((await migrate(["verify", "--socket", addressOf(store)])).json()).toMatchObject({
      status: "passed",
      checked: rows.length,
    });

    const archive = await daemonArchive(store);
    const documents = await exported(archive);
    const renamed = { "empty-names": "legacy-row-23", "long-names": "i".repeat(5000), "nul-names": "a\0b" };
    for (const name of [
      ...Object.keys(renamed),
      ...rows.map(({ id }) => id).filter((id) => /-/.test(id) && id !== "empty-text"),
    ]) {
      const found = await archive.search({ query: `"${name}"`, limit: 1 });
      expect(idsOf(found)).toEqual([renamed[name] ?? name]);
      const { text, provenance } = await archive.recall({ locator: found.hits[0].locator, whole: true });
      const document = documents.find(({ id }) => id === provenance.documentId);
      expect([sha256(text), provenance.metadata?.dump?.length]).toEqual([
        sha256(document.text),
        document.metadata?.dump?.length,
      ]);
    }
    const question = async (name) =>
      (await archive.latest({ relation: "latest-question", session: `session of ${name}` })).hits[0].snippet;
    expect(await question("many-messages")).toBe("Is step 4096 of many-messages done?");
    expect(await question("parted-message")).toMatch(/^Is one\stwo\?$/);

    const backup = tempFile("backup.jsonl", (await recallgate(["export", "--all", "--store", store])).stdout);
    expect((await recallgate(["import", backup, "--store", second, "--json"])).json()).toMatchObject({
      documents: rows.length,
      skipped: [],
    });
    expect(await digestOf(await daemonArchive(second))).toEqual(await digestOf(archive));
  });

  it("ends as an undisturbed migration does after kill -9 of command and daemon in each phase", async () => {
    const source = legacyFile(legacyHistory(400, 2), { oldRows: Infinity });
    const undisturbed = await localMigration();
    await undisturbed.start(source);
    const { comparisonHash } = await undisturbed.verify();

    const store = tempStore();
    const env = { TMPDIR: tempFolder() };
    const archive = await daemonArchive(store);
    const killed = async (args, isTime) => {
      const { pid } = await archive.status();
      const child = spawnMigrate(args, env);
      const closed = once(child, "close");
      while (child.exitCode === null && !(await isTime())) await sleep(2);
      child.kill("SIGKILL");
      process.kill(pid, "SIGKILL");
      await closed;
      return (await archive.status()).phase;
    };
    const hasSnapshot = () => readdirSync(env.TMPDIR).length > 0;
    const verify = ["verify", "--store", store];
    const inPhase = (phase) => async () => (await archive.status()).phase === phase;

    expect(
      await killed([...start(source, store), "--batch-size", "1"], async () => (await archive.status()).documents > 10),
    ).toBe("offline-copy");
    expect((await migrate(start(source, store), env)).json().status.migratedCount).toBe(400);
    expect(await killed(verify, hasSnapshot)).toBe("offline-verification");
    expect((await migrate(verify, env)).json()).toMatchObject({ status: "passed", comparisonHash });
    expect(await killed(verify, inPhase("offline-ready"))).toBe("offline-ready");
    expect((await migrate(verify, env)).json()).toMatchObject({ status: "passed", comparisonHash });
    expect(await digestOf(archive)).toEqual(await digestOf(undisturbed.archive));
    expect(hasSnapshot()).toBe(false);

    changeLegacyArchive(source, "DELETE FROM documents WHERE rowid = 1");
    expect(await killed(verify, inPhase("blocked"))).toBe("blocked");
    const artifact = join(tempFolder(), "verification.json");
    const failed = await migrate([...verify, "--artifact", artifact]);
    expect([failed.code, failed.error().code]).toEqual([1, "VERIFICATION_FAILED"]);
    expect(failed.json()).toMatchObject({
      artifactPath: artifact,
      failureCounts: { "source-changed": 1, "extra-canonical": 1 },
    });
    expect(JSON.parse(readFileSync(artifact, "utf8")).samples).toEqual(failed.json().samples);
  });

  describe("creates nothing", () => {
    const refusal = async (source) => {
      const store = join(tempFolder(), "store");
      const { code, stdout, error } = await migrate(start(source, store));
      expect([code, stdout, existsSync(store)]).toEqual([2, "", false]);
      return `${error().code} ${error().message}`;
    };
    const old = (path) => {
      utimesSync(path, 0, 0);
      return path;
    };

    it("for a wrong path, or a file that is no whole legacy archive", async () => {
      const other = join(tempFolder(), "other.db");
      changeLegacyArchive(other, "CREATE TABLE documents (id, text)");
      const cut = tempFile("cut.db", readFileSync(legacyFile(legacyHistory(9, 1))).subarray(0, 20_000));
      expect(
        await Promise.all(
          [join(tempFolder(), "absent.db"), tempFile("notes.db", "notes"), other, old(cut)].map(refusal),
        ),
      ).toEqual([
        expect.stringMatching(/^ENOENT .*absent.db: no such file/),
        expect.stringContaining("is not a SQLite database"),
        expect.stringContaining("lacks session_id"),
        expect.stringContaining("is damaged, or not all there yet"),
      ]);
    });

    it("for a file that is still being written", async () => {
      const db = new Database(legacyFile([oddRow("a")]));
      const write = () => db.exec("UPDATE documents SET created_at = created_at + 1");
      write();
      const writing = setInterval(write, 50);
      expect(await refusal(db.name).finally(() => clearInterval(writing))).toMatch(
        /^ERR_SQLITE_SNAPSHOT_BUSY .*still being written/,
      );
      db.exec("BEGIN IMMEDIATE");
      if (process.platform === "linux") expect(await refusal(db.name)).toContain("write transaction open");
      db.close();
      writeFileSync(`${db.name}-journal`, "unfinished");
      expect(await refusal(db.name)).toContain("unfinished transaction");
    });

    it("for status or verify, on the default store too", async () => {
      const [status, verify] = await Promise.all([migrate(["status"]), migrate(["verify"])]);
      expect([status.code, status.json().phase, status.stderr]).toEqual([
        0,
        "not-started",
        `there is no store at ${process.env.RECALLGATE_STORE}\n`,
      ]);
      expect([verify.code, verify.error().message]).toEqual([2, expect.stringContaining("no migration has started")]);
      expect(existsSync(process.env.RECALLGATE_STORE)).toBe(false);
    });
  });
});
