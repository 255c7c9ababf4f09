/**
 * Makes a frozen suite of a store's documents, with cases whose labels follow from how they were made. Both families
 * of cases, exact and later-use, rest on anchors: the names in a text that nobody writes by chance, such as paths,
 * symbols, commits and error messages.
 */

import { randomUUID } from "node:crypto";
import { appendFile, mkdir, rename, stat, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { Effect, Stream, Struct } from "effect";
import type { Document, ProjectId } from "../../schemas/document.js";
import {
  type Gold,
  SUITE_FORMAT,
  type SuiteCase,
  type SuiteDocument,
  type SuiteHeader,
} from "../../schemas/evaluation/suite.js";
import { InputError } from "../../schemas/input-error.js";
import { type FileError, hashFile, onDisk, remove, writeJsonLines } from "../../text/files.js";
import { fileError } from "../../text/lines.js";
import { countTokens } from "../../text/tokens.js";
import { nameOfFile } from "../reader.js";
import { suiteDataset } from "../suite.js";

type AnchorKind = "path" | "symbol" | "error" | "commit";

interface Anchor {
  readonly kind: AnchorKind;
  readonly text: string;
}

const TOKEN = /[\w./-]+/g;
const LONGEST = 100;
const SHORTEST_SYMBOL = 8;
const PATH = /^(?:[\w.-]+\/)*[\w.-]*[A-Za-z][\w-]*\.[a-z]{1,4}$/;
/** Words joined by case or by underscores. Random ids have digits between their letters, or very short parts. */
const SYMBOL = /^(?:[A-Za-z][a-z]{2,}(?:[A-Z][a-z]+)+|[a-z]{2,}(?:_[a-z]{2,})+|[A-Z]{2,}(?:_[A-Z]{2,})+)$/;
/** Where git, or someone who writes of it, puts a hash. */
const COMMIT = /(?:^|\bcommit |^\[[\w./-]{1,80} |`)([0-9a-f]{7,12}|[0-9a-f]{40})(?=[\s\]`]|$)/gm;
const ERROR = /\b(?:[A-Z]\w{0,40}(?:Error|Exception)|[Ee]rror(?: \w{1,8})?|ERROR|fatal|panic): [A-Za-z'"`].{15,}/g;
const FEWEST_ERROR_WORDS = 5;

/** A path's last three parts, which are the same whether it is written in full or from the repository's root. */
const tailOf = (path: string): string =>
  path
    .split("/")
    .filter((part) => !/^\.*$/.test(part))
    .slice(-3)
    .join("/");

/** Paths and symbols, and the commits that the text names as such. */
function* identifiersIn(text: string): Generator<Anchor> {
  for (const [token] of text.matchAll(TOKEN)) {
    if (token.length < SHORTEST_SYMBOL || token.length > 4 * LONGEST) continue;
    const path = token.includes("/") ? tailOf(token.replace(/\.+$/, "")) : "";
    if (path.includes("/") && path.length <= LONGEST && PATH.test(path)) yield { kind: "path", text: path };
    else {
      for (const word of token.split(/[./-]/)) {
        if (word.length >= SHORTEST_SYMBOL && word.length <= LONGEST && SYMBOL.test(word))
          yield { kind: "symbol", text: word };
      }
    }
  }
  for (const [, hash = ""] of text.matchAll(COMMIT))
    if (/\d/.test(hash) && /[a-f]/.test(hash)) yield { kind: "commit", text: hash };
}

/** Each from its label on, up to a length that someone would paste. */
function* errorsIn(text: string): Generator<Anchor> {
  for (const [line] of text.matchAll(ERROR)) {
    const whole = line.length > LONGEST ? line.slice(0, Math.max(0, line.lastIndexOf(" ", LONGEST))) : line.trimEnd();
    if (whole.split(/\s+/).length >= FEWEST_ERROR_WORDS) yield { kind: "error", text: whole };
  }
}

/** 53 bits of a text, so that a store's identifiers fit in typed arrays. Two multiplicative lanes, as in FNV. */
const fingerprintOf = (text: string): number => {
  let [low, high] = [0x811c9dc5, 0x2545f491];
  for (let at = 0; at < text.length; at++) {
    low = Math.imul(low ^ text.charCodeAt(at), 0x01000193);
    high = Math.imul(high ^ (high >>> 15) ^ text.charCodeAt(at), 0x5bd1e995);
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
};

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
  readonly shuffleKey: number;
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

/**
 * The query is an anchor, and the gold is every document of the project that holds it, found by plain string search
 * that shares no code with any backend. It takes two passes over the documents: `sample`, and then `findHolders`.
 */
class ExactCases {
  private readonly sampled = new Map(KINDS.map((kind) => [kind, new Map<number, Candidate>()]));
  private byCue: Map<string, Array<readonly [Candidate, RegExp]>> | undefined;

  constructor(private readonly perKind: number) {}

  sample(project: ProjectId, anchors: Iterable<Anchor>): void {
    for (const { kind, text } of anchors) {
      const shuffleKey = fingerprintOf(`${kind === "commit" ? cueOf(text) : text.toLowerCase()} ${project}`);
      const candidates = this.sampled.get(kind);
      if (candidates === undefined || candidates.has(shuffleKey)) continue;
      // A copy, because a substring would keep its whole document alive.
      candidates.set(shuffleKey, { kind, text: Buffer.from(text).toString(), project, shuffleKey, holders: [] });
      if (candidates.size > 2 * OVERSAMPLING * this.perKind)
        this.sampled.set(kind, new Map(this.drawn(kind).map((one) => [one.shuffleKey, one])));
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
      for (const { text, project, shuffleKey, holders } of this.drawn(kind)) {
        const [first, ...others] = holders;
        if (first === undefined || holders.length > MOST_HOLDERS || cases.length === this.perKind) continue;
        const used = uses.get(first.documentId) ?? 0;
        if (used === MOST_PER_DOCUMENT) continue;
        uses.set(first.documentId, used + 1);
        cases.push({
          type: "case",
          id: `${kind}-${shuffleKey.toString(36)}`,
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
      .sort((one, other) => one.shuffleKey - other.shuffleKey)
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

/** An identifier is rare if no more earlier documents hold it. */
const RARE_HOLDERS = 3;
/** One shared identifier may be chance. */
const FEWEST_SHARED = 2;
/** "Yes" and "go on" ask for nothing that a search could find. */
const FEWEST_WORDS = 5;
const LONGEST_QUERY = 4000;

/** A document without its text. */
interface Turn extends Pick<Document, "id" | "session" | "createdAt"> {
  readonly speaker: "user" | "assistant" | "other";
  readonly tokens: number;
  readonly identifiers: Float64Array;
  readonly query: string | undefined;
}

const speakerOf = ({ kind, role }: Document): Turn["speaker"] => {
  if (kind === "message" && (role === "user" || role === "human")) return "user";
  return role === "assistant" || (kind === "tool-call" && role !== "user") ? "assistant" : "other";
};

/** The identifiers of the message at `at`, and of what precedes it in its session up to `windowTokens`. */
const inWindow = (session: ReadonlyArray<Turn>, at: number, windowTokens: number): Set<number> => {
  const seen = new Set(session[at]?.identifiers);
  for (let back = at - 1, room = windowTokens; back >= 0 && room > 0; back--) {
    for (const identifier of session[back]?.identifiers ?? []) seen.add(identifier);
    room -= session[back]?.tokens ?? 0;
  }
  return seen;
};

/** The identifiers that the assistant wrote in its reply to the message at `at`, other than those that it could see. */
const broughtUp = (session: ReadonlyArray<Turn>, at: number, visible: ReadonlySet<number>): ReadonlyArray<number> => {
  const used = new Set<number>();
  for (let next = at + 1, turn = session[next]; turn !== undefined && turn.speaker !== "user"; turn = session[++next]) {
    if (turn.speaker === "assistant") for (const identifier of turn.identifiers) used.add(identifier);
  }
  return [...used].filter((identifier) => !visible.has(identifier));
};

/** For each identifier its earliest holders, one more than a rare one has. */
const earliestHolders = (turns: ReadonlyArray<Turn>): ReadonlyMap<number, ReadonlyArray<Turn>> => {
  const holders = new Map<number, Array<Turn>>();
  for (const turn of turns) {
    for (const identifier of turn.identifiers) {
      const earlier = holders.get(identifier);
      if (earlier === undefined) holders.set(identifier, [turn]);
      else if (earlier.length <= RARE_HOLDERS) earlier.push(turn);
    }
  }
  return holders;
};

/** The document that shares the most of them. Of several that share as many, the latest. */
const sourceOf = (
  used: ReadonlyArray<number>,
  holders: ReadonlyMap<number, ReadonlyArray<Turn>>,
  before: number,
): Turn | undefined => {
  const shared = new Map<Turn, number>();
  for (const identifier of used) {
    const earlier = holders.get(identifier)?.filter(({ createdAt }) => createdAt < before) ?? [];
    if (earlier.length <= RARE_HOLDERS) for (const turn of earlier) shared.set(turn, (shared.get(turn) ?? 0) + 1);
  }
  const [best] = [...shared].sort(
    ([one, count], [other, otherCount]) => otherCount - count || other.createdAt - one.createdAt,
  );
  return best !== undefined && best[1] >= FEWEST_SHARED ? best[0] : undefined;
};

function* casesOf(project: ProjectId, turns: ReadonlyArray<Turn>, windowTokens: number): Generator<SuiteCase> {
  const holders = earliestHolders(turns);
  const sessions = new Map<string, Array<Turn>>();
  for (const turn of turns) if (!sessions.get(turn.session)?.push(turn)) sessions.set(turn.session, [turn]);
  for (const session of sessions.values()) {
    for (const [at, { id, query, createdAt: before, session: asking }] of session.entries()) {
      if (query === undefined) continue;
      const source = sourceOf(broughtUp(session, at, inWindow(session, at, windowTokens)), holders, before);
      if (source === undefined) continue;
      yield {
        type: "case",
        id: `later-use-${fingerprintOf(`${id} ${project}`).toString(36)}`,
        query,
        project,
        before,
        gold: [{ documentId: source.id }],
        tags: ["later-use", source.session === asking ? "same-session" : "other-session"],
      };
    }
  }
}

/**
 * The query is something that a user said, and the gold is the earlier document whose rare identifiers the assistant
 * then used, although they were neither in the message nor in the recent conversation.
 */
class LaterUseCases {
  private readonly projects = new Map<ProjectId, Array<Turn>>();

  add(document: Document, anchors: ReadonlyArray<Anchor>): void {
    const { id, project, session, createdAt, text } = document;
    const speaker = speakerOf(document);
    const asks = speaker === "user" && text.length <= LONGEST_QUERY && text.trim().split(/\s+/).length >= FEWEST_WORDS;
    const names = anchors.map((anchor) => (anchor.kind === "commit" ? anchor.text.slice(0, 7) : anchor.text));
    const identifiers = Float64Array.from(new Set(names), fingerprintOf);
    const turn = {
      id,
      session,
      createdAt,
      speaker,
      tokens: countTokens(text),
      identifiers,
      query: asks ? text : undefined,
    };
    if (!this.projects.get(project)?.push(turn)) this.projects.set(project, [turn]);
  }

  /** Of more than `most`, those whose ids sort first, which is a shuffled order. */
  cases(windowTokens: number, most: number): ReadonlyArray<SuiteCase> {
    return [...this.projects]
      .flatMap(([project, turns]) => [
        ...casesOf(
          project,
          turns.toSorted((one, other) => one.createdAt - other.createdAt),
          windowTokens,
        ),
      ])
      .sort((one, other) => (one.id < other.id ? -1 : 1))
      .slice(0, most);
  }
}

export const CASE_FAMILIES = ["exact", "later-use"] as const;

interface MiningOptions {
  readonly output: string;
  /** Absent: both. */
  readonly only?: (typeof CASE_FAMILIES)[number] | undefined;
  /** The most cases of each of the five kinds. */
  readonly limit: number;
  /** How much of the conversation before a message counts as still visible. */
  readonly windowTokens: number;
}

interface MinedHistory {
  readonly documents: number;
  readonly cases: number;
  /** How many cases have each tag. */
  readonly tags: Readonly<Record<string, number>>;
  readonly fingerprint: string;
}

/** Without what would expire or hide a document later, and without paths and metadata, which no backend ranks by. */
const frozen = (document: Document): SuiteDocument => ({
  type: "document",
  ...Struct.omit(document, "expiresAt", "supersedes", "sources", "metadata"),
});

/** The suite holds private text, and appears whole or not at all. */
const openDraft = (output: string): Effect.Effect<string, InputError> =>
  Effect.tryPromise({
    try: async () => {
      const existing = await stat(output).catch(() => undefined);
      if (existing?.isFile() === false) throw "is not a regular file";
      const draft = `${output}.${randomUUID()}.draft`;
      await mkdir(dirname(output), { recursive: true });
      await writeFile(draft, "", { mode: 0o600 });
      return draft;
    },
    catch: (cause) => fileError(output, cause),
  });

/** `documents` are current versions, so no id comes twice in a project. */
export const mineHistory = <E>(
  documents: Stream.Stream<Document, E>,
  { output, only, limit, windowTokens }: MiningOptions,
): Effect.Effect<MinedHistory, E | InputError | FileError> =>
  Effect.gen(function* () {
    const draft = yield* Effect.acquireRelease(openDraft(output), (path) => Effect.ignore(remove(path)));
    const exact = only === "later-use" ? undefined : new ExactCases(limit);
    const laterUse = only === "exact" ? undefined : new LaterUseCases();
    let count = 0;
    const study = (document: Document): SuiteDocument => {
      const identifiers = [...identifiersIn(document.text)];
      exact?.sample(document.project, [...identifiers, ...errorsIn(document.text)]);
      laterUse?.add(document, identifiers);
      count++;
      return frozen(document);
    };
    const header: SuiteHeader = {
      type: "suite",
      format: SUITE_FORMAT,
      name: nameOfFile(output),
      description: `MinedHistory from agent history, with a visible window of ${windowTokens} tokens`,
      labels: "by construction",
    };
    yield* writeJsonLines(draft, Stream.concat(Stream.succeed(header), Stream.map(documents, study)));
    if (count === 0)
      return yield* new InputError({
        reason: "there are no documents to mine; import some, or give --all for every project",
      });

    // The second pass reads the copy, since the store may have changed meanwhile.
    if (exact) {
      const { lines } = yield* suiteDataset(draft);
      yield* Stream.runForEach(lines, (line) => Effect.sync(() => line.type === "document" && exact.findHolders(line)));
    }
    const cases = [...(exact?.cases() ?? []), ...(laterUse?.cases(windowTokens, limit) ?? [])];
    if (cases.length === 0) {
      return yield* new InputError({
        reason: `the ${count} documents give no case; import more history, or give --all for every project`,
      });
    }
    yield* onDisk(() => appendFile(draft, cases.map((one) => `${JSON.stringify(one)}\n`).join("")));
    const fingerprint = yield* hashFile(draft);
    yield* onDisk(() => rename(draft, output));

    const tags: Record<string, number> = {};
    for (const tag of cases.flatMap((one) => one.tags ?? [])) tags[tag] = (tags[tag] ?? 0) + 1;
    return { documents: count, cases: cases.length, tags, fingerprint };
  }).pipe(Effect.scoped);
