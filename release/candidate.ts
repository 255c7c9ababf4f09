/** The release candidate: the current repository, if it is exactly one commit. */
import { createHash } from "node:crypto";
import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { Effect } from "effect";
import { entriesOf, git, gitBytes } from "../compiler/repository/git.js";
import type { Candidate } from "../schemas/evaluation/evidence.js";
import { InputError } from "../schemas/input-error.js";
import { packagePath } from "../schemas/package.js";

const LOCKFILE =
  /(^|\/)([^/]+\.lock|package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|bun\.lockb|go\.sum|gradle\.lockfile|packages\.lock\.json|Package\.resolved)$/;

/** What recallgate's bundle is built from. */
const BUNDLED = /^(?!test\/|bench\/).+\/.+\.ts$/;

const SHOWN = 3;

/** Follows the links in as much of the path as exists. */
export const realPlace = (path: string): string => {
  const absolute = resolve(path);
  const isRoot = dirname(absolute) === absolute;
  return isRoot || existsSync(absolute)
    ? realpathSync.native(absolute)
    : join(realPlace(dirname(absolute)), basename(absolute));
};

export const isWithin = (path: string, folder: string): boolean => {
  const way = relative(realPlace(folder), realPlace(path));
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
};

const refusal = (reason: string): InputError => new InputError({ reason });

export const checkoutRoot: Effect.Effect<string, InputError> = Effect.suspend(() =>
  Effect.mapBoth(git(process.cwd(), ["rev-parse", "--show-toplevel"]), {
    onSuccess: (line) => line.replace(/\r?\n$/, ""),
    onFailure: ({ message }) =>
      refusal(`release evidence is about a commit, so start in the repository under test (${message})`),
  }),
);

/** A file that git was told to assume unchanged, or to skip, may differ without a word from `git status`. */
const hiddenFrom = (root: string): Effect.Effect<ReadonlyArray<string>, Error> =>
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
const changesIn = (root: string, out: string): Effect.Effect<ReadonlyArray<string>, Error> =>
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

export const frozenCandidate = (root: string, out: string): Effect.Effect<Candidate, Error> =>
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
