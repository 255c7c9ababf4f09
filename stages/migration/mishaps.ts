/** The rehearsal of what goes wrong: a store in use, a copy cut short, and a source that does not stay as it was. */
import { copyFile, realpath, utimes } from "node:fs/promises";
import { join } from "node:path";
import { Effect } from "effect";
import { connectCalls } from "../../api/archive.js";
import { ownDaemon } from "../../backends/archive.js";
import { DEFAULT_SEED } from "../../corpus-gen/corpus.js";
import { changeLegacyArchive, writeLegacyArchive } from "../../corpus-gen/legacy/file.js";
import { legacyHistory } from "../../corpus-gen/legacy/rows.js";
import { hashFile, onDisk } from "../../text/files.js";
import {
  type Case,
  migrate,
  NEW_DOCUMENT,
  type Observed,
  outcomeOf,
  phaseOf,
  refusedIn,
  tryWrites,
} from "./operator.js";

/** More than a verification keeps samples of. */
const ROWS = 300;

/** One row gone, one new, and every other altered. */
const DAMAGE = `
  UPDATE documents SET text = text || '.';
  DELETE FROM documents WHERE rowid = 7;
  INSERT INTO documents VALUES ('late', 's', 'p', 'manual', 1, 'Written after the copy.', '{}')`;

export const MISHAPS = {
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
} satisfies Record<string, Case>;

export const rehearseMishaps = (folder: string): Effect.Effect<Observed<typeof MISHAPS>, Error> =>
  Effect.gen(function* () {
    const [source, backup, store, used] = [
      join(folder, "old.db"),
      join(folder, "backup.db"),
      join(folder, "mishaps"),
      join(folder, "used"),
    ];
    const change = (sql: string): Effect.Effect<void, Error> => onDisk(async () => changeLegacyArchive(source, sql));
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
