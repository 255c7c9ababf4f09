import { join } from "node:path";
import { Effect, Stream } from "effect";
import { storedCases } from "../../analysis/tables.js";
import { normalise } from "../../datasets/dataset.js";
import { confirm } from "../../stages/harness/cases.js";
import { askSuite } from "../../stages/retrieval/cases.js";
import { tempFolder } from "./files.js";

export const documentLine = (id: string, text: string, fields = {}) => ({
  type: "document",
  id,
  project: "p",
  session: `session-${id}`,
  kind: "message",
  createdAt: 0,
  text,
  ...fields,
});

export const caseLine = (id: string, fields = {}) => ({
  type: "case",
  id,
  project: "p",
  query: id,
  gold: [],
  ...fields,
});

/** A backend that gives each query the hits listed for it, as ids or whole. */
export const answering = (hits: Record<string, ReadonlyArray<string | object>>) => ({
  search: ({ query, limit }) =>
    Effect.succeed(
      (hits[query] ?? [])
        .slice(0, limit)
        .map((hit) => ({ score: 1, ...(typeof hit === "string" ? { documentId: hit } : hit) })),
    ),
});

/** Asks a suite in process. Gives its result, on which TypeScript and DuckDB agree, and its stored records. */
export const asked = (lines: ReadonlyArray<object>, backend: object, run = {}) =>
  Effect.gen(function* () {
    const out = tempFolder();
    const suite = yield* normalise({ name: "s", lines: Stream.fromIterable(lines) }, join(out, "suite.jsonl"));
    const context = { run: { id: "r", out, keepText: false, ...run }, key: "k", progress: () => {} };
    const result = yield* askSuite(backend, { store: { backend: "b", scale: null }, suite }, context);
    yield* confirm(result);
    return { result, metrics: result.metrics, records: [...(yield* Stream.runCollect(storedCases(result.records)))] };
  }).pipe(Effect.runPromise);
