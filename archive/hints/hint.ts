/** The hint preflight. A message is decided once; whoever asks again, from any fork, gets that decision. */
import { Clock, Effect } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { HintDecision, HintRequest } from "../../schemas/archive/hints.js";
import type { Parts } from "../parts.js";
import { Identity } from "../store/identity.js";
import { decoding, jsonBytes, jsonReader } from "../store/json-value.js";
import { type Change, digestOf, PREFIX, prefixed } from "../store/keys.js";
import { Liveness } from "../store/liveness.js";
import { Projects } from "../store/projects.js";
import { Rocks } from "../store/rocks.js";
import { Writer } from "../store/writer.js";
import { Branch, extended } from "./branch.js";
import { type Decided, decide } from "./decide.js";
import { freezing, settle, thaw } from "./frozen.js";
import type { Asked } from "./standing.js";

const NAME_BYTES = 16;
const readBranch = jsonReader(Branch);

interface Keys {
  /** Without the session, so that a fork finds it; with the text, so that an edited message is a new one. */
  readonly decision: Buffer;
  /** The branch up to and with this message, in its session. */
  readonly own: Buffer;
  /** The same for the message in any session, and for the session's latest message. */
  readonly others: ReadonlyArray<Buffer>;
  /** Where the branch before this message may be, the likeliest first. */
  readonly before: ReadonlyArray<Buffer>;
}

const keysOf = (secret: Buffer, project: string, { session, parent, messageId, message }: Asked): Keys => {
  const name = (...parts: ReadonlyArray<unknown>): Buffer =>
    digestOf(secret, JSON.stringify([project, ...parts])).subarray(0, NAME_BYTES);
  const branch = (inSession: string | null, at: unknown): Buffer => prefixed(PREFIX.branch, name(inSession, at));
  const id = messageId ?? [session, parent, message];
  const ofParent = parent === undefined ? [] : [branch(session, parent), branch(null, parent)];
  return {
    decision: name(id, message),
    own: branch(session, id),
    others: [branch(null, id), branch(session, null)],
    before: [...ofParent, branch(session, null), ...(parent === undefined ? [] : [branch(parent, null)])],
  };
};

/** Undefined if another write got in between the reading and the commit, and the message must be decided again. */
const attempt = (asked: Asked, keys: Keys): Effect.Effect<HintDecision | undefined, StoreError, Parts> =>
  Effect.gen(function* () {
    const [rocks, writer, states] = yield* Effect.all([Rocks, Writer, Liveness]);
    const watched = rocks.records.get([keys.own, prefixed(PREFIX.decision, keys.decision), ...keys.before]);
    const values = yield* watched;
    const [own, , ...befores] = values;
    const frozen = yield* thaw(keys.decision, asked.message);
    if (frozen && own) return frozen.decision;

    const before = befores.find((value) => value !== null);
    const branch = yield* decoding(rocks, "a branch of hints", () => (before ? readBranch(before) : []));
    const decided: Decided = frozen?.decision ?? (yield* decide(asked, branch));
    const settled = frozen ?? settle(decided, asked.now);
    const after = jsonBytes(extended(branch, asked, settled.shown));
    const changes = [
      ...(frozen ? [] : freezing(keys.decision, decided, settled)),
      ...[keys.own, ...keys.others].map((key): Change => [key, after]),
    ];
    const { source } = decided;
    return yield* writer
      .exclusively(
        (commit) =>
          Effect.gen(function* () {
            const isUnchanged = (yield* watched).every((value, at) => String(value) === String(values[at]));
            if (!isUnchanged || (source && states.isRetired(source.sequence))) return undefined;
            yield* commit(changes);
            return settled.decision;
          }),
        { automatic: true },
      )
      .pipe(
        // A hint that cannot be frozen is not given.
        Effect.catchIf(
          ({ reason }) => reason === "migrating",
          () => Effect.succeed<HintDecision>({ ...settled.decision, hint: null, reason: "migrating" }),
        ),
      );
  });

export const hint = (request: HintRequest): Effect.Effect<HintDecision, StoreError, Parts> =>
  Effect.gen(function* () {
    const [{ secret }, projects] = yield* Effect.all([Identity, Projects]);
    const asked = { ...request, now: request.now ?? (yield* Clock.currentTimeMillis) };
    const keys = keysOf(secret, projects.resolve(request.project), asked);
    for (;;) {
      const decision = yield* attempt(asked, keys);
      if (decision) return decision;
    }
  });
