/** Faults of storage, planted between the daemon and the scenarios. */

import { Effect } from "effect";
import { ARCHIVE } from "../../backends/registry.js";
import { checkTrial, everyNth, type FaultGroup, falseReceipts, faultGroup, type Plant } from "../harness/faults.js";
import { scenarioChecks } from "./cases.js";
import { type ArchiveGateId, SCENARIO_SUITES } from "./gates.js";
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

export const ARCHIVE_FAULTS: ReadonlyArray<FaultGroup<ArchiveGateId>> = [scenarioFaults];
