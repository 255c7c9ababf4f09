/** The generated histories that hints are fitted on: whole suites, and young archives of a few dozen documents. */
import { Effect, Schema } from "effect";
import { fill, HintScript, type HistoryDocument, NOW } from "../../corpus-gen/hints/script.js";
import { type HintRecipe, hintSuite } from "../../corpus-gen/hints/suite.js";
import { inTurn, Random, times } from "../../corpus-gen/random.js";
import { capitalized, coinedWord, NOUNS } from "../../corpus-gen/vocabulary.js";
import { BACKDROP, type Matter } from "../../corpus-gen/wordings.js";
import type { InputError } from "../../schemas/input-error.js";
import {
  ASKS_BOTH,
  ASKS_HISTORY,
  ASKS_PAST,
  ASKS_PRESENT,
  FOLDS,
  furtherLabels,
  type History,
  NEEDS_NOTHING,
  NEW_WORK,
  type Trial,
  type Wording,
} from "./histories.js";

/** By the last tag of a generated case. Other cases test the policy, or have no label that a model could learn. */
const INTENTS: Readonly<Record<string, Wording["intent"]>> = {
  need: ASKS_PAST,
  tool: ASKS_PAST,
  mixed: ASKS_BOTH,
  concept: NEW_WORK,
  "current-only": ASKS_PRESENT,
  irrelevant: ASKS_HISTORY,
  "near-miss": {},
};

export interface Suite extends History {
  readonly recipe: HintRecipe;
  readonly fold: number;
  /** One message of each of its wordings. */
  readonly wordings: ReadonlyArray<Wording>;
}

const SERVICES = Object.values(BACKDROP.products).map((services) => services.map(([service]) => service));

/** A suite's projects have the same wordings, so every third case is asked. */
export const suiteOf = (recipe: HintRecipe, fold: number): Suite => {
  const { documents, cases } = hintSuite(recipe);
  const labelled = cases.flatMap(({ tags, message, project, concept }, at): ReadonlyArray<Trial> => {
    const tag = tags.at(-1) ?? "";
    const intent = recipe.wordings.irrelevant.includes(message) ? NEEDS_NOTHING : INTENTS[tag];
    if (intent === undefined || tags.includes("stale")) return [];
    // A case of routing follows the need for the same fact.
    const gold = cases[tag === "mixed" ? at - 1 : at]?.gold;
    const truth = gold && { answers: [gold.answer], documents: [gold.source] };
    const set = `generated ${tag === "tool" ? "need" : tag}`;
    return [{ message, intent, origin: "generated", fold, set, project, now: NOW, marked: concept ?? null, ...truth }];
  });
  const trials = labelled.filter(({ set }, at) => at % 3 === 0 || set === "generated near-miss");
  const names = new RegExp([...SERVICES.flat(), ...recipe.wordings.concepts].join("|"));
  const wordings = labelled
    .filter(({ intent }) => Object.keys(intent).length > 0)
    .map((one): [string, Trial] => [one.message.replace(names, ""), one]);
  return { name: recipe.name, recipe, fold, documents, trials, wordings: [...new Map(wordings).values()] };
};

/** A young archive while it is being written. Its counts say little, and its best hit has few rivals. */
class YoungArchive {
  readonly random: Random;
  readonly script: HintScript;
  private readonly trials: Array<Trial> = [];

  constructor(
    private readonly name: string,
    private readonly origin: Wording["origin"],
    private readonly fold: number,
  ) {
    this.random = new Random(1, name);
    this.script = new HintScript(this.random, name);
  }

  /** A message in a session of its own. */
  say(text: string): HistoryDocument {
    return this.script.tell(this.random.between(1, 27), [{ role: "assistant", text }]);
  }

  ask(set: string, message: string, truth: Pick<Trial, "documents" | "marked"> = {}): void {
    const { origin, fold, name: project } = this;
    this.trials.push({
      set: `young ${set}`,
      message,
      intent: {},
      origin,
      fold,
      project,
      now: NOW,
      marked: null,
      ...truth,
    });
  }

  get history(): History {
    return { name: this.name, documents: this.script.documents, trials: this.trials };
  }
}

const MOST_MATTERS = 8;
const CONCEPTS = 6;

/** A name as a suite has it, or made up, or made up and without an article. It was used once or twice. */
const askOfConcepts = (archive: YoungArchive, { concepts, conceptUses }: HintRecipe["wordings"]): void => {
  const { random } = archive;
  for (const [at, concept] of random.shuffled(concepts).slice(0, CONCEPTS).entries()) {
    const c = at % 3 === 0 ? concept : `${coinedWord(random.below(5000))} ${coinedWord(random.below(5000))}`;
    archive.say(`Such cases belong to the ${c}.`);
    if (random.chance(1 / 3)) archive.say(`I left the ${c} alone.`);
    const use = random.pick(conceptUses);
    archive.ask("concept", fill(at % 3 === 2 ? use.replace(/the <c>/i, "<c>") : use, { c }), { marked: c });
  }
};

const SERIES = { matters: 2, longest: 8, asked: 2 };

/** One matter is settled alike for several things of a kind, and asked about for those and for others of that kind. */
const askOfSeries = (archive: YoungArchive, { fact, values, needs }: Matter): void => {
  const { random } = archive;
  const kind = random.pick(NOUNS);
  const thing = (): string => `the ${coinedWord(random.below(5000))} ${kind}`;
  const told = times(random.between(SERIES.asked, SERIES.longest), thing).map((it) => ({
    it,
    documents: [archive.say(fill(fact, { it, v: random.pick(values) })).id],
  }));
  for (const { it, documents } of told.slice(0, SERIES.asked)) {
    archive.ask("need", fill(random.pick(needs), { it }), { documents });
    archive.ask("near-miss", fill(random.pick(needs), { it: thing() }));
  }
};

/**
 * Each of a suite's matters is settled for one service, and asked about for that, for another and for a stranger. With `remarks` about
 * each service, the project has their names in use.
 */
export const youngArchiveOf = ({ recipe: { name, wordings }, fold }: Suite, remarks: number): History => {
  const archive = new YoungArchive(`young-${name}-${remarks}`, "generated", fold);
  const { random, script } = archive;
  const services = random
    .pick(SERVICES)
    .map((service) => `the ${service}`)
    .slice(0, remarks > 0 ? 4 : undefined);
  for (const it of services)
    for (const { decoy } of random.shuffled(wordings.matters).slice(0, remarks)) archive.say(fill(decoy, { it }));
  const matters = random.shuffled(wordings.matters).slice(0, MOST_MATTERS);
  for (const matter of matters.slice(0, SERIES.matters)) askOfSeries(archive, matter);
  for (const [at, matter] of matters.slice(SERIES.matters).entries()) {
    const [it, sibling] = [inTurn(services, at), inTurn(services, at ^ 1)];
    const fact = { role: "assistant", text: fill(matter.fact, { it, v: random.pick(matter.values) }) } as const;
    const lead = { role: "user", text: fill(matter.lead, { it }) } as const;
    const truth = { documents: [script.tell(random.between(1, 27), at % 3 === 0 ? [fact] : [lead, fact]).id] };
    if (remarks === 0 && random.chance(1 / 2)) archive.say(fill(matter.decoy, { it }));
    for (const need of random.shuffled(matter.needs).slice(0, 2)) archive.ask("need", fill(need, { it }), truth);
    archive.ask("near-miss", fill(random.pick(matter.needs), { it: sibling }));
    const stranger = ` ${random.pick(["for", "at", "with"])} ${capitalized(coinedWord(random.below(5000)))}`;
    if (at % 2 === 1) archive.ask("stranger", fill(random.pick(matter.needs), { it: it + stranger }));
    if (at % 2 === 0) archive.ask("mixed", fill(matter.mixed, { it }), truth);
    else archive.ask("current-only", fill(matter.current, { it }));
    if (at % 2 === 0) archive.ask("unanswered", fill(random.pick(wordings.unanswered), { it }));
    else archive.ask("current-only", fill(random.pick(wordings.chores), { it }));
  }
  askOfConcepts(archive, wordings);
  return archive.history;
};

/** An exchange, and what may be asked about it. */
const Note = Schema.Struct({
  turns: Schema.Array(Schema.Struct({ role: Schema.Literal("user", "assistant"), text: Schema.String })),
  /** Which of the turns answers the needs. */
  answer: Schema.Int,
  /** A report of work with the same words, which settles nothing. */
  decoy: Schema.optional(Schema.String),
  needs: Schema.Array(Schema.String),
  current: Schema.String,
  unanswered: Schema.String,
});

/** The written notes, dealt out to one archive for each fold. Each is there twice: with its decoys and without. */
export const archivesOfNotes: Effect.Effect<ReadonlyArray<History>, InputError> = Effect.map(
  furtherLabels("notes", Note),
  (notes) =>
    Array.from({ length: 2 * FOLDS }, (_, number) => {
      const archive = new YoungArchive(`notes-${number}`, "written", number % FOLDS);
      for (const { turns, answer, decoy, needs, current, unanswered } of notes.filter(
        (_, at) => at % FOLDS === number % FOLDS,
      )) {
        archive.script.tell(archive.random.between(1, 27), turns);
        const documents = archive.script.documents
          .slice(-turns.length)
          .flatMap(({ id }, at) => (at === answer ? [id] : []));
        if (decoy !== undefined && number < FOLDS) archive.say(decoy);
        for (const need of needs) archive.ask("notes, need", need, { documents });
        archive.ask("notes, current-only", current);
        archive.ask("notes, unanswered", unanswered);
      }
      return archive.history;
    }),
);
