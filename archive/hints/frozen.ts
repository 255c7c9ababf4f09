/**
 * Frozen decisions, the only part of hints that touches the store. A message is decided once, and whoever asks again,
 * from any fork, gets that decision. It is made outside the writer's lock and committed only if its branch has not
 * moved, which keeps budgets exact without making writes wait.
 *
 * No word of the user's message is stored: it is known by a keyed digest, and a marker by the offsets of its phrases. A
 * disclosure's text lies under a key of its own, which `forget` deletes.
 */
import { Chunk, Clock, Effect, Schema, Stream, Struct } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import { Hint, HintDecision, type HintRequest } from "../../schemas/archive/hints.js";
import type { ForgetRequest } from "../../schemas/archive/requests.js";
import { DocumentFields } from "../../schemas/document.js";
import { MARK_COMPACTION_DUE } from "../retention/compactor.js";
import { selector } from "../retention/ownership.js";
import type { Searching, Span } from "../search/search.js";
import { Identity } from "../store/identity.js";
import { decoding, jsonBytes, jsonReader } from "../store/json-value.js";
import { type Change, digestOf, PREFIX, prefixed, under } from "../store/keys.js";
import { Liveness } from "../store/liveness.js";
import { Projects } from "../store/projects.js";
import type { StoredRecord } from "../store/record.js";
import { Rocks } from "../store/rocks.js";
import { sessionDigest, type Tombstone, tombstonesOf } from "../store/tombstones.js";
import { Writer } from "../store/writer.js";
import { extended, HintBranch, ShownHint, type TimedHintRequest } from "./policy.js";
import { markerOf } from "./render.js";

export interface DecidedHint extends HintDecision {
  readonly source?: StoredRecord;
  readonly phrases?: ReadonlyArray<Span>;
  /** What the hint shows, by which a repeat is known. */
  readonly shows?: ReadonlyArray<string>;
}

/** What a decision is made from. */
export interface Preflight {
  readonly asked: TimedHintRequest;
  readonly branch: HintBranch;
  /** A name for some words that can be stored in their place. */
  readonly digest: (words: string) => string;
}

const Frozen = Schema.Struct({
  format: Schema.Literal(1),
  ...HintDecision.omit("hint").fields,
  shown: Schema.optional(ShownHint),
  phrases: Schema.optional(Schema.Array(Schema.Struct({ start: Schema.Number, end: Schema.Number }))),
});

/** It outlives a source that a retention rule removes, so it keeps the fields by which `forget` selects. */
const FrozenExcerpt = Schema.Struct({ hint: Hint, source: DocumentFields });

const readFrozen = jsonReader(Frozen);
const readBranch = jsonReader(HintBranch);
const readExcerpt = jsonReader(FrozenExcerpt);

interface Settled {
  readonly decision: HintDecision;
  readonly shown: ShownHint | undefined;
}

const settle = ({ route, hint, reason, confidence, shows = [] }: DecidedHint, at: number): Settled => ({
  decision: { route, hint, reason, confidence },
  shown: hint ? { at, tokens: hint.tokens, shows } : undefined,
});

const changesToFreeze = (name: Buffer, decided: DecidedHint, shown: ShownHint | undefined): Array<Change> => {
  const { route, reason, confidence, hint, source } = decided;
  const phrases = decided.phrases?.map(({ start, end }) => ({ start, end }));
  const value = jsonBytes({ format: 1, route, reason, confidence, shown, phrases });
  const decision: Change = [prefixed(PREFIX.decision, name), value];
  if (source === undefined) return [decision];
  const fields = Struct.pick(source.fields, "id", "project", "session", "kind", "createdAt", "expiresAt");
  return [decision, [prefixed(PREFIX.excerpt, name), jsonBytes({ hint, source: fields })]];
};

const frozenDecision: (name: Buffer, message: string) => Effect.Effect<Settled | undefined, StoreError, Rocks> =
  Effect.fnUntraced(function* (name, message) {
    const rocks = yield* Rocks;
    const [value, excerpt] = yield* rocks.records.get(
      [PREFIX.decision, PREFIX.excerpt].map((one) => prefixed(one, name)),
    );
    if (!value) return undefined;
    return yield* decoding(rocks, "a frozen hint", (): Settled => {
      const { route, reason, confidence, shown, phrases } = readFrozen(value);
      const marker = phrases && shown && { ...markerOf(message, phrases), tokens: shown.tokens };
      const hint = marker ?? (excerpt ? readExcerpt(excerpt).hint : null);
      return { decision: { route, hint, reason: shown && !hint ? "forgotten" : reason, confidence }, shown };
    });
  });

const NAME_BYTES = 16;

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

const keysOf = (secret: Buffer, project: string, { session, parent, messageId, message }: TimedHintRequest): Keys => {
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

export const decideOnce: (
  request: HintRequest,
  decide: (preflight: Preflight) => Searching<DecidedHint>,
) => Searching<HintDecision> = Effect.fnUntraced(function* (request, decide) {
  const [rocks, writer, states] = yield* Effect.all([Rocks, Writer, Liveness]);
  const [{ secret }, projects] = yield* Effect.all([Identity, Projects]);
  const asked = { ...request, now: request.now ?? (yield* Clock.currentTimeMillis) };
  const keys = keysOf(secret, projects.resolve(asked.project), asked);
  const digest = (words: string): string => digestOf(secret, words).toString("base64", 0, 9);
  const watched = rocks.records.get([keys.own, prefixed(PREFIX.decision, keys.decision), ...keys.before]);
  const values = yield* watched;
  const [own, isFrozen, ...befores] = values;
  const frozen = isFrozen ? yield* frozenDecision(keys.decision, asked.message) : undefined;
  if (frozen && own) return frozen.decision;

  const before = befores.find((value) => value !== null);
  const branch = yield* decoding(rocks, "a branch of hints", () => (before ? readBranch(before) : []));
  const decided: DecidedHint = frozen?.decision ?? (yield* decide({ asked, branch, digest }));
  const settled = frozen ?? settle(decided, asked.now);
  const after = jsonBytes(extended(branch, asked, settled.shown));
  const changes = [
    ...(frozen ? [] : changesToFreeze(keys.decision, decided, settled.shown)),
    ...[keys.own, ...keys.others].map((key): Change => [key, after]),
  ];
  const { source } = decided;
  const freezing = writer.exclusively(
    (commit) =>
      Effect.flatMap(watched, (now) => {
        const isUnchanged = now.every((value, at) => String(value) === String(values[at]));
        if (!isUnchanged || (source && states.isRetired(source.sequence))) return Effect.succeed(undefined);
        return Effect.as(commit(changes), settled.decision);
      }),
    { automatic: true },
  );
  // A hint that cannot be frozen is not given.
  const withheld: HintDecision = { ...settled.decision, hint: null, reason: "migrating" };
  const decision = yield* Effect.catchIf(
    freezing,
    ({ reason }) => reason === "migrating",
    () => Effect.succeed(withheld),
  );
  // If another write got in between the reading and the commit, the message is decided again.
  return decision ?? (yield* decideOnce(asked, decide));
});

/** To be run after the documents are forgotten, since no excerpt of those can be frozen any more. */
export const forgetExcerpts = (request: ForgetRequest): Effect.Effect<void, StoreError, Rocks | Writer | Projects> =>
  Effect.gen(function* () {
    if (request.dryRun) return;
    const [rocks, writer, selects] = yield* Effect.all([Rocks, Writer, selector(request)]);
    const { project: _, ...inAnyProject } = request;
    const selectsAnywhere = yield* selector(inAnyProject);
    /** A message of a transcript also goes with the session that said it, and with itself in another project. */
    const wentWithAnother = (source: DocumentFields, tombstone: Tombstone | undefined): boolean => {
      if (!tombstone?.barred.includes(sessionDigest(source.session))) return false;
      if (!tombstone.byRule) return true;
      const { session } = request;
      return (
        session !== undefined &&
        tombstone.owners.includes(sessionDigest(session)) &&
        selectsAnywhere({ ...source, session })
      );
    };
    yield* Stream.runForEachChunk(rocks.records.scan(under(PREFIX.excerpt)), (page) =>
      Effect.gen(function* () {
        const excerpts = yield* decoding(rocks, "a frozen hint", () =>
          Chunk.toReadonlyArray(page).map(({ key, value }) => ({ key, source: readExcerpt(value).source })),
        );
        const tombstones = yield* tombstonesOf(
          rocks,
          excerpts.map(({ source }) => source.id),
        );
        const selected = excerpts.filter(
          ({ source }, at) => selects(source) || wentWithAnother(source, tombstones[at]),
        );
        if (selected.length === 0) return;
        yield* writer.exclusively((commit) =>
          commit([MARK_COMPACTION_DUE, ...selected.map(({ key }): Change => [key, null])]),
        );
      }),
    );
  });
