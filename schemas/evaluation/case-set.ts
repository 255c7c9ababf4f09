/** Sets of cases beside the frozen suites, which the exposure ledger keeps. */
import { Schema } from "effect";

export const RETRIEVAL_SUITES = ["exact-anchors", "lexical-history", "structural-history", "chunk-targeting"] as const;

/** A set of `hints` also holds the cases of these, which come from the same wordings. */
export const HINT_SUITES = ["hints", "mixed-evidence", "hints-after-append"] as const;

/** A structural case with this tag has a message that only its sense classifies. It is reported, and no gate reads it. */
export const PARAPHRASE = "paraphrase";

/** The suite under which a set's case is recorded. */
export const recordedSuite = (suite: string, tags: ReadonlyArray<string> = []): string =>
  suite === "structural-history" && tags.includes(PARAPHRASE) ? "structural-paraphrase" : suite;

export const SetSuite = Schema.Literal(...RETRIEVAL_SUITES, "hints");
export type SetSuite = typeof SetSuite.Type;

export const Exposure = Schema.Literal("held-out", "regression", "reseeded");
export type Exposure = typeof Exposure.Type;

/** A `share` is some cases of a data set, which stay in that data set's files. */
export const SetSource = Schema.Literal("reserve", "supplied", "reseeded", "share");
export type SetSource = typeof SetSource.Type;

/** How many cases there are, and the SHA-256 of their ids in the order in which they are asked. A share's are sorted. */
export const Roster = Schema.Struct({ cases: Schema.NonNegativeInt, order: Schema.String });
export type Roster = typeof Roster.Type;

export const StoredSet = Schema.Struct({
  /** A `SetSuite` or, for a share, the name of its data set. */
  suite: Schema.NonEmptyString,
  /** Unique in its suite, such as `reserve-1`. */
  name: Schema.String.pipe(Schema.pattern(/^[a-z]+-[0-9a-f]+$/)),
  source: SetSource,
  cases: Schema.NonNegativeInt,
  /** The SHA-256 of its file. */
  fingerprint: Schema.String,
  /** By the suite under which they are recorded. A share has one only in a run that holds it out. */
  rosters: Schema.Record({ key: Schema.String, value: Roster }),
});
export type StoredSet = typeof StoredSet.Type;

/** A set as one run takes it. */
export const CaseSet = Schema.Struct({ ...StoredSet.fields, exposure: Exposure });
export type CaseSet = typeof CaseSet.Type;

/** The name under which a suite, or a gate, stands for the sets of one exposure. */
export const partName = (whole: string, exposure: Exposure): string => `${whole}:${exposure}`;

/** The suite or gate that a part belongs to. Any other name is its own whole. */
export const wholeName = (part: string): string => part.replace(/:(held-out|regression|reseeded)$/, "");

/** A report or an export must not expose the cases that a release holds out. */
export const mayShowCases = ({ suite }: { readonly suite: string }): boolean => !suite.endsWith(":held-out");

/** The suite whose sets hold cases for a gate that reads `suite`. */
export const setSuiteOf = (suite: string): SetSuite | undefined =>
  HINT_SUITES.some((name) => name === suite) ? "hints" : RETRIEVAL_SUITES.find((name) => name === suite);
