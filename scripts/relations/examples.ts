/** What the classifier of relations learns from: labelled messages of real sessions, and written wordings. */
import { Effect, Schema, Stream } from "effect";
import { oneOf } from "../../corpus-gen/grammar.js";
import { inTurn, Random } from "../../corpus-gen/random.js";
import { RESERVES, readReserve } from "../../corpus-gen/reserves.js";
import { TURN_WORDINGS } from "../../corpus-gen/suites/structural-history.js";
import { projectTopic } from "../../corpus-gen/topic.js";
import { packagedJson } from "../../corpus-gen/wordings.js";
import type { RelationLabel } from "../../datasets/coding-history.js";
import { type Document, optional, Relation } from "../../schemas/document.js";
import type { InputError } from "../../schemas/input-error.js";
import { DIGEST_DIGITS } from "../../stages/real/history.js";
import { hashText } from "../../text/files.js";
import type { Context } from "../../text/relations/features.js";
import { CLASSIFIED } from "../../text/relations/forms.js";
import { wordsOf } from "../../text/relations/prose.js";
import { isStopWord } from "../../text/stop-words.js";
import { usesIn } from "./lexicon.js";

export interface Example extends Context {
  readonly text: string;
  readonly relations: ReadonlyArray<string>;
  /** Relations that a reader might grant or deny it, about which it teaches nothing. */
  readonly mayBe: ReadonlyArray<string>;
  readonly weight: number;
  /** Examples of one group, such as a session, are left out together. Those without one are always fitted on. */
  readonly group?: string;
  /**
   * Only a `session` speaks of a real project. A `wording` is plain, and must come out right. A reply in a written
   * `exchange` may show its relation by its sense alone, as real messages do.
   */
  readonly source: "session" | "wording" | "exchange";
}

export interface Sessions {
  /** The users' messages, by session and digest. */
  readonly messages: ReadonlyMap<string, Pick<Example, "text" | keyof Context>>;
  /** The uses of words in each session. */
  readonly uses: ReadonlyMap<string, ReadonlySet<string>>;
  /** A session and its forks are one group. */
  readonly groupOf: (session: string) => string;
}

export const readSessions = (documents: Stream.Stream<Document, InputError>): Effect.Effect<Sessions, InputError> => {
  const messages = new Map<string, Pick<Example, "text" | keyof Context>>();
  const uses = new Map<string, Set<string>>();
  const replies = new Map<string, string>();
  const afterFailure = new Set<string>();
  const parents = new Map<string, string>();
  const groupOf = (session: string): string => {
    const parent = parents.get(session);
    return parent === undefined ? session : groupOf(parent);
  };
  const note = ({ session, parentSession, kind, role, text, metadata }: Document): void => {
    if (parentSession !== undefined && groupOf(parentSession) !== groupOf(session))
      parents.set(groupOf(session), groupOf(parentSession));
    const used = uses.get(session) ?? new Set();
    uses.set(session, used);
    for (const use of usesIn(text)) used.add(use);
    const interrupts = afterFailure.delete(session);
    if (kind === "tool-result" && metadata?.isError === true) afterFailure.add(session);
    if (kind !== "message" || (role !== "user" && role !== "assistant")) return;
    if (role === "user")
      messages.set(`${session} ${hashText(text).slice(0, DIGEST_DIGITS)}`, {
        text,
        before: replies.get(session) ?? "",
        interrupts,
      });
    replies.set(session, role === "user" ? "" : text);
  };
  return Effect.as(
    Stream.runForEach(documents, (document) => Effect.sync(() => note(document))),
    { messages, uses, groupOf },
  );
};

/** "Can you…?" is labelled as a request, and is a question too. */
const alsoMayBe = (relations: ReadonlyArray<string>): ReadonlyArray<string> =>
  relations.includes("request") ? ["question"] : [];

const UNSURE_WEIGHT = 0.2;

export const isSure = ({ weight }: Example): boolean => weight !== UNSURE_WEIGHT;

/** As at the gate, a label whose message was not stored stands for a message in which nothing is found. */
export const labelledExamples = ({ messages, groupOf }: Sessions, labels: ReadonlyArray<RelationLabel>): Example[] =>
  labels.map(({ session, sha256, relations, unsure }) => ({
    ...(messages.get(`${session} ${sha256}`) ?? { text: "", before: "" }),
    relations,
    mayBe: alsoMayBe(relations),
    weight: unsure ? UNSURE_WEIGHT : 1,
    group: groupOf(session),
    source: "session",
  }));

const TurnKind = Schema.Literal("choice", "offer", "report");
const Written = Schema.Struct({
  turns: Schema.Record({ key: TurnKind, value: Schema.Array(Schema.String) }),
  groups: Schema.Array(
    Schema.Struct({
      relations: Schema.Array(Relation),
      after: Schema.Array(TurnKind),
      texts: Schema.Array(Schema.String),
    }),
  ),
  /** Replies are listed under their relations, joined by spaces, or under `none`. */
  exchanges: Schema.Array(
    Schema.Struct({
      turn: Schema.String,
      interrupts: optional(Schema.Boolean),
      replies: Schema.Record({ key: Schema.String, value: Schema.Array(Schema.String) }),
    }),
  ),
});

/** The turn that shares a word with the reply, so that a reply that names an option follows the turn that offers it. */
const turnFor = (reply: string, turns: ReadonlyArray<string>, nth: number): string => {
  const words = wordsOf(reply.toLowerCase()).filter((word) => word.length > 3 && !isStopWord(word));
  return turns.find((turn) => wordsOf(turn.toLowerCase()).some((word) => words.includes(word))) ?? inTurn(turns, nth);
};

/** Each text after a turn of each of its kinds. What may follow a report may also open a session. */
export const writtenExamples = (): ReadonlyArray<Example> => {
  const { turns, groups } = packagedJson("relations", "written", Written);
  return groups.flatMap(({ relations, after, texts }) =>
    texts.flatMap((text, nth) => {
      const isPick = after.length === 1 && after[0] === "choice";
      const befores = after.map((kind) => (isPick ? turnFor(text, turns[kind], nth) : inTurn(turns[kind], nth)));
      if (after.includes("report")) befores.push("");
      return befores.map((before) => ({
        text,
        before,
        relations,
        mayBe: [
          ...alsoMayBe(relations),
          ...(relations.includes("request") && !isPick && turns.choice.includes(before) ? ["decision"] : []),
          ...(relations.includes("decision") ? ["request", "correction"] : []),
          ...(relations.includes("correction") ? ["request"] : []),
        ],
        weight: 1 / befores.length,
        source: "wording",
      }));
    }),
  );
};

export const exchangeExamples = (): ReadonlyArray<Example> =>
  packagedJson("relations", "written", Written).exchanges.flatMap(({ turn, interrupts, replies }) =>
    Object.entries(replies).flatMap(([label, texts]) => {
      const relations = CLASSIFIED.filter((relation) => label.split(" ").includes(relation));
      const mayBe = alsoMayBe(relations);
      return texts.map(
        (text): Example => ({ text, before: turn, interrupts, relations, mayBe, weight: 1, source: "exchange" }),
      );
    }),
  );

/**
 * A suite deals its turns at random, so a wording must come out the same after none, a report, an offer, and a report that
 * happens to share one or two of its words.
 */
const SUITE_TURNS: ReadonlyArray<(words: ReadonlyArray<string>) => string> = [
  () => "",
  () => "Done.",
  () => "Shall I go on?",
  (words) => `It is ${words.slice(-1).join(" ")}.`,
  (words) => `It is ${words.slice(-2).join(" ")}.`,
];
const SUITE_WEIGHT = 0.25;

/** The users' wordings of the frozen structural suite and of the reserves marked for fitting. Each reserve is a group. */
export const suiteExamples = (): ReadonlyArray<Example> => {
  const topic = projectTopic(new Random(1, "relations"), "relations");
  const reserves = RESERVES.filter(({ isFitted }) => isFitted).flatMap(({ name }) => {
    const { turns } = readReserve(name);
    return TURN_WORDINGS.map((kind) => ({ ...kind, templates: turns[kind.tag] ?? [], of: { group: name } }));
  });
  return [...TURN_WORDINGS.map((kind) => ({ ...kind, of: {} })), ...reserves]
    .filter(({ speaker }) => speaker === "user")
    .flatMap(({ is, mayBe = [], templates, of }) =>
      templates.flatMap((template) =>
        SUITE_TURNS.map((turnWith) => {
          const text = oneOf([template])(topic);
          const before = turnWith(wordsOf(text.toLowerCase()).filter((word) => !isStopWord(word)));
          return { text, before, relations: is ? [is] : [], mayBe, weight: SUITE_WEIGHT, source: "wording", ...of };
        }),
      ),
    );
};
