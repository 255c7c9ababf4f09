/** An outside command as a backend of the pipelines. It has the optional abilities that it declared, and no others. */
import { Effect, type Scope } from "effect";
import { DocumentId } from "../../schemas/document.js";
import type { ObservedHit } from "../../schemas/evaluation/case-record.js";
import type { ProbedCommand } from "../../schemas/evaluation/outside.js";
import type { Results } from "../../schemas/evaluation/protocol.js";
import { type Backend, BackendError } from "../backend.js";
import { openSession } from "./session.js";
import { sessionLedger } from "./session-ledger.js";

/** A hit without a score gets one that keeps its place. */
const observed = ({ hits }: Results["search"], limit: number): ReadonlyArray<ObservedHit> =>
  hits.slice(0, limit).map((hit, at) => ({ score: 1 / (at + 1), ...hit, documentId: DocumentId.make(hit.documentId) }));

export const openCommandBackend = (spec: ProbedCommand, folder: string): Effect.Effect<Backend, never, Scope.Scope> =>
  Effect.gen(function* () {
    const { ask, put, settle, ready } = yield* openSession(spec, folder);
    const { record, withSessions } = yield* sessionLedger(spec, folder);
    const unscoped = new BackendError({ backend: spec.name, reason: "is asked about one project at a time" });
    const search: Backend["search"] = ({ query, project, before = null, limit }) =>
      project === undefined
        ? unscoped
        : Effect.map(ask("search", { query, project, before, limit }), (result) => observed(result, limit));
    const latest: Backend["latest"] = ({ relation, session, project, before = null, limit }) =>
      project === undefined
        ? unscoped
        : Effect.map(ask("latest", { relation, session, project, before, limit }), (result) => observed(result, limit));
    const recallFirst: Backend["recallFirst"] = (query) =>
      Effect.gen(function* () {
        const [hit] = yield* search({ ...query, limit: 1 });
        if (hit === undefined || query.project === undefined) return undefined;
        const { documentId, start = null, end = null } = hit;
        return { hit, text: (yield* ask("recall", { project: query.project, documentId, start, end })).text };
      });
    return {
      put: (documents) => Effect.zipRight(put(documents), record(documents)),
      withSessions,
      settle,
      ready,
      search,
      ...(spec.operations.includes("latest") && { latest }),
      ...(spec.operations.includes("recall") && { recallFirst }),
      versions: {},
    };
  });
