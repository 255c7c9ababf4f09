/** Decides what a batch of admitted documents changes: which are new, their versions, and what they supersede. */
import { supersededIds } from "../../schemas/archive/admission.js";
import type { Once } from "../../schemas/archive/protocol.js";
import type { DocumentFields } from "../../schemas/document.js";
import type { Body } from "./body.js";
import { type Head, readHead, tracesOf } from "./head.js";
import { jsonBytes } from "./json-value.js";
import { headKey, retryKey, type Sequence } from "./keys.js";
import { stateChange, type VersionStates } from "./liveness.js";
import { contentDigest, recordChanges } from "./record.js";
import type { Change } from "./rocks.js";

/** A document that is hashed and compressed, which needs no lock. */
export interface Prepared {
  readonly fields: DocumentFields;
  readonly body: Body;
  readonly chunks: ReadonlyArray<Change>;
  readonly retry: Buffer;
  readonly head: Buffer;
  readonly supersededHeads: ReadonlyArray<Buffer>;
  readonly once?: Once | undefined;
}

export type Outcome =
  | { readonly status: "stored" | "duplicate"; readonly sequence: Sequence; readonly version: number }
  | { readonly status: "forgotten" };

export const prepare = (fields: DocumentFields, body: Body, chunks: ReadonlyArray<Change>): Prepared => ({
  fields,
  body,
  chunks,
  retry: retryKey(contentDigest(fields, body)),
  head: headKey(fields.project, fields.id),
  supersededHeads: supersededIds(fields).flatMap((id) => (id === fields.id ? [] : [headKey(fields.project, id)])),
});

export const keysToRead = (documents: ReadonlyArray<Prepared>): Array<Buffer> =>
  documents.flatMap(({ retry, head, supersededHeads }) => [retry, head, ...supersededHeads]);

export class CommitPlan {
  readonly changes: Array<Change> = [];
  last: Sequence;
  /** The stored values of `keysToRead`, overlaid with this batch's own changes. */
  private readonly values: Map<string, Buffer | null>;
  private readonly retired = new Set<Sequence>();

  constructor(
    private readonly states: VersionStates,
    keys: ReadonlyArray<Buffer>,
    values: ReadonlyArray<Buffer | null>,
  ) {
    this.last = states.last;
    this.values = new Map(keys.map((key, at) => [key.toString("latin1"), values[at] ?? null]));
  }

  add({ fields, body, chunks, retry, head: key, supersededHeads, once }: Prepared): Outcome {
    const earlier = this.head(retry);
    if (earlier) return { status: "duplicate", sequence: earlier.s, version: earlier.v };
    const head = this.head(key);
    if (head?.forgotten && tracesOf(fields, body).some((trace) => head.forgotten?.includes(trace))) {
      return { status: "forgotten" };
    }
    if (once !== undefined && head !== undefined && head.v > 0) {
      if (head.forgotten) return { status: "forgotten" };
      const givesWay = head.copy && once === "original" && !this.states.isRetired(head.s);
      if (!givesWay) return { status: "duplicate", sequence: head.s, version: head.v };
    }

    const sequence = ++this.last;
    const version = (head?.v ?? 0) + 1;
    for (const chunk of chunks) this.changes.push(chunk);
    this.changes.push(...recordChanges(sequence, version, fields, body));
    this.setHead(retry, { v: version, s: sequence });
    this.setHead(key, { ...head, v: version, s: sequence, copy: once === "copy" || undefined });
    if (fields.expiresAt !== undefined)
      this.changes.push(stateChange(sequence, { is: "expiring", at: fields.expiresAt }));

    // A version that arrives after its replacement is superseded from the start, unless it is dated later.
    const replacement = head?.namedBy?.find(([by, time]) => time >= fields.createdAt && !this.states.isForgotten(by));
    if (replacement) this.supersede(sequence, replacement[0]);
    if (head?.v) this.supersede(head.s, sequence);
    for (const otherKey of supersededHeads) {
      const other = this.head(otherKey) ?? { v: 0, s: 0 };
      this.setHead(otherKey, { ...other, namedBy: [...(other.namedBy ?? []), [sequence, fields.createdAt]] });
      if (other.v > 0) this.supersede(other.s, sequence);
    }
    return { status: "stored", sequence, version };
  }

  private head(key: Buffer): Head | undefined {
    const value = this.values.get(key.toString("latin1"));
    return value ? readHead(value) : undefined;
  }

  private setHead(key: Buffer, head: Head): void {
    const value = jsonBytes(head);
    this.values.set(key.toString("latin1"), value);
    this.changes.push([key, value]);
  }

  private supersede(sequence: Sequence, by: Sequence): void {
    if (this.states.isRetired(sequence) || this.retired.has(sequence)) return;
    this.retired.add(sequence);
    this.changes.push(stateChange(sequence, { is: "superseded", by }));
  }
}
