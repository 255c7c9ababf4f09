/** Decides the gates of a user's configuration from a run's case records and those of its reference runs. */
import type { DuckDBConnection } from "@duckdb/node-api";
import { Array as Arrays, Effect, Either } from "effect";
import type { GateResult, OwnGate } from "../schemas/evaluation/gate.js";
import { messageOf } from "../schemas/message.js";
import {
  decideOwnGate,
  type GateValue,
  type NoReference,
  needsReference,
  type PairedValue,
} from "../scoring/own-gates.js";
import { type AnalysisError, attempt, connect } from "./duckdb.js";
import {
  addReference,
  gateTotals,
  loadGateValues,
  loadReferenceValues,
  type PairedTotal,
  pairedTotals,
  type Reading,
  type RunPlace,
  saveReferenceValues,
} from "./gate-values.js";
import { comparableResult, type NamedRun, nameOf, resultOf, sameKey } from "./history.js";
import { caveatsOf, type Pairing, type Side } from "./pairing.js";
import { keyOf, referenceRuns } from "./reference.js";

const readingOf = (gate: OwnGate): Reading => ({ gate: gate.id, ...keyOf(gate), metric: gate.metric, tag: gate.tag });

type References = Either.Either<Arrays.NonEmptyReadonlyArray<PairedValue>, NoReference>;

/** Opens the run's records, has `compare` fill `reference_values`, and decides each gate with what that returns. */
const decideWith = (
  gates: ReadonlyArray<OwnGate>,
  run: RunPlace,
  compare: (db: DuckDBConnection) => Promise<(gate: OwnGate, now: GateValue) => References>,
): Effect.Effect<ReadonlyArray<GateResult>, AnalysisError> =>
  gates.length === 0
    ? Effect.succeed([])
    : Effect.flatMap(connect(), (db) =>
        attempt(`decide the gates of run ${run.id}`, async () => {
          await loadGateValues(db, run, gates.map(readingOf));
          const totals = await gateTotals(db);
          const referencesOf = await compare(db);
          return gates.flatMap((gate) =>
            totals
              .filter((now) => now.gate === gate.id)
              .map((now) => decideOwnGate(gate, now, referencesOf(gate, now))),
          );
        }),
      ).pipe(Effect.scoped);

/** A reference run with the outcome of pairing its cases, or why its records could not be read. */
interface Compared extends NamedRun {
  readonly pinned: boolean;
  readonly pairing: Either.Either<Pairing, string>;
}

/** Without its case records, a run's reported value still serves where it is of the very same cases. */
const fromReport = (gate: OwnGate, value: GateValue, { run, pinned }: Compared, now: Side): PairedValue | undefined => {
  const result = Either.getOrUndefined(comparableResult(run, now.run, keyOf(gate)));
  const before = result?.metrics[gate.metric];
  const isWhole = result?.errors === 0 && result.cases === value.selected && gate.tag === undefined;
  if (!isWhole || before === undefined || value.value === null) return undefined;
  const caveats = ["that run's case records are gone, so its reported value was taken"];
  return { runId: run.runId, pinned, cases: value.cases, before, after: value.value, differences: [], caveats };
};

const pairedValue = (
  gate: OwnGate,
  value: GateValue,
  reference: Compared,
  now: Side,
  totals: ReadonlyArray<PairedTotal>,
): Either.Either<PairedValue, string> => {
  const { run, pinned, pairing } = reference;
  const key = keyOf(gate);
  const result = resultOf(run, key);
  if (result === undefined) return Either.left(`run ${run.runId} did not measure ${nameOf(key)}`);
  const shared = Either.getOrUndefined(pairing)?.results.find((one) => sameKey(one, key));
  if (shared === undefined) {
    const why = Either.getOrElse(Either.flip(pairing), () => `run ${run.runId} has no case records any more`);
    return Either.fromNullable(fromReport(gate, value, reference, now), () => why);
  }
  const total = totals.find((one) => one.gate === gate.id && one.runId === run.runId);
  if (shared.paired === 0) return Either.left(`every case of ${gate.dataset} has changed since run ${run.runId}`);
  if (total === undefined) return Either.left(`run ${run.runId} has no ${gate.metric} for these cases`);
  const erred = result.errors > 0 ? [`${result.errors} cases erred in that run`] : [];
  return Either.right({ ...total, pinned, caveats: [...erred, ...caveatsOf(shared)] });
};

interface History {
  /** The finished runs of the same output folder, newest first. */
  readonly earlier: ReadonlyArray<NamedRun["run"]>;
  /** The run that the user chose as the reference. */
  readonly pinned?: NamedRun | undefined;
}

export const decideOwnGates = (
  gates: ReadonlyArray<OwnGate>,
  now: Side,
  { earlier, pinned }: History,
): Effect.Effect<ReadonlyArray<GateResult>, AnalysisError> => {
  const place = { out: now.out, id: now.run.runId };
  const runsOf = (gate: OwnGate): ReadonlyArray<NamedRun> =>
    pinned ? [pinned] : referenceRuns(gate, earlier, now.run).map((run) => ({ out: now.out, run }));
  return decideWith(gates, place, async (db) => {
    const wanted = gates.filter(needsReference).flatMap((gate) => runsOf(gate).map((named) => ({ gate, named })));
    const compared = new Map<string, Compared>();
    for (const group of Object.values(Arrays.groupBy(wanted, ({ named }) => `run ${named.run.runId}`))) {
      const [{ named }] = group;
      const readings = group.map(({ gate }) => readingOf(gate));
      // Damage to an earlier run's files must not cost this run its report.
      const pairing = await addReference(db, named, now, readings).then(Either.right, (cause: unknown) =>
        Either.left(`the records of run ${named.run.runId} cannot be read: ${messageOf(cause)}`),
      );
      compared.set(named.run.runId, { ...named, pinned: pinned !== undefined, pairing });
    }
    if (compared.size > 0) await saveReferenceValues(db, place);
    const totals = await pairedTotals(db);
    return (gate, value) => {
      const references = runsOf(gate).flatMap(({ run }) => compared.get(run.runId) ?? []);
      const [reasons, values] = Arrays.partitionMap(references, (one) => pairedValue(gate, value, one, now, totals));
      return Arrays.isNonEmptyArray(values)
        ? Either.right(values)
        : Either.left({ why: reasons[0] ?? "no earlier run has passed", pinned: pinned !== undefined });
    };
  });
};

/**
 * Decides a stored run's gates again from its own folder. Of its `claimed` rows it believes only which run was the
 * reference, and that run's value where no case records of it were left.
 */
export const decideOwnGatesAgain = (
  gates: ReadonlyArray<OwnGate>,
  run: RunPlace,
  claimed: ReadonlyArray<GateResult>,
  pinned: boolean,
): Effect.Effect<ReadonlyArray<GateResult>, AnalysisError> =>
  decideWith(gates, run, async (db) => {
    await loadReferenceValues(db, run);
    const totals = await pairedTotals(db);
    return (gate, { cases, value }) => {
      const stored = totals.filter((one) => one.gate === gate.id).map((one) => ({ ...one, pinned, caveats: [] }));
      const { reference } = claimed.find(({ id }) => id === gate.id) ?? {};
      if (reference === undefined || value === null) return Either.left({ why: "the run had no reference", pinned });
      const { runId, value: before } = reference;
      const reported = { runId, pinned, cases, before, after: value, differences: [], caveats: [] };
      const named = stored.find((one) => one.runId === runId) ?? reported;
      return Either.right([named, ...stored.filter((one) => one !== named)]);
    };
  });
