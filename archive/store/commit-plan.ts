/** Decides what a batch of admitted documents changes: which are new, their versions, and what they supersede. */
import { Effect } from "effect";
import { supersededIds } from "../../schemas/archive/admission.js";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { DocumentFields } from "../../schemas/document.js";
import { type Head, isClosed, readHead, type Sighting, tracesOf } from "./head.js";
import { jsonBytes } from "./json-value.js";
import { type Change, headKey, retryKey, type Sequence } from "./keys.js";
import type { KnownHeads } from "./known-heads.js";
import { stateChange, type VersionStates } from "./liveness.js";
import type { RecentRecord } from "./recent-records.js";
import { type Body, contentDigest, recordChanges } from "./record.js";
import type { KeyValueMap } from "./rocks.js";
import { bars, readTombstone } from "./tombstones.js";

/** A document that is hashed and compressed, which needs no lock. */
export interface Prepared {
  readonly fields: DocumentFields;
  readonly body: Body;
  readonly chunks: ReadonlyArray<Change>;
  /** Unless it came in parts. */
  readonly text?: Buffer | undefined;
  readonly digest: string;
  readonly head: Buffer;
  readonly supersededHeads: ReadonlyArray<Buffer>;
  /** For a message of a transcript, which is stored once in a project however many sessions have it. */
  readonly sighting?: Sighting | undefined;
  /** The keys under which such a message may have a tombstone. */
  readonly tombstones?: ReadonlyArray<Buffer>;
  /** The heads of a plain document's id under the other names of its project. */
  readonly relatedHeads?: ReadonlyArray<Buffer>;
  /** The version of the same message that this one replaces, because its session is being forgotten. */
  readonly inherits?: Sequence;
}

export type CommitOutcome =
  | { readonly status: "stored" | "duplicate"; readonly sequence: Sequence; readonly version: number }
  | { readonly status: "forgotten" };

export const prepare = (
  fields: DocumentFields,
  body: Body,
  chunks: ReadonlyArray<Change>,
  text?: Buffer,
): Prepared => ({
  fields,
  body,
  chunks,
  text,
  digest: contentDigest(fields, body),
  head: headKey(fields.project, fields.id),
  supersededHeads: supersededIds(fields)
    .filter((id) => id !== fields.id)
    .map((id) => headKey(fields.project, id)),
});

export class CommitPlan {
  readonly changes: Array<Change> = [];
  /** The new records whose texts are at hand. */
  readonly records: Array<RecentRecord> = [];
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

  /** A plain document with a new id, which is the usual case, needs no lookup. */
  keysToLoad(documents: ReadonlyArray<Prepared>): ReadonlyArray<Buffer> {
    const keys: Array<Buffer> = [];
    for (const { head, supersededHeads, relatedHeads = [], tombstones = [] } of documents) {
      for (const key of [head, ...supersededHeads, ...relatedHeads]) if (this.known.mayHave(key)) keys.push(key);
      keys.push(...tombstones);
    }
    return keys;
  }

  /** Reads what `add` needs. */
  load(records: KeyValueMap, documents: ReadonlyArray<Prepared>): Effect.Effect<void, StoreError> {
    const read = (keys: ReadonlyArray<Buffer>): Effect.Effect<void, StoreError> =>
      Effect.map(records.get(keys), (values) => {
        for (const [at, value] of values.entries())
          if (value) this.values.set(keys[at]?.toString("latin1") ?? "", value);
      });
    const isKnown = ({ head }: Prepared): boolean => this.values.has(head.toString("latin1"));
    const keys = this.keysToLoad(documents);
    if (keys.length === 0) return Effect.void;
    return Effect.flatMap(read(keys), () => read(documents.filter(isKnown).map(({ digest }) => retryKey(digest))));
  }

  add(document: Prepared): CommitOutcome {
    const { digest, head: key, sighting, inherits } = document;
    const head = this.head(key);
    if (inherits !== undefined) {
      return head?.s === inherits && !this.states.isRetired(inherits)
        ? this.store(document, head)
        : { status: "forgotten" };
    }
    const earlier = head?.d === digest ? head : head && this.head(retryKey(digest));
    // Format 1 did not note what was firsthand.
    if (head && earlier === head && sighting?.firsthand && !head.firsthand) this.noteSighting(key, head, sighting);
    if (earlier && !this.states.isLost(earlier.s))
      return { status: "duplicate", sequence: earlier.s, version: earlier.v };
    const mayBeBarred = head?.forgotten ?? document.tombstones ?? document.relatedHeads;
    if (mayBeBarred && this.isBarred(document)) return { status: "forgotten" };
    if (sighting === undefined || head?.d === undefined || this.states.isLost(head.s))
      return this.store(document, head);

    const givesWay = head.copy && !sighting.copy && !this.states.isRetired(head.s);
    if (givesWay) return this.store(document, head);
    this.noteSighting(key, head, sighting);
    return { status: "duplicate", sequence: head.s, version: head.v };
  }

  /** Whether the document was forgotten, and must stay out. */
  isBarred({ fields, body, head: key, sighting, tombstones = [], relatedHeads = [] }: Prepared): boolean {
    const head = this.head(key);
    if (sighting === undefined) {
      const traces = [head, ...relatedHeads.map((other) => this.head(other))].flatMap((one) => one?.forgotten ?? []);
      return traces.length > 0 && tracesOf(fields, body).some((trace) => traces.includes(trace));
    }
    if (head && isClosed(head)) return true;
    return tombstones.some((tombstone) => {
      const value = this.values.get(tombstone.toString("latin1"));
      return value !== undefined && bars(readTombstone(value), sighting);
    });
  }

  private store(
    { fields, body, chunks, text, digest, head: key, supersededHeads, sighting }: Prepared,
    head: Head | undefined,
  ): CommitOutcome {
    const sequence = ++this.last;
    const version = (head?.v ?? 0) + 1;
    for (const chunk of chunks) this.changes.push(chunk);
    const record = recordChanges(sequence, version, fields, body);
    this.changes.push(...record);
    if (text) this.records.push({ sequence, value: record[0][1], text: chunks.length > 0 ? text : undefined });
    if (head?.d !== undefined) this.setHead(retryKey(head.d), { v: head.v, s: head.s });
    this.setHead(key, {
      ...head,
      v: version,
      s: sequence,
      d: digest,
      copy: sighting?.copy,
      firsthand: sighting?.firsthand,
    });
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

  /** Forgetting has to know every session that has a message, to tell whose words it is. */
  private noteSighting(key: Buffer, head: Head, sighting: Sighting): void {
    const { also = [] } = head;
    const tellsAsMuch = ({ session, copy, firsthand }: Sighting): boolean =>
      session === sighting.session && copy === sighting.copy && (firsthand || !sighting.firsthand);
    if (also.some(tellsAsMuch)) return;
    this.setHead(key, { ...head, also: [...also, sighting] });
  }

  private head(key: Buffer): Head | undefined {
    const value = this.values.size > 0 && this.values.get(key.toString("latin1"));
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
