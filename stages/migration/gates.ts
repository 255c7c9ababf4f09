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

const { passing } = gatesOn<MetricsOf<typeof MIGRATION_SUITES>>({ backend: ARCHIVE });

export const MIGRATION_GATES = [
  passing("migration.parity", "The copy has nothing missing, extra or unexplained, counted and hashed in full"),
  passing("migration.start-guards", "A start needs `--offline` and an empty store"),
  passing("migration.admissions-blocked", "Writes are refused while copying, verifying or blocked"),
  passing("migration.ready-fingerprint", "The store is ready only once the source, as it now is, has been verified"),
  passing("migration.rollback-readable", "The source is unchanged and readable before the first new write"),
  passing(
    "migration.authority-seal",
    "The first new write ends rollback in the same commit, whatever restarts or retries follow",
  ),
];

export type MigrationGateId = (typeof MIGRATION_GATES)[number]["id"];
