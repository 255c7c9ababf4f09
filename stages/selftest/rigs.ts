/** Every rig. The slowest come first, so that the others run beside them. */
import { ADVERSARIAL_RIG } from "./faults/adversarial.js";
import { ARCHIVE_RIG, SOAK_RIG } from "./faults/archive.js";
import { LATENCY_RIG, PACKET_RIG } from "./faults/compiler.js";
import { HINT_RIGS } from "./faults/hints.js";
import { MIGRATION_RIG } from "./faults/migration.js";
import { PERF_RIG } from "./faults/perf.js";
import { RETRIEVAL_RIGS } from "./faults/retrieval.js";
import type { Rig } from "./rig.js";

export const RIGS: ReadonlyArray<Rig> = [
  ...[LATENCY_RIG, MIGRATION_RIG, SOAK_RIG, ARCHIVE_RIG],
  ...[...HINT_RIGS, ...RETRIEVAL_RIGS, PACKET_RIG, ADVERSARIAL_RIG, PERF_RIG],
];
