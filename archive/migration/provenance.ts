/** What a legacy row's metadata says of where the row came from, and how far that can be relied on. */
import { Option, Schema } from "effect";
import { JsonObject, type LegacyRow } from "../../schemas/document.js";

type Metadata = typeof JsonObject.Type;

const TURN_KINDS = ["turn", "preamble", "decision-candidate", "fact-candidate"];
const TOOL_KINDS = ["tool-result", "tool-argument"];
const LIST_FIELDS = ["sourceMessageKeys", "sourceFirstKey", "sourceLastKey", "sourceMessageCount"];

const parse = Option.liftThrowable((json: string): unknown => JSON.parse(json));
const isObject = Schema.is(JsonObject);
const isKeys = Schema.is(Schema.Array(Schema.String));

export const parseMetadata = (json: string): { readonly status: LegacyRow["metadata"]; readonly value?: Metadata } =>
  Option.match(parse(json), {
    onNone: () => ({ status: "malformed-json" }),
    onSome: (value) => (isObject(value) ? { status: "valid", value } : { status: "invalid-shape" }),
  });

/** Keys are opaque, and all are kept in their order, even those of a list that is incomplete. */
export const sourceKeysOf = ({ sourceMessageKeys, sourceMessageKey }: Metadata): ReadonlyArray<string> => {
  if (isKeys(sourceMessageKeys)) return sourceMessageKeys;
  return typeof sourceMessageKey === "string" ? [sourceMessageKey] : [];
};

export const provenanceOf = (kind: string, metadata: Metadata | undefined): LegacyRow["provenance"] => {
  if (metadata === undefined) return "metadata-invalid";
  const [isTurn, isTool] = [TURN_KINDS.includes(kind), TOOL_KINDS.includes(kind)];
  const hasList = LIST_FIELDS.some((field) => field in metadata);
  const hasSingle = "sourceMessageKey" in metadata;
  if (!hasList && !hasSingle) return isTurn || isTool ? "legacy-unavailable" : "unavailable";
  const keys = sourceKeysOf(metadata);
  const agrees =
    metadata.sourceMessageCount === keys.length &&
    metadata.sourceFirstKey === keys[0] &&
    metadata.sourceLastKey === keys.at(-1);
  const fits = (isTurn && !hasSingle && agrees) || (isTool && !hasList);
  return fits && keys.length > 0 && !keys.includes("") ? "available" : "incomplete";
};
