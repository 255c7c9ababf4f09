/** Decides what a batch of admitted documents changes: which are new, their versions, and what they supersede. */
import { Effect } from "effect";
import { supersededIds } from "../../schemas/archive/admission.js";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { Once } from "../../schemas/archive/protocol.js";
import type { DocumentFields } from "../../schemas/document.js";
import type { Body } from "./body.js";
import type { Change } from "./entries.js";
import { type Head, readHead, tracesOf } from "./head.js";
import { jsonBytes } from "./json-value.js";
import { headKey, retryKey, type Sequence } from "./keys.js";
import type { KnownHeads } from "./known-heads.js";
import { stateChange, type VersionStates } from "./liveness.js";
import { contentDigest, recordChanges } from "./record.js";
import type { Family } from "./rocks.js";

/** A document that is hashed and compressed, which needs no lock. */
export interface Prepared {
  readonly fields: DocumentFields;
  readonly body: Body;
  readonly chunks: ReadonlyArray<Change>;
  readonly digest: string;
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
  digest: contentDigest(fields, body),
  head: headKey(fields.project, fields.id),
  supersededHeads: supersededIds(fields).flatMap((id) => (id === fields.id ? [] : [headKey(fields.project, id)])),
});

export class CommitPlan {
  readonly changes: Array<Change> = [];
  last: Sequence;
  /** The stored heads that the batch concerns, overlaid with this batch's own changes. */
  private readonly values = new Map<string, Buffer>();
  private readonly retired = new Set<Sequence>();

  constructor(
    private readonly states: VersionStates,
    private readonly known: KnownHeads,
  ) {
    this.last = states.last;
  }

  /** Reads what `add` needs. A new id, which is the usual case, costs no lookup. */
  load(records: Family, documents: ReadonlyArray<Prepared>): Effect.Effect<void, StoreError> {
    const read = (keys: ReadonlyArray<Buffer>): Effect.Effect<void, StoreError> =>
      Effect.map(records.get(keys), (values) => {
        for (const [at, value] of values.entries())
          if (value) this.values.set(keys[at]?.toString("latin1") ?? "", value);
      });
    const isKnown = ({ head }: Prepared): boolean => this.values.has(head.toString("latin1"));
    const heads = documents
      .flatMap(({ head, supersededHeads }) => [head, ...supersededHeads])
      .filter(this.known.mayHave);
    if (heads.length === 0) return Effect.void;
    return Effect.flatMap(read(heads), () => read(documents.filter(isKnown).map(({ digest }) => retryKey(digest))));
  }

  add({ fields, body, chunks, digest, head: key, supersededHeads, once }: Prepared): Outcome {
    const head = this.head(key);
    const earlier = head?.d === digest ? head : head && this.head(retryKey(digest));
    if (earlier) return { status: "duplicate", sequence: earlier.s, version: earlier.v };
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
    if (head?.d !== undefined) this.setHead(retryKey(head.d), { v: head.v, s: head.s });
    this.setHead(key, { ...head, v: version, s: sequence, d: digest, copy: once === "copy" || undefined });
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
    this.known.add(key);
  }

  private supersede(sequence: Sequence, by: Sequence): void {
    if (this.states.isRetired(sequence) || this.retired.has(sequence)) return;
    this.retired.add(sequence);
    this.changes.push(stateChange(sequence, { is: "superseded", by }));
  }
}
