/** The structural suite: the latest question, request, correction, answer or decision, in each scene and many wordings. */
import { Schema } from "effect";
import { DocumentId, ProjectId, RELATIONS, type Relation, SessionId } from "../../schemas/document.js";
import {
  type Gold,
  SUITE_FORMAT,
  type SuiteCase,
  type SuiteDocument,
  type SuiteLine,
} from "../../schemas/evaluation/suite.js";
import { CORPUS_END } from "../corpus.js";
import { oneOf } from "../grammar.js";
import { itemAt, Random, times } from "../random.js";
import { projectTopic, type Topic } from "../topic.js";
import { packagedJson, type Scene, Scenes, TurnWordings } from "../wordings.js";
import { KINDS, YEAR } from "./assembly.js";

export const { turns: TURN_WORDINGS, scenes: SCENES } = packagedJson(
  "wordings",
  "structural-history",
  Schema.Struct({ turns: Schema.Array(TurnWordings), scenes: Scenes }),
);

const ROUNDS = 5;
/** How many messages each action of a scene writes. */
const MESSAGES = { gold: 1, match: 1, others: 3, machinery: 6 };
/** The tags of turns that hold question marks and other people's words, yet are of no relation. */
const MACHINERY = ["code", "tool-call", "tool-result"];

type Card = TurnWordings & { readonly template: string };
type Deal = () => Card;

/** Deals every wording once before it repeats any, so that each is put to the test. */
const deck = (random: Random, wordings: ReadonlyArray<TurnWordings>): Deal => {
  const cards = random.shuffled(wordings.flatMap((some) => some.templates.map((template) => ({ ...some, template }))));
  let dealt = 0;
  return () => itemAt(cards, dealt++ % cards.length);
};

type Decks = Readonly<Record<keyof typeof MESSAGES, Deal>>;

const decksFor = (random: Random, wordings: ReadonlyArray<TurnWordings>, relation: Relation): Decks => {
  const matching = wordings.filter(({ is }) => is === relation);
  const others = wordings.filter(({ is, mayBe }) => is !== relation && !mayBe?.includes(relation));
  return {
    gold: deck(random, matching),
    match: deck(random, matching),
    others: deck(random, others),
    machinery: deck(
      random,
      wordings.filter(({ tag }) => MACHINERY.includes(tag)),
    ),
  };
};

/** Writes the sessions of one case. Each message is later than the one before it. */
class CaseWriter {
  readonly documents: Array<SuiteDocument> = [];
  readonly golds: Array<Gold> = [];
  readonly tags: Array<string> = [];

  constructor(
    private readonly topic: Topic,
    private readonly decks: Decks,
    private readonly prefix: string,
    private time: number,
  ) {}

  session(label: string): SessionId {
    return SessionId.make(`${this.prefix}-${label}`);
  }

  /** Writes the scene, and gives the time before which the case asks, if there is one. */
  play({ steps, before }: Scene): Pick<SuiteCase, "before"> {
    /** The first message of each step. */
    const written: Array<SuiteDocument> = [];
    const timeOf = ({ step, plusMs = 0 }: NonNullable<Scene["before"]>): number =>
      itemAt(written, step).createdAt + plusMs;
    for (const step of steps) {
      if ("step" in step) {
        const document = itemAt(written, step.step);
        this[step.action](document);
        written.push(document);
        continue;
      }
      const { action, session, parentSession, supersedes, expiresAt } = step;
      const card = this.decks[action]();
      const first = this.say(card, session, {
        ...(parentSession !== undefined && { parentSession: this.session(parentSession) }),
        ...(supersedes !== undefined && { supersedes: itemAt(written, supersedes).id }),
        ...(expiresAt !== undefined && { expiresAt: timeOf(expiresAt) }),
      });
      written.push(first);
      times(MESSAGES[action] - 1, () => this.say(this.decks[action](), session));
      if (action !== "gold") continue;
      this.golds.push({ documentId: first.id });
      this.tags.push(card.tag);
    }
    return before === undefined ? {} : { before: timeOf(before) };
  }

  private joinFrom(first: SuiteDocument): void {
    const messages = this.documents.splice(this.documents.indexOf(first));
    let end = -1;
    const annotations = messages.map(({ id, kind, role = "user", text }) => {
      const range = { start: end + 1, end: end + 1 + Buffer.byteLength(text) };
      end = range.end;
      if (id === this.golds[0]?.documentId) this.golds[0] = { documentId: first.id, ...range };
      return { ...range, role: kind === "message" ? role : "tool" };
    });
    const { role: _, ...rest } = first;
    this.documents.push({ ...rest, kind: "turn", text: messages.map(({ text }) => text).join("\n"), annotations });
  }

  private storeLast(document: SuiteDocument): void {
    this.documents.push(...this.documents.splice(this.documents.indexOf(document), 1));
  }

  private say({ speaker, template }: Card, session: string, details: Partial<SuiteDocument> = {}): SuiteDocument {
    const { topic } = this;
    this.time += 1000 * topic.random.between(2, 120);
    const document: SuiteDocument = {
      type: "document",
      id: DocumentId.make(`${this.prefix}-${topic.random.hex(8)}`),
      project: ProjectId.make(topic.project),
      session: this.session(session),
      ...KINDS[speaker],
      createdAt: this.time,
      text: oneOf([template])(topic),
      ...details,
    };
    this.documents.push(document);
    return document;
  }
}

export const structuralHistory = (
  seed: number,
  wordings: ReadonlyArray<TurnWordings> = TURN_WORDINGS,
  scenes: typeof SCENES = SCENES,
): Array<SuiteLine> => {
  const random = new Random(seed, "structural-history");
  const topic = projectTopic(random, `structural-history-${seed}`);
  const plans = RELATIONS.flatMap((relation) => {
    const decks = decksFor(random, wordings, relation);
    return times(ROUNDS, () =>
      Object.entries(scenes).map(([sceneName, scene]) => ({ relation, decks, sceneName, scene })),
    ).flat();
  });
  const documents: Array<SuiteDocument> = [];
  const cases = random.shuffled(plans).map(({ relation, decks, sceneName, scene }, at): SuiteCase => {
    const start = CORPUS_END - YEAR + at * Math.floor(YEAR / (plans.length + 2));
    const writer = new CaseWriter(topic, decks, `s${at + 1}`, start);
    const time = writer.play(scene);
    documents.push(...writer.documents);
    return {
      type: "case",
      id: `structural-history-${String(at + 1).padStart(3, "0")}`,
      query: `What was the latest ${relation}?`,
      project: ProjectId.make(topic.project),
      ...time,
      latest: { relation, session: writer.session(scene.session) },
      gold: [itemAt(writer.golds, 0)],
      tags: [...new Set([relation, sceneName, ...writer.tags])],
    };
  });
  const header = {
    name: "structural-history",
    description: "The latest question, request, correction, answer or decision of a session, across forks.",
    labels:
      "Model-labelled: a model wrote and sorted the wordings. Which message is the latest follows by construction.",
  };
  return [{ type: "suite", format: SUITE_FORMAT, ...header }, ...documents, ...cases];
};
