/**
 * Holds an outside backend to the protocol, on throwaway stores, with one check for each promise. No check depends on
 * how it ranks, so any retriever can pass.
 */

import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Data, Effect, Either, type Scope, Stream } from "effect";
import type { BackendError } from "../../backends/backend.js";
import { openSession, probe, type Session } from "../../backends/command/backend.js";
import { makeRepository } from "../../corpus-gen/repositories.js";
import type { CompilerError } from "../../schemas/compiler/code.js";
import type {
  BackendCommand,
  Operation,
  ProbedCommand,
  Requests,
  Results,
  StoredDocument,
} from "../../schemas/evaluation/protocol.js";
import { type FileError, onDisk, remove } from "../../text/files.js";

interface ConformanceContext {
  readonly command: ProbedCommand;
  readonly session: Session;
  /** The same command on another, empty store. */
  readonly openOther: Effect.Effect<Session, never, Scope.Scope>;
  readonly folder: string;
}

interface ConformanceCheck {
  readonly name: string;
  /** It is skipped for a backend that does not declare this. */
  readonly needs?: Operation | "persistent";
  readonly run: (
    trial: ConformanceContext,
  ) => Effect.Effect<unknown, ProtocolViolation | BackendError | CompilerError | FileError, Scope.Scope>;
}

class ProtocolViolation extends Data.TaggedError("ProtocolViolation")<{ readonly message: string }> {}

type Hits = Results["search"]["hits"];

const NOW = Date.UTC(2025, 0, 2);
const THEN = Date.UTC(2025, 0, 1);
const KETTLE = "The copper kettle whistles on the stove.";
const INVOICE = "Invoices are exported to the ledger every Friday.";
const ODD = { id: 'ü/"缓存" 😀', text: `Déjà vu 😀\u2028缓存 \\ "quoted"\r\n${KETTLE}` };

const doc = (project: string, id: string, text: string, rest: Partial<StoredDocument> = {}): StoredDocument => ({
  id,
  project,
  session: "s1",
  kind: "message",
  role: "user",
  createdAt: THEN,
  text,
  ...rest,
});

const others = (project: string): ReadonlyArray<StoredDocument> =>
  [INVOICE, "Penguins huddle through a polar winter.", "A violin has four strings."].map((text, at) =>
    doc(project, `other-${at}`, text),
  );

const copies = (project: string, rest: Partial<StoredDocument> = {}): ReadonlyArray<StoredDocument> =>
  Array.from({ length: 20 }, (_, at) => doc(project, `copy-${at}`, KETTLE, rest));

const load = ({ put, settle }: Session, documents: ReadonlyArray<StoredDocument>): Effect.Effect<void, BackendError> =>
  Effect.zipRight(put(documents), settle);

const search = (
  { ask }: Session,
  project: string,
  rest: Partial<Requests["search"]> = {},
): Effect.Effect<Hits, BackendError> =>
  Effect.map(ask("search", { query: KETTLE, project, before: null, limit: 10, ...rest }), ({ hits }) => hits);

/** A backend that rewrites what it stores names its sources, and may have several hits from one. */
const idsOf = (hits: Hits): ReadonlyArray<string> => {
  const named = hits.flatMap(({ documentId }) => documentId ?? []);
  return named.length === hits.length
    ? named
    : [...new Set(hits.flatMap(({ documentId, sources = [] }) => documentId ?? sources))];
};

const demand = (holds: boolean, rule: string, seen: unknown): Effect.Effect<void, ProtocolViolation> =>
  holds
    ? Effect.void
    : new ProtocolViolation({ message: `${rule}, but it gave ${JSON.stringify(seen).slice(0, 200)}` });

const demandFirst =
  (id: string, rule: string) =>
  (hits: Hits): Effect.Effect<void, ProtocolViolation> =>
    hits.length > 0 && idsOf(hits).length === 0
      ? new ProtocolViolation({ message: 'its hits have text alone, which cannot be checked; give each its "sources"' })
      : demand(idsOf(hits.slice(0, 1)).includes(id), `${rule}, so ${JSON.stringify(id)} must come first`, idsOf(hits));

/** A check that loads a project of its own and judges one search of it. */
const searchCheck = (
  name: string,
  documents: (project: string) => ReadonlyArray<StoredDocument>,
  judge: (hits: Hits) => Effect.Effect<void, ProtocolViolation>,
  query: Partial<Requests["search"]> = {},
): ConformanceCheck => ({
  name,
  needs: "search",
  run: ({ session }) => {
    const project = name.replace(/\W+/g, "-");
    return Effect.zipRight(load(session, documents(project)), Effect.flatMap(search(session, project, query), judge));
  },
});

/** How long a backend that finds nothing at first is given to show that it only indexes late. */
const LATE = { every: "250 millis", times: 20 } as const;

/** The first check. Where it fails only for being asked too soon, it says so, since every other would fail alike. */
const findsInTime: ConformanceCheck = {
  name: "finds a document by its text",
  needs: "search",
  run: ({ session, command }) =>
    Effect.gen(function* () {
      const found = Effect.flatMap(search(session, "finding"), demandFirst("kettle", "the query is a document's text"));
      yield* load(session, withKettle("finding"));
      const first = yield* Effect.either(found);
      if (Either.isRight(first) || first.left._tag !== "ProtocolViolation") return yield* first;
      yield* Effect.orElseFail(
        Effect.retry(Effect.delay(found, LATE.every), {
          times: LATE.times,
          while: ({ _tag }) => _tag === "ProtocolViolation",
        }),
        () => first.left,
      );
      const remedy = command.operations.includes("settle")
        ? 'answer "settle" only when all that was put is searchable'
        : 'list "settle" among its operations, and answer it when all that was put is searchable';
      return yield* new ProtocolViolation({
        message: `it indexes late: it found the document only after a wait; ${remedy}`,
      });
    }),
};

const withKettle = (project: string): ReadonlyArray<StoredDocument> => [
  ...others(project),
  doc(project, "kettle", KETTLE),
];

const CONFORMANCE_CHECKS: ReadonlyArray<ConformanceCheck> = [
  findsInTime,
  searchCheck(
    "keeps to the limit",
    copies,
    (hits) => {
      // One that rewrites may have merged the copies into one hit.
      const least = hits.some(({ documentId }) => documentId === undefined) ? 1 : 3;
      return demand(hits.length >= least && hits.length <= 3, "the limit was 3, and 20 documents match", idsOf(hits));
    },
    { limit: 3 },
  ),
  searchCheck(
    "keeps projects apart",
    (project) => [
      doc(project, "kettle", `${KETTLE} It is old.`),
      ...copies("elsewhere"),
      doc("elsewhere", "kettle", INVOICE),
    ],
    (hits) =>
      demand(
        idsOf(hits).join() === "kettle",
        'the project holds only "kettle", an id that another project uses too',
        idsOf(hits),
      ),
  ),
  searchCheck(
    "applies before ahead of the limit",
    (project) => [...copies(project), doc(project, "older", `${KETTLE} It is old.`, { createdAt: THEN - 1 })],
    (hits) => demand(idsOf(hits).join() === "older", 'only "older" has createdAt < before', idsOf(hits)),
    { before: THEN, limit: 2 },
  ),
  searchCheck(
    "replaces a document that is put again",
    (project) => [...others(project), ...[INVOICE, KETTLE, KETTLE].map((text) => doc(project, "kettle", text))],
    (hits) =>
      demand(
        idsOf(hits).lastIndexOf("kettle") === 0,
        '"kettle" was put three times, and must come once and first',
        idsOf(hits),
      ),
  ),
  searchCheck(
    "puts the best hit first",
    withKettle,
    (hits) => {
      const scores = hits.flatMap(({ score }) => score ?? []);
      const falls = scores.every((score, at) => score <= (scores[at - 1] ?? score));
      return demand(falls, "hits are scored in their order, so scores must not rise (negate a distance)", scores);
    },
    { query: `${KETTLE} violin` },
  ),
  searchCheck(
    "keeps Unicode whole",
    (project) => [...others(project), doc(project, ODD.id, ODD.text)],
    demandFirst(ODD.id, "an id must come back as it was put"),
  ),
  searchCheck(
    "takes a document of 1 MiB",
    (project) => [
      doc(project, "long", `${"naïve build step done\n".repeat(46_000)}${KETTLE}`),
      doc(project, "kettle", KETTLE),
    ],
    (hits) => {
      const ids = idsOf(hits);
      return demand(
        ids.includes("kettle") && new Set(ids).size === ids.length,
        "the document after it must be found, and each at most once",
        ids,
      );
    },
  ),
  {
    name: "takes any query as text",
    needs: "search",
    run: ({ session }) =>
      Effect.zipRight(
        load(session, withKettle("queries")),
        Effect.forEach(["", " ?! ", 'kettle" OR', "NOT (a::b* --force", "can't; C++ \\", "缓存 😀"], (query) =>
          Effect.mapError(
            search(session, "queries", { query }),
            ({ message }) => new ProtocolViolation({ message: `for ${JSON.stringify(query)}, ${message}` }),
          ),
        ),
      ),
  },
  {
    name: "starts each store empty",
    needs: "search",
    run: ({ session, openOther }) =>
      Effect.gen(function* () {
        yield* load(session, withKettle("stores"));
        const hits = yield* search(yield* openOther, "stores");
        yield* demand(
          hits.length === 0,
          "each folder names a store of its own, and nothing was put into this one",
          idsOf(hits),
        );
      }),
  },
  {
    name: "keeps its documents over a restart",
    needs: "persistent",
    run: ({ session }) =>
      load(session, withKettle("restart")).pipe(
        Effect.zipRight(session.stop),
        Effect.zipRight(search(session, "restart")),
        Effect.flatMap(demandFirst("kettle", "it says that it is persistent")),
      ),
  },
  {
    name: "recalls the bytes of a hit",
    needs: "recall",
    run: ({ session }) =>
      Effect.gen(function* () {
        yield* load(session, [doc("recall", ODD.id, ODD.text)]);
        const [{ start = null, end = null } = {}] = yield* search(session, "recall");
        const { text } = yield* session.ask("recall", { project: "recall", documentId: ODD.id, start, end });
        const stored = Buffer.from(ODD.text)
          .subarray(start ?? 0, end ?? undefined)
          .toString();
        yield* demand(
          text.includes(stored),
          `start and end count UTF-8 bytes, and those hold ${JSON.stringify(stored)}`,
          text,
        );
      }),
  },
  {
    name: "gives the latest question first",
    needs: "latest",
    run: ({ session }) =>
      Effect.gen(function* () {
        const questions = ["Where is the kettle?", "When are invoices exported?"];
        yield* load(
          session,
          questions.map((text, at) => doc("latest", `q${at}`, text, { createdAt: THEN + at })),
        );
        const request = { relation: "question", session: "s1", project: "latest", before: null, limit: 10 } as const;
        yield* demandFirst("q1", "it is the later of two questions")((yield* session.ask("latest", request)).hits);
      }),
  },
  {
    name: "quotes the source of a hint",
    needs: "hint",
    run: ({ session }) =>
      Effect.gen(function* () {
        const documents = withKettle("hint");
        const message = "What did we say earlier about the copper kettle on the stove?";
        yield* load(session, documents);
        const request = { project: "hint", session: "s2", messageId: "m1", message, now: NOW };
        const { hints } = yield* session.ask("hint", { ...request, visible: [], visibleSessions: [] });
        for (const hint of hints.filter(({ documentId }) => documentId !== undefined)) {
          const source = documents.find(({ id }) => id === hint.documentId)?.text ?? "";
          yield* demand(source.includes(hint.excerpt), "an excerpt must be a part of its document's text", hint);
        }
      }),
  },
  {
    name: "names files by their path in the repository",
    needs: "compile",
    run: ({ session, folder }) =>
      Effect.gen(function* () {
        const tree = {
          "src/kettle.py": "def boil_kettle(water):\n    return water\n",
          "src/invoice.py": "TOTAL = 1\n",
        };
        const repo = yield* makeRepository(join(folder, "repository"), tree);
        const task = "boil_kettle in src/kettle.py returns cold water";
        const { files, symbols = [] } = yield* session.ask("compile", { repo, task, budget: 1000 });
        const paths = [...files, ...symbols].map(({ path }) => path);
        const known = paths.length > 0 && paths.every((path) => Object.hasOwn(tree, path));
        yield* demand(known, "paths are relative and use /, as src/kettle.py does", paths);
      }),
  },
  {
    name: "exits when its input ends",
    run: ({ session }) =>
      Effect.filterOrFail(
        Effect.zipRight(session.ready, session.stop),
        (left) => left,
        () => new ProtocolViolation({ message: "it was still running 5 s after stdin had closed, and was killed" }),
      ),
  },
];

export interface ConformanceResult {
  readonly check: string;
  readonly status: "pass" | "fail" | "skipped";
  readonly detail: string | null;
}

const GREETING = "tells its capabilities";

const declares = ({ operations, persistent }: ProbedCommand, needs: ConformanceCheck["needs"]): boolean =>
  needs === "persistent" ? persistent === true && operations.includes("search") : !needs || operations.includes(needs);

const findings = (
  command: ProbedCommand,
  folder: string,
): Effect.Effect<Stream.Stream<ConformanceResult>, never, Scope.Scope> =>
  Effect.gen(function* () {
    let hangs = false;
    const open = (name: string): Effect.Effect<Session, never, Scope.Scope> =>
      openSession(command, join(folder, name), ({ kind }) =>
        Effect.sync(() => {
          hangs ||= kind === "timeout";
        }),
      );
    const trial = { command, session: yield* open("store"), openOther: open("other"), folder };
    const attempt = ({ name: check, needs, run }: ConformanceCheck): Effect.Effect<ConformanceResult> => {
      // Each further check would wait for its time limit too.
      if (hangs) return Effect.succeed({ check, status: "skipped", detail: "mend the timeout first" });
      if (!declares(command, needs))
        return Effect.succeed({ check, status: "skipped", detail: `no ${needs} declared` });
      return Effect.match(Effect.scoped(run(trial)), {
        onSuccess: (): ConformanceResult => ({ check, status: "pass", detail: null }),
        onFailure: ({ message }): ConformanceResult => {
          return { check, status: "fail", detail: message.replace(`backend ${command.name}:`, "it") };
        },
      });
    };
    return Stream.mapEffect(Stream.fromIterable(CONFORMANCE_CHECKS), attempt);
  });

/** Each finding as soon as it is known. */
export const conformance = (spec: BackendCommand): Stream.Stream<ConformanceResult, FileError> =>
  Stream.unwrapScoped(
    Effect.gen(function* () {
      const folder = yield* Effect.acquireRelease(
        onDisk(() => mkdtemp(join(tmpdir(), "recallgate-conform-"))),
        (made) => Effect.ignore(remove(made)),
      );
      const probed = yield* Effect.either(probe(spec, join(folder, "probe")));
      if (Either.isLeft(probed))
        return Stream.succeed<ConformanceResult>({
          check: GREETING,
          status: "fail",
          detail: `it ${probed.left.reason}`,
        });
      const greeted: ConformanceResult = {
        check: GREETING,
        status: "pass",
        detail: probed.right.operations.join(", "),
      };
      return Stream.concat(Stream.succeed(greeted), yield* findings(probed.right, folder));
    }),
  );
