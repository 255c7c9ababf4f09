/**
 * Exact cases: the query is an anchor, and the gold is every document of the project that holds it. Holders are found
 * by plain string search, which shares no code with any backend.
 */
import type { Document, ProjectId } from "../../schemas/document.js";
import type { Gold, SuiteCase } from "../../schemas/evaluation/suite.js";
import { type Anchor, type AnchorKind, fingerprintOf } from "./identifiers.js";

/** With more, no ranking could reach a recall@3 of 1. */
const MOST_HOLDERS = 3;
/** Keeps one long listing from supplying a whole suite. */
const MOST_PER_DOCUMENT = 2;
/** How many anchors are followed for each case that is wanted, since many turn out to be common. */
const OVERSAMPLING = 12;
const KINDS: ReadonlyArray<AnchorKind> = ["path", "symbol", "error", "commit"];
const HASH_PREFIX = 7;
const HASH = /^[0-9a-f]{7,40}$/;
const WORD = /\w+/g;

interface Candidate extends Anchor {
  readonly project: ProjectId;
  /** Its place in a shuffled order, which does not depend on where it was met. */
  readonly lot: number;
  readonly holders: Array<Gold>;
}

/** The word by which the documents that may hold an anchor are recognised. */
const cueOf = (word: string): string => (HASH.test(word) ? word.slice(0, HASH_PREFIX) : word);

/** As whole words, in any case and with any white space. A hash is also held by its abbreviations. */
const patternOf = ({ kind, text }: Anchor): RegExp => {
  if (kind === "commit") return new RegExp(`\\b${text.slice(0, HASH_PREFIX)}[0-9a-f]*\\b`, "gi");
  const escaped = text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+");
  return new RegExp(`${/^\w/.test(text) ? "\\b" : ""}${escaped}${/\w$/.test(text) ? "\\b" : ""}`, "gi");
};

const goldIn = ({ id, text }: Document, pattern: RegExp): Gold | undefined => {
  const [first, second] = text.matchAll(pattern);
  if (first === undefined) return undefined;
  if (second !== undefined) return { documentId: id };
  const start = Buffer.byteLength(text.slice(0, first.index));
  return { documentId: id, start, end: start + Buffer.byteLength(first[0]) };
};

/** Takes two passes over the documents: `sample` for each, and then `findHolders` for each. */
export class ExactCases {
  private readonly sampled = new Map(KINDS.map((kind) => [kind, new Map<number, Candidate>()]));
  private byCue: Map<string, Array<readonly [Candidate, RegExp]>> | undefined;

  constructor(private readonly perKind: number) {}

  sample(project: ProjectId, anchors: Iterable<Anchor>): void {
    for (const { kind, text } of anchors) {
      const lot = fingerprintOf(`${kind === "commit" ? cueOf(text) : text.toLowerCase()} ${project}`);
      const candidates = this.sampled.get(kind);
      if (candidates === undefined || candidates.has(lot)) continue;
      // A copy, because a substring would keep its whole document alive.
      candidates.set(lot, { kind, text: Buffer.from(text).toString(), project, lot, holders: [] });
      if (candidates.size > 2 * OVERSAMPLING * this.perKind)
        this.sampled.set(kind, new Map(this.drawn(kind).map((one) => [one.lot, one])));
    }
  }

  findHolders(document: Document): void {
    this.byCue ??= this.indexed();
    for (const cue of new Set(document.text.toLowerCase().match(WORD)?.map(cueOf))) {
      for (const [{ project, holders }, pattern] of this.byCue.get(cue) ?? []) {
        const gold = project === document.project && holders.length <= MOST_HOLDERS && goldIn(document, pattern);
        if (gold) holders.push(gold);
      }
    }
  }

  cases(): ReadonlyArray<SuiteCase> {
    return KINDS.flatMap((kind) => {
      const uses = new Map<string, number>();
      const cases: Array<SuiteCase> = [];
      for (const { text, project, lot, holders } of this.drawn(kind)) {
        const [first, ...others] = holders;
        if (first === undefined || holders.length > MOST_HOLDERS || cases.length === this.perKind) continue;
        const used = uses.get(first.documentId) ?? 0;
        if (used === MOST_PER_DOCUMENT) continue;
        uses.set(first.documentId, used + 1);
        cases.push({
          type: "case",
          id: `${kind}-${lot.toString(36)}`,
          query: text,
          project,
          gold: [first, ...others],
          tags: ["exact", kind],
        });
      }
      return cases;
    });
  }

  private drawn(kind: AnchorKind): ReadonlyArray<Candidate> {
    return [...(this.sampled.get(kind)?.values() ?? [])]
      .sort((one, other) => one.lot - other.lot)
      .slice(0, OVERSAMPLING * this.perKind);
  }

  private indexed(): Map<string, Array<readonly [Candidate, RegExp]>> {
    const byCue = new Map<string, Array<readonly [Candidate, RegExp]>>();
    for (const candidate of KINDS.flatMap((kind) => this.drawn(kind))) {
      const words = candidate.text.toLowerCase().match(WORD) ?? [];
      const cue = cueOf(words.reduce((longest, word) => (word.length > longest.length ? word : longest), ""));
      byCue.set(cue, [...(byCue.get(cue) ?? []), [candidate, patternOf(candidate)]]);
    }
    return byCue;
  }
}
