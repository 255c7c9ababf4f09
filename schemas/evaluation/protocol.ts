/**
 * An outside backend: what it is asked and what it answers, as JSON Lines on stdio, and how its command is started.
 * docs/gate/backends.md is the manual.
 */
import { Schema } from "effect";
import { Route } from "../archive/hints.js";
import { type Document, optional, type Relation } from "../document.js";
import { FIGURE_NAME } from "./metric-names.js";

/**
 * Version 2 adds hits with `text` and `sources`, and `figures`. A backend of version 1 may insist on being greeted with
 * that number, so the greeting keeps it and lists the versions beside it.
 */
export const PROTOCOL_VERSION = 2;
export const PROTOCOL_VERSIONS = [1, PROTOCOL_VERSION] as const;

const OPERATIONS = ["put", "search", "settle", "latest", "recall", "hint", "compile"] as const;
export type Operation = (typeof OPERATIONS)[number];

/** Times are Unix milliseconds. */
export type StoredDocument = Omit<typeof Document.Encoded, "createdAt" | "expiresAt" | "legacy"> & {
  readonly createdAt: number;
  readonly expiresAt?: number;
};

interface Scope {
  readonly project: string;
  /** Only documents created before this time. */
  readonly before: number | null;
  readonly limit: number;
}

export interface Requests {
  /** `folder` is the backend's own, and names one store. */
  readonly capabilities: {
    readonly protocol: number;
    readonly protocols?: ReadonlyArray<number>;
    readonly folder: string;
  };
  readonly put: { readonly documents: ReadonlyArray<StoredDocument> };
  readonly settle: Readonly<Record<string, never>>;
  readonly search: Scope & { readonly query: string; readonly now?: number };
  readonly latest: Scope & { readonly relation: Relation; readonly session: string };
  readonly recall: {
    readonly project: string;
    readonly documentId: string;
    readonly start: number | null;
    readonly end: number | null;
  };
  readonly hint: {
    readonly project: string;
    readonly session: string;
    /** A message that is asked again, also from a fork of its session, keeps its id. */
    readonly messageId: string;
    readonly message: string;
    readonly now: number;
    /** The documents, and the whole sessions, that the model can see already. */
    readonly visible: ReadonlyArray<string>;
    readonly visibleSessions: ReadonlyArray<string>;
  };
  /** `repo` is a git working tree. The budget is in o200k_base tokens. */
  readonly compile: { readonly repo: string; readonly task: string; readonly budget: number };
}

/** Names go into the case records, so their length is bounded. */
const Name = Schema.NonEmptyString.pipe(Schema.maxLength(4096));
const Prose = Schema.String.pipe(Schema.maxLength(2 ** 20));

const Capabilities = Schema.Struct({
  protocol: Schema.Literal(...PROTOCOL_VERSIONS).annotations({
    message: () => ({ message: `this recallgate speaks protocol ${PROTOCOL_VERSIONS.join(" and ")}`, override: true }),
  }),
  /** Names that this version does not know are ignored. */
  operations: Schema.Array(Name),
  /** A new process that is given the same folder still has the documents. Otherwise they are put again. */
  persistent: optional(Schema.Boolean),
  /** Shown in the report. */
  version: optional(Name),
});

const HitPlace = {
  score: optional(Schema.Finite),
  /** UTF-8 bytes of the document, with `end` exclusive. Both absent: all of it. */
  start: optional(Schema.NonNegativeInt),
  end: optional(Schema.NonNegativeInt),
};

const hasRangeOrNone = ({ start, end }: { readonly start?: number; readonly end?: number }): true | string =>
  (start === undefined ? end === undefined : end !== undefined && start <= end) ||
  "expected both start and end, in that order, or neither";

export const UNKNOWN_ID_RULE =
  "hits name ids that were never put into the case's project; documentId and sources must be the id of a document as put gave it";

const MOST_SOURCES = 1000;
const MOST_FIGURES = 32;

const Hit = Schema.Struct({
  documentId: optional(Name),
  ...HitPlace,
  /** What the hit says, where the backend rewrites what it stores. */
  text: optional(Prose),
  /** The documents that it was made from. */
  sources: optional(Schema.Array(Name).pipe(Schema.maxItems(MOST_SOURCES))),
  /** What a list of hits shows of it. */
  snippet: optional(Prose),
}).pipe(
  Schema.filter(hasRangeOrNone),
  Schema.filter(
    ({ documentId, text, sources = [] }) =>
      documentId !== undefined ||
      text !== undefined ||
      sources.length > 0 || { path: ["documentId"], message: 'is missing; a hit needs it, or "text", or "sources"' },
  ),
  Schema.filter(
    ({ documentId, start }) =>
      start === undefined || documentId !== undefined || { path: ["start"], message: "needs a documentId" },
  ),
);

/** Numbers by name, such as a cost or a grade. Null stands for one that a case does not have. */
export const Figures = Schema.Record({ key: Schema.String, value: Schema.NullOr(Schema.Finite) }).pipe(
  Schema.filter((figures) => {
    const names = Object.keys(figures);
    if (names.length > MOST_FIGURES) return `expected at most ${MOST_FIGURES} figures`;
    return names.every((name) => FIGURE_NAME.test(name)) || "expected names of up to 64 letters, digits, _ and -";
  }),
);
export type Figures = typeof Figures.Type;

const Hits = Schema.Struct({ hits: Schema.Array(Hit), figures: optional(Figures) });

/** Version 1 ignored the fields that version 2 reads, so a backend of its time may use them for anything. */
export const HitsOfVersion1 = Schema.Struct({
  hits: Schema.Array(Schema.Struct({ documentId: Name, ...HitPlace }).pipe(Schema.filter(hasRangeOrNone))),
});

const Hint = Schema.Struct({
  /** All that the model is given. */
  text: Prose,
  /** The part of the text that quotes the document or, in a marker, the message. */
  excerpt: Prose.pipe(Schema.minLength(1)),
  /** The source of a disclosure. Absent: a marker. */
  documentId: optional(Name),
  /** The part of the text that says that the excerpt may be outdated. */
  warning: optional(Prose),
}).pipe(
  Schema.filter(
    ({ text, excerpt, warning = "" }) =>
      (text.includes(excerpt) && text.includes(warning)) ||
      "expected the excerpt and the warning to be parts of the text",
  ),
);

export const RESULTS = {
  capabilities: Capabilities,
  put: Schema.Unknown,
  settle: Schema.Unknown,
  search: Hits,
  latest: Hits,
  recall: Schema.Struct({ text: Schema.String }),
  hint: Schema.Struct({ route: Route, hints: Schema.Array(Hint).pipe(Schema.maxItems(100)) }),
  compile: Schema.Struct({
    files: Schema.Array(Schema.Struct({ path: Name })),
    symbols: optional(Schema.Array(Schema.Struct({ path: Name, name: Name }))),
    text: Prose,
  }),
};

export type Results = { readonly [Op in keyof typeof RESULTS]: (typeof RESULTS)[Op]["Type"] };
export type Answers = { readonly [Op in keyof typeof RESULTS]: (typeof RESULTS)[Op]["Encoded"] };

/** What a scorer is shown of one case. It answers with `Figures`. */
export interface ScoreRequest {
  readonly case: {
    readonly id: string;
    readonly query: string;
    readonly tags: ReadonlyArray<string>;
    readonly answers: ReadonlyArray<string>;
    readonly mustNot: ReadonlyArray<string>;
    readonly gold: ReadonlyArray<{ readonly documentId: string; readonly relevance: number; readonly text: string }>;
  };
  readonly hits: ReadonlyArray<{
    readonly documentId: string | null;
    readonly sources: ReadonlyArray<string>;
    readonly score: number;
    readonly text: string;
  }>;
}

export const DEFAULT_SECONDS = 30;

/** No case may take longer, on any backend. */
export const LONGEST_CASE_SECONDS = 60;

/** A command line may hold secrets, so this is stored only in a run's work folder. */
export const BackendCommand = Schema.Struct({
  name: Schema.String,
  command: Schema.String,
  /** Where the command runs. */
  cwd: Schema.String,
  timeoutSeconds: Schema.optional(Schema.Number),
  startSeconds: Schema.optional(Schema.Number),
  loadSeconds: Schema.optional(Schema.Number),
  concurrency: Schema.optional(Schema.Number),
  retries: Schema.optional(Schema.Number),
});
export type BackendCommand = typeof BackendCommand.Type;

/** What plans and reports know of it. */
export const OutsideBackend = Schema.Struct({ name: Schema.String, ...RESULTS.capabilities.fields });
export type OutsideBackend = typeof OutsideBackend.Type;

export const ProbedCommand = Schema.Struct({ ...BackendCommand.fields, ...OutsideBackend.fields });
export type ProbedCommand = typeof ProbedCommand.Type;
