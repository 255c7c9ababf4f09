/** One case with its text: the question, the gold, and what each run returned. `explain --json` prints it as it is. */
import { Array as Arrays, Effect } from "effect";
import type { Scale } from "../schemas/evaluation/artifact.js";
import {
  type CaseRecord,
  type CheckRecord,
  type Fact,
  idsOf,
  type ObservedHit,
} from "../schemas/evaluation/records.js";
import type { SuiteCase, SuiteGold } from "../schemas/evaluation/suite.js";
import type { InputError } from "../schemas/input-error.js";
import { caseMetrics, firstRanks, type Metrics } from "../scoring/metrics.js";
import { checkMetrics } from "../scoring/rules.js";
import { LARGEST_HIT } from "../text/answers.js";
import { type CaseText, type FindText, TEXT_STATES, type TextState } from "./case-text.js";
import type { StoredCase } from "./records.js";

export interface Passage {
  readonly documentId: string | null;
  /** In UTF-8 bytes. Null for a whole document. */
  readonly start: number | null;
  readonly end: number | null;
  /** Null where it cannot be found. */
  readonly text: string | null;
  /** Whether it goes on after `LARGEST_HIT` bytes. */
  readonly isCut: boolean;
}

export interface ExplainedHit extends Passage {
  readonly rank: number;
  readonly score: number;
  /** The documents that a backend made it from. Unless the run kept the hit's own text, `text` is theirs. */
  readonly sources: ReadonlyArray<string>;
  readonly marks: ReadonlyArray<"gold" | "answer" | "gold session" | "forbidden" | "unknown id">;
}

export interface ExplainedFact {
  readonly name: string;
  /** Absent where the case did not expect, or did not observe, the fact. */
  readonly expected?: Fact | undefined;
  readonly observed?: Fact | undefined;
}

export interface ExplainedRun {
  readonly runId: string;
  readonly backend: string;
  readonly scale: Scale | null;
  /** Differs from run to run where a table's rows were renumbered. */
  readonly caseId: string;
  readonly kind: "ranking" | "check";
  readonly passed: boolean;
  readonly firstRank: number | null;
  readonly error: string | null;
  readonly latencyMs: number;
  readonly metrics: Metrics;
  /** How many hits there were. `hits` has the first of them, and any later one that first holds some gold or an answer. */
  readonly returned: number;
  readonly hits: ReadonlyArray<ExplainedHit>;
  readonly facts: ReadonlyArray<ExplainedFact>;
  readonly textState: TextState;
}

export interface Explanation {
  readonly caseId: string;
  readonly suite: string;
  readonly tags: ReadonlyArray<string>;
  /** Where the text was read. */
  readonly origin: string | null;
  readonly question: string | null;
  readonly answers: ReadonlyArray<string>;
  /** `ranks` has, for each of `runs`, the rank at which it found the item. */
  readonly gold: ReadonlyArray<Passage & { readonly relevance: number; readonly ranks: ReadonlyArray<number | null> }>;
  readonly goldSessions: ReadonlyArray<string>;
  readonly forbidden: ReadonlyArray<Passage>;
  readonly expectsNothing: boolean;
  readonly runs: ReadonlyArray<ExplainedRun>;
  readonly notes: ReadonlyArray<string>;
}

export const USUAL_HITS = 10;
export const USUAL_GOLD = 5;

interface Place {
  readonly documentId?: string | undefined;
  readonly start?: number | undefined;
  readonly end?: number | undefined;
}

const passageOf = ({ documentId, start, end }: Place, bytes: Buffer | undefined): Passage => ({
  documentId: documentId ?? null,
  start: start ?? null,
  end: end ?? null,
  // Decoding as a stream holds back a character that the cut has split.
  text: bytes === undefined ? null : new TextDecoder().decode(bytes.subarray(0, LARGEST_HIT), { stream: true }),
  isCut: bytes !== undefined && bytes.length > LARGEST_HIT,
});

const stored = (place: Place & { readonly documentId: string }, text: CaseText): Passage =>
  passageOf(place, text.document(place.documentId)?.subarray(place.start, place.end));

const hitPassage = (hit: ObservedHit, text: CaseText): Passage => {
  if (hit.text !== undefined) return passageOf(hit, Buffer.from(hit.text));
  if (hit.documentId !== undefined) return stored({ ...hit, documentId: hit.documentId }, text);
  const sources = idsOf(hit).flatMap((id) => text.document(id)?.toString("utf8", 0, 2 * LARGEST_HIT) ?? []);
  return passageOf(hit, sources.length > 0 ? Buffer.from(sources.join("\n")) : undefined);
};

const hitsOf = (record: CaseRecord, text: CaseText, limit: number): ReadonlyArray<ExplainedHit> => {
  const { expected, expectedSessions, observed, forbidden = [] } = record;
  const relevant = expected.filter(({ relevance = 1 }) => relevance > 0);
  const inGoldSession = ({ session, sessions = [] }: ObservedHit): boolean =>
    expected.length === 0 && expectedSessions.some((gold) => gold === session || sessions.includes(gold));
  const telling = new Set([
    ...relevant.map(firstRanks(observed)),
    1 + observed.findIndex(({ holdsAnswer }) => holdsAnswer),
    1 + observed.findIndex(inGoldSession),
  ]);
  return observed.flatMap((hit, at) => {
    if (at >= limit && !telling.has(at + 1)) return [];
    const marks = [
      relevant.map(firstRanks([hit])).includes(1) && ("gold" as const),
      hit.holdsAnswer === true && ("answer" as const),
      inGoldSession(hit) && ("gold session" as const),
      idsOf(hit).some((id) => forbidden.includes(id)) && ("forbidden" as const),
      hit.unknownId !== undefined && ("unknown id" as const),
    ].filter((mark) => mark !== false);
    return [{ rank: at + 1, score: hit.score, sources: hit.sources ?? [], marks, ...hitPassage(hit, text) }];
  });
};

const factsOf = ({ expectedFacts, observedFacts }: CheckRecord): ReadonlyArray<ExplainedFact> =>
  Object.keys({ ...expectedFacts, ...observedFacts }).map((name) => ({
    name,
    expected: expectedFacts[name],
    observed: observedFacts[name],
  }));

const runOf = (
  { named, record, backend, scale, passed, firstRank }: StoredCase,
  text: CaseText,
  limit: number,
): ExplainedRun => {
  const { caseId, error, errorMessage, latencyMs } = record;
  const told = error !== null && errorMessage && !error.includes(errorMessage) ? `${error}: ${errorMessage}` : error;
  const about = {
    runId: named.run.runId,
    backend,
    scale,
    caseId,
    passed,
    firstRank,
    error: told,
    latencyMs,
    textState: text.state,
  };
  return "rules" in record
    ? { ...about, kind: "check", metrics: checkMetrics(record), returned: 0, hits: [], facts: factsOf(record) }
    : {
        ...about,
        kind: "ranking",
        metrics: caseMetrics(record),
        returned: record.observed.length,
        hits: hitsOf(record, text, limit),
        facts: [],
      };
};

/** A structural case has no words of its own. */
export const questionOf = ({ query, latest }: SuiteCase): string =>
  latest ? `The latest ${latest.relation} in session ${latest.session}` : query;

const goldOf = (
  record: StoredCase["record"],
  text: CaseText,
  cases: ReadonlyArray<StoredCase>,
): Explanation["gold"] => {
  const items: ReadonlyArray<SuiteGold> = "rules" in record ? (text.asked?.gold ?? []) : record.expected;
  return items.map((item) => ({
    ...stored(item, text),
    relevance: item.relevance ?? 1,
    ranks: cases.map((other) => {
      if ("rules" in other.record) return null;
      // A quote that stands several times has, in each run, the range that its best hit held.
      const own =
        other.record.digest !== undefined && other.record.digest === record.digest
          ? other.record.expected[items.indexOf(item)]
          : undefined;
      const rank = firstRanks(other.record.observed)(own ?? item);
      return Number.isFinite(rank) ? rank : null;
    }),
  }));
};

const notesOn = (cases: ReadonlyArray<StoredCase>, runs: ReadonlyArray<ExplainedRun>): ReadonlyArray<string> => {
  const digests = new Set(cases.flatMap(({ record }) => record.digest ?? []));
  const isRewritten = cases.some(
    ({ record }) =>
      "observed" in record && record.observed.some((hit) => hit.documentId === undefined && hit.text === undefined),
  );
  const ids = runs.map(({ runId, caseId }) => `${caseId} in run ${runId}`);
  return [
    digests.size > 1 && "The case was edited between these runs, so they did not answer the same thing.",
    new Set(runs.map(({ caseId }) => caseId)).size > 1 && `The case is ${Arrays.dedupe(ids).join(" and ")}.`,
    isRewritten && "Text that a backend wrote itself is kept only with --keep-text, so its hits show their sources.",
  ].filter((note) => note !== false);
};

/** `cases` are in the order in which they are shown. Of those whose text is in the best state, the last gives the question. */
export const explain = (
  cases: Arrays.NonEmptyReadonlyArray<StoredCase>,
  findText: FindText,
  limit: number,
): Effect.Effect<Explanation, InputError> =>
  Effect.gen(function* () {
    const read = yield* Effect.forEach(cases, (one) =>
      Effect.map(findText(one.named, one.record), (text) => ({ one, text })),
    );
    const {
      one: { record },
      text,
    } = read.reduce((best, other) =>
      TEXT_STATES.indexOf(other.text.state) <= TEXT_STATES.indexOf(best.text.state) ? other : best,
    );
    const runs = read.map((each) => runOf(each.one, each.text, limit));
    const ranking = "rules" in record ? undefined : record;
    return {
      caseId: Arrays.lastNonEmpty(cases).record.caseId,
      suite: record.suite,
      tags: record.tags,
      origin: text.origin ?? null,
      question: record.query || (text.asked ? questionOf(text.asked) : null),
      answers: text.asked?.answers ?? Arrays.fromNullable(text.asked?.recall),
      gold: goldOf(record, text, cases),
      goldSessions: ranking?.expectedSessions ?? [],
      forbidden: (ranking?.forbidden ?? []).map((documentId) => stored({ documentId }, text)),
      expectsNothing: ranking?.expectsNothing ?? false,
      runs,
      notes: Arrays.dedupe([...read.flatMap((each) => each.text.note ?? []), ...notesOn(cases, runs)]),
    };
  });

/** How the case fared in one run, in a few words. */
export const outcomeText = (
  { kind, passed, firstRank, error, returned, hits }: ExplainedRun,
  { expectsNothing }: Explanation,
): string => {
  if (error !== null) return "error";
  if (kind === "check") return passed ? "passed" : "missed";
  if (expectsNothing) return returned === 0 ? "returned nothing, as it should" : "should have returned nothing";
  if (firstRank === null) return passed ? "passed" : "not found";
  if (hits.some(({ rank, marks }) => rank <= 3 && marks.includes("forbidden")))
    return `found at rank ${firstRank}, beside a forbidden hit`;
  return firstRank === 1 && !passed ? "found in part, at rank 1" : `found at rank ${firstRank}`;
};

/** Where each run found an item of gold. None for checks, which rank nothing. */
export const rankTexts = (ranks: ReadonlyArray<number | null>, { runs }: Explanation): ReadonlyArray<string> =>
  runs.flatMap(({ kind, error }, at) => {
    if (kind === "check") return [];
    return error === null ? (ranks[at] ? `rank ${ranks[at]}` : "not found") : "error";
  });

export const placeText = ({
  documentId,
  start,
  end,
  sources = [],
}: Passage & { readonly sources?: ReadonlyArray<string> }): string =>
  [documentId, start !== null && `bytes ${start}–${end}`, sources.length > 0 && `from ${sources.join(", ")}`]
    .filter(Boolean)
    .join(", ") || "the backend's own text";

export const factText = (fact: Fact | undefined): string => (fact === undefined ? "-" : JSON.stringify(fact));

const USUAL_METRICS = ["mrr", "recall@10", "ndcg@10", "answer-hit@3", "session-hit@5", "forbidden@3", "abstention"];
const MOST_METRICS = 6;

/** The few metrics worth a glance: the usual ones of a ranking, and then any but sizes on which the runs differ. */
export const tellingMetrics = (runs: ReadonlyArray<{ readonly metrics: Metrics }>): ReadonlyArray<string> => {
  const names = Arrays.dedupe(runs.flatMap(({ metrics }) => Object.keys(metrics))).filter(
    (name) => !name.startsWith("returned-tokens"),
  );
  const differs = (name: string): boolean => new Set(runs.map(({ metrics }) => metrics[name])).size > 1;
  const usual = USUAL_METRICS.filter((name) => names.includes(name)).slice(0, MOST_METRICS / 2);
  return [...usual, ...(usual.some(differs) ? [] : names.filter(differs))].slice(0, MOST_METRICS);
};
