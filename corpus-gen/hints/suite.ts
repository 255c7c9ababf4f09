/** The hint and mixed-evidence suites: three projects' histories, and messages labelled with what each should get. */

import { Schema } from "effect";
import { Random, times } from "../random.js";
import { PRODUCTS } from "../suites/episodes/backdrop.js";
import { inTurn, writeFacts } from "./facts.js";
import { REGRESSION } from "./regression.js";
import { fill, type HintCase, type HistoryDocument, NOW, Script } from "./script.js";
import { SECOND_REGRESSION } from "./second-regression.js";
import { writeToolOutput } from "./tool-output.js";
import { items, Wordings } from "./wordings.js";

/** All that decides a suite's bytes. */
export const HintRecipe = Schema.Struct({
  /** Opens the names of its projects and the ids of its cases. */
  name: Schema.String,
  seed: Schema.Int,
  /** Of random numbers. Absent: the name. */
  stream: Schema.optional(Schema.String),
  wordings: Wordings,
});
export type HintRecipe = typeof HintRecipe.Type;

export const FROZEN_HINTS = {
  regression: { name: "regression", seed: 1, wordings: REGRESSION },
  "second-regression": { name: "second-regression", seed: 1, stream: "held-out", wordings: SECOND_REGRESSION },
} satisfies Readonly<Record<string, HintRecipe>>;

export interface HintSuite {
  readonly documents: ReadonlyArray<HistoryDocument>;
  readonly cases: ReadonlyArray<HintCase>;
  /** Stored after every case is decided. They would change most decisions, if those were not frozen. */
  readonly appended: ReadonlyArray<HistoryDocument>;
}

/** In each project. */
const COUNTS = { concepts: 36, chores: 12, irrelevant: 24, unanswered: 6 };

/** Each has jargon that no later message uses, and that a marker must therefore not hold. */
const DEFINITIONS = items(`
  Let's call this the <c>: whatever fails the <j> step waits there until someone signs it off.
  From here on the <c> means the path that bypasses <j> entirely.
  I wrote up the <c>. Underneath it is only <j> with a stricter quota.`);
const MENTIONS = items(`
  That case is handled by the <c>, through <j>. | I left the <c> alone, since <j> is fragile.
  As long as the <c> relies on <j>, we can't parallelise it.`);
const JARGON = items("zorvex | quillmark | brindlewick | tessaract | vantablock | murmurhop");

const writeConcepts = (script: Script, { concepts, conceptUses }: Wordings, offset: number): void => {
  const { random } = script;
  const sources = concepts.map((c) =>
    [DEFINITIONS, MENTIONS].map((templates) => {
      const text = fill(random.pick(templates), { c, j: random.pick(JARGON) });
      return script.tell(random.between(1, 28), [{ role: random.pick(["user", "assistant"] as const), text }]).id;
    }),
  );
  for (let round = 0; round < COUNTS.concepts; round++) {
    const concept = inTurn(concepts, round);
    const message = fill(inTurn(conceptUses, round + offset * 7), { c: concept });
    script.ask(["concept"], message, { concept });
    if (round % 4 === 0) script.ask(["negative", "visible"], message, { visible: inTurn(sources, round) });
  }
};

const writeProject = (script: Script, wordings: Wordings, services: ReadonlyArray<string>, offset: number): Script => {
  writeFacts(script, wordings, services, offset);
  writeToolOutput(script, services, wordings.failure);
  writeConcepts(script, wordings, offset);
  const negatives = [
    ["chores", "current-only"],
    ["irrelevant", "irrelevant"],
    ["unanswered", "irrelevant"],
  ] as const;
  for (const [list, tag] of negatives) {
    for (const template of times(COUNTS[list], (round) => inTurn(wordings[list], round + offset * COUNTS[list])))
      script.ask(["negative", tag], fill(template, { it: `the ${script.random.pick(services)}` }));
  }
  return script;
};

/** A fresh answer to the very words of a message, which also supersedes the source that it had. */
const overtaking = ({ id, project, message, gold }: HintCase): HistoryDocument => ({
  id: `${id}-later`,
  project,
  session: `${id}-later`,
  kind: "message",
  role: "assistant",
  createdAt: NOW - 1000,
  text: `On "${message.replaceAll("?", "")}", the answer has turned into something quite different.`,
  ...(gold && { supersedes: gold.source }),
});

export const hintSuite = (recipe: HintRecipe | keyof typeof FROZEN_HINTS): HintSuite => {
  const {
    name,
    seed,
    stream = name,
    wordings,
  }: HintRecipe = typeof recipe === "string" ? FROZEN_HINTS[recipe] : recipe;
  const random = new Random(seed, `hints-${stream}`);
  const scripts = Object.entries(PRODUCTS).map(([product, services], offset) =>
    writeProject(
      new Script(random, `${name}-${product}`),
      wordings,
      services.map(([service]) => service),
      offset,
    ),
  );
  const cases = scripts.flatMap((script) => script.cases);
  return { documents: scripts.flatMap((script) => script.documents), cases, appended: cases.map(overtaking) };
};
