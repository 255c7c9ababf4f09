/**
 * Faults for the gates on real data. They are planted on small generated stand-ins, under the data sets' names and with
 * their floors. So they need no data set, and the control is green even while the real gate is red.
 */

import { join } from "node:path";
import { Chunk, Effect, Schema, Stream } from "effect";
import { workPath } from "../../analysis/layout.js";
import type { Archive } from "../../api/archive.js";
import { ownDaemon } from "../../backends/archive.js";
import type { Backend, BackendHit } from "../../backends/backend.js";
import { ARCHIVE, COMPILER, TUNED } from "../../backends/registry.js";
import type { CompileAt } from "../../backends/repository.js";
import { linesOf } from "../../compiler/repository/text.js";
import { hintSuite } from "../../corpus-gen/hints/suite.js";
import { frozenRepositories, makeRepository } from "../../corpus-gen/repositories.js";
import type { FrozenSuiteName } from "../../corpus-gen/suites/frozen.js";
import { frozenDataset, normalise } from "../../datasets/dataset.js";
import { type DatasetLine, headerLine } from "../../datasets/reader.js";
import type { HintDecision } from "../../schemas/archive/hints.js";
import type { Packet } from "../../schemas/compiler/packet.js";
import type { SuiteFile } from "../../schemas/evaluation/artifact.js";
import { type SuiteCase, type SuiteDocument, SuiteLine } from "../../schemas/evaluation/suite.js";
import { hashText, writeJsonLines } from "../../text/files.js";
import { evaluateTasks } from "../compiler/repository-tasks.js";
import { type Check, confirm } from "../harness/cases.js";
import { checkTrial, everyNth, type Fault, type FaultGroup, faultGroup, type Plant } from "../harness/faults.js";
import type { StageContext, StageFailure } from "../harness/stage.js";
import { firstProjectOf } from "../hints/cases.js";
import { searchTrial } from "../retrieval/faults.js";
import { GATED_RELATIONS, HISTORY_SUITES, type RealGateId, TASKS } from "./gates.js";
import {
  DIGEST_DIGITS,
  type HistoryLabels,
  hintChecks,
  type LoadedHistory,
  loadHistory,
  relationChecks,
} from "./history.js";

const CASES = 30;

const standIn = (lines: ReadonlyArray<DatasetLine>, { run }: StageContext): Effect.Effect<SuiteFile, StageFailure> =>
  normalise(
    {
      name: "stand-in",
      format: "suite",
      files: [],
      lines: Stream.concat(headerLine("stand-in", "by construction"), Stream.fromIterable(lines)),
    },
    workPath(run, "suite.jsonl"),
  );

interface Answered {
  readonly question: SuiteCase;
  /** Its first gold document. */
  readonly source: SuiteDocument;
}

/** The documents of a frozen suite, and cases at even steps through it. */
const frozenSample = (
  name: FrozenSuiteName,
): Effect.Effect<{ documents: ReadonlyArray<SuiteDocument>; cases: ReadonlyArray<Answered> }, StageFailure> =>
  Effect.gen(function* () {
    const lines = Chunk.toReadonlyArray(yield* Stream.runCollect((yield* frozenDataset(name)).lines));
    const documents = lines.filter((line) => line.type === "document");
    const questions = lines.filter((line) => line.type === "case");
    const cases = questions.flatMap((question, at) => {
      const source = documents.find(
        ({ id, project }) => id === question.gold[0]?.documentId && project === question.project,
      );
      return source && at % Math.floor(questions.length / CASES) === 0 ? [{ question, source }] : [];
    });
    return { documents, cases };
  });

const withHits =
  (change: (hits: ReadonlyArray<BackendHit>) => ReadonlyArray<BackendHit>): Plant<Backend> =>
  ({ search }) => ({ search: (query) => Effect.map(search(query), change) });

const losesBest = { does: "Loses its ten best hits", plant: withHits((hits) => hits.slice(10)) };

const searchFaults = faultGroup<Backend, RealGateId>({
  name: "real-search",
  faults: [
    { gate: "real.coding-search", ...losesBest },
    {
      gate: "real.coding-search",
      does: "Finds nothing for every third question, which is above the floor and below `sqlite-tuned`",
      plant: (real, calibration) => {
        const isDue = everyNth(3);
        return withHits((hits) => (isDue() ? [] : hits))(real, calibration);
      },
    },
    { gate: "real.related-session", ...losesBest },
    { gate: "real.longmemeval", ...losesBest },
    { gate: "real.locomo", ...losesBest },
    { gate: "real.scifact", ...losesBest },
  ],
  open: (shared) =>
    Effect.gen(function* () {
      const { documents, cases } = yield* frozenSample("exact-anchors");
      const labelled = cases.map(({ question, source }) => ({
        ...question,
        answers: [Buffer.from(source.text).toString("utf8", question.gold[0]?.start, question.gold[0]?.end)],
        goldSessions: [source.session],
      }));
      const trial = yield* searchTrial(yield* standIn([...documents, ...labelled], shared), [TUNED], shared);
      return (wrap, suites, context) =>
        Effect.map(trial(wrap, suites, context), ({ measurements }) => ({
          measurements: suites.flatMap((suite) => measurements.map((one) => ({ ...one, suite }))),
        }));
    }),
});

/** `make` gives the stand-in, and `checks` the cases of one round on its store. */
const historyGroup = (
  name: string,
  make: Effect.Effect<readonly [ReadonlyArray<DatasetLine>, HistoryLabels], StageFailure>,
  checks: (
    archive: Archive,
    history: LoadedHistory,
    labels: HistoryLabels,
    round: number,
  ) => Effect.Effect<ReadonlyArray<Check>>,
  faults: ReadonlyArray<Fault<Archive, RealGateId>>,
): FaultGroup<RealGateId> =>
  faultGroup<Archive, RealGateId>({
    name,
    faults,
    open: (shared) =>
      Effect.gen(function* () {
        const [lines, labels] = yield* make;
        const archive = yield* ownDaemon(workPath(shared.run, "store"));
        const history = yield* loadHistory(archive, yield* standIn(lines, shared));
        let rounds = 0;
        return checkTrial((wrap) => ({
          backend: ARCHIVE,
          suites: HISTORY_SUITES,
          cases: () => checks(wrap(archive), history, labels, rounds++),
        }));
      }),
  });

const hintStandIn = Effect.sync(() => {
  const { documents, cases } = firstProjectOf(hintSuite("regression"));
  const needs = cases.flatMap(({ id, project, message, now, gold }) =>
    gold ? [{ type: "case", id, project, query: message, now, gold: [], answers: [gold.answer] }] : [],
  );
  const negatives = cases
    .filter(({ tags }) => tags.includes("current-only") && tags.includes("negative"))
    .map(({ id, message }) => ({ id, kind: "current", prompt: message }));
  const lines = [...documents.map((document) => ({ type: "document", ...document })), ...needs.slice(0, CASES)];
  return [Schema.decodeUnknownSync(Schema.Array(SuiteLine))(lines), { negatives, relations: [] }] as const;
});

const withHint =
  (change: (hint: HintDecision["hint"]) => HintDecision["hint"]): Plant<Archive> =>
  ({ hint }) => ({
    hint: (request) => Effect.map(hint(request), (decision) => ({ ...decision, hint: change(decision.hint) })),
  });

const hintFaults = historyGroup("real-hints", hintStandIn, hintChecks, [
  { gate: "real.hint-answered", does: "Gives no hint", plant: withHint(() => null) },
  {
    gate: "real.hint-precision",
    does: "Cuts its excerpt off after ten characters",
    plant: withHint((hint) => hint && { ...hint, text: hint.text.replace(/(?<=>\n.{10}).*(?=\n<)/su, "…") }),
  },
  {
    gate: "real.hint-silence",
    does: "Puts a marker where it would have been silent",
    plant: withHint((hint) => hint ?? { kind: "marker", text: "seen earlier", tokens: 2 }),
  },
]);

const relationStandIn = Effect.map(frozenSample("structural-history"), ({ documents, cases }) => {
  const labels = cases.flatMap(({ question: { latest }, source: { session, createdAt, text } }) =>
    latest && GATED_RELATIONS.some((relation) => relation === latest.relation)
      ? [{ session, createdAt, sha256: hashText(text).slice(0, DIGEST_DIGITS), relations: [latest.relation] }]
      : [],
  );
  return [[...documents, ...cases.map(({ question }) => question)], { negatives: [], relations: labels }] as const;
});

const relationFaults = historyGroup(
  "real-relations",
  relationStandIn,
  (archive, history, labels) => Effect.succeed(relationChecks(archive, history, labels)),
  [
    {
      gate: "real.relations",
      does: "Answers with the latest request, whatever is asked for",
      // The packaged floor is that of the very labels on which the weights are fitted.
      floor: 0.65,
      plant: ({ latest }) => ({ latest: (request) => latest({ ...request, relation: "latest-request" }) }),
    },
  ],
);

const TASK_COUNT = 8;

const withPacket =
  (change: (packet: Packet) => Partial<Packet>): Plant<{ readonly compile: CompileAt }> =>
  ({ compile }) => ({
    compile: (...given) => Effect.map(compile(...given), (packet) => ({ ...packet, ...change(packet) })),
  });

const taskFaults = faultGroup<{ readonly compile: CompileAt }, RealGateId>({
  name: "real-tasks",
  faults: [
    {
      gate: "real.repo-files",
      does: "Leaves out its three best files",
      plant: withPacket(({ files }) => ({ files: files.slice(3) })),
    },
    {
      gate: "real.repo-lines",
      does: "Lists the right fragments, and leaves their code out of the text",
      plant: withPacket(({ text }) => ({ text: text.replace(/^\s.*$/gm, "") })),
    },
  ],
  open: ({ run }) =>
    Effect.gen(function* () {
      const { name, files, tasks } = yield* Effect.orDie(Effect.fromNullable((yield* frozenRepositories)[0]));
      const [repos, path] = [workPath(run, "repositories"), workPath(run, "tasks.jsonl")];
      yield* makeRepository(join(repos, name), files);
      const written = tasks.slice(0, TASK_COUNT).map(({ id, text, gold: [place = ""] }) => {
        const [file = "", symbol = ""] = place.split("#");
        // The line that first names the symbol stands for the fix.
        const line = 1 + linesOf(files[file] ?? "").findIndex((one) => one.includes(symbol.replace(/.*\./, "")));
        return {
          instance_id: id,
          repo: name,
          base_commit: "HEAD",
          problem_statement: text,
          gold_files: [file],
          gold_lines: { [file]: [[line, line]] },
        };
      });
      const { fingerprint } = yield* writeJsonLines(path, Stream.fromIterable(written));
      const suite = { name: TASKS, path, repos, fingerprint, documents: 0, cases: written.length, leftOut: {} };
      return (wrap, _, context) =>
        Effect.gen(function* () {
          const results = yield* evaluateTasks(
            { suite, backend: COMPILER },
            context,
            (compile) => wrap({ compile }).compile,
          );
          return { measurements: (yield* Effect.forEach(results, (result) => confirm(result))).flat() };
        });
    }),
});

export const REAL_FAULTS: ReadonlyArray<FaultGroup<RealGateId>> = [
  searchFaults,
  hintFaults,
  relationFaults,
  taskFaults,
];
