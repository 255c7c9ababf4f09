/**
 * The schemas of the wordings from which suites are generated. The wordings themselves are JSON files: those of the
 * frozen suites under `fixtures/wordings/`, and those of held-out sets under `fixtures/reserves/`. `<name>` in a
 * wording is a slot that the generator fills.
 */
import { readFileSync } from "node:fs";
import { Schema } from "effect";
import { RELATIONS } from "../schemas/document.js";
import { packagePath } from "../schemas/package.js";

/** Reads `fixtures/FOLDER/NAME.json`. These files ship with the package, so a fault in one is a defect. */
export const packagedJson = <A, I>(folder: string, name: string, schema: Schema.Schema<A, I>): A =>
  Schema.decodeSync(Schema.parseJson(schema))(readFileSync(packagePath("fixtures", folder, `${name}.json`), "utf8"));

const text = (...slots: ReadonlyArray<string>): Schema.Schema<string> =>
  Schema.NonEmptyString.pipe(
    Schema.filter((written) => slots.every((slot) => written.includes(slot)) || `must hold ${slots.join(" and ")}`),
  );

const atLeast = <A>(count: number, item: Schema.Schema<A>): Schema.Schema<ReadonlyArray<A>> =>
  Schema.Array(item).pipe(Schema.minItems(count));

const Texts = atLeast(1, text());

export const Speaker = Schema.Literal("user", "assistant", "tool-call", "tool-result");
export type Speaker = typeof Speaker.Type;

export const AnchorFamily = Schema.Literal("path", "symbol", "error", "commit", "value");
export type AnchorFamily = typeof AnchorFamily.Type;

/** For each family of anchor, the sentences in which one is mentioned and asked for. `<it>` is the anchor. */
export const AnchorWordings = Schema.Record({
  key: AnchorFamily,
  value: Schema.Struct({
    mentions: atLeast(1, Schema.Tuple(Speaker, text("<it>"))),
    /** The anchor with nothing around it. */
    bare: text("<it>"),
    questions: atLeast(1, text("<it>")),
  }),
});
export type AnchorWordings = typeof AnchorWordings.Type;

/** Something that comes up once in a project's history and is asked about later. `<it>` is the service concerned. */
const Episode = Schema.Struct({
  /** The other party's turn before the answer. It raises the matter and settles nothing. */
  lead: text(),
  /** Wordings of the fact. */
  answers: Texts,
  /** Wordings of a later question. Each fits every wording of the fact and quotes none. */
  questions: Texts,
  /** Remarks from elsewhere in the history that share the questions' words and do not answer them. */
  decoys: Texts,
});
export type Episode = typeof Episode.Type;

/** Episodes of one kind, such as decisions or incidents. `teller` is who states their facts. */
export const EpisodeCategory = Schema.Struct({
  tag: text(),
  teller: Schema.Literal("assistant", "user"),
  episodes: atLeast(1, Episode),
});
export type EpisodeCategory = typeof EpisodeCategory.Type;

/** What surrounds the episodes and the hints' facts: the products, and the routine talk of working on them. */
const Backdrop = Schema.Struct({
  /** The services of each product: the usual name, and what someone calls it who has forgotten that name. */
  products: Schema.Record({ key: Schema.String, value: atLeast(1, Schema.Tuple(text(), text())) }),
  chores: Texts,
  routineReports: Texts,
  openings: Texts,
  closings: Texts,
  replies: Texts,
});

export const BACKDROP = packagedJson("wordings", "backdrop", Backdrop);

/** Things said in a coding session that a reader would all put in one class. */
export const TurnWordings = Schema.Struct({
  tag: text(),
  speaker: Speaker,
  /** What each of them plainly is. */
  is: Schema.optional(Schema.Literal(...RELATIONS)),
  /** What a reader might also take one for. They are never distractors in a case that asks for that relation. */
  mayBe: Schema.optional(Schema.Array(Schema.Literal(...RELATIONS))),
  templates: Texts,
});
export type TurnWordings = typeof TurnWordings.Type;

/** The time of the message that an earlier step wrote, or so much later. Steps are counted from 0. */
const StepTime = Schema.Struct({ step: Schema.Int, plusMs: Schema.optional(Schema.Int) });

const SceneStep = Schema.Union(
  Schema.Struct({
    /**
     * `match` writes a message of the relation that is asked for, and `gold` the one that should be found. `others`
     * writes a few that are plainly of another kind, and `machinery` tool calls, tool results and pasted code.
     */
    action: Schema.Literal("match", "gold", "others", "machinery"),
    session: text(),
    /** These apply to the first message that the step writes. `supersedes` is an earlier step. */
    parentSession: Schema.optional(text()),
    supersedes: Schema.optional(Schema.Int),
    expiresAt: Schema.optional(StepTime),
  }),
  Schema.Struct({
    /**
     * `joinFrom` joins the messages from that of `step` on into one annotated document. `storeLast` moves the message
     * to the end of the file, as a late import would, and its time stays.
     */
    action: Schema.Literal("joinFrom", "storeLast"),
    step: Schema.Int,
  }),
);

/** A shape of history in which the latest message of a kind is easy to mistake, and the session that is asked about. */
const Scene = Schema.Struct({ steps: atLeast(1, SceneStep), session: text(), before: Schema.optional(StepTime) });
export type Scene = typeof Scene.Type;

export const Scenes = Schema.Record({ key: Schema.String, value: Scene });

/**
 * A few lines that someone would later look for in a long tool output, and how they would ask. `<who>` and `<what>`
 * together single the passage out; its near misses have only one of the two.
 */
export const PassageWordings = Schema.Struct({ tag: text(), passage: text("<who>", "<what>"), queries: Texts });
export type PassageWordings = typeof PassageWordings.Type;

/** Something settled once about a service, and every way in which it comes up later. */
const Matter = Schema.Struct({
  /** The turn before the fact. */
  lead: text(),
  fact: text("<it>", "<v>"),
  /** What `<v>` may be. */
  values: atLeast(2, text()),
  /** A remark with the same words that settles nothing. */
  decoy: text(),
  /** Messages that need the fact. */
  needs: atLeast(1, text("<it>")),
  /** Needs the fact and the present state. */
  mixed: text("<it>"),
  /** Needs only the present state. */
  current: text(),
}).pipe(
  Schema.filter(({ values, lead, fact, decoy, needs, mixed, current }) => {
    const texts = [lead, fact, decoy, mixed, current, ...needs, ...values];
    const leaked = values.find((value) => texts.filter((other) => other.includes(value)).length > 1);
    return leaked === undefined || `the value "${leaked}" also stands in another value or text of the matter`;
  }),
);
export type Matter = typeof Matter.Type;

/** A project has 96 occasions, and a matter befalls each of its twelve services at most once. */
const FEWEST_MATTERS = 8;

/** A line of tool output, whose `<v>` is an exit status, and messages that need it. */
const ToolFailure = Schema.Struct({ line: text("<name>", "<v>"), needs: atLeast(1, text("<it>")) });
export type ToolFailure = typeof ToolFailure.Type;

/** The texts of a hint suite. `<it>` is a service, `<v>` a value and `<c>` a coined name. */
export const HintWordings = Schema.Struct({
  matters: atLeast(FEWEST_MATTERS, Matter),
  /** Sentences that turn a need, `<q>`, into one for the present state as well. */
  presentChecks: atLeast(1, text("<q>")),
  /** Names that a team has coined. */
  concepts: atLeast(1, text()),
  /** New work that uses a coined name and asks nothing about the past. */
  conceptUses: atLeast(1, text("<c>")),
  /** Work on a service that needs no history. */
  chores: atLeast(1, text()),
  /** Messages that the history has nothing to say to. */
  irrelevant: atLeast(1, text()),
  /** Questions about a service's past that was never recorded. */
  unanswered: atLeast(1, text()),
  failure: ToolFailure,
}).annotations({ identifier: "hint wordings" });
export type HintWordings = typeof HintWordings.Type;
