/** Faults of storage, between the daemon and the checks of the `archive.*` gates or the soak. */
import { Effect } from "effect";
import { Locator, type Receipt } from "../../schemas/archive/results.js";
import type { DocumentInput } from "../../schemas/document.js";
import { checkTrial, defineRig, everyNth, type Plant, type Rig } from "../harness/faults.js";
import { soakChecks } from "../perf/soak.js";
import { archiveChecks } from "./cases.js";
import type { Client } from "./scenario.js";

/** Some light scenarios of each suite. */
const SCENARIOS =
  /^(concurrent-writers|same-call|id-nul\/.+|small-binary|unnormalised-unicode\/.+|ordered-sources\/.+|replaced|expired-on-arrival|version-of-the-same-length\/.+)$/;

export const falseReceipts = (documents: ReadonlyArray<DocumentInput>): Effect.Effect<ReadonlyArray<Receipt>> =>
  Effect.succeed(documents.map(() => ({ status: "stored", version: 1, locator: Locator.make("none") })));

const droppingWrites =
  (nth: number): Plant<Client> =>
  ({ put }) => {
    const isDropped = everyNth(nth);
    return { put: (documents, options) => (isDropped() ? falseReceipts(documents) : put(documents, options)) };
  };

export const ARCHIVE_RIG: Rig = defineRig<Client>({
  name: "archive",
  open: () => Effect.succeed(checkTrial((wrap) => archiveChecks(wrap, SCENARIOS))),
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

export const SOAK_RIG: Rig = defineRig<Client>({
  name: "soak",
  waives: ["minCases"],
  open: () => Effect.succeed(checkTrial((wrap) => soakChecks(2, wrap, ["publishing", "compacting"]))),
  faults: [
    {
      gate: "perf.kill-recovery",
      does: "Acknowledges a whole call and stores only its first two documents",
      fact: "lost",
      plant: ({ put }) => ({ put: (documents) => put(documents.slice(0, 2)) }),
    },
    {
      gate: "perf.kill-recovery",
      does: "Acknowledges forgetting and keeps the documents",
      fact: "revived",
      plant: ({ forget }) => ({ forget: (request) => forget({ ...request, dryRun: true }) }),
    },
    {
      gate: "perf.kill-recovery",
      does: "Has a document in its rebuilt index that the recovered one lacks",
      fact: "indexAsRebuilt",
      plant: ({ put, reindex }) => {
        let count = 0;
        const stray = { project: "strays", session: "s", kind: "message", createdAt: 0, text: "A stray record." };
        return { reindex: () => Effect.zipRight(put([{ ...stray, id: `stray-${count++}` }]), reindex()) };
      },
    },
  ],
});
