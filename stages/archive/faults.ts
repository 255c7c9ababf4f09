/**
 * Faults of storage: those between the daemon and the scenarios, and those that show only when a disk loses power or a
 * file is damaged.
 */

import { join } from "node:path";
import { Effect } from "effect";
import { ARCHIVE } from "../../backends/registry.js";
import { remove } from "../../text/files.js";
import { checkTrial, everyNth, type FaultGroup, falseReceipts, faultGroup, type Plant } from "../harness/faults.js";
import { scenarioChecks } from "./cases.js";
import { damageChecks, isCorrupt, type UpkeepUnderTest } from "./damage.js";
import { type ArchiveGateId, DAMAGE_SUITES, POWER_LOSS_SUITES, SCENARIO_SUITES } from "./gates.js";
import { PROJECT } from "./history.js";
import { canRecord, type DaemonBuild, powerLossChecks, SHORT_WORKLOAD } from "./power-loss.js";
import type { RawClient } from "./scenario.js";

/** Some light scenarios of each suite. */
const SCENARIOS =
  /^(concurrent-writers|same-call|id-nul\/.+|small-binary|unnormalised-unicode\/.+|ordered-sources\/.+|replaced|expired-on-arrival|version-of-the-same-length\/.+)$/;

const droppingWrites =
  (nth: number): Plant<RawClient> =>
  ({ put }) => {
    const isDropped = everyNth(nth);
    return { put: (documents, options) => (isDropped() ? falseReceipts(documents) : put(documents, options)) };
  };

const scenarioFaults = faultGroup<RawClient, ArchiveGateId>({
  name: "archive",
  slow: true,
  open: () =>
    Effect.succeed(
      checkTrial((wrap) => ({ backend: ARCHIVE, suites: SCENARIO_SUITES, cases: scenarioChecks(wrap, SCENARIOS) })),
    ),
  faults: [
    {
      gate: "archive.restart-durability",
      does: "Acknowledges one write in fifty without storing it",
      fact: "documents",
      plant: droppingWrites(50),
    },
    {
      gate: "archive.idempotent-retry",
      does: "Numbers each attempt, so that a retry is a new version",
      fact: "records",
      plant: ({ put }) => {
        let attempt = 0;
        return { put: (documents) => put(documents.map((one) => ({ ...one, metadata: { attempt: attempt++ } }))) };
      },
    },
    {
      gate: "archive.admission-limits",
      does: "Stores the documents of a call that come before the one it refuses",
      fact: "newVersions",
      plant: ({ put }) => ({
        put: (documents) =>
          Effect.map(
            Effect.forEach(documents, (one) => put([one])),
            (all) => all.flat(),
          ),
      }),
    },
    {
      gate: "archive.bounded-index",
      does: "Claims to have indexed a document that it skipped",
      fact: "outcome",
      plant: ({ status }) => ({ status: () => Effect.map(status(), (found) => ({ ...found, shortfalls: [] })) }),
    },
    {
      gate: "archive.recall-fidelity",
      does: "Normalises the Unicode of what it recalls",
      fact: "text",
      plant: ({ recall }) => ({
        recall: (request) => Effect.map(recall(request), (got) => ({ ...got, text: got.text?.normalize() ?? null })),
      }),
    },
    {
      gate: "archive.no-stale-evidence",
      does: "Ignores a document's expiry",
      fact: "byWords",
      plant: ({ put }) => ({ put: (documents) => put(documents.map((one) => ({ ...one, expiresAt: null }))) }),
    },
    {
      gate: "archive.locator-version",
      does: "Answers an old version's locator with the newer version",
      fact: "version",
      plant: ({ recall }) => ({
        recall: (request) =>
          Effect.flatMap(recall(request), (found) => {
            const newer = found.provenance?.supersededBy;
            return newer ? recall({ locator: newer.locator }) : Effect.succeed(found);
          }),
      }),
    },
  ],
});

/** Loads a module before the daemon that makes its calls of `fdatasync` on these files do nothing. */
const withoutSyncOf =
  (files: RegExp): Plant<DaemonBuild> =>
  () => {
    const preload = `import fs from "node:fs";
      const isSpared = (fd) => ${files}.test(fs.readlinkSync("/proc/self/fd/" + fd));
      const handle = await fs.promises.open(process.execPath);
      const handles = Object.getPrototypeOf(handle);
      await handle.close();
      const [{ fdatasyncSync }, { datasync }] = [fs, handles];
      fs.fdatasyncSync = (fd) => isSpared(fd) || fdatasyncSync(fd);
      handles.datasync = async function () { return isSpared(this.fd) || datasync.call(this); };`;
    return { nodeFlags: ["--import", `data:text/javascript,${encodeURIComponent(preload)}`] };
  };

const powerLossFaults = faultGroup<DaemonBuild, ArchiveGateId>({
  name: "power-loss",
  slow: true,
  canRun: canRecord,
  open: () =>
    Effect.succeed(
      checkTrial((wrap) => ({
        backend: ARCHIVE,
        suites: POWER_LOSS_SUITES,
        cases: powerLossChecks({ workload: SHORT_WORKLOAD, recordings: 1, lossesEach: 30 }, wrap),
      })),
    ),
  faults: [
    {
      gate: "archive.power-loss",
      does: "Does not sync its journal",
      fact: "lost",
      plant: withoutSyncOf(/\/JOURNAL$/),
    },
    {
      gate: "archive.power-loss",
      does: "Does not sync RocksDB's log",
      fact: "lost",
      plant: withoutSyncOf(/\.log$/),
    },
  ],
});

const damageFaults = faultGroup<UpkeepUnderTest, ArchiveGateId>({
  name: "damage",
  slow: true,
  open: () =>
    Effect.succeed(
      checkTrial((wrap) => ({
        backend: ARCHIVE,
        suites: DAMAGE_SUITES,
        cases: damageChecks(
          { trials: 2, templates: 1, endings: ["killed"], cells: /\/(log|record-blob)\/deleted/ },
          wrap,
        ),
      })),
    ),
  faults: [
    {
      gate: "archive.damage-detected",
      does: "Opens what is left of a damaged store, without a word",
      fact: "lost",
      plant: ({ open, repair }) => ({
        open: (store) => {
          const rest = `${store}-rest`;
          const openRest = Effect.zipRight(Effect.all([remove(rest), repair(store, rest)]), open(rest));
          return Effect.catchIf(open(store), isCorrupt, () => openRest);
        },
      }),
    },
    {
      gate: "archive.damage-detected",
      does: "Names the damage, and deletes a file of the store",
      fact: "changedFiles",
      plant: ({ open }) => ({
        open: (store) => Effect.tapError(open(store), () => remove(join(store, "rocksdb", "IDENTITY"))),
      }),
    },
    {
      gate: "archive.damage-detected",
      does: "Repairs without the sound documents of one session",
      fact: "unsaved",
      plant: ({ open, repair }) => ({
        repair: (store, to) =>
          Effect.tap(repair(store, to), () =>
            Effect.flatMap(open(to), ({ forget }) => forget({ project: PROJECT, session: "imported" })).pipe(
              Effect.scoped,
              Effect.orDie,
            ),
          ),
      }),
    },
    {
      gate: "archive.damage-detected",
      does: "Repairs, and lists nothing as lost",
      fact: "unlisted",
      plant: ({ repair }) => ({
        repair: (store, to) => Effect.map(repair(store, to), (done) => ({ ...done, lost: [] })),
      }),
    },
  ],
});

export const ARCHIVE_FAULTS: ReadonlyArray<FaultGroup<ArchiveGateId>> = [powerLossFaults, damageFaults, scenarioFaults];
