/** What a rehearsal does to a store: runs the real executable, and tries writes as an agent would. */

import { execFile } from "node:child_process";
import { Effect, Schema } from "effect";
import type { Archive } from "../../api/archive.js";
import type { ArchiveError } from "../../schemas/archive/errors.js";
import type { DocumentInput } from "../../schemas/document.js";
import type { Facts } from "../../schemas/evaluation/records.js";
import { packagePath } from "../../schemas/package.js";
import { type DaemonFailure, MeasurementError } from "../harness/stage.js";
import type { MigrationSuite } from "./gates.js";

/** The cases of one rehearsal, by their ids. */
export type ObservedSteps<Cases> = { readonly [Id in keyof Cases]: Facts };

export interface MigrationStep {
  readonly suite: MigrationSuite;
  readonly expected: Facts;
}

const maybe = <S extends Schema.Schema.Any>(
  schema: S,
): Schema.optionalWith<Schema.NullOr<S>, { default: () => null }> =>
  Schema.optionalWith(Schema.NullOr(schema), { default: () => null });

const Printed = Schema.parseJson(
  Schema.Struct({
    rollbackEligible: maybe(Schema.Boolean),
    checked: maybe(Schema.Number),
    differences: maybe(Schema.Number),
    failureCounts: maybe(Schema.Record({ key: Schema.String, value: Schema.Number })),
    comparisonHash: maybe(Schema.String),
    samplesTruncated: maybe(Schema.Boolean),
  }),
);

type MigrateOutput = typeof Printed.Type & { readonly exit: number };

export const migrate = (
  store: string,
  ...args: ReadonlyArray<string>
): Effect.Effect<MigrateOutput, MeasurementError> =>
  Effect.async<readonly [number, string]>((resume, signal) => {
    const argv = [packagePath("dist", "migrate.js"), ...args, "--store", store];
    // A daemon that outlives a killed run ends soon after.
    const env = { ...process.env, RECALLGATE_IDLE_SECONDS: "60" };
    const child = execFile(process.execPath, argv, { signal, env }, (_, stdout) =>
      resume(Effect.succeed([child.exitCode ?? -1, stdout])),
    );
  }).pipe(
    Effect.flatMap(([exit, stdout]) =>
      Effect.mapBoth(Schema.decode(Printed)(stdout || "{}"), {
        onSuccess: (printed) => ({ ...printed, exit }),
        onFailure: ({ message }) => new MeasurementError({ message }),
      }),
    ),
  );

/** The executable and a client, both for one store. */
export interface Operator {
  readonly store: string;
  readonly migrate: (...args: Parameters<typeof migrate>) => Effect.Effect<MigrateOutput, DaemonFailure>;
  readonly archive: Archive;
}

/** Stands between a rehearsal and the store, as a planted fault does. */
export type WrapOperator = (operator: Operator) => Operator;

export const NEW_DOCUMENT: DocumentInput = {
  id: "first-new-write",
  project: "rehearsal",
  session: "rehearsal",
  kind: "message",
  createdAt: 0,
  text: "Written after the migration.",
};

/** `done`, or the reason of the refusal. */
export const outcomeOf = (write: Effect.Effect<unknown, ArchiveError>): Effect.Effect<string> =>
  Effect.match(write, {
    onSuccess: () => "done",
    onFailure: (error) => (error._tag === "StoreError" ? error.reason : error._tag),
  });

export const phaseOf = (archive: Archive): Effect.Effect<string, ArchiveError> =>
  Effect.map(archive.status(), ({ phase }) => phase);

export const refusedIn = (phase: string): MigrationStep => ({
  suite: "migration-admissions-blocked",
  expected: {
    phase,
    put: "migrating",
    automaticPut: "migrating",
    alias: "migrating",
    retention: "migrating",
    written: 0,
  },
});

/** Tries each kind of write. */
export const tryWrites = (archive: Archive): Effect.Effect<Facts, ArchiveError> =>
  Effect.gen(function* () {
    const before = yield* archive.status();
    const outcomes = yield* Effect.all({
      put: outcomeOf(archive.put([NEW_DOCUMENT])),
      automaticPut: outcomeOf(archive.put([NEW_DOCUMENT], { automatic: true })),
      alias: outcomeOf(archive.aliases({ project: "rehearsal", target: "other" })),
      retention: outcomeOf(archive.retention([{ days: 1 }])),
    });
    const { phase, documents } = yield* archive.status();
    return { phase, ...outcomes, written: documents - before.documents };
  });
