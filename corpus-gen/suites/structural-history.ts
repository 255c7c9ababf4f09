/** The structural suite: the latest question, request, correction, answer or decision, in each scene and many wordings. */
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
import { KINDS, YEAR } from "./assembly.js";
import { SCENES, type Script } from "./structural-scenes.js";
import { CODE_REMARKS, TOOL_CALLS, TOOL_RESULTS, TURN_WORDINGS, type Wordings } from "./turn-wordings.js";

const ROUNDS = 5;
const OTHERS = 3;
const MACHINERY = [CODE_REMARKS, TOOL_CALLS, TOOL_RESULTS].map(({ tag }) => tag);

type Card = Wordings & { readonly template: string };
type Deal = () => Card;

/** Deals every wording once before it repeats any, so that each is put to the test. */
const deck = (random: Random, wordings: ReadonlyArray<Wordings>): Deal => {
  const cards = random.shuffled(wordings.flatMap((some) => some.templates.map((template) => ({ ...some, template }))));
  let dealt = 0;
  return () => itemAt(cards, dealt++ % cards.length);
};

type Decks = Readonly<Record<"gold" | "match" | "others" | "machinery", Deal>>;

const decksFor = (random: Random, wordings: ReadonlyArray<Wordings>, relation: Relation): Decks => {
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

class CaseScript implements Script {
  readonly documents: Array<SuiteDocument> = [];
  readonly golds: Array<Gold> = [];
  readonly tags: Array<string> = [];

  constructor(
    private readonly topic: Topic,
    private readonly decks: Decks,
    private readonly prefix: string,
    private time: number,
  ) {}

  session: Script["session"] = (label) => SessionId.make(`${this.prefix}-${label}`);

  match: Script["match"] = (session, details) => this.say(this.decks.match(), session, details);

  gold: Script["gold"] = (session, details) => {
    const card = this.decks.gold();
    const document = this.say(card, session, details);
    this.golds.push({ documentId: document.id });
    this.tags.push(card.tag);
    return document;
  };

  others: Script["others"] = (session, details) => {
    times(OTHERS, (at) => this.say(this.decks.others(), session, at === 0 ? details : {}));
  };

  machinery: Script["machinery"] = (session) => {
    times(2 * OTHERS, () => this.say(this.decks.machinery(), session));
  };

  joinFrom: Script["joinFrom"] = (first) => {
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
  };

  storeLast: Script["storeLast"] = (document) => {
    this.documents.push(...this.documents.splice(this.documents.indexOf(document), 1));
  };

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
  wordings: ReadonlyArray<Wordings> = TURN_WORDINGS,
  scenes: typeof SCENES = SCENES,
): Array<SuiteLine> => {
  const random = new Random(seed, "structural-history");
  const topic = projectTopic(random, `structural-history-${seed}`);
  const plans = RELATIONS.flatMap((relation) => {
    const decks = decksFor(random, wordings, relation);
    return times(ROUNDS, () =>
      Object.entries(scenes).map(([scene, play]) => ({ relation, decks, scene, play })),
    ).flat();
  });
  const documents: Array<SuiteDocument> = [];
  const cases = random.shuffled(plans).map(({ relation, decks, scene, play }, at): SuiteCase => {
    const start = CORPUS_END - YEAR + at * Math.floor(YEAR / (plans.length + 2));
    const script = new CaseScript(topic, decks, `s${at + 1}`, start);
    const { session, ...time } = play(script);
    documents.push(...script.documents);
    return {
      type: "case",
      id: `structural-history-${String(at + 1).padStart(3, "0")}`,
      query: `What was the latest ${relation}?`,
      project: ProjectId.make(topic.project),
      ...time,
      latest: { relation, session: script.session(session) },
      gold: [itemAt(script.golds, 0)],
      tags: [...new Set([relation, scene, ...script.tags])],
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
