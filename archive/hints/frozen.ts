/**
 * Decisions as they are stored. No word of the user's message is: it is known by a keyed digest, and a marker by the
 * offsets of its phrases. A disclosure's text lies under a key of its own, which `forget` deletes.
 */
import { Chunk, Effect, Schema, Stream, Struct } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import { Hint, HintDecision } from "../../schemas/archive/hints.js";
import type { ForgetRequest } from "../../schemas/archive/requests.js";
import { DocumentFields } from "../../schemas/document.js";
import { MARK_COMPACTION_DUE } from "../retention/compactor.js";
import { selector } from "../retention/ownership.js";
import { decoding, jsonBytes, jsonReader } from "../store/json-value.js";
import { type Change, PREFIX, prefixed, under } from "../store/keys.js";
import type { Projects } from "../store/projects.js";
import { Rocks } from "../store/rocks.js";
import { sessionDigest, type Tombstone, tombstonesOf } from "../store/tombstones.js";
import { Writer } from "../store/writer.js";
import { Shown } from "./branch.js";
import type { Decided } from "./decide.js";
import { markerOf } from "./render.js";

const Frozen = Schema.Struct({
  format: Schema.Literal(1),
  ...HintDecision.omit("hint").fields,
  shown: Schema.optional(Shown),
  phrases: Schema.optional(Schema.Array(Schema.Struct({ start: Schema.Number, end: Schema.Number }))),
});

/** It outlives a source that a retention rule removes, so it keeps the fields by which `forget` selects. */
const FrozenExcerpt = Schema.Struct({ hint: Hint, source: DocumentFields });

const readFrozen = jsonReader(Frozen);
const readExcerpt = jsonReader(FrozenExcerpt);

export interface Settled {
  readonly decision: HintDecision;
  readonly shown: Shown | undefined;
}

export const settle = ({ route, hint, reason, confidence, shows = [] }: Decided, at: number): Settled => ({
  decision: { route, hint, reason, confidence },
  shown: hint ? { at, tokens: hint.tokens, shows } : undefined,
});

export const freezing = (name: Buffer, { source, phrases }: Decided, { decision, shown }: Settled): Array<Change> => {
  const { hint, ...rest } = decision;
  const spans = phrases?.map(({ start, end }) => ({ start, end }));
  const changes: Array<Change> = [
    [prefixed(PREFIX.decision, name), jsonBytes({ format: 1, ...rest, shown, phrases: spans })],
  ];
  if (source === undefined) return changes;
  const fields = Struct.pick(source.fields, "id", "project", "session", "kind", "createdAt", "expiresAt");
  return [...changes, [prefixed(PREFIX.excerpt, name), jsonBytes({ hint, source: fields })]];
};

export const thaw = (name: Buffer, message: string): Effect.Effect<Settled | undefined, StoreError, Rocks> =>
  Effect.gen(function* () {
    const rocks = yield* Rocks;
    const [value, excerpt] = yield* rocks.records.get([
      prefixed(PREFIX.decision, name),
      prefixed(PREFIX.excerpt, name),
    ]);
    if (!value) return undefined;
    return yield* decoding(rocks, "a frozen hint", (): Settled => {
      const { route, reason, confidence, shown, phrases } = readFrozen(value);
      const marker = phrases && shown && { ...markerOf(message, phrases), tokens: shown.tokens };
      const hint = marker ?? (excerpt ? readExcerpt(excerpt).hint : null);
      return { decision: { route, hint, reason: shown && !hint ? "forgotten" : reason, confidence }, shown };
    });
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
