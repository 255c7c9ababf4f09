/** The replies to a prompt, as they stand now: what superseded a reply takes its place. */
import { Effect } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import { lastAtMost } from "../index/dictionary.js";
import { RELATION_BITS } from "../index/flags.js";
import type { Address } from "../index/view.js";
import { placeOf, type Searched } from "../search/candidate.js";
import { neighboursOf } from "../search/context.js";
import type { Sequence } from "../store/keys.js";
import { Liveness } from "../store/liveness.js";
import type { StoredRecord } from "../store/record.js";
import { Records } from "../store/records.js";

const LONGEST_REPLY = 16;

/** The assistant's first and last message before the user's next: one may only announce the work, or only close it. */
const liveReplies = (turns: Searched, address: Address): ReadonlyArray<Address> => {
  const replies: Array<Address> = [];
  for (let at = address; replies.length < LONGEST_REPLY; ) {
    const next = neighboursOf(turns, at).find((one) => one > at);
    if (next === undefined) break;
    const { columns, window } = placeOf(turns.view, next);
    if (((columns.flags[window] ?? 0) & RELATION_BITS.answer) === 0) break;
    replies.push(next);
    at = next;
  }
  return replies.filter((_, at) => at === 0 || at === replies.length - 1);
};

/** The first window of a document, if it is in scope. */
const windowOf = ({ view, filters }: Searched, sequence: Sequence): ReadonlyArray<Address> =>
  filters.flatMap((filter, at) => {
    const window = lastAtMost(filter.columns.sequence, sequence - 1) + 1;
    return filter.columns.sequence[window] === sequence && filter.allows(window)
      ? [(view.bases[at] ?? 0) + window]
      : [];
  });

/** The index drops what is superseded, so such a reply is known only as the record after its prompt's. */
const heirOfReply = (
  turns: Searched,
  prompt: StoredRecord,
): Effect.Effect<ReadonlyArray<Address>, StoreError, Liveness | Records> =>
  Effect.gen(function* () {
    const states = yield* Liveness;
    // Two documents may supersede each other.
    const line = new Set([prompt.sequence + 1]);
    for (const sequence of line) line.add(states.successor(sequence) ?? sequence);
    if (line.size === 1) return [];
    const [reply] = yield* (yield* Records).get([prompt.sequence + 1]);
    const { project, session } = prompt.fields;
    const isReply =
      reply?.fields.role === "assistant" && reply.fields.project === project && reply.fields.session === session;
    return isReply ? [...line].slice(-1).flatMap((heir) => windowOf(turns, heir)) : [];
  });

/** `turns` has only the conversation's messages in scope. */
export const repliesTo = (
  turns: Searched,
  address: Address,
  prompt: StoredRecord,
): Effect.Effect<ReadonlyArray<Address>, StoreError, Liveness | Records> =>
  Effect.map(heirOfReply(turns, prompt), (heir) => [...liveReplies(turns, address), ...heir]);
