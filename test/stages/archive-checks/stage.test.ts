import { Effect } from "effect";
import { expect, it } from "vitest";
import { archiveChecks } from "../../../stages/archive-checks/stage.js";
import { decide } from "../../support/checks.js";

/** The run of the whole pipeline shows that these gates pass without a fault. */
const FAULTS = {
  "archive.restart-durability": ({ put }) => ({
    put: (documents, options) => (documents[0].id === "d63" ? Effect.succeed([]) : put(documents, options)),
  }),
  "archive.idempotent-retry": ({ put }) => {
    let attempt = 0;
    return { put: (documents) => put(documents.map((one) => ({ ...one, metadata: { attempt: attempt++ } }))) };
  },
  "archive.admission-limits": ({ put }) => ({
    put: (documents) => Effect.forEach(documents, (one) => put([one])),
  }),
  "archive.recall-fidelity": ({ recall }) => ({
    recall: (request) => Effect.map(recall(request), (found) => ({ ...found, text: found.text?.normalize() ?? null })),
  }),
  "archive.no-stale-evidence": ({ recall }) => ({
    recall: (request) =>
      Effect.map(recall(request), (found) => (found.status === "expired" ? { ...found, status: "resolved" } : found)),
  }),
  "archive.locator-version": ({ recall }) => ({
    recall: (request) =>
      Effect.flatMap(recall(request), (found) => {
        const newer = found.provenance?.supersededBy;
        return newer ? recall({ locator: newer.locator }) : Effect.succeed(found);
      }),
  }),
  "archive.bounded-index": ({ status }) => ({
    status: () => Effect.map(status(), (found) => ({ ...found, shortfalls: [] })),
  }),
};

it.each(Object.keys(FAULTS))("%s fails for a planted fault, on what it observed", async (id) => {
  const { evaluations, rows } = await decide(
    archiveChecks((client) => ({ ...client, ...FAULTS[id](client) })),
    [id],
  );
  expect(evaluations).toMatchObject([{ errors: 0 }]);
  expect(rows).toMatchObject([{ id, status: "fail" }]);
});
