/**
 * Structural search: the latest question, request, correction, answer or decision of a session. Messages are classified
 * here, from the latest back until enough are found, so a new model needs no new index and costs an import nothing.
 */
import { Chunk, Effect, Option, Stream } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { LatestRequest } from "../../schemas/archive/requests.js";
import type { Hit, SearchResult } from "../../schemas/archive/results.js";
import { RELATIONS, type Relation } from "../../schemas/document.js";
import { possibleRelations, speakerOf } from "../../text/messages.js";
import { EDGE } from "../../text/relations/prose.js";
import { relationsOf, type Withdrawal, withdrawalIn } from "../../text/relations.js";
import { cutBefore, MAX_WINDOW_BYTES } from "../../text/windows.js";
import type { SigningKeys } from "../store/identity.js";
import { Records } from "../store/records.js";
import { type Message, messagesOfSession } from "./messages.js";
import { inScope, type Searching, toHit } from "./search.js";
import { snippetOf } from "./snippets.js";

interface Said extends Message {
  /** Its text, without the middle of a long one. */
  readonly edges: string;
}

/** Texts are read so many at a time. */
const BATCH = 16;

const withEdges: (messages: Chunk.Chunk<Message>) => Effect.Effect<Chunk.Chunk<Said>, StoreError, Records> =
  Effect.fnUntraced(function* (messages) {
    const excerpts = [...messages].flatMap(({ record, start, end }) => {
      const middle = Math.min(end, start + EDGE);
      return [
        { record, start, end: middle },
        { record, start: Math.max(middle, end - EDGE), end },
      ];
    });
    const texts = yield* (yield* Records).texts(excerpts);
    return Chunk.filterMap(messages, (message, at) => {
      const [head, tail] = texts.slice(2 * at, 2 * at + 2);
      return Option.fromNullable(head && tail && { ...message, edges: Buffer.concat([head, tail]).toString() });
    });
  });

const has = (relation: Relation, said: Said, previous: Said | undefined): boolean => {
  if (!possibleRelations(said).includes(relation)) return false;
  const before = previous && speakerOf(previous.role) === "assistant" ? previous.edges : "";
  return (said.relations ?? relationsOf(said.role, said.edges, before, said.interrupts)).includes(relation);
};

/**
 * A filter that must be given the messages from the latest back. A withdrawal takes away the nearest decision that it
 * covers. That includes the assistant's repeating it, so it lasts to the user's message that began that exchange.
 */
const notTakenBack = (): ((said: Said, isDecision: boolean) => boolean) => {
  let open: ReadonlyArray<Withdrawal> = [];
  const placed = new Set<Withdrawal>();
  return ({ role, edges }, isDecision) => {
    const covering = isDecision ? open.filter(({ covers }) => covers(edges)) : [];
    for (const withdrawal of covering) placed.add(withdrawal);
    if (speakerOf(role) === "user") {
      const withdrawal = withdrawalIn(edges);
      open = open.filter((one) => !one.isOfLastExchange && !placed.has(one)).concat(withdrawal ?? []);
    }
    return isDecision && covering.length === 0;
  };
};

const hitOf = (keys: SigningKeys, { record, start, end, role, text, edges }: Said): Hit => {
  const said = Buffer.from(text ?? edges);
  const opening = said.toString("utf8", 0, cutBefore(said, MAX_WINDOW_BYTES / 2));
  const hit = toHit(keys, { record, start, end }, 1, snippetOf(opening, { at: 0, length: 0 }));
  return role ? { ...hit, role } : hit;
};

export const latest = ({ relation, session, limit = 1, before, ...scope }: LatestRequest): Searching<SearchResult> =>
  inScope(scope, (scoped, keys) => {
    const wanted = RELATIONS.find((one) => relation === `latest-${one}`) ?? "answer";
    const stands = notTakenBack();
    return messagesOfSession(scoped, session, before).pipe(
      Stream.rechunk(BATCH),
      Stream.mapChunksEffect(withEdges),
      Stream.zipWithNext,
      Stream.filter(([said, previous]) => {
        const isWanted = has(wanted, said, Option.getOrUndefined(previous));
        return wanted === "decision" ? stands(said, isWanted) : isWanted;
      }),
      Stream.take(limit),
      Stream.runCollect,
      Effect.map((found) => ({ hits: [...found].map(([said]) => hitOf(keys, said)) })),
    );
  });
