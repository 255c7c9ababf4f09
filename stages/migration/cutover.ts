/** The rehearsal of a migration that goes well: an upgraded archive with odd rows and a log, from start to seal. */
import { copyFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { Effect, Stream } from "effect";
import type { Archive } from "../../api/archive.js";
import { ownDaemon } from "../../backends/archive.js";
import { DEFAULT_SEED } from "../../corpus-gen/corpus.js";
import { writeLegacyArchive } from "../../corpus-gen/legacy/file.js";
import { type LegacyDocument, legacyHistory, oddRows } from "../../corpus-gen/legacy/rows.js";
import type { ArchiveError } from "../../schemas/archive/errors.js";
import type { Facts } from "../../schemas/evaluation/records.js";
import { hashFile, hashText, onDisk } from "../../text/files.js";
import {
  type Case,
  migrate as executable,
  NEW_DOCUMENT,
  type Observed,
  outcomeOf,
  phaseOf,
  refusedIn,
  tryWrites,
  type Wrap,
} from "./operator.js";

const HISTORY = 300;

export const CUTOVER = {
  "start-without-offline": { suite: "migration-start-guards", expected: { exit: 2, storeCreated: false } },
  "writes-before-verification": refusedIn("offline-verification"),
  "verify-clean-copy": { suite: "migration-parity", expected: { exit: 0, unchecked: 0, differences: 0 } },
  "export-equals-corpus": { suite: "migration-parity", expected: { missing: 0, extra: 0, differing: 0 } },
  "ready-after-verification": {
    suite: "migration-ready-fingerprint",
    expected: { before: "offline-verification", after: "offline-ready" },
  },
  "source-serves-rollback": {
    suite: "migration-rollback-readable",
    expected: { rollbackEligible: true, unchanged: true, integrity: "ok", unreadRows: 0, found: ["build-log"] },
  },
  "automatic-write-waits": {
    suite: "migration-authority-seal",
    expected: { put: "migrating", phase: "offline-ready" },
  },
  "first-write-then-kill": {
    suite: "migration-authority-seal",
    expected: { receipt: "stored", restarted: true, phase: "rocksdb-authority", added: 1 },
  },
  "retry-after-seal": {
    suite: "migration-authority-seal",
    expected: { receipt: "duplicate", phase: "rocksdb-authority", rollbackEligible: false },
  },
} satisfies Record<string, Case>;

/** Holds the export against what the generator wrote, so that the verifier is not the only witness. */
const compareExport = (archive: Archive, rows: ReadonlyArray<LegacyDocument>): Effect.Effect<Facts, ArchiveError> =>
  archive.export().pipe(
    Stream.map(({ id, text, metadata, sources = [], legacy }) => {
      const { id: keptId = id, text: keptText, metadata_json = JSON.stringify(metadata) } = legacy?.originals ?? {};
      const bytes = typeof keptText === "object" && keptText ? keptText.base64 : Buffer.from(text).toString("base64");
      return hashText(JSON.stringify([keptId, bytes, metadata_json, sources]));
    }),
    Stream.runCollect,
    Effect.map((exported) => {
      const written = rows.map(({ id, text, metadataJson, keys }) =>
        hashText(JSON.stringify([id, Buffer.from(text).toString("base64"), metadataJson, keys])),
      );
      return {
        missing: Math.max(0, rows.length - exported.length),
        extra: Math.max(0, exported.length - rows.length),
        differing: [...exported].filter((hash, at) => hash !== written[at]).length,
      };
    }),
  );

/** Reads a copy as the legacy program would read the file. Opening the file itself would fold its log in. */
const readAsLegacy = (source: string, rows: number): Facts => {
  for (const suffix of ["", "-wal"]) copyFileSync(source + suffix, `${source}.rollback${suffix}`);
  const db = new Database(`${source}.rollback`);
  try {
    const all = (sql: string): Array<string> => db.prepare(sql).pluck().all().map(String);
    return {
      integrity: all("PRAGMA quick_check").join(),
      unreadRows: rows - all("SELECT length(text) FROM documents").length,
      found: all(`SELECT id FROM documents_fts WHERE documents_fts MATCH '"build-log"'`),
    };
  } finally {
    db.close();
  }
};

export const rehearseCutover = (folder: string, wrap: Wrap): Effect.Effect<Observed<typeof CUTOVER>, Error> =>
  Effect.gen(function* () {
    const [source, store] = [join(folder, "upgraded.db"), join(folder, "cutover")];
    const rows = [...legacyHistory(HISTORY, DEFAULT_SEED), ...oddRows()];
    yield* onDisk(async () => writeLegacyArchive(source, rows, { oldRows: HISTORY / 3, logFrom: HISTORY / 2 }));
    const hashes = Effect.map(Effect.forEach([source, `${source}-wal`], hashFile), String);
    const original = yield* hashes;
    const { archive, migrate } = wrap({ store, migrate: executable, archive: yield* ownDaemon(store) });

    const unguarded = {
      exit: (yield* migrate(store, "start", "--source", source)).exit,
      storeCreated: existsSync(store),
    };
    yield* migrate(store, "start", "--offline", "--source", source);
    const early = yield* tryWrites(archive);
    const before = yield* phaseOf(archive);
    const { exit, checked, differences } = yield* migrate(store, "verify", "--source", source);
    const after = yield* phaseOf(archive);
    const exported = yield* compareExport(archive, rows);

    const { rollbackEligible } = yield* migrate(store, "status");
    const readable = yield* onDisk(async () => readAsLegacy(source, rows.length));
    const unchanged = (yield* hashes) === original;

    const automatic = {
      put: yield* outcomeOf(archive.put([NEW_DOCUMENT], { automatic: true })),
      phase: yield* phaseOf(archive),
    };
    const { pid, documents } = yield* archive.status();
    const [first] = yield* archive.put([NEW_DOCUMENT]);
    process.kill(pid, "SIGKILL");
    const restarted = yield* archive.status();
    const [retry] = yield* archive.put([NEW_DOCUMENT]);

    return {
      "start-without-offline": unguarded,
      "writes-before-verification": early,
      "verify-clean-copy": { exit, unchecked: rows.length - (checked ?? 0), differences },
      "export-equals-corpus": exported,
      "ready-after-verification": { before, after },
      "source-serves-rollback": { rollbackEligible, unchanged, ...readable },
      "automatic-write-waits": automatic,
      "first-write-then-kill": {
        receipt: first?.status ?? null,
        restarted: restarted.pid !== pid,
        phase: restarted.phase,
        added: restarted.documents - documents,
      },
      "retry-after-seal": {
        receipt: retry?.status ?? null,
        phase: yield* phaseOf(archive),
        rollbackEligible: (yield* migrate(store, "status")).rollbackEligible,
      },
    };
  }).pipe(Effect.scoped);
