/** The generator of each frozen suite. Another seed gives other cases of the same design, under other project names. */
import type { SuiteLine } from "../../schemas/evaluation/suite.js";
import { chunkTargeting } from "./chunk-targeting.js";
import { exactAnchors } from "./exact-anchors.js";
import { lexicalHistory } from "./lexical-history.js";
import { structuralHistory } from "./structural-history.js";

export const FROZEN_SUITES = ["exact-anchors", "lexical-history", "structural-history", "chunk-targeting"] as const;
export type FrozenSuiteName = (typeof FROZEN_SUITES)[number];

export const SUITE_GENERATORS: Readonly<Record<FrozenSuiteName, (seed: number) => ReadonlyArray<SuiteLine>>> = {
  "exact-anchors": exactAnchors,
  "lexical-history": lexicalHistory,
  "structural-history": structuralHistory,
  "chunk-targeting": chunkTargeting,
};

/** Too large to commit. A run generates these again, and the manifest pins them all the same. */
export const UNCOMMITTED_SUITES: ReadonlyArray<FrozenSuiteName> = ["chunk-targeting"];

export const suiteText = (lines: ReadonlyArray<SuiteLine>): string =>
  lines.map((line) => `${JSON.stringify(line)}\n`).join("");
