/** Where a run comes from: the commit of the repository in which it was started, and the labels that it was given. */
import { Effect, Either } from "effect";
import { entriesOf, git, gitBytes } from "../../compiler/repository/git.js";
import type { GitError } from "../../schemas/compiler/code.js";
import type { RunOrigin } from "../../schemas/evaluation/provenance.js";
import { InputError } from "../../schemas/input-error.js";

const LABEL = /^([\p{L}\p{N}][\p{L}\p{N}_./-]{0,63})=(.*)$/su;
const LONGEST_VALUE = 1000;
const MOST_LABELS = 50;

export const parseLabels = (pairs: ReadonlyArray<string>): Either.Either<RunOrigin["labels"], InputError> => {
  const refuse = (reason: string): Either.Either<never, InputError> => Either.left(new InputError({ reason }));
  if (pairs.length > MOST_LABELS) return refuse(`a run takes at most ${MOST_LABELS} labels`);
  const labels = new Map<string, string>();
  for (const pair of pairs) {
    const [, key, value = ""] = LABEL.exec(pair) ?? [];
    if (key === undefined)
      return refuse(`--label takes KEY=VALUE, with a key of up to 64 letters, digits and _ . / -, not "${pair}"`);
    if (value.length > LONGEST_VALUE) return refuse(`--label ${key} has more than ${LONGEST_VALUE} characters`);
    if (labels.has(key)) return refuse(`--label ${key} is given more than once`);
    labels.set(key, value);
  }
  return Either.right(Object.fromEntries([...labels].sort(([a], [b]) => (a < b ? -1 : 1))));
};

/** Whether a tracked file differs from the commit. `git status` would run the repository's filters, so each is emptied. */
const isDirty = (folder: string): Effect.Effect<boolean, GitError> =>
  Effect.gen(function* () {
    const settings = entriesOf(yield* git(folder, ["config", "--list", "--name-only", "-z"]));
    const filters = settings.filter((name) => name.startsWith("filter."));
    const emptied = filters.flatMap((name, at) => [
      [`GIT_CONFIG_KEY_${at}`, name],
      [`GIT_CONFIG_VALUE_${at}`, ""],
    ]);
    const variables =
      filters.length > 0 ? { GIT_CONFIG_COUNT: `${filters.length}`, ...Object.fromEntries(emptied) } : {};
    const status = ["status", "--porcelain", "--untracked-files=no", "--ignore-submodules=dirty"];
    return (yield* gitBytes(folder, status, "", variables)).length > 0;
  });

/** A run needs no repository. Outside one, and before its first commit, there is no revision. */
export const revisionOf = (folder: string): Effect.Effect<Omit<RunOrigin, "labels">> =>
  Effect.all({
    revision: Effect.map(git(folder, ["rev-parse", "--verify", "HEAD"]), (line) => line.trim()),
    dirty: isDirty(folder),
  }).pipe(Effect.orElseSucceed(() => ({ revision: null, dirty: false })));
