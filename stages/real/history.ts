/**
 * Hints and relations on real sessions, asked of a daemon as an agent would ask. A hint is read from the bytes that the
 * model gets, and a message has a relation if the search for the latest such message stops at it.
 */

import { Effect, Either, Schema, Stream } from "effect";
import { runPath, workPath } from "../../analysis/layout.js";
import type { Archive } from "../../api/archive.js";
import { stopDaemon } from "../../archive/daemon/client.js";
import { ownDaemon } from "../../backends/archive.js";
import { CodingNegative, RelationLabel } from "../../datasets/coding-history.js";
import type { ArchiveError } from "../../schemas/archive/errors.js";
import type { Document, ProjectId } from "../../schemas/document.js";
import type { SuiteFile } from "../../schemas/evaluation/artifact.js";
import { Plan, type Run } from "../../schemas/evaluation/plan.js";
import type { SuiteCase } from "../../schemas/evaluation/suite.js";
import { holdsAnswer } from "../../text/answers.js";
import { hashText, readJson, remove } from "../../text/files.js";
import { CASE_TIMEOUT, type Check, type MakeChecks } from "../harness/cases.js";
import { putInBatches, suiteCases, suiteDocuments } from "../harness/ingest.js";
import { type StageFailure, SuiteError } from "../harness/stage.js";
import { type HintReading, readHint } from "../hints/facts.js";
import { CODING_HISTORY, GATED_RELATIONS, HINT_SUITE, RELATION_SUITE } from "./gates.js";

/** What the coding history has beside the questions of its suite. */
export const HistoryLabels = Schema.Struct({
  negatives: Schema.Array(CodingNegative),
  relations: Schema.Array(RelationLabel),
});
export type HistoryLabels = typeof HistoryLabels.Type;

/** A run has its own copy, since a worker may not see the cache. */
export const labelsPath = (run: Run): string => runPath(run, "work", "suites", `${CODING_HISTORY}.labels.json`);

export const DIGEST_DIGITS = 12;

type Message = Pick<Document, "id" | "project" | "session" | "createdAt">;

export interface LoadedHistory {
  readonly questions: ReadonlyArray<SuiteCase>;
  /** By session and digest, which is how a label names one. */
  readonly messages: ReadonlyMap<string, Message>;
  /** Just after the last document. */
  readonly end: number;
}

export const loadHistory = (archive: Archive, suite: SuiteFile): Effect.Effect<LoadedHistory, StageFailure> =>
  Effect.gen(function* () {
    const messages = new Map<string, Message>();
    let end = 0;
    const documents = Stream.map(suiteDocuments(suite), (document) => {
      const { id, project, session, createdAt, role, kind, text } = document;
      // Some labels are of what a hook wrote under the user's role.
      if ((role === "user" || role === "system") && kind === "message")
        messages.set(`${session} ${hashText(text).slice(0, DIGEST_DIGITS)}`, { id, project, session, createdAt });
      end = Math.max(end, createdAt + 1);
      return document;
    });
    yield* putInBatches({ put: (batch) => archive.put(batch, { inParts: true }) }, documents, () => undefined);
    yield* archive.settle();
    return { questions: [...(yield* Stream.runCollect(suiteCases(suite)))], messages, end };
  });

/** From a session that has seen nothing, whatever the age of the source. */
const hintFor = (
  archive: Archive,
  request: { message: string; project: ProjectId; session: string; messageId: string; now: number },
): Effect.Effect<HintReading | undefined, ArchiveError> =>
  Effect.map(archive.hint({ ...request, settings: { toolDays: "off", conversationDays: "off" } }), ({ hint }) =>
    hint === null ? undefined : readHint(hint.text),
  );

/** A few keywords are typed into a search, and are no message to an agent. */
const isMessage = ({ tags = [] }: SuiteCase): boolean => !tags.includes("keyword");

/** Decisions are frozen, so each `round` on one store has ids of its own. */
export const hintChecks = (
  archive: Archive,
  { questions, end }: LoadedHistory,
  { negatives }: HistoryLabels,
  round = 0,
): Effect.Effect<ReadonlyArray<Check>> =>
  Effect.gen(function* () {
    const ask = (id: string, message: string, project: ProjectId, now = end): ReturnType<typeof hintFor> =>
      hintFor(archive, { message, project, now, session: `asked-${round}-${id}`, messageId: `${round}-${id}` });
    // Precision is over the disclosures, so a question is asked before it gets its tags.
    const needs = yield* Effect.forEach(
      questions.filter(isMessage),
      ({ id, query, project, now, answers = [], tags = [] }) =>
        Effect.map(Effect.either(Effect.timeout(ask(id, query, project, now), CASE_TIMEOUT)), (given): Check => {
          const isDisclosed = Either.getOrUndefined(given)?.locator !== undefined;
          return {
            suite: HINT_SUITE,
            id,
            text: query,
            tags: isDisclosed ? [...tags, "disclosed"] : tags,
            expected: { holdsAnswer: true },
            observe: Effect.map(given, (hint) => ({
              holdsAnswer: isDisclosed && holdsAnswer(hint?.body ?? "", answers),
            })),
          };
        }),
    );
    const silences = questions.slice(0, 1).flatMap(({ project }) =>
      negatives.map(
        ({ id, kind, prompt }): Check => ({
          suite: HINT_SUITE,
          id,
          text: prompt,
          tags: ["negative", kind],
          expected: { hinted: false },
          observe: Effect.map(ask(id, prompt, project), (hint) => ({ hinted: hint !== undefined })),
        }),
      ),
    );
    return [...needs, ...silences];
  });

/** Enough to get past other messages of the same millisecond. */
const LATEST_HITS = 10;

const hasRelation = (
  archive: Archive,
  { id, project, session, createdAt }: Message,
  relation: (typeof GATED_RELATIONS)[number],
): Effect.Effect<boolean, ArchiveError> =>
  Effect.map(
    archive.latest({ relation: `latest-${relation}`, project, session, before: createdAt + 1, limit: LATEST_HITS }),
    ({ hits }) => hits.some(({ documentId }) => documentId === id),
  );

/** A labelled message that the import did not store as the user's is found under no relation. */
export const relationChecks = (
  archive: Archive,
  { messages }: LoadedHistory,
  { relations }: HistoryLabels,
): ReadonlyArray<Check> =>
  relations
    .filter(({ unsure }) => !unsure)
    .map(({ session, createdAt, sha256, relations: labels }) => {
      const message = messages.get(`${session} ${sha256}`);
      const each = <A>(value: (relation: (typeof GATED_RELATIONS)[number]) => A): Record<string, A> =>
        Object.fromEntries(GATED_RELATIONS.map((relation) => [relation, value(relation)]));
      return {
        suite: RELATION_SUITE,
        id: `${session}:${createdAt}:${sha256}`,
        tags: message ? labels : [...labels, "not-stored"],
        expected: each((relation) => labels.includes(relation)),
        observe: Effect.all(
          each((relation) => (message ? hasRelation(archive, message, relation) : Effect.succeed(false))),
        ),
      };
    });

export const historyChecks: MakeChecks = ({ run, key }, wanted) =>
  Effect.gen(function* () {
    const { datasets } = yield* readJson(runPath(run, "plan.json"), Plan);
    const suite = datasets.find(({ name }) => name === CODING_HISTORY);
    if (suite === undefined) return yield* new SuiteError({ message: `run ${run.id} has no ${CODING_HISTORY}` });
    const labels = yield* readJson(labelsPath(run), HistoryLabels);
    const store = workPath(run, key);
    // Decisions that a killed attempt froze would be replayed instead of made.
    yield* Effect.zipRight(stopDaemon(store), remove(store));
    const archive = yield* ownDaemon(store);
    const history = yield* loadHistory(archive, suite);
    const hints = wanted.includes(HINT_SUITE) ? yield* hintChecks(archive, history, labels) : [];
    return [...hints, ...relationChecks(archive, history, labels)];
  });
