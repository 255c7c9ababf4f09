/**
 * Runs the release pipeline on a release candidate, and keeps its evidence. A candidate is the current repository,
 * provided that its working tree is exactly one commit. Whatever would void the evidence is refused before any stage
 * runs.
 */
import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { join } from "node:path";
import { Effect } from "effect";
import { entriesOf, git, gitBytes } from "../compiler/repository/git.js";
import { setSuitesOf } from "../pipelines/plan/case-sets.js";
import { choose } from "../pipelines/plan/choices.js";
import type { Request } from "../pipelines/plan/plan.js";
import type { RunError, RunOutcome } from "../pipelines/run.js";
import type { GitError } from "../schemas/compiler/code.js";
import { type Candidate, ReleaseReport } from "../schemas/evaluation/evidence.js";
import { InputError } from "../schemas/input-error.js";
import { packagePath } from "../schemas/package.js";
import { heldOutFor, ledgerFolder, readLedger, setsOf } from "../stages/harness/ledger.js";
import { writeJson } from "../text/files.js";
import { collect, EvidenceError, FINAL_REPORT, isWithin, prepareFolder, realPlace } from "./evidence.js";
import { validate } from "./validate.js";

const LOCKFILE =
  /(^|\/)([^/]+\.lock|package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|bun\.lockb|go\.sum|gradle\.lockfile|packages\.lock\.json|Package\.resolved)$/;

/** What recallgate's bundle is built from. */
const BUNDLED = /^(?!test\/|bench\/).+\/.+\.ts$/;

const SHOWN = 3;

const refusal = (reason: string): InputError => new InputError({ reason });

const checkoutRoot: Effect.Effect<string, InputError> = Effect.suspend(() =>
  Effect.mapBoth(git(process.cwd(), ["rev-parse", "--show-toplevel"]), {
    onSuccess: (line) => line.replace(/\r?\n$/, ""),
    onFailure: ({ message }) =>
      refusal(`release evidence is about a commit, so start in the repository under test (${message})`),
  }),
);

/** A file that git was told to assume unchanged, or to skip, may differ without a word from `git status`. */
const hiddenFrom = (root: string): Effect.Effect<ReadonlyArray<string>, GitError> =>
  Effect.gen(function* () {
    const flagged = entriesOf(yield* git(root, ["ls-files", "-v", "-z"])).filter((entry) => /^[a-zS]/.test(entry));
    const paths = flagged
      .map((entry) => entry.slice(2))
      .filter((path) => statSync(join(root, path), { throwIfNoEntry: false })?.isFile());
    return yield* Effect.filter(paths, (path) =>
      Effect.zipWith(
        git(root, ["hash-object", "--", path]),
        git(root, ["rev-parse", `HEAD:${path}`]),
        (now, then) => now !== then,
      ),
    );
  });

/** Runs that lie in the checkout, under `out`, are no change to it. */
const changesIn = (root: string, out: string): Effect.Effect<ReadonlyArray<string>, GitError> =>
  Effect.gen(function* () {
    const flags = ["--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none"];
    const entries = entriesOf(yield* git(root, ["status", ...flags]));
    const isOutput = (entry: string): boolean =>
      entry.startsWith("??") && !isWithin(root, out) && isWithin(join(root, entry.slice(3)), out);
    return [
      ...entries.filter((entry) => !isOutput(entry)).map((entry) => entry.slice(3)),
      ...(yield* hiddenFrom(root)),
    ];
  });

/** Where recallgate tests its own checkout, what runs is the bundle, which git ignores. */
const requireFreshBundle = (root: string, tracked: ReadonlyArray<string>): Effect.Effect<void, InputError> => {
  if (realPlace(packagePath()) !== realPlace(root)) return Effect.void;
  const builtAt = statSync(packagePath("dist", "cli.js")).mtimeMs;
  const newer = tracked.find((path) => BUNDLED.test(path) && statSync(join(root, path)).mtimeMs > builtAt);
  return newer === undefined ? Effect.void : refusal(`dist/ is older than ${newer}; run npm run build`);
};

const frozenCandidate = (root: string, out: string): Effect.Effect<Candidate, InputError | GitError> =>
  Effect.gen(function* () {
    const revision = yield* Effect.mapBoth(git(root, ["rev-parse", "--verify", "HEAD"]), {
      onSuccess: (line) => line.trim(),
      onFailure: () => refusal(`${root} has no commit yet; commit the release candidate`),
    });
    const changes = yield* changesIn(root, out);
    if (changes.length > 0) {
      const more = changes.length > SHOWN ? ` and ${changes.length - SHOWN} more` : "";
      return yield* refusal(
        `the working tree is dirty (${changes.slice(0, SHOWN).join(", ")}${more}); commit, stash or ignore every change`,
      );
    }
    const tracked = entriesOf(yield* git(root, ["ls-files", "-z"]));
    yield* requireFreshBundle(root, tracked);
    // The committed bytes, which no checkout's line endings change.
    const lockfiles = yield* Effect.forEach(
      tracked.filter((path) => LOCKFILE.test(path)),
      (path) =>
        Effect.map(
          gitBytes(root, ["cat-file", "blob", `${revision}:${path}`]),
          (bytes) => [path, createHash("sha256").update(bytes).digest("hex")] as const,
        ),
    );
    return { revision, clean: true, lockfiles: Object.fromEntries(lockfiles) };
  });

interface Attested extends RunOutcome {
  readonly release: ReleaseReport;
  /** The path of the final report. */
  readonly output: string;
}

const requireHeldOut = (request: Request, revision: string): Effect.Effect<void, InputError | EvidenceError> =>
  Effect.gen(function* () {
    const entries = yield* readLedger;
    const suites = setSuitesOf((yield* choose(request)).gates);
    const bare = suites.filter((suite) => heldOutFor(setsOf(entries, suite), revision) === undefined);
    if (bare.length === 0) return;
    const cause = `a release needs an unexposed held-out set, and the ledger ${ledgerFolder()} has none of ${bare.join(", ")}`;
    return yield* new EvidenceError({
      message: `${cause}; make them with: recallgate held-out new --suite NAME --from FILE`,
    });
  });

/** Not only `--only` narrows a run: `--backend` and `--dataset` drop the own gates on what they leave out. */
const decidesWhatIsConfigured = (request: Request): Effect.Effect<boolean, InputError> =>
  Effect.zipWith(
    choose(request),
    choose({ ...request, backends: [], datasets: [] }),
    (chosen, configured) => !request.only?.length && chosen.ownGates.length === configured.ownGates.length,
  );

export type CandidateError = RunError | GitError | EvidenceError;

export const runCandidate = <Asked extends Request>(
  request: Asked,
  { folder, allowPartial }: { readonly folder: string; readonly allowPartial: boolean },
  run: (request: Asked) => Effect.Effect<RunOutcome, RunError>,
): Effect.Effect<Attested, CandidateError> =>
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
    const spoilt = (how: string): EvidenceError =>
      new EvidenceError({ message: `the checkout changed during run ${runId}, so no evidence was written: ${how}` });
    const after = yield* Effect.mapError(frozenCandidate(root, request.out), ({ message }) => spoilt(message));
    if (after.revision !== candidate.revision) return yield* spoilt(`it is now at ${after.revision}`);
    yield* prepareFolder(folder, root, request.out);
    const isConfigured = isWithin(request.config ?? root, root) && (yield* decidesWhatIsConfigured(request));
    yield* collect(folder, outcome, candidate, isConfigured);
    const { report: release } = yield* validate(folder);
    const output = join(folder, FINAL_REPORT);
    yield* writeJson(output, ReleaseReport, release);
    return { ...outcome, release, output };
  });
