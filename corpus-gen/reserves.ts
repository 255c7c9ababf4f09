/**
 * The reserves: wordings kept back for held-out sets, and how they become suites. They lie in `fixtures/reserves/`, are
 * model-written, and were checked for their structure only. Do not read one while working on a backend.
 */
import { Array as Arrays, Record, Schema, Struct } from "effect";
import { PARAPHRASE } from "../schemas/evaluation/case-set.js";
import type { SuiteLine } from "../schemas/evaluation/suite.js";
import { fill } from "./hints/script.js";
import { chunkTargeting } from "./suites/chunk-targeting.js";
import { ANCHOR_KINDS, type AnchorWords, among, exactAnchors, orders } from "./suites/exact-anchors.js";
import type { FrozenSuiteName } from "./suites/frozen.js";
import { lexicalHistory } from "./suites/lexical-history.js";
import { SCENES, structuralHistory, TURN_WORDINGS } from "./suites/structural-history.js";
import { capitalized } from "./vocabulary.js";
import {
  AnchorWordings,
  EpisodeCategory,
  HintWordings,
  PassageWordings,
  packagedJson,
  Scenes,
  type TurnWordings,
} from "./wordings.js";

const ReserveEntry = Schema.Struct({
  name: Schema.String,
  seed: Schema.Int,
  /** An earlier revision of the archive has run it, so every ledger takes it as regression cases. */
  isSpent: Schema.Boolean,
  /** Whether a gate failed on it the first time that it was run. Absent until then. */
  failedUnseen: Schema.optional(Schema.Boolean),
  /** The fits of hints and relations read it. Only a spent one may have this. */
  isFitted: Schema.Boolean,
});

/** In the order in which they are used up. Add new ones at the end, and never change the wordings of one. */
export const RESERVES = packagedJson("reserves", "manifest", Schema.Array(ReserveEntry));

const Templates = Schema.Array(Schema.NonEmptyString);
const TemplatesByTag = Schema.Record({ key: Schema.String, value: Templates });

const Reserve = Schema.Struct({
  /** New shapes of anchor, from a verb `<v>` and the nouns `<a>`, `<b>` and `<c>`. `<A>` is capitalised. */
  shapes: Schema.Struct({ path: Templates, symbol: Templates, error: Templates, value: Templates }),
  anchors: AnchorWordings,
  categories: Schema.Array(EpisodeCategory),
  /** By the tag of the frozen turns that they stand in for. Their form says what they are. */
  turns: TemplatesByTag,
  /** Likewise, but only their sense says what they are. */
  paraphrases: TemplatesByTag,
  /** Played beside the frozen scenes. */
  scenes: Scenes,
  passages: Schema.Array(PassageWordings),
  hints: HintWordings,
});
type Reserve = typeof Reserve.Type;

export const readReserve = (name: string): Reserve => packagedJson("reserves", name, Reserve);

const spelt =
  (shape: string) =>
  ([v, a, b, c]: AnchorWords): string =>
    fill(shape, { v, a, b, c, V: capitalized(v), A: capitalized(a), B: capitalized(b), C: capitalized(c) });

/** Hashes and changes of case have no wording, so those kinds are only drawn anew. */
const kindsOf = ({ shapes }: Reserve): typeof ANCHOR_KINDS =>
  ANCHOR_KINDS.map((kind) => {
    if (kind.family === "commit" || kind.tag.startsWith("case-")) return kind;
    const own = shapes[kind.family];
    return { ...kind, make: (parts, random) => among(random, orders(parts).map(spelt(random.pick(own)))) };
  });

const turnsOf = (byTag: Reserve["turns"]): ReadonlyArray<TurnWordings> =>
  TURN_WORDINGS.flatMap((kind) => {
    const templates = byTag[kind.tag];
    return templates === undefined ? [] : [{ ...kind, templates }];
  });

const PARAPHRASE_SCENES = ["plain", "interleaved"];

const structural = ({ turns, paraphrases, scenes }: Reserve, seed: number): ReadonlyArray<SuiteLine> => {
  const plain = Record.filter(SCENES, (_, name) => PARAPHRASE_SCENES.includes(name));
  const neutral = Struct.pick(turns, "answer", "remark", "code");
  const free = structuralHistory(seed + 1, turnsOf({ ...neutral, ...paraphrases }), plain);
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
  Record<FrozenSuiteName, (reserve: Reserve, seed: number) => ReadonlyArray<SuiteLine>>
> = {
  "exact-anchors": (reserve, seed) => exactAnchors(seed, kindsOf(reserve), reserve.anchors),
  "lexical-history": ({ categories }, seed) => lexicalHistory(seed, categories),
  "structural-history": structural,
  "chunk-targeting": ({ passages }, seed) => chunkTargeting(seed, passages),
};
