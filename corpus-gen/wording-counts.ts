/**
 * How many distinct wordings the cases of each generated suite are made from. Cases repeat them with other names and
 * values, so this, and not the number of cases, says how much language a suite covers.
 */
import { Schema } from "effect";
import { FROZEN_HINTS } from "./hints/suite.js";
import { TURN_WORDINGS } from "./suites/structural-history.js";
import { AnchorWordings, EpisodeCategory, PassageWordings, packagedJson } from "./wordings.js";

const distinct = (wordings: ReadonlyArray<string>): number => new Set(wordings).size;

export const countWordings = (): ReadonlyArray<readonly [suite: string, wordings: number]> => {
  const anchors = Object.values(packagedJson("wordings", "exact-anchors", AnchorWordings));
  const episodes = packagedJson("wordings", "lexical-history", Schema.Array(EpisodeCategory)).flatMap(
    (category) => category.episodes,
  );
  const { passages } = packagedJson(
    "wordings",
    "chunk-targeting",
    Schema.Struct({ passages: Schema.Array(PassageWordings) }),
  );
  const hints = Object.values(FROZEN_HINTS).map(({ wordings }) => wordings);
  const matters = hints.flatMap((one) => one.matters);
  const messages = hints.flatMap((one) => [
    one.conceptUses,
    one.chores,
    one.irrelevant,
    one.unanswered,
    one.failure.needs,
  ]);
  return [
    ["exact-anchors", distinct(anchors.flatMap(({ bare, questions }) => [bare, ...questions]))],
    ["lexical-history", distinct(episodes.flatMap(({ questions }) => questions))],
    ["structural-history", distinct(TURN_WORDINGS.flatMap(({ is, templates }) => (is ? templates : [])))],
    ["chunk-targeting", distinct(passages.flatMap(({ queries }) => queries))],
    ["hints", distinct([...messages.flat(), ...matters.flatMap(({ needs, current }) => [...needs, current])])],
    [
      "mixed-evidence",
      distinct([
        ...hints.flatMap(({ presentChecks }) => presentChecks),
        ...matters.flatMap(({ needs, mixed, current }) => [...needs, mixed, current]),
      ]),
    ],
  ];
};
