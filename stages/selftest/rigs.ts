/** Every rig. The slowest come first, so that the others run beside them. */

import { ARCHIVE_RIG, SOAK_RIG } from "../archive/faults.js";
import { ADVERSARIAL_RIG, LATENCY_RIG, PACKET_RIG } from "../compiler/faults.js";
import type { Rig } from "../harness/faults.js";
import { HINT_RIGS } from "../hints/faults.js";
import { MIGRATION_RIG } from "../migration/faults.js";
import { PERF_RIG } from "../perf/faults.js";
import { RETRIEVAL_RIGS } from "../retrieval/faults.js";

export const RIGS: ReadonlyArray<Rig> = [
  ...[LATENCY_RIG, MIGRATION_RIG, SOAK_RIG, ARCHIVE_RIG],
  ...[...HINT_RIGS, ...RETRIEVAL_RIGS, PACKET_RIG, ADVERSARIAL_RIG, PERF_RIG],
];
