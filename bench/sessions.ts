/**
 * Times `sessions`, `show` and filtered searches against an unfiltered search, through the daemon's socket, in
 * interleaved rounds. Exits 1 if a median is over twice the search's. The argument is a scale: 1m unless given.
 */
import { Array as Arrays, Chunk, Effect, Schema, Stream } from "effect";
import type { Archive } from "../api/archive.js";
import { print } from "../cli/output.js";
import { table } from "../cli/table.js";
import { DEFAULT_SEED, generateCorpus, SCALES } from "../corpus-gen/corpus.js";
import { Random } from "../corpus-gen/random.js";
import type { ArchiveError } from "../schemas/archive/errors.js";
import type { Document } from "../schemas/document.js";
import { DAY_MS } from "../schemas/time.js";
import { median } from "../scoring/statistics.js";
import { wordProbes } from "../stages/perf/queries.js";
import { scratchArchive } from "./scratch-archive.js";

const LIMIT = 2;
const WARM_UP = 20;
const ROUNDS = 200;
const SAMPLED = 4000;
/** As many as the command lists. */
const LISTED = 30;
const AGENTS = ["claude-code", "codex", "pi"];

const windows = SCALES[Schema.decodeUnknownSync(Schema.Literal("10k", "100k", "1m"))(process.argv[2] ?? "1m")];

const fileOf = ({ kind, text }: Document): string | undefined =>
  kind === "tool-call" ? /^\{"file_path":"([^"]+)"/.exec(text)?.[1] : undefined;

/** The corpus, with what an import would have recorded of each document's agent and files. */
function* history(sample: Array<Document>): Generator<Document> {
  const random = new Random(DEFAULT_SEED, "sessions");
  for (const document of generateCorpus({ windows, seed: DEFAULT_SEED })) {
    const [agent, file] = [AGENTS[document.session.charCodeAt(0) % AGENTS.length], fileOf(document)];
    const tool = file && { tool: random.pick(["Read", "Edit"]), paths: [file] };
    const imported = { ...document, metadata: { agent, ...tool } };
    if (random.chance(SAMPLED / windows) && document.expiresAt === undefined) sample.push(imported);
    yield imported;
  }
}

interface Round {
  readonly query: string;
  readonly document: Document;
  readonly file: string;
  readonly locator: string;
  /** About five pages. */
  readonly pasted: string;
}

/** Gives how many things it found, since a call that finds nothing is fast too. */
type Call = (archive: Archive, round: Round) => Effect.Effect<number, ArchiveError>;

const searching =
  (filters: (round: Round) => object): Call =>
  (archive, round) =>
    Effect.map(archive.search({ query: round.query, ...filters(round) }), ({ hits }) => hits.length);

const listing =
  (filters: (round: Round) => object): Call =>
  (archive, round) =>
    Effect.map(archive.sessions({ limit: LISTED, ...filters(round) }), ({ sessions }) => sessions.length);

const showing =
  (target: (round: Round) => string): Call =>
  (archive, round) =>
    Effect.map(archive.show({ target: target(round) }), ({ turns }) => turns.length);

const weekOf = ({ document }: Round): object => ({
  after: document.createdAt,
  before: document.createdAt + 7 * DAY_MS,
});

const CALLS: Readonly<Record<string, Call>> = {
  search: searching(() => ({})),
  "search --after --before": searching(weekOf),
  "search --role": searching(() => ({ roles: ["user"] })),
  "search --kind": searching(() => ({ kinds: ["tool-result"] })),
  "search --agent": searching(() => ({ agents: ["codex"] })),
  "search --session": searching(({ document }) => ({ sessions: [document.session.slice(0, 12)] })),
  "search --file": searching(({ file }) => ({ file })),
  "search --by-session": searching(() => ({ bySession: true })),
  sessions: listing(({ document }) => ({ project: document.project })),
  "sessions --all": listing(() => ({})),
  "sessions --all --after --before": listing(weekOf),
  "sessions --all --file": listing(({ file }) => ({ file })),
  "show LOCATOR": showing(({ locator }) => locator),
  "show SESSION": showing(({ document }) => document.session.slice(0, 12)),
};

/** These do more work than a search of a few words, so they have no limit to keep. */
const UNBOUNDED: Readonly<Record<string, Call>> = {
  "sessions --all --json": listing(() => ({ limit: null })),
  "search with a typo": searching(({ query }) => ({ query: query.replace(/(\w{3})(\w)(\w)/, "$1$3$2") })),
  "search last week": searching(({ query, document }) => ({ query: `${query} last week`, now: document.createdAt })),
  "search the first time": searching(({ query }) => ({ query: `the first time ${query}` })),
  "search by a pasted text": searching(({ pasted }) => ({ query: pasted })),
};

const measure = Effect.gen(function* () {
  const { archive } = yield* scratchArchive;
  const sample: Array<Document> = [];
  yield* Stream.fromIteratorSucceed(history(sample), 500).pipe(
    Stream.runForEachChunk((documents) => archive.put(Chunk.toReadonlyArray(documents))),
  );
  yield* archive.settle();

  const random = new Random(DEFAULT_SEED, "rounds");
  const files = sample.flatMap((document) => fileOf(document) ?? []);
  const calls = Object.entries({ ...CALLS, ...UNBOUNDED }).map(([name, call]) => ({
    name,
    call,
    ms: Arrays.empty<number>(),
    found: 0,
  }));
  for (const [at, { query }] of wordProbes(sample, WARM_UP + ROUNDS).entries()) {
    // This search also reads the query's postings, so that no timed one is the first to.
    const locator = (yield* archive.search({ query })).hits[0]?.locator ?? "";
    const pasted = Arrays.makeBy(50, () => random.pick(sample).text.slice(0, 300)).join("\n");
    const round = { query, locator, pasted, document: random.pick(sample), file: random.pick(files) };
    for (const timed of calls) {
      const start = performance.now();
      const found = yield* timed.call(archive, round);
      if (at < WARM_UP) continue;
      timed.ms.push(performance.now() - start);
      timed.found += found;
    }
  }

  const search = median(calls[0]?.ms ?? []) ?? 0;
  const rows = calls.map(({ name, ms, found }) => {
    const usual = median(ms) ?? 0;
    const isMissed = name in CALLS && (usual > LIMIT * search || found < ROUNDS);
    if (isMissed) process.exitCode = 1;
    return [name, usual.toFixed(1), (usual / search).toFixed(2), (found / ROUNDS).toFixed(1), isMissed ? "MISSED" : ""];
  });
  yield* print(table(["call", "median ms", "ratio", "found", ""], rows));
  yield* print(`${windows} windows, ${ROUNDS} rounds; the limit is ${LIMIT}, except for ${Object.keys(UNBOUNDED)}`);
});

await Effect.runPromise(Effect.scoped(measure));
