/** Runs the release pipeline on a frozen candidate and keeps its evidence. Whatever would void that is refused first. */
import { join } from "node:path";
import { Effect } from "effect";
import { setSuitesOf } from "../pipelines/plan/case-sets.js";
import { choose } from "../pipelines/plan/choices.js";
import type { Request } from "../pipelines/plan/plan.js";
import type { Outcome } from "../pipelines/run.js";
import { ReleaseReport } from "../schemas/evaluation/evidence.js";
import { InputError } from "../schemas/input-error.js";
import { heldOutFor, ledgerFolder, readLedger } from "../stages/held-out/ledger.js";
import { writeJson } from "../text/files.js";
import { checkoutRoot, frozenCandidate, isWithin, realPlace } from "./candidate.js";
import { collect, FINAL_REPORT, prepareFolder } from "./evidence-folder.js";
import { validate } from "./validate.js";

export interface Attested extends Outcome {
  readonly release: ReleaseReport;
  /** The path of the final report. */
  readonly output: string;
}

const requireHeldOut = (request: Request, revision: string): Effect.Effect<void, Error> =>
  Effect.gen(function* () {
    const entries = yield* readLedger;
    const suites = setSuitesOf((yield* choose(request)).gates);
    const bare = suites.filter((suite) => heldOutFor(entries, suite, revision) === undefined);
    if (bare.length === 0) return;
    const cause = `a release needs an unexposed held-out set, and the ledger ${ledgerFolder()} has none of ${bare.join(", ")}`;
    return yield* Effect.fail(new Error(`${cause}; make them with: recallgate held-out new`));
  });

export const runCandidate = <Asked extends Request>(
  request: Asked,
  { folder, allowPartial }: { readonly folder: string; readonly allowPartial: boolean },
  run: (request: Asked) => Effect.Effect<Outcome, Error>,
): Effect.Effect<Attested, Error> =>
  Effect.gen(function* () {
    if (request.pipeline !== "release") return yield* new InputError({ reason: "--evidence-dir is for run release" });
    if (request.keepText)
      return yield* new InputError({
        reason: "--keep-text would lay the held-out cases open; leave it out of a run with --evidence-dir",
      });
    const root = yield* checkoutRoot;
    if (isWithin(ledgerFolder(), root))
      return yield* new InputError({
        path: ledgerFolder(),
        reason: "the ledger lies inside the checkout; set RECALLGATE_LEDGER to a folder outside it",
      });
    const candidate = yield* frozenCandidate(root, request.out);
    yield* prepareFolder(folder, root, request.out);
    if (!allowPartial) yield* requireHeldOut(request, candidate.revision);

    const outcome = yield* run({ ...request, revision: candidate.revision });
    const { runId } = outcome.report;
    const spoilt = (how: string): Error =>
      new Error(`the checkout changed during run ${runId}, so no evidence was written: ${how}`);
    const after = yield* Effect.mapError(frozenCandidate(root, request.out), ({ message }) => spoilt(message));
    if (after.revision !== candidate.revision) return yield* Effect.fail(spoilt(`it is now at ${after.revision}`));
    yield* prepareFolder(folder, root, request.out);
    const isConfigured = !request.only?.length && isWithin(request.config ?? root, root);
    yield* collect(folder, { out: realPlace(request.out), id: runId }, candidate, isConfigured);
    const { report: release } = yield* validate(folder);
    const output = join(folder, FINAL_REPORT);
    yield* writeJson(output, ReleaseReport, release);
    return { ...outcome, release, output };
  });
