/** The reserves, in the order in which they are used up. Add new ones at the end, and never change the wordings of one. */
import type { Wordings } from "../hints/wordings.js";
import { HINTS_1 } from "./hints-1.js";
import { HINTS_2 } from "./hints-2.js";
import { HINTS_3 } from "./hints-3.js";
import { HINTS_4 } from "./hints-4.js";
import { HINTS_5 } from "./hints-5.js";
import { HINTS_6 } from "./hints-6.js";
import { HINTS_7 } from "./hints-7.js";
import { HINTS_8 } from "./hints-8.js";
import { HINTS_9 } from "./hints-9.js";
import { HINTS_10 } from "./hints-10.js";
import type { RetrievalReserve } from "./reserve.js";
import { RETRIEVAL_1 } from "./retrieval-1.js";
import { RETRIEVAL_2 } from "./retrieval-2.js";
import { RETRIEVAL_3 } from "./retrieval-3.js";
import { RETRIEVAL_4 } from "./retrieval-4.js";
import { RETRIEVAL_5 } from "./retrieval-5.js";
import { RETRIEVAL_6 } from "./retrieval-6.js";
import { RETRIEVAL_7 } from "./retrieval-7.js";
import { RETRIEVAL_8 } from "./retrieval-8.js";
import { RETRIEVAL_9 } from "./retrieval-9.js";
import { RETRIEVAL_10 } from "./retrieval-10.js";

export interface Reserve {
  readonly name: string;
  readonly seed: number;
  readonly retrieval: RetrievalReserve;
  readonly hints: Wordings;
  /** An earlier revision of the archive has run it, so every ledger takes it as regression cases. */
  readonly isSpent?: true;
}

export const RESERVES: ReadonlyArray<Reserve> = [
  { name: "reserve-1", seed: 1100, retrieval: RETRIEVAL_1, hints: HINTS_1, isSpent: true },
  { name: "reserve-2", seed: 1200, retrieval: RETRIEVAL_2, hints: HINTS_2, isSpent: true },
  { name: "reserve-3", seed: 1300, retrieval: RETRIEVAL_3, hints: HINTS_3, isSpent: true },
  { name: "reserve-4", seed: 1400, retrieval: RETRIEVAL_4, hints: HINTS_4, isSpent: true },
  { name: "reserve-5", seed: 1500, retrieval: RETRIEVAL_5, hints: HINTS_5, isSpent: true },
  { name: "reserve-6", seed: 1600, retrieval: RETRIEVAL_6, hints: HINTS_6, isSpent: true },
  { name: "reserve-7", seed: 1700, retrieval: RETRIEVAL_7, hints: HINTS_7, isSpent: true },
  { name: "reserve-8", seed: 1800, retrieval: RETRIEVAL_8, hints: HINTS_8, isSpent: true },
  { name: "reserve-9", seed: 1900, retrieval: RETRIEVAL_9, hints: HINTS_9, isSpent: true },
  { name: "reserve-10", seed: 2000, retrieval: RETRIEVAL_10, hints: HINTS_10 },
];
