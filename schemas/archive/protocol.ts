/**
 * Every call that the archive serves. A request and a result are JSON, and either may come with raw bytes: text
 * travels as those, since escaping could make it six times as long.
 */
import { type Effect, Either, Schema } from "effect";
import { DocumentFields, isObject, optional, ProjectId } from "../document.js";
import { type InputError, inputDecoder } from "../input-error.js";
import { areUsualFields } from "../usual-document.js";
import { ArchiveError } from "./errors.js";
import { HintDecision, HintRequest } from "./hints.js";
import { MigrationEvent, MigrationState } from "./migration.js";
import { ModelsChange, ModelsStatus } from "./models.js";
import { Redacted, RedactRequest } from "./redact.js";
import { WorkingFolder } from "./repositories.js";
import {
  AliasRequest,
  ExportRequest,
  ForgetRequest,
  LatestRequest,
  RecallRequest,
  RetentionRule,
  SearchRequest,
} from "./requests.js";
import { Compacted, Forgotten, ReadBack, Recalled, Receipt, SearchResult, Status } from "./results.js";
import { Conversation, SessionList, SessionsRequest, ShowRequest } from "./sessions.js";

/** Raised when a call changes so that the two sides of different versions would misread each other. */
export const PROTOCOL = 1;

/** The first exchange of a connection. This and the frames around it never change. */
export const Hello = Schema.Struct({ protocol: Schema.Number, version: Schema.String, pid: Schema.Number });
export type Hello = typeof Hello.Type;

interface Method<Request, Input, Result> {
  readonly decodeRequest: (value: unknown) => Either.Either<Request, InputError>;
  readonly decodeResult: (value: unknown) => Either.Either<Result, InputError>;
  /** Never present; it only carries types. */
  readonly types?: { readonly request: Request; readonly input: Input; readonly result: Result };
}

const method = <Request, Input, Result, Sent>(
  request: Schema.Schema<Request, Input>,
  result: Schema.Schema<Result, Sent>,
  needsNoDecoding?: (value: unknown) => value is NoInfer<Request>,
): Method<Request, Input, Result> => {
  const decode = inputDecoder(request, { strict: true });
  return {
    decodeRequest: (value) => (needsNoDecoding?.(value) ? Either.right(value) : decode(value)),
    decodeResult: inputDecoder(result),
  };
};

const Nothing = Schema.Null;

/** Texts lie one after another in the bytes of the call; `size` is this one's share. */
const Sized = Schema.Struct({ fields: DocumentFields, size: Schema.NonNegativeInt });

/** Marks a write that nobody asked for, or a migration's own. One such document marks its whole call. */
const origin = { automatic: Schema.optional(Schema.Boolean), origin: Schema.optional(Schema.Literal("migration")) };

/**
 * Marks a document that is stored only if its id is new, because the id stands for its text: a second sighting differs
 * in provenance alone. A `copy` gives way to an `original` that comes later. `firsthand` is an original whose
 * file existed when it was said.
 */
const Once = Schema.Literal("original", "firsthand", "copy");
export type Once = typeof Once.Type;

const Offered = { ...Sized.fields, ...origin, once: Schema.optional(Once) };

const isUsualOffer = (offer: unknown): boolean =>
  isObject(offer) && Object.keys(offer).length === 2 && areUsualFields(offer.fields) && isSize(offer.size);
const isSize = (size: unknown): boolean => typeof size === "number" && Number.isSafeInteger(size) && size >= 0;

const areUsualOffers = (value: unknown): value is ReadonlyArray<typeof Sized.Type> =>
  Array.isArray(value) && value.every(isUsualOffer);

export const ExportCursor = Schema.Struct({ sequence: Schema.NonNegativeInt, offset: Schema.NonNegativeInt });
export type ExportCursor = typeof ExportCursor.Type;

const Aliases = Schema.Array(Schema.Struct({ project: ProjectId, target: ProjectId }));

const TABLE = {
  put: method(Schema.Array(Schema.Struct(Offered)), Schema.Array(Receipt), areUsualOffers),
  /** Whether a document with these fields would be left out as forgotten, whatever its text. */
  isForgotten: method(Schema.Struct({ fields: DocumentFields, once: Offered.once }), Schema.Boolean),
  /** One part of a long text, at `offset`. `putParts` then stores the whole under one id. */
  stagePart: method(Schema.Struct({ upload: Schema.String, offset: Schema.NonNegativeInt, ...origin }), Nothing),
  putParts: method(Schema.Struct({ upload: Schema.String, ...Offered }), Receipt),
  /** For fields too large for a frame: the parts hold their JSON and then the text, `size` bytes in all. */
  putPacked: method(
    Schema.Struct({
      upload: Schema.String,
      fieldsBytes: Schema.NonNegativeInt,
      size: Schema.NonNegativeInt,
      ...origin,
    }),
    Receipt,
  ),
  search: method(SearchRequest, SearchResult),
  latest: method(LatestRequest, SearchResult),
  sessions: method(SessionsRequest, SessionList),
  /** Gives the turns from `skip` on, as many as one reply holds. `next` is the `skip` that gives the rest. */
  show: method(
    Schema.Struct({ ...ShowRequest.fields, skip: optional(Schema.NonNegativeInt) }),
    Schema.Struct({ ...Conversation.fields, next: Schema.NullOr(Schema.Number) }),
  ),
  hint: method(HintRequest, HintDecision),
  /** Gives the bytes of the provenance's range, from `skip` on, as many as one frame holds. */
  recall: method(
    Schema.Struct({ ...RecallRequest.fields, skip: optional(Schema.NonNegativeInt) }),
    Recalled.omit("text"),
  ),
  /** A long text spans pages: each piece says its `offset` in the text, and the `bytes` of the whole. */
  exportPage: method(
    Schema.Struct({ ...ExportRequest.fields, from: ExportCursor }),
    Schema.Struct({
      documents: Schema.Array(Schema.Struct({ ...Sized.fields, offset: Schema.Number, bytes: Schema.Number })),
      next: Schema.NullOr(ExportCursor),
    }),
  ),
  forget: method(ForgetRequest, Forgotten),
  compact: method(Nothing, Compacted),
  /** Replaces the rules, or with null only reads them. */
  retention: method(Schema.NullOr(Schema.Array(RetentionRule)), Schema.Array(RetentionRule)),
  /** With null, only reads them. */
  aliases: method(Schema.NullOr(AliasRequest), Aliases),
  resolveProject: method(ProjectId, ProjectId),
  /** Tells the store the working folders of transcripts, by which it joins the checkouts of one repository. */
  noteFolders: method(Schema.Struct({ folders: Schema.Array(WorkingFolder), automatic: origin.automatic }), Nothing),
  redact: method(RedactRequest, Redacted),
  status: method(Nothing, Status),
  /** Moves the migration on, or with null only reads its state, which is null until it starts. */
  migration: method(Schema.NullOr(MigrationEvent), Schema.NullOr(MigrationState)),
  /** Recalls the versions after a sequence, a page of them, and gives the hash of each text in its place. */
  readBack: method(
    Schema.NonNegativeInt,
    Schema.Struct({ documents: Schema.Array(ReadBack), next: Schema.NullOr(Schema.Number) }),
  ),
  /** Switches the models on or off, or with null only reads their state. */
  models: method(Schema.NullOr(ModelsChange), ModelsStatus),
  settle: method(Nothing, Nothing),
  reindex: method(Nothing, Nothing),
  indexDigest: method(Nothing, Schema.String),
};

export type MethodName = keyof typeof TABLE;
type Types = { [Name in MethodName]: NonNullable<(typeof TABLE)[Name]["types"]> };
export type RequestOf<Name extends MethodName> = Types[Name]["request"];
export type InputOf<Name extends MethodName> = Types[Name]["input"];
export type ResultOf<Name extends MethodName> = Types[Name]["result"];

export const METHODS: { readonly [Name in MethodName]: Method<RequestOf<Name>, InputOf<Name>, ResultOf<Name>> } = TABLE;

export const isMethodName = (name: string): name is MethodName => Object.hasOwn(TABLE, name);

export interface Reply<Name extends MethodName> {
  readonly result: ResultOf<Name>;
  readonly bytes?: Buffer;
}

/** One call of the protocol, to a daemon or to a store that is open in this process. */
export type Call = <Name extends MethodName>(
  name: Name,
  request: InputOf<Name>,
  bytes?: Buffer,
) => Effect.Effect<Reply<Name>, ArchiveError>;

// The JSON of a frame. Calls are numbered, because a connection carries many at once and replies come in any order.

export const CallEnvelope = Schema.Struct({ id: Schema.Number, method: Schema.String, request: Schema.Unknown });
export type CallEnvelope = typeof CallEnvelope.Type;

export const ReplyEnvelope = Schema.Struct({
  id: Schema.Number,
  result: Schema.Unknown,
  error: Schema.optional(ArchiveError),
});
export type ReplyEnvelope = typeof ReplyEnvelope.Type;

/** The one line that a daemon writes to the client that started it. */
export const Startup = Schema.parseJson(Schema.Struct({ error: Schema.optional(ArchiveError) }));
