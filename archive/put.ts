/** Admission: check, hash and compress, then commit. */
import { isUtf8 } from "node:buffer";
import { Context, Effect, Schema } from "effect";
import { admissionProblem } from "../schemas/archive/admission.js";
import { AdmissionError, type ArchiveError } from "../schemas/archive/errors.js";
import { LIMITS } from "../schemas/archive/limits.js";
import type { Once, RequestOf } from "../schemas/archive/protocol.js";
import type { Receipt } from "../schemas/archive/results.js";
import { DocumentFields, ProjectId } from "../schemas/document.js";
import { inputDecoder } from "../schemas/input-error.js";
import type { Parts } from "./parts.js";
import { Compactor } from "./retention/compactor.js";
import { adoptOldTombstones } from "./retention/old-tombstones.js";
import { toLocator } from "./search/recall.js";
import { type CommitOutcome, CommitPlan, type Prepared, prepare } from "./store/commit-plan.js";
import { headsOf, tracesOf } from "./store/head.js";
import { Identity, type SigningKeys } from "./store/identity.js";
import { decoding } from "./store/json-value.js";
import { type Change, headKey, tombstoneKey, traceKey } from "./store/keys.js";
import type { KnownHeads } from "./store/known-heads.js";
import { Liveness } from "./store/liveness.js";
import { Projects } from "./store/projects.js";
import { type Body, chunkKeysOf, textFrom, toBody } from "./store/record.js";
import { Rocks } from "./store/rocks.js";
import { replayName } from "./store/tombstones.js";
import { Uploads } from "./store/uploads.js";
import { type WriteOptions, Writer } from "./store/writer.js";
import { geminiProjectOf } from "./transcripts/agents.js";
import { agentInId } from "./transcripts/format.js";
import { withLineage } from "./transcripts/lineage.js";

interface Admitted {
  readonly fields: DocumentFields;
  readonly body: Body;
  readonly changes: ReadonlyArray<Change>;
  readonly text?: Buffer;
  readonly once: Once | undefined;
}

/**
 * Readies documents that are no messages of a transcript, given what their projects resolve to. Each may once have been
 * stored under another name of its project.
 */
const plainPreparer = (
  resolved: ReadonlyMap<ProjectId, ProjectId>,
  projects: Projects["Type"],
): ((document: Admitted) => Prepared) => {
  const namesOf = new Map<ProjectId, ReadonlyArray<ProjectId>>();
  if (projects.aliases().size > 0) for (const given of resolved.keys()) namesOf.set(given, projects.namesOf(given));
  return ({ fields, body, changes, text }) => {
    const project = resolved.get(fields.project) ?? fields.project;
    const prepared = prepare(project === fields.project ? fields : { ...fields, project }, body, changes, text);
    const others = (namesOf.get(fields.project) ?? [fields.project]).filter((name) => name !== project);
    return others.length > 0 ? { ...prepared, relatedHeads: others.map((name) => headKey(name, fields.id)) } : prepared;
  };
};

/**
 * A message that is stored under another name of its folder stays there: under the folder itself, from before it led to
 * a repository, or under the hash by which Gemini CLI knew it. Those names are read as one project.
 */
const placesOf: (
  documents: ReadonlyArray<Admitted>,
  resolved: ReadonlyMap<ProjectId, ProjectId>,
) => Effect.Effect<ReadonlyArray<ProjectId>, ArchiveError, Parts> = Effect.fnUntraced(function* (documents, resolved) {
  const places = documents.map(({ fields }) => resolved.get(fields.project) ?? fields.project);
  const earlier = documents.flatMap(({ fields, once }, at) => {
    if (once === undefined) return [];
    const names = [fields.project, ...(agentInId(fields.id) === "gemini" ? [geminiProjectOf(fields.project)] : [])];
    return names.flatMap((name) =>
      name === places[at] ? [] : [{ at, fields: { ...fields, project: ProjectId.make(name) } }],
    );
  });
  if (earlier.length === 0) return places;
  const heads = yield* headsOf(
    yield* Rocks,
    earlier.map(({ fields }) => fields),
  );
  for (const [index, { at, fields }] of earlier.entries())
    if (heads[index]?.d !== undefined) places[at] = fields.project;
  return places;
});

/** Readies documents for the writer, given what their projects resolve to, with the keys that tell if they were forgotten. */
const place: (
  documents: ReadonlyArray<Admitted>,
  resolved: ReadonlyMap<ProjectId, ProjectId>,
  projects: Projects["Type"],
) => Effect.Effect<ReadonlyArray<Prepared>, ArchiveError, Parts> = Effect.fnUntraced(
  function* (documents, resolved, projects) {
    const hasOldTombstones = documents.some(({ once }) => once) && (yield* adoptOldTombstones);
    const places = yield* placesOf(documents, resolved);
    const placed = yield* withLineage(
      documents.map(({ fields, ...rest }, at) => ({
        ...rest,
        given: fields,
        fields: { ...fields, project: places[at] ?? fields.project },
      })),
    );
    const preparePlain = plainPreparer(resolved, projects);
    return placed.map(({ given, fields, ...document }): Prepared => {
      const { body, changes, text, once } = document;
      if (once === undefined) return preparePlain({ ...document, fields: given });
      // A parent that was only inferred depends on the order of imports, so the sighting has the one that was given.
      const { session, createdAt: at, parentSession: parent } = given;
      const names = [fields.id, once === "copy" ? replayName(fields, body) : undefined].filter(
        (name) => name !== undefined,
      );
      return {
        ...prepare(fields, body, changes, text),
        sighting: {
          session,
          at,
          parent,
          copy: once === "copy" || undefined,
          firsthand: once === "firsthand" || undefined,
        },
        tombstones: [...names.map(tombstoneKey), ...(hasOldTombstones ? tracesOf(fields, body).map(traceKey) : [])],
      };
    });
  },
);

const EVERY_HEAD: KnownHeads = { mayHave: () => true, add: () => {} };

/** Whether a long text would be left out, going by its fields. It is asked first, so that no part of it reaches the disk. */
export const isForgotten: (request: RequestOf<"isForgotten">) => Effect.Effect<boolean, ArchiveError, Parts> =
  Effect.fnUntraced(function* ({ fields, once }) {
    const [rocks, states, projects] = yield* Effect.all([Rocks, Liveness, Projects]);
    // No stored text is this byte, which is not UTF-8, so only the time can match a trace.
    const unseen = { fields, once, ...toBody(Buffer.of(0xff)) };
    const documents = yield* place([unseen], new Map([[fields.project, projects.resolve(fields.project)]]), projects);
    const plan = new CommitPlan(states, EVERY_HEAD);
    yield* plan.load(rocks.records, documents);
    return yield* decoding(rocks, "the head of a document", () => documents.some((one) => plan.isBarred(one)));
  });

const receiptsOf = (
  signingKeys: SigningKeys,
  documents: ReadonlyArray<Admitted>,
  outcomes: ReadonlyArray<CommitOutcome>,
): ReadonlyArray<Receipt> =>
  outcomes.map((outcome, at): Receipt => {
    if (outcome.status === "forgotten") return outcome;
    const { status, version, sequence } = outcome;
    const end = documents[at]?.body.bytes ?? 0;
    return { status, version, locator: toLocator(signingKeys, { sequence, start: 0, end }) };
  });

const commit: (
  documents: ReadonlyArray<Admitted>,
  options: WriteOptions,
) => Effect.Effect<ReadonlyArray<Receipt>, ArchiveError, Parts> = Effect.fnUntraced(function* (documents, options) {
  const projects = yield* Projects;
  const resolved = yield* projects.resolveToWrite(
    documents.map(({ fields }) => fields.project),
    options,
  );
  const outcomes = yield* (yield* Writer).put(yield* place(documents, resolved, projects), options);
  return receiptsOf((yield* Identity).signingKeys, documents, outcomes);
});

/**
 * Stores all the documents or none, and succeeds after they are synced. The usual documents are prepared at once,
 * and the store's parts are an argument, since each step of a fiber adds to the time of a small write.
 */
export const put = (
  parts: Context.Context<Parts>,
  documents: RequestOf<"put">,
  texts: Buffer,
): Effect.Effect<ReadonlyArray<Receipt>, ArchiveError> => {
  const admitted: Array<Admitted> = [];
  let at = 0;
  for (const { fields, size, once } of documents) {
    const text = size === texts.length && at === 0 ? texts : texts.subarray(at, at + size);
    at += size;
    const problem = admissionProblem(fields, size);
    if (problem) return problem;
    if (text.length !== size || !isUtf8(text))
      return new AdmissionError({ reason: "malformed", field: "text", detail: `is not ${size} bytes of UTF-8` });
    const { body, changes } = toBody(text);
    admitted.push({ fields, once, text, body, changes });
  }
  const options = {
    automatic: documents.some(({ automatic }) => automatic),
    origin: documents.find(({ origin }) => origin)?.origin,
  };
  const projects = Context.get(parts, Projects);
  const resolved =
    !admitted.some(({ once }) => once) && projects.resolveKnown(admitted.map(({ fields }) => fields.project));
  if (!resolved) return Effect.provide(commit(admitted, options), parts);
  return Effect.map(
    Context.get(parts, Writer).put(admitted.map(plainPreparer(resolved, projects)), options),
    (outcomes) => receiptsOf(Context.get(parts, Identity).signingKeys, admitted, outcomes),
  );
};

export const putParts: (request: RequestOf<"putParts">) => Effect.Effect<Receipt, ArchiveError, Parts> =
  Effect.fnUntraced(function* ({ upload, fields, size, once, ...options }) {
    const [receipt = { status: "forgotten" }] = yield* (yield* Uploads).finish(upload, size, (body) =>
      Effect.suspend(
        () =>
          admissionProblem(fields, size, LIMITS.joinedTextBytes) ??
          commit([{ fields, body, changes: [], once }], options),
      ),
    );
    // The parts reached the disk before it was known that their text has been forgotten.
    if (receipt.status === "forgotten") yield* (yield* Compactor).compact;
    return receipt;
  });

const decodePacked = inputDecoder(Schema.parseJson(DocumentFields), { strict: true });

/** The parts are only the way in: no record names their chunks, so the next compaction frees them. */
export const putPacked: (request: RequestOf<"putPacked">) => Effect.Effect<Receipt, ArchiveError, Parts> =
  Effect.fnUntraced(function* ({ upload, fieldsBytes, size, ...options }) {
    const rocks = yield* Rocks;
    const packed = yield* (yield* Uploads).finish(upload, size, (body) =>
      Effect.map(rocks.records.get(chunkKeysOf(body)), (chunks) =>
        textFrom(
          body,
          0,
          size,
          chunks.filter((chunk) => chunk !== null),
        ),
      ),
    );
    const fields = yield* decodePacked(packed.toString("utf8", 0, fieldsBytes));
    const documents = [{ fields, size: Math.max(0, size - fieldsBytes), ...options }];
    const [receipt = { status: "forgotten" }] = yield* put(
      yield* Effect.context<Parts>(),
      documents,
      packed.subarray(fieldsBytes),
    );
    if (receipt.status === "forgotten") yield* (yield* Compactor).compact;
    return receipt;
  });
