/** The outcome of a verification, in bounded memory: every difference is counted and hashed, and the first are kept. */
import { createHash } from "node:crypto";
import { type Allowlist, type DifferenceType, PROVENANCE_DIFFERENCES, RECALL_DIFFERENCES } from "./allowlist.js";

export interface Difference {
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

export interface Verification {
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

export class Tally {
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

  result(): Verification {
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
      ...{ differences, failures, differenceCounts, failureCounts },
      comparisonHash: this.hash.copy().digest("hex"),
      sampledDifferences: samples.length,
      samplesTruncated: samples.length < differences,
      samples,
    };
  }
}
