/**
 * Rehearsals of a migration with the real executable. Two are stories whose steps are the cases: a cutover that goes
 * well, and a run of mishaps. They run side by side, since neither times anything. The third copies and verifies an
 * archive as large as one of the run's scales.
 */

import { copyFileSync, existsSync } from "node:fs";
import { copyFile, realpath, utimes } from "node:fs/promises";
import { join } from "node:path";
import Database from "better-sqlite3";
import { Effect, Fiber, Schema, type Scope, Stream } from "effect";
import { workPath } from "../../analysis/layout.js";
import { type Archive, connectCalls } from "../../api/archive.js";
import { ownDaemon } from "../../backends/archive.js";
import { ARCHIVE } from "../../backends/registry.js";
import { DEFAULT_SEED, SCALES } from "../../corpus-gen/corpus.js";
import { changeLegacyArchive, writeLegacyArchive } from "../../corpus-gen/legacy/file.js";
import { type LegacyDocument, legacyHistory, oddRows } from "../../corpus-gen/legacy/rows.js";
import type { ArchiveError } from "../../schemas/archive/errors.js";
import { RecordedResult, Scale } from "../../schemas/evaluation/artifact.js";
import type { Facts } from "../../schemas/evaluation/records.js";
import { type FileError, hashFile, hashText, makeFolder, onDisk, remove } from "../../text/files.js";
import { windowsOf } from "../../text/windows.js";
import { type Check, type MakeChecks, recordChecks } from "../harness/cases.js";
import { type DaemonFailure, defineStage } from "../harness/stage.js";
import { MIGRATION_SUITES, REHEARSED_SUITE } from "./gates.js";
import {
  type MigrationStep,
  migrate,
  NEW_DOCUMENT,
  type ObservedSteps,
  outcomeOf,
  phaseOf,
  refusedIn,
  tryWrites,
  type WrapOperator,
} from "./operator.js";

const HISTORY = 300;

const CUTOVER = {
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
} satisfies Record<string, MigrationStep>;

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

const rehearseCutover = (
  folder: string,
  wrap: WrapOperator,
): Effect.Effect<ObservedSteps<typeof CUTOVER>, DaemonFailure> =>
  Effect.gen(function* () {
    const [source, store] = [join(folder, "upgraded.db"), join(folder, "cutover")];
    const rows = [...legacyHistory(HISTORY, DEFAULT_SEED), ...oddRows()];
    yield* onDisk(async () => writeLegacyArchive(source, rows, { oldRows: HISTORY / 3, logFrom: HISTORY / 2 }));
    const hashes = Effect.map(Effect.forEach([source, `${source}-wal`], hashFile), String);
    const original = yield* hashes;
    const { archive, migrate: run } = wrap({ store, migrate, archive: yield* ownDaemon(store) });

    const unguarded = {
      exit: (yield* run(store, "start", "--source", source)).exit,
      storeCreated: existsSync(store),
    };
    yield* run(store, "start", "--offline", "--source", source);
    const early = yield* tryWrites(archive);
    const before = yield* phaseOf(archive);
    const { exit, checked, differences } = yield* run(store, "verify", "--source", source);
    const after = yield* phaseOf(archive);
    const exported = yield* compareExport(archive, rows);

    const { rollbackEligible } = yield* run(store, "status");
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
        rollbackEligible: (yield* run(store, "status")).rollbackEligible,
      },
    };
  }).pipe(Effect.scoped);

/** More than a verification keeps samples of. */
const ROWS = 300;

/** One row gone, one new, and every other altered. */
const DAMAGE = `
  UPDATE documents SET text = text || '.';
  DELETE FROM documents WHERE rowid = 7;
  INSERT INTO documents VALUES ('late', 's', 'p', 'manual', 1, 'Written after the copy.', '{}')`;

const MISHAPS = {
  "start-into-populated-store": {
    suite: "migration-start-guards",
    expected: { exit: 2, phase: "not-started", documents: 1 },
  },
  "writes-while-copying": refusedIn("offline-copy"),
  "counts-past-the-samples": {
    suite: "migration-parity",
    expected: { exit: 1, missing: 1, extra: 1, altered: ROWS - 1, samplesTruncated: true },
  },
  "hash-past-the-samples": { suite: "migration-parity", expected: { seesLastRow: true } },
  "writes-while-blocked": refusedIn("blocked"),
  "changed-source-is-not-ready": {
    suite: "migration-ready-fingerprint",
    expected: { changed: "blocked", restored: "offline-ready" },
  },
  "source-changes-when-ready": {
    suite: "migration-ready-fingerprint",
    expected: { rollbackEligible: false, put: "migrating", phase: "blocked" },
  },
} satisfies Record<string, MigrationStep>;

const rehearseMishaps = (folder: string): Effect.Effect<ObservedSteps<typeof MISHAPS>, DaemonFailure> =>
  Effect.gen(function* () {
    const [source, backup, store, used] = [
      join(folder, "old.db"),
      join(folder, "backup.db"),
      join(folder, "mishaps"),
      join(folder, "used"),
    ];
    const change = (sql: string): Effect.Effect<void, DaemonFailure> =>
      onDisk(async () => changeLegacyArchive(source, sql));
    const restore = onDisk(() => copyFile(backup, source).then(() => utimes(source, 0, 0)));
    yield* onDisk(async () =>
      writeLegacyArchive(backup, legacyHistory(ROWS, DEFAULT_SEED), { oldRows: Infinity, fullText: false }),
    );
    yield* restore;

    const inUse = yield* ownDaemon(used);
    yield* inUse.put([NEW_DOCUMENT]);
    const refused = yield* migrate(used, "start", "--offline", "--source", source);
    const { phase, documents } = yield* inUse.status();

    // The store as a start leaves it when it is killed before its first page. The executable then resumes.
    const archive = yield* ownDaemon(store);
    yield* archive.status();
    const identity = { sourcePath: yield* onDisk(() => realpath(source)), sourceFingerprint: yield* hashFile(source) };
    yield* (yield* connectCalls({ store, start: false }))("migration", { type: "start", ...identity });
    const whileCopying = yield* tryWrites(archive);
    yield* migrate(store, "start", "--offline", "--source", source);

    yield* change(DAMAGE);
    const { exit, failureCounts, samplesTruncated, comparisonHash } = yield* migrate(store, "verify");
    const changed = yield* phaseOf(archive);
    const whileBlocked = yield* tryWrites(archive);
    yield* change(`UPDATE documents SET text = text || '.' WHERE rowid = ${ROWS}`);
    const again = yield* migrate(store, "verify");

    yield* restore;
    yield* migrate(store, "verify");
    const restored = yield* phaseOf(archive);
    yield* change(DAMAGE);
    const { rollbackEligible } = yield* migrate(store, "status");
    const put = yield* outcomeOf(archive.put([NEW_DOCUMENT]));

    const { "missing-canonical": missing = 0, "extra-canonical": extra = 0, text: altered = 0 } = failureCounts ?? {};
    return {
      "start-into-populated-store": { exit: refused.exit, phase, documents },
      "writes-while-copying": whileCopying,
      "counts-past-the-samples": { exit, missing, extra, altered, samplesTruncated },
      "hash-past-the-samples": {
        seesLastRow: again.comparisonHash !== null && again.comparisonHash !== comparisonHash,
      },
      "writes-while-blocked": whileBlocked,
      "changed-source-is-not-ready": { changed, restored },
      "source-changes-when-ready": { rollbackEligible, put, phase: yield* phaseOf(archive) },
    };
  }).pipe(Effect.scoped);

const checksOf = (
  cases: Readonly<Record<string, MigrationStep>>,
  story: Effect.Effect<Readonly<Record<string, Facts>>, DaemonFailure>,
): Effect.Effect<ReadonlyArray<Check>, never, Scope.Scope> =>
  Effect.map(Effect.forkScoped(story), (running) =>
    Object.entries(cases).map(([id, step]) => ({
      id,
      ...step,
      observe: Effect.map(Fiber.join(running), (observed) => observed[id] ?? {}),
      timeout: "5 minutes",
    })),
  );

type Story = (folder: string) => Effect.Effect<ReadonlyArray<Check>, never, Scope.Scope>;

export const cutover =
  (wrap: WrapOperator = (operator) => operator): Story =>
  (folder) =>
    checksOf(CUTOVER, rehearseCutover(folder, wrap));

const mishaps: Story = (folder) => checksOf(MISHAPS, rehearseMishaps(folder));

export const migrationChecks =
  (stories: ReadonlyArray<Story> = [cutover(), mishaps]): MakeChecks =>
  ({ run, key }) =>
    Effect.gen(function* () {
      const folder = workPath(run, key);
      yield* Effect.zipRight(remove(folder), makeFolder(folder));
      return (yield* Effect.forEach(stories, (story) => story(folder))).flat();
    });

export const rehearsalCheck = (folder: string, windows: number): Effect.Effect<Check, FileError, Scope.Scope> =>
  Effect.gen(function* () {
    const [source, store] = [join(folder, "legacy.db"), join(folder, "store")];
    const written = { documents: 0, windows: 0 };
    function* rows(): Generator<LegacyDocument> {
      for (const row of legacyHistory(windows, DEFAULT_SEED)) {
        if (written.windows >= windows) return;
        written.documents += 1;
        written.windows += windowsOf(Buffer.from(row.text)).length;
        yield row;
      }
    }
    yield* Effect.zipRight(remove(folder), makeFolder(folder));
    yield* Effect.addFinalizer(() => Effect.ignore(remove(folder)));
    // A migration does not read the full-text table, which would take most of the time to write.
    yield* onDisk(async () => writeLegacyArchive(source, rows(), { fullText: false }));
    const { documents } = written;
    return {
      suite: REHEARSED_SUITE,
      id: "copy-and-verify-at-scale",
      timeout: "1 hour",
      expected: { exits: [0, 0], checked: documents, differences: 0, documents, backlog: 0, phase: "offline-ready" },
      observe: Effect.gen(function* () {
        const archive = yield* ownDaemon(store);
        const started = yield* migrate(store, "start", "--offline", "--source", source);
        const { exit, checked, differences } = yield* migrate(store, "verify", "--source", source);
        const { documents, backlog, phase } = yield* Effect.zipRight(archive.settle(), archive.status());
        return { exits: [started.exit, exit], checked, differences, documents, backlog, phase };
      }),
    };
  });

export const rehearse = defineStage({
  name: "rehearse-migration",
  input: Scale,
  result: Schema.Array(RecordedResult),
  subject: (scale) => ({ scale }),
  run: (scale, context) =>
    recordChecks(
      Stream.scoped(rehearsalCheck(workPath(context.run, "stores", context.key), SCALES[scale])),
      { suites: MIGRATION_SUITES, backend: ARCHIVE, scale },
      context,
    ),
});
