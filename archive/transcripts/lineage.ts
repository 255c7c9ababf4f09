/**
 * Finds the parent of a session that replays another's history without saying so, as a resumed one may. Only the store
 * can tell: it holds the replayed documents under the other session.
 */
import { Effect } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { Once } from "../../schemas/archive/protocol.js";
import type { DocumentFields, SessionId } from "../../schemas/document.js";
import { headsOf } from "../store/head.js";
import { Records } from "../store/records.js";
import { Rocks } from "../store/rocks.js";

interface Offered {
  readonly fields: DocumentFields;
  readonly once?: Once | undefined;
}

const namesNoParent = ({ once, fields }: Offered): boolean =>
  once !== undefined && once !== "copy" && fields.parentSession === undefined;

export const withLineage = <A extends Offered>(
  documents: ReadonlyArray<A>,
): Effect.Effect<ReadonlyArray<A>, StoreError, Rocks | Records> =>
  Effect.gen(function* () {
    const orphans = documents.filter(namesNoParent);
    if (orphans.length === 0) return documents;
    const [rocks, records] = yield* Effect.all([Rocks, Records]);
    const heads = yield* headsOf(
      rocks,
      orphans.map(({ fields }) => fields),
    );
    const held = yield* records.get(heads.flatMap((head) => (head && head.v > 0 && !head.copy ? [head.s] : [])));
    const holders = new Map(
      held.flatMap((record) => (record ? [[record.fields.id, record.fields.session] as const] : [])),
    );

    const parents = new Map<SessionId, SessionId>();
    return documents.map((document) => {
      if (!namesNoParent(document)) return document;
      const { fields } = document;
      const holder = holders.get(fields.id) ?? fields.session;
      holders.set(fields.id, holder);
      if (holder !== fields.session) parents.set(fields.session, holder);
      const parentSession = parents.get(fields.session);
      return parentSession === undefined ? document : { ...document, fields: { ...fields, parentSession } };
    });
  });
