/**
 * The gates on the migration from the legacy SQLite archive. Each reads the share of its suite's steps that went as
 * expected.
 */

import { ARCHIVE } from "../../backends/registry.js";
import { gatesOn, type MetricsOf } from "../../scoring/gates.js";
import { PASS_RATE } from "../../scoring/rules.js";

export const MIGRATION_SUITES = {
  "migration-parity": [PASS_RATE],
  "migration-start-guards": [PASS_RATE],
  "migration-admissions-blocked": [PASS_RATE],
  "migration-ready-fingerprint": [PASS_RATE],
  "migration-rollback-readable": [PASS_RATE],
  "migration-authority-seal": [PASS_RATE],
};

export type MigrationSuite = keyof typeof MIGRATION_SUITES;

/** A release also rehearses this one at each scale. */
export const REHEARSED_SUITE = "migration-parity" satisfies MigrationSuite;

const BUILT_IN = { backend: ARCHIVE };

const { atLeast } = gatesOn<MetricsOf<typeof MIGRATION_SUITES>>();

export const MIGRATION_GATES = [
  atLeast(
    "migration.parity",
    "The copy has nothing missing, extra or unexplained, counted and hashed in full",
    ["migration-parity", "pass-rate"],
    BUILT_IN,
  ),
  atLeast(
    "migration.start-guards",
    "A start needs `--offline` and an empty store",
    ["migration-start-guards", "pass-rate"],
    BUILT_IN,
  ),
  atLeast(
    "migration.admissions-blocked",
    "Writes are refused while copying, verifying or blocked",
    ["migration-admissions-blocked", "pass-rate"],
    BUILT_IN,
  ),
  atLeast(
    "migration.ready-fingerprint",
    "The store is ready only once the source, as it now is, has been verified",
    ["migration-ready-fingerprint", "pass-rate"],
    BUILT_IN,
  ),
  atLeast(
    "migration.rollback-readable",
    "The source is unchanged and readable before the first new write",
    ["migration-rollback-readable", "pass-rate"],
    BUILT_IN,
  ),
  atLeast(
    "migration.authority-seal",
    "The first new write ends rollback in the same commit, whatever restarts or retries follow",
    ["migration-authority-seal", "pass-rate"],
    BUILT_IN,
  ),
];

export type MigrationGateId = (typeof MIGRATION_GATES)[number]["id"];
