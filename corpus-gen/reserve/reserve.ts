/**
 * Wordings kept in reserve for held-out sets, and how they become suites. They are model-written, and were checked
 * for their structure only. No backend has been asked them: run none, and read none while working on a backend.
 */
import { Array as Arrays } from "effect";
import { PARAPHRASE } from "../../schemas/evaluation/case-set.js";
import type { SuiteLine } from "../../schemas/evaluation/suite.js";
import { fill } from "../hints/script.js";
import { items } from "../hints/wordings.js";
import type { Wordings as AnchorWordings } from "../suites/anchor-wordings.js";
import { ANCHOR_KINDS, among, type Family, orders, type Parts } from "../suites/anchors.js";
import { chunkTargeting } from "../suites/chunk-targeting.js";
import { exactAnchors } from "../suites/exact-anchors.js";
import type { Finding } from "../suites/findings.js";
import type { FrozenSuiteName } from "../suites/generators.js";
import { type Category, lexicalHistory } from "../suites/lexical-history.js";
import { structuralHistory } from "../suites/structural-history.js";
import { SCENES } from "../suites/structural-scenes.js";
import { each, TURN_WORDINGS, type Wordings as TurnWordings } from "../suites/turn-wordings.js";
import { capitalized } from "../vocabulary.js";

export interface RetrievalReserve {
  /** New shapes of anchor, from a verb `<v>` and the nouns `<a>`, `<b>` and `<c>`. `<A>` is capitalised. */
  readonly shapes: Readonly<Record<Exclude<Family, "commit">, string>>;
  readonly anchors: Readonly<Record<Family, AnchorWordings>>;
  /** Paragraphs of lines: category, lead, answers, questions, decoys. */
  readonly episodes: string;
  /** By the tag of the frozen wordings that they stand in for. Their form says what they are. */
  readonly turns: Readonly<Record<string, string>>;
  /** Likewise, but only their sense says what they are. */
  readonly paraphrases: Readonly<Record<string, string>>;
  /** Played beside the frozen scenes. */
  readonly scenes: typeof SCENES;
  readonly findings: ReadonlyArray<Finding>;
}

const spelt =
  (shape: string) =>
  ([v, a, b, c]: Parts): string =>
    fill(shape, { v, a, b, c, V: capitalized(v), A: capitalized(a), B: capitalized(b), C: capitalized(c) });

/** Hashes and changes of case have no wording, so those kinds are only drawn anew. */
const kindsOf = ({ shapes }: RetrievalReserve): typeof ANCHOR_KINDS =>
  ANCHOR_KINDS.map((kind) => {
    if (kind.family === "commit" || kind.tag.startsWith("case-")) return kind;
    const own = each(shapes[kind.family]);
    return { ...kind, make: (parts, random) => among(random, orders(parts).map(spelt(random.pick(own)))) };
  });

const categoriesOf = ({ episodes }: RetrievalReserve): ReadonlyArray<Category> =>
  episodes.split(/\n\s*\n/).map((paragraph) => {
    const [tag = "", lead = "", answers = "", questions = "", decoys = ""] = each(paragraph);
    const episode = { lead, answers: items(answers), questions: items(questions), decoys: items(decoys) };
    return { tag, teller: tag === "instruction" ? "user" : "assistant", episodes: [episode] };
  });

const turnsOf = (texts: Readonly<Record<string, string>>): ReadonlyArray<TurnWordings> =>
  TURN_WORDINGS.flatMap((kind) => {
    const text = texts[kind.tag];
    return text === undefined ? [] : [{ ...kind, templates: items(text).flatMap(each) }];
  });

const PARAPHRASE_SCENES = ["plain", "interleaved"];

const structural = ({ turns, paraphrases, scenes }: RetrievalReserve, seed: number): ReadonlyArray<SuiteLine> => {
  const plain = Object.fromEntries(Object.entries(SCENES).filter(([name]) => PARAPHRASE_SCENES.includes(name)));
  const { answer = "", remark = "", code = "" } = turns;
  const free = structuralHistory(seed + 1, turnsOf({ answer, remark, code, ...paraphrases }), plain);
  return [
    ...structuralHistory(seed, turnsOf(turns), { ...SCENES, ...scenes }),
    ...Arrays.drop(free, 1).flatMap((line): ReadonlyArray<SuiteLine> => {
      if (line.type !== "case") return [line];
      const tags = [PARAPHRASE, ...(line.tags ?? [])];
      return line.latest?.relation === "answer" ? [] : [{ ...line, id: `${PARAPHRASE}-${line.id}`, tags }];
    }),
  ];
};

export const RESERVE_GENERATORS: Readonly<
  Record<FrozenSuiteName, (reserve: RetrievalReserve, seed: number) => ReadonlyArray<SuiteLine>>
> = {
  "exact-anchors": (reserve, seed) => exactAnchors(seed, kindsOf(reserve), reserve.anchors),
  "lexical-history": (reserve, seed) => lexicalHistory(seed, categoriesOf(reserve)),
  "structural-history": structural,
  "chunk-targeting": ({ findings }, seed) => chunkTargeting(seed, findings),
};
