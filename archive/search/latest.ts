/**
 * Structural search: the latest question, request, correction, answer or decision of a session. A fork inherits what
 * its parent held when the fork's first document was written, and nothing that the parent said afterwards.
 */
import { Effect } from "effect";
import type { LatestRequest } from "../../schemas/archive/requests.js";
import type { Hit, SearchResult } from "../../schemas/archive/results.js";
import { RELATIONS, type Relation } from "../../schemas/document.js";
import { messagesOf, relationsOfMessage } from "../../text/relations.js";
import { cutBefore, MAX_WINDOW_BYTES } from "../../text/windows.js";
import { labelOf, PARENT, RELATION_BITS, SESSION } from "../index/segment.js";
import { type TermId, termId } from "../index/term-ids.js";
import type { SigningKeys } from "../store/identity.js";
import type { Sequence } from "../store/keys.js";
import { Records } from "../store/records.js";
import type { ScopedView } from "./scope.js";
import { inScope, type Searching, toHit } from "./search.js";
import { snippetOf } from "./snippets.js";

interface Turn {
  readonly sequence: Sequence;
  readonly time: number;
  readonly flags: number;
  readonly parent: TermId;
}

/** The visible documents of a session, the latest first. */
const turnsOf = ({ filters }: ScopedView, session: TermId): ReadonlyArray<Turn> => {
  const turns = new Map<Sequence, Turn>();
  for (const filter of filters) {
    const { columns } = filter;
    if (!columns.labels.includes(session)) continue;
    for (let window = 0; window < columns.sequence.length; window++) {
      if (labelOf(columns, window, SESSION) !== session || !filter.allows(window)) continue;
      const sequence = columns.sequence[window] ?? 0;
      const flags = (columns.flags[window] ?? 0) | (turns.get(sequence)?.flags ?? 0);
      const parent = labelOf(columns, window, PARENT);
      turns.set(sequence, { sequence, flags, parent, time: columns.time[window] ?? 0 });
    }
  }
  return [...turns.values()].sort((one, other) => other.time - one.time || other.sequence - one.sequence);
};

/** The session's own turns, and then those that it inherits, nearest ancestor first. */
function* history(scoped: ScopedView, first: TermId): Generator<Turn> {
  const visited = new Set<TermId>();
  let fork: Turn | undefined;
  for (let session = first; session !== 0 && !visited.has(session); ) {
    visited.add(session);
    const turns = turnsOf(scoped, session);
    const start = fork;
    const inherited = turns.filter(
      ({ time, sequence }) => !start || time < start.time || (time === start.time && sequence < start.sequence),
    );
    yield* inherited;
    fork = inherited.at(-1) ?? fork;
    session = turns.findLast(({ parent }) => parent !== 0)?.parent ?? 0;
  }
}

/** A hit for each message of a document that has the relation, the last first. */
const hitsIn = (keys: SigningKeys, sequence: Sequence, relation: Relation): Searching<ReadonlyArray<Hit>> =>
  Effect.gen(function* () {
    const records = yield* Records;
    const [record] = yield* records.get([sequence]);
    const fields = record && (yield* records.fields(record));
    if (record === undefined || fields === undefined) return [];
    const messages = messagesOf(fields, record.body.bytes);
    const hits: Array<Hit> = [];
    for (const message of messages.toReversed()) {
      if (message.relations?.includes(relation) === false) continue;
      const { start, end, role } = message;
      // The flags have already answered for a document that is one message.
      const isOnly = messages.length === 1;
      const readTo = isOnly ? Math.min(end, start + MAX_WINDOW_BYTES) : end;
      const [text] = yield* records.texts([{ record, start, end: readTo }]);
      if (text === undefined || !(isOnly || relationsOfMessage(message, text, start).includes(relation))) continue;
      const said = message.text === undefined ? text : Buffer.from(message.text);
      const opening = said.toString("utf8", 0, cutBefore(said, MAX_WINDOW_BYTES / 2));
      const hit = toHit(keys, { record, start, end }, 1, snippetOf(opening, { at: 0, length: 0 }));
      hits.push(role ? { ...hit, role } : hit);
    }
    return hits;
  });

export const latest = ({ relation, session, limit = 1, before, ...scope }: LatestRequest): Searching<SearchResult> =>
  // `before` is applied afterwards, because later documents may be the ones that name the session's parent.
  inScope(scope, (scoped, keys) =>
    Effect.gen(function* () {
      const wanted = RELATIONS.find((one) => relation === `latest-${one}`) ?? "answer";
      const hits: Array<Hit> = [];
      for (const { sequence, time, flags } of history(scoped, termId("label", session))) {
        if (flags & RELATION_BITS[wanted] && (before === undefined || time < before))
          hits.push(...(yield* hitsIn(keys, sequence, wanted)));
        if (hits.length >= limit) break;
      }
      return { hits: hits.slice(0, limit) };
    }),
  );
