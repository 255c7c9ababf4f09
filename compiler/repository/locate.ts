/** Finds the repository around a folder, and the commit that a revision names. */
import { realpathSync, statSync } from "node:fs";
import { Effect } from "effect";
import type { CompilerError } from "../../schemas/compiler/errors.js";
import { InputError } from "../../schemas/input-error.js";
import { git } from "./git.js";

export interface Repository {
  /** The real path of the working tree, or of the repository itself if it is bare. */
  readonly root: string;
  readonly bare: boolean;
  /** The algorithm of its object ids. */
  readonly objectFormat: string;
}

export const locate = (folder: string): Effect.Effect<Repository, CompilerError> =>
  Effect.gen(function* () {
    const refuse = (reason: string): InputError => new InputError({ path: folder, reason });
    const found = yield* Effect.try({ try: () => statSync(folder), catch: () => refuse("there is no such folder") });
    if (!found.isDirectory()) return yield* refuse("is a file; name the repository's folder");
    const answer = yield* git(folder, [
      "rev-parse",
      "--is-inside-work-tree",
      "--show-object-format",
      "--show-cdup",
    ]).pipe(
      Effect.mapError((error) =>
        error.detail.includes("not a git repository")
          ? refuse("is not in a git repository; name one, or run git init there (no commit is needed)")
          : error,
      ),
    );
    const [inside, objectFormat = "sha1", up = ""] = answer.split("\n");
    const bare = inside !== "true";
    return { root: realpathSync.native(`${realpathSync.native(folder)}/${bare ? "" : up}`), bare, objectFormat };
  });

/** Undefined if it names none, as HEAD does before the first commit. */
export const findCommit = ({ root }: Repository, revision: string): Effect.Effect<string | undefined, CompilerError> =>
  /[\n\0]/.test(revision)
    ? Effect.succeed(undefined)
    : Effect.map(
        git(root, ["cat-file", "--batch-check"], `${revision}^{commit}\n`),
        (answer) => /^([0-9a-f]+) commit \d+$/m.exec(answer)?.[1],
      );

export const requireCommit = (repository: Repository, revision: string): Effect.Effect<string, CompilerError> =>
  Effect.filterOrFail(
    findCommit(repository, revision),
    (commit) => commit !== undefined,
    () =>
      new InputError({
        path: repository.root,
        reason: `has no commit "${revision}"; check the name, or fetch more of the history`,
      }),
  );
