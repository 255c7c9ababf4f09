import { Effect } from "effect";
import { openSqliteBackend } from "../../../backends/sqlite.js";
import { tempFolder } from "../../support/files.js";

export const partsOf = (lines) => ({
  documents: lines.filter((line) => line.type === "document"),
  cases: lines.filter((line) => line.type === "case"),
});

export const goldOf = ({ documents }, { project, gold: [{ documentId, start, end }] }) => {
  const document = documents.find((other) => other.project === project && other.id === documentId);
  return { document, evidence: Buffer.from(document.text).toString("utf8", start, end) };
};

export const recallAt3 = (cases, rankings) =>
  cases.filter(({ gold }, at) => rankings[at].slice(0, 3).includes(gold[0].documentId)).length / cases.length;

/** The baseline's top three ids for each case, after `rewrite` has been applied to every text and query. */
export const baselineRankings = ({ documents, cases }, rewrite = (text) => text) =>
  Effect.gen(function* () {
    const backend = yield* openSqliteBackend(tempFolder());
    yield* backend.put(documents.map((document) => ({ ...document, text: rewrite(document.text) })));
    const results = yield* Effect.forEach(cases, ({ query, project }) =>
      backend.search({ query: rewrite(query), project, limit: 3 }),
    );
    return results.map((hits) => hits.map((hit) => hit.documentId));
  }).pipe(Effect.scoped, Effect.runPromise);

export const newestFirstRankings = ({ documents, cases }) => {
  const newest = documents.toSorted((a, b) => b.createdAt - a.createdAt);
  return cases.map(({ project }) => newest.filter((document) => document.project === project).map(({ id }) => id));
};

/** Leaves only words: identifiers and paths fall apart, and no phrase survives. */
export const bagOfWords = (text) => text.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[_-]/g, " ");
