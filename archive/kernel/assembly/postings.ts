/** Packs, unpacks and scores blocks of postings. `archive/index/postings.ts` describes their format. */
export {
  frequencyAt,
  PACKED,
  packBlock,
  positionOf,
  SLOTS,
  STAGED,
  unpackBlock,
  unpackFrequencies,
} from "./postings/blocks";
export {
  CONTENDER_SCORES,
  CONTENDER_WINDOWS,
  keepContenders,
  LENGTHS,
  lookUp,
  propose,
  takeProposed,
} from "./postings/scoring";
