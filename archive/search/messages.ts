/**
 * The messages of a session's conversation, the latest first. A fork inherits what its parent held when the fork's first
 * document was written, and nothing that the parent said afterwards. Turns that the user rolled back are left out.
 */
import { Array as Arrays, Effect, Stream } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { Annotation, DocumentFields, SessionId } from "../../schemas/document.js";
import { messagesOf, speakerOf } from "../../text/messages.js";
import { KIND, labelOf, PARENT, RELATION_BITS, SESSION, sequenceAt, timeAt } from "../index/segment.js";
import { type TermId, termId } from "../index/term-ids.js";
import type { Sequence } from "../store/keys.js";
import type { StoredRecord } from "../store/record.js";
import { Records } from "../store/records.js";
import type { ScopedView } from "./scope.js";

interface Turn {
  readonly sequence: Sequence;
  readonly time: number;
  readonly flags: number;
  readonly kind: TermId;
  readonly parent: TermId;
}

/** The visible documents of a session, the latest first. */
const turnsOf = ({ filters }: ScopedView, session: TermId): ReadonlyArray<Turn> => {
  const turns = new Map<Sequence, Turn>();
  for (const filter of filters) {
    const { columns } = filter;
    if (!columns.labels.includes(session)) continue;
    for (let window = 0; window < columns.count; window++) {
      if (labelOf(columns, window, SESSION) !== session || !filter.allows(window)) continue;
      const sequence = sequenceAt(columns, window);
      const flags = (columns.flags[window] ?? 0) | (turns.get(sequence)?.flags ?? 0);
      const parent = labelOf(columns, window, PARENT);
      turns.set(sequence, {
        sequence,
        flags,
        parent,
        kind: labelOf(columns, window, KIND),
        time: timeAt(columns, window),
      });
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

/** The kind of the document that says which turns before it were rolled back. */
const ROLLBACK = "rollback";

/** Whether it is a user's answer to the agent's multiple-choice question. */
const isChoice = ({ metadata }: DocumentFields): boolean => metadata?.choice === true;

/**
 * A filter that must be given the documents from the latest back. A rollback takes away either everything `since` a time,
 * or a number of `turns`, each of which starts with a prompt of the user's.
 */
const notRolledBack = (): ((fields: DocumentFields) => boolean) => {
  let since = Number.POSITIVE_INFINITY;
  let turns = 0;
  return (fields) => {
    const { kind, role, createdAt, metadata } = fields;
    if (kind === ROLLBACK) {
      if (typeof metadata?.since === "number") since = Math.min(since, metadata.since);
      if (typeof metadata?.turns === "number") turns += metadata.turns;
      return false;
    }
    if (createdAt >= since) return false;
    if (turns <= 0) return true;
    if (kind === "message" && role === "user" && !isChoice(fields)) turns--;
    return false;
  };
};

export interface Message extends Annotation {
  readonly record: StoredRecord;
  /** Whether it comes straight after a tool call that failed. */
  readonly interrupts: boolean;
}

const messagesIn = (record: StoredRecord, fields: DocumentFields, isAfterFailure: boolean): ReadonlyArray<Message> =>
  messagesOf(fields, record.body.bytes)
    .filter(({ role, relations }) => relations !== undefined || speakerOf(role) !== undefined)
    .map(
      (message, at): Message => ({
        ...(isChoice(fields) && { relations: ["decision"] }),
        ...message,
        record,
        interrupts: isAfterFailure && at === 0,
      }),
    );

const TOOL_RESULT = "tool-result";

/** For each turn that may be a user's and comes straight after a tool's result, that result. */
const resultsBefore = (turns: ReadonlyArray<Turn>): ReadonlyMap<Sequence, Sequence> => {
  const result = termId("label", TOOL_RESULT);
  return new Map(
    turns.flatMap(({ sequence, flags }, at) => {
      const previous = turns[at + 1];
      return flags & RELATION_BITS.correction && previous?.kind === result ? [[sequence, previous.sequence]] : [];
    }),
  );
};

const ANY_RELATION = Object.values(RELATION_BITS).reduce((bits, bit) => bits | bit);
/** Records are read so many at a time, and no further than the reader goes. */
const BATCH = 16;

export const messagesOfSession = (
  scoped: ScopedView,
  session: SessionId,
  before = Number.POSITIVE_INFINITY,
): Stream.Stream<Message, StoreError, Records> =>
  Stream.unwrap(
    Effect.map(Records, (records) => {
      const { kinds } = scoped.visible;
      const withContext = kinds ? scoped.within({ kinds: [...kinds, ROLLBACK, TOOL_RESULT] }) : scoped;
      const wanted = kinds?.map((kind) => termId("label", kind));
      const rollback = termId("label", ROLLBACK);
      const all = [...history(withContext, termId("label", session))];
      // `before` is applied afterwards, because later documents may be the ones that name the session's parent.
      const turns = all.filter(
        ({ time, flags, kind }) =>
          time < before && (kind === rollback || (flags & ANY_RELATION && (wanted?.includes(kind) ?? true))),
      );
      const results = resultsBefore(all);
      const isAfterFailure = Effect.fnUntraced(function* (sequence: Sequence) {
        const result = results.get(sequence);
        const [record] = result === undefined ? [] : yield* records.get([result]);
        return record !== undefined && (yield* records.fields(record))?.metadata?.isError === true;
      });
      const stands = notRolledBack();
      const read = (batch: ReadonlyArray<Turn>): Effect.Effect<ReadonlyArray<Message>, StoreError> =>
        Effect.gen(function* () {
          const found: Array<ReadonlyArray<Message>> = [];
          for (const record of yield* records.get(batch.map(({ sequence }) => sequence))) {
            const fields = record && (yield* records.fields(record));
            if (record && fields && stands(fields))
              found.push(messagesIn(record, fields, yield* isAfterFailure(record.sequence)).toReversed());
          }
          return found.flat();
        });
      return Stream.mapConcatEffect(Stream.fromIterable(Arrays.chunksOf(turns, BATCH)), read);
    }),
  );
