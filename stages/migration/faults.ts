/** Faults round the real `context-window-migrate` and the daemon, in the rehearsal of a cutover. */

import { appendFileSync, copyFileSync } from "node:fs";
import { Effect } from "effect";
import { connectCalls } from "../../api/archive.js";
import { ARCHIVE } from "../../backends/registry.js";
import { changeLegacyArchive } from "../../corpus-gen/legacy/file.js";
import type { ArchiveError } from "../../schemas/archive/errors.js";
import { onDisk } from "../../text/files.js";
import { checkTrial, type FaultGroup, falseReceipts, faultGroup } from "../harness/faults.js";
import { cutover, migrationChecks } from "./cases.js";
import { MIGRATION_SUITES, type MigrationGateId } from "./gates.js";
import type { Operator } from "./operator.js";

type Words = ReadonlyArray<string>;

const isRealStart = (words: Words): boolean => words[0] === "start" && words.includes("--offline");

/** The rehearsal names the source last. */
const sourceIn = (words: Words): string => words.at(-1) ?? "";

const copyWithoutARow = (source: string, copy: string): void => {
  for (const suffix of ["", "-wal"]) copyFileSync(source + suffix, copy + suffix);
  changeLegacyArchive(copy, "DELETE FROM documents WHERE rowid = 7");
};

const declareVerified = (store: string): Effect.Effect<void, ArchiveError> =>
  Effect.gen(function* () {
    const call = yield* connectCalls({ store, start: false });
    const { sourcePath, sourceFingerprint } = yield* Effect.orDie(
      Effect.fromNullable((yield* call("migration", null)).result),
    );
    yield* call("migration", { type: "verification-passed", sourcePath, sourceFingerprint });
  }).pipe(Effect.scoped);

const cutoverFaults = faultGroup<Operator, MigrationGateId>({
  name: "migration",
  slow: true,
  open: () =>
    Effect.succeed(
      checkTrial((wrap) => ({ backend: ARCHIVE, suites: MIGRATION_SUITES, cases: migrationChecks([cutover(wrap)]) })),
    ),
  faults: [
    {
      gate: "migration.parity",
      does: "Loses a row, and verifies the copy against a snapshot that lacks it too",
      fact: "missing",
      plant: ({ migrate }) => ({
        migrate: (store, ...words) =>
          Effect.gen(function* () {
            if (!words.includes("--source")) return yield* migrate(store, ...words);
            const snapshot = `${sourceIn(words)}.snapshot`;
            if (isRealStart(words)) yield* onDisk(async () => copyWithoutARow(sourceIn(words), snapshot));
            return yield* migrate(store, ...words.slice(0, -1), snapshot);
          }),
      }),
    },
    {
      gate: "migration.start-guards",
      does: "Starts without `--offline`",
      fact: "exit",
      plant: ({ migrate }) => ({
        migrate: (store, ...words) => migrate(store, ...words, ...(words[0] === "start" ? ["--offline"] : [])),
      }),
    },
    {
      gate: "migration.admissions-blocked",
      does: "Acknowledges writes before the copy is verified",
      fact: "put",
      plant: ({ archive }) => ({
        archive: {
          ...archive,
          put: (documents, options) => Effect.orElse(archive.put(documents, options), () => falseReceipts(documents)),
        },
      }),
    },
    {
      gate: "migration.ready-fingerprint",
      does: "Marks the copy as verified without verifying it",
      fact: "before",
      plant: ({ migrate }) => ({
        migrate: (store, ...words) =>
          Effect.tap(migrate(store, ...words), () => (isRealStart(words) ? declareVerified(store) : Effect.void)),
      }),
    },
    {
      gate: "migration.rollback-readable",
      does: "Empties the source's full-text table before it copies",
      fact: "found",
      plant: ({ migrate }) => ({
        migrate: (store, ...words) =>
          onDisk(async () => {
            if (!isRealStart(words)) return;
            changeLegacyArchive(sourceIn(words), "DELETE FROM documents_fts");
            // The change removed the log, and the rehearsal would fail on its absence instead.
            appendFileSync(`${sourceIn(words)}-wal`, "");
          }).pipe(Effect.zipRight(migrate(store, ...words))),
      }),
    },
    {
      gate: "migration.authority-seal",
      does: "Still offers rollback after the first new write",
      fact: "rollbackEligible",
      plant: ({ migrate }) => ({
        migrate: (...given) => Effect.map(migrate(...given), (outcome) => ({ ...outcome, rollbackEligible: true })),
      }),
    },
  ],
});

export const MIGRATION_FAULTS: ReadonlyArray<FaultGroup<MigrationGateId>> = [cutoverFaults];
