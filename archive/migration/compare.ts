/** Compares a store with a source, a page at a time: each stored document with its row, and then the rows left over. */

import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { Effect, Option, Schema, Stream } from "effect";
import type { ReadBack } from "../../schemas/archive/results.js";
import { optional, type ProjectId } from "../../schemas/document.js";
import { Timestamp } from "../../schemas/time.js";
import { type Converted, convert, idOf } from "./convert.js";
import type { Destination, MigrationFailure, OnRowsDone } from "./destination.js";
import { type LegacySource, reading } from "./source.js";

// Differences that an operator has explained. An entry needs a reason, and holds only until its time.

const PROVENANCE_DIFFERENCES = ["fields", "metadata", "sources", "messages", "order"] as const;
const RECALL_DIFFERENCES = ["text", "recall"] as const;

const WAIVABLE: ReadonlyArray<string> = [...PROVENANCE_DIFFERENCES, ...RECALL_DIFFERENCES];

type DifferenceType =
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

// The outcome of a verification, in bounded memory: every difference is counted and hashed, and the first are kept.

interface Difference {
  readonly type: DifferenceType;
  readonly documentId?: string;
  /** Names fields and hashes, and never quotes a document. */
  readonly detail: string;
}

interface Sample extends Difference {
  /** Present if it is waived. */
  readonly rationale?: string;
}

type Counts = Partial<Record<DifferenceType, number>>;

export interface MigrationVerification {
  readonly status: "passed" | "failed";
  /** The rows of the source. */
  readonly checked: number;
  readonly missing: number;
  readonly extra: number;
  readonly provenanceDifferences: number;
  readonly recallDifferences: number;
  readonly differences: number;
  /** The differences that are not waived. */
  readonly failures: number;
  readonly differenceCounts: Counts;
  readonly failureCounts: Counts;
  readonly comparisonHash: string;
  readonly sampledDifferences: number;
  readonly samplesTruncated: boolean;
  readonly samples: ReadonlyArray<Sample>;
}

const MOST_SAMPLES = 256;
const MOST_SAMPLE_BYTES = 1024 * 1024;
const LONGEST_SHOWN_ID = 1024;

const shown = (id: string): string =>
  id.length > LONGEST_SHOWN_ID ? `${id.slice(0, LONGEST_SHOWN_ID).toWellFormed()}…` : id;

export const describe = ({ type, documentId, detail }: Difference): string =>
  `${type}${documentId === undefined ? "" : ` of document ${JSON.stringify(documentId)}`}: ${detail}`;

const sum = (counts: ReadonlyArray<number | undefined>): number =>
  counts.reduce<number>((total, count) => total + (count ?? 0), 0);

export class DifferenceTally {
  checked = 0;
  firstFailure: Difference | undefined;
  private readonly hash = createHash("sha256");
  private readonly differenceCounts: Counts = {};
  private readonly failureCounts: Counts = {};
  private readonly failed: Array<Sample> = [];
  private readonly waived: Array<Sample> = [];
  private readonly rationales: ReadonlyMap<string, string>;

  /** Takes the entries that are in force. */
  constructor(allowlist: Allowlist) {
    this.rationales = new Map(
      allowlist.map((entry) => [JSON.stringify([entry.type, entry.documentId]), entry.rationale]),
    );
  }

  /** Takes a comparison into the hash, whether it found a difference or not. */
  compared(line: string): void {
    this.hash.update(`${line}\n`);
  }

  differs(difference: Difference): void {
    const { type, documentId } = difference;
    this.compared(JSON.stringify([type, documentId]));
    const rationale =
      this.rationales.get(JSON.stringify([type, documentId])) ?? this.rationales.get(JSON.stringify([type, null]));
    const sample = {
      ...difference,
      ...(documentId && { documentId: shown(documentId) }),
      ...(rationale && { rationale }),
    };
    const samples = rationale ? this.waived : this.failed;
    if (samples.length < MOST_SAMPLES) samples.push(sample);
    this.differenceCounts[type] = (this.differenceCounts[type] ?? 0) + 1;
    if (rationale) return;
    this.failureCounts[type] = (this.failureCounts[type] ?? 0) + 1;
    this.firstFailure ??= sample;
  }

  result(): MigrationVerification {
    const { checked, differenceCounts, failureCounts } = this;
    const differences = sum(Object.values(differenceCounts));
    const failures = sum(Object.values(failureCounts));
    let bytes = 0;
    // Failures come first, so that waived differences cannot crowd them out.
    const samples = [...this.failed, ...this.waived].slice(0, MOST_SAMPLES).filter((sample) => {
      bytes += Buffer.byteLength(JSON.stringify(sample));
      return bytes <= MOST_SAMPLE_BYTES;
    });
    return {
      status: failures === 0 ? "passed" : "failed",
      checked,
      missing: differenceCounts["missing-canonical"] ?? 0,
      extra: differenceCounts["extra-canonical"] ?? 0,
      provenanceDifferences: sum(PROVENANCE_DIFFERENCES.map((type) => differenceCounts[type])),
      recallDifferences: sum(RECALL_DIFFERENCES.map((type) => differenceCounts[type])),
      differences,
      failures,
      differenceCounts,
      failureCounts,
      comparisonHash: this.hash.copy().digest("hex"),
      sampledDifferences: samples.length,
      samplesTruncated: samples.length < differences,
      samples,
    };
  }
}

// How one document that was read back differs from its row.

const sha256 = (text: string | Buffer): string => createHash("sha256").update(text).digest("hex");

/** Fields that a migration never sets are among them, so that an expiry would show. */
const FIELDS = [
  "project",
  "session",
  "kind",
  "createdAt",
  "role",
  "author",
  "supersedes",
  "expiresAt",
  "parentSession",
] as const;

/** `project` is where a new write with the row's project would go. */
const compareDocument = (
  tally: DifferenceTally,
  { fields, text }: Converted,
  project: ProjectId,
  stored: ReadBack,
): void => {
  const { provenance, annotations, status } = stored;
  const differs = (type: DifferenceType, detail: string): void =>
    tally.differs({ type, documentId: fields.id, detail });
  const [expected, textHash] = [{ ...fields, project }, sha256(text)];
  const { documentId, session, kind, createdAt, metadata, sources, legacy } = provenance;
  // Without the resolved project and the locator, the hash is the same for every store and machine.
  tally.compared(
    JSON.stringify([
      textHash,
      stored.sha256,
      documentId,
      session,
      kind,
      createdAt,
      metadata,
      sources,
      legacy,
      annotations,
    ]),
  );

  if (status !== "resolved") differs("recall", `recall says that it is ${status}`);
  else if (stored.sha256 !== textHash) {
    differs(
      "text",
      `the source has ${text.length} bytes with SHA-256 ${textHash}, the store ${provenance.bytes} with ${stored.sha256}`,
    );
  }
  const unequal = FIELDS.filter((field) => expected[field] !== provenance[field]);
  if (unequal.length > 0) differs("fields", `it differs in ${unequal.join(", ")}`);
  // As JSON, since the order of keys is part of the raw metadata.
  if (JSON.stringify(metadata) !== JSON.stringify(fields.metadata) || !isDeepStrictEqual(legacy, fields.legacy)) {
    differs("metadata", "its metadata, or what is kept of its row, differs");
  }
  const keys = fields.sources ?? [];
  if (!isDeepStrictEqual(sources, keys)) {
    const at = keys.findIndex((key, place) => key !== sources[place]);
    differs("sources", `its source keys differ from key ${(at < 0 ? keys.length : at) + 1} on`);
  }
  if (!isDeepStrictEqual(annotations, fields.annotations ?? [])) differs("messages", "its structural messages differ");
};

interface CompareOptions {
  /** Only rows up to this order key must be in the store. */
  readonly through: number;
  /** How many documents, evenly spread, are recalled once more by a client, as text. */
  readonly recalls: number;
  readonly onProgress: OnRowsDone;
}

const PAGE_ROWS = 1000;

const countMissing = (source: LegacySource, tally: DifferenceTally, through: number): void => {
  for (
    let page = source.after(null, PAGE_ROWS);
    page.length > 0;
    page = source.after(page.at(-1)?.order ?? null, PAGE_ROWS)
  ) {
    for (const listed of page) {
      if (listed.order > through) return;
      tally.checked++;
      tally.differs({
        type: "missing-canonical",
        documentId: idOf(listed),
        detail: "it is in the source and not in the store",
      });
    }
  }
};

export const compare = (
  destination: Destination,
  source: LegacySource,
  tally: DifferenceTally,
  { through, recalls, onProgress }: CompareOptions,
): Effect.Effect<void, MigrationFailure> => {
  const { sourcePath } = source.identity;
  const projects = new Map<ProjectId, ProjectId>();
  let previous = Number.NEGATIVE_INFINITY;
  let recalled = 0;

  const compareOne = (stored: ReadBack, claimed: Set<number>): Effect.Effect<void, MigrationFailure> =>
    Effect.gen(function* () {
      const { documentId, legacy } = stored.provenance;
      const row = yield* reading(sourcePath, () => {
        const listed = legacy && !claimed.has(legacy.order) ? source.unclaimedAt(legacy.order) : undefined;
        return listed && idOf(listed) === documentId ? source.read(listed) : undefined;
      });
      if (row === undefined) {
        return tally.differs({
          type: "extra-canonical",
          documentId,
          detail: "it is in the store and not in the source",
        });
      }
      claimed.add(row.order);
      tally.checked++;
      const expected = convert(row);
      const name = expected.fields.project;
      const project = projects.get(name) ?? (yield* destination.call("resolveProject", name)).result;
      projects.set(name, project);
      compareDocument(tally, expected, project, stored);
      if (row.order < previous) tally.differs({ type: "order", documentId, detail: "it is stored after a later row" });
      previous = row.order;

      if (stored.status !== "resolved" || recalled * source.count >= recalls * tally.checked) return;
      recalled++;
      const { text } = yield* destination.recall({ locator: stored.locator, whole: true });
      if (text === null || sha256(text) !== stored.sha256) {
        tally.differs({ type: "recall", documentId, detail: "a client receives other text than the store reads" });
      }
    });

  const comparePage = (documents: ReadonlyArray<ReadBack>): Effect.Effect<void, MigrationFailure> =>
    Effect.gen(function* () {
      const claimed = new Set<number>();
      for (const stored of documents) yield* compareOne(stored, claimed);
      yield* reading(sourcePath, () => source.claim(claimed));
      onProgress(tally.checked, source.count);
    });

  return Stream.paginateEffect(0, (after) =>
    Effect.map(destination.call("readBack", after), ({ result }) => [
      result.documents,
      Option.fromNullable(result.next),
    ]),
  ).pipe(
    Stream.buffer({ capacity: 1 }),
    Stream.runForEach(comparePage),
    Effect.zipRight(reading(sourcePath, () => countMissing(source, tally, through))),
  );
};
