/** Differences that an operator has explained. An entry needs a reason, and holds only until its time. */
import { Schema } from "effect";
import { optional } from "../../schemas/document.js";
import { Timestamp } from "../../schemas/time.js";

export const PROVENANCE_DIFFERENCES = ["fields", "metadata", "sources", "messages", "order"] as const;
export const RECALL_DIFFERENCES = ["text", "recall"] as const;

const WAIVABLE: ReadonlyArray<string> = [...PROVENANCE_DIFFERENCES, ...RECALL_DIFFERENCES];

export type DifferenceType =
  | "missing-canonical"
  | "extra-canonical"
  | "source-changed"
  | (typeof PROVENANCE_DIFFERENCES)[number]
  | (typeof RECALL_DIFFERENCES)[number];

export const Allowlist = Schema.Array(
  Schema.Struct({
    type: Schema.String,
    documentId: optional(Schema.String),
    rationale: Schema.String.pipe(
      Schema.filter((text) => text.trim() !== "" || "must say why the difference is acceptable"),
    ),
    expiresAt: Timestamp,
  }),
).annotations({ identifier: "an array of {type, documentId, rationale, expiresAt}" });
export type Allowlist = typeof Allowlist.Type;

/** Why an entry waives nothing, if it does not. */
export const whyIgnored = ({ type, expiresAt }: Allowlist[number], now: number): string | undefined => {
  if (!WAIVABLE.includes(type)) return `only these types can be waived: ${WAIVABLE.join(", ")}`;
  return expiresAt <= now ? `it expired at ${new Date(expiresAt).toISOString()}` : undefined;
};
