/** Checks a document against the limits. Clients do so before they send it, and the store again before it writes. */
import type { DocumentFields } from "../document.js";
import { AdmissionError } from "./errors.js";
import { LIMITS } from "./limits.js";

const over = (
  reason: AdmissionError["reason"],
  field: string,
  size: number,
  limit: number,
  unit: string,
): AdmissionError | undefined =>
  size > limit
    ? new AdmissionError({ reason, field, detail: `has ${size} ${unit}; the limit is ${limit}` })
    : undefined;

const LONE_SURROGATE = "holds half of a surrogate pair, which UTF-8 cannot store";

const keyProblem = (field: string, key: string | undefined): AdmissionError | undefined => {
  if (key === undefined) return undefined;
  if (key.includes("\0")) return new AdmissionError({ reason: "unsafe-key", field, detail: "holds a NUL character" });
  if (!key.isWellFormed()) return new AdmissionError({ reason: "unsafe-key", field, detail: LONE_SURROGATE });
  // No unit of a string takes more than three bytes.
  if (3 * key.length <= LIMITS.keyBytes) return undefined;
  return over("unsafe-key", field, Buffer.byteLength(key), LIMITS.keyBytes, "bytes");
};

/** Stops at the depth limit, so a cycle ends it too. */
export const shapeProblem = (field: string, value: unknown, depth: number): AdmissionError | undefined => {
  if (value === null || value === undefined || typeof value === "string" || typeof value === "boolean")
    return undefined;
  if (Number.isFinite(value)) return undefined;
  if (
    typeof value !== "object" ||
    !(Array.isArray(value) || Object.prototype.toString.call(value) === "[object Object]")
  ) {
    return new AdmissionError({ reason: "malformed", field, detail: "holds a value that JSON cannot store" });
  }
  if (depth > LIMITS.jsonDepth) {
    return new AdmissionError({
      reason: "too-deep",
      field,
      detail: `is nested deeper than ${LIMITS.jsonDepth} levels`,
    });
  }
  for (const member of Object.values(value)) {
    const problem = shapeProblem(field, member, depth + 1);
    if (problem) return problem;
  }
  return undefined;
};

const jsonProblem = (field: string, value: unknown): AdmissionError | undefined =>
  value === undefined
    ? undefined
    : (shapeProblem(field, value, 1) ??
      over("metadata-too-large", field, Buffer.byteLength(JSON.stringify(value)), LIMITS.metadataBytes, "bytes"));

const first = <A>(
  items: ReadonlyArray<A>,
  check: (item: A) => AdmissionError | undefined,
): AdmissionError | undefined =>
  items.reduce<AdmissionError | undefined>((found, item) => found ?? check(item), undefined);

export const supersededIds = ({ supersedes = [] }: DocumentFields): ReadonlyArray<string> =>
  typeof supersedes === "string" ? [supersedes] : supersedes;

/** The legacy writer knew no limits, and what it stored must move whole. */
const migratedProblem = (fields: DocumentFields, bytes: number): AdmissionError | undefined =>
  first(["metadata", "sources", "annotations"] as const, (field) => shapeProblem(field, fields[field], 1)) ??
  over(
    "text-too-large",
    "text",
    bytes + Buffer.byteLength(JSON.stringify(fields)),
    LIMITS.migratedBytes,
    "bytes with the other fields",
  );

const limitProblem = (fields: DocumentFields, bytes: number, textLimit: number): AdmissionError | undefined =>
  over("text-too-large", "text", bytes, textLimit, "bytes") ??
  over("too-many-sources", "sources", fields.sources?.length ?? 0, LIMITS.references, "entries") ??
  over("too-many-sources", "supersedes", supersededIds(fields).length, LIMITS.references, "entries") ??
  over("too-many-annotations", "annotations", fields.annotations?.length ?? 0, LIMITS.annotations, "entries") ??
  first(["id", "project", "session", "kind", "role", "author", "parentSession"] as const, (field) =>
    keyProblem(field, fields[field]),
  ) ??
  first(supersededIds(fields), (id) => keyProblem("supersedes", id)) ??
  first(["metadata", "sources", "annotations", "supersedes"] as const, (field) => jsonProblem(field, fields[field]));

/** The first reason to refuse a document whose text has `bytes` bytes, if there is one. */
export const admissionProblem = (
  fields: DocumentFields,
  bytes: number,
  textLimit: number = LIMITS.textBytes,
): AdmissionError | undefined =>
  (fields.legacy ? migratedProblem(fields, bytes) : limitProblem(fields, bytes, textLimit)) ??
  first(fields.annotations ?? [], ({ start, end }) =>
    start <= end && end <= bytes
      ? undefined
      : new AdmissionError({
          reason: "malformed",
          field: "annotations",
          detail: `${start} to ${end} is no range in a text of ${bytes} bytes`,
        }),
  );

export const textProblem = (text: string): AdmissionError | undefined =>
  text.isWellFormed() ? undefined : new AdmissionError({ reason: "malformed", field: "text", detail: LONE_SURROGATE });
