/** Repository tasks: one JSON object each, with the clones that they are about. */
import { join, resolve } from "node:path";
import { Effect, Stream } from "effect";
import { locate, requireCommit } from "../compiler/repository/git.js";
import { RepositoryTask } from "../schemas/evaluation/suite.js";
import { InputError } from "../schemas/input-error.js";
import { decodeRecord, fieldFault, peekRecord, readJsonRecords } from "./json-records.js";
import { kindOf, unwrapped } from "./packed.js";

/** A file that cannot be read is left to the reader of the other formats, which says why. */
export const holdsRepositoryTasks = (given: string): Effect.Effect<boolean> =>
  Effect.gen(function* () {
    const path = yield* unwrapped(given);
    const first = (yield* kindOf(path)) === "file" ? yield* peekRecord(path) : undefined;
    return first !== undefined && ("problem_statement" in first || "base_commit" in first);
  }).pipe(Effect.orElseSucceed(() => false));

export const repositoryTasks = (path: string): Stream.Stream<RepositoryTask, InputError> =>
  Stream.suspend(() => {
    const ids = new Set<string>();
    return Stream.mapEffect(Stream.flatMap(unwrapped(path), readJsonRecords), (record) =>
      Effect.flatMap(decodeRecord(RepositoryTask, record), (task) => {
        if (ids.has(task.instance_id))
          return fieldFault(record, ["instance_id"], `"${task.instance_id}" is used twice`);
        ids.add(task.instance_id);
        return Effect.succeed(task);
      }),
    );
  });

export const cloneOf = (repos: string, { repo }: RepositoryTask): string => join(resolve(repos), repo);

/** A missing clone or commit is a mistake of the set-up, which must not count against a backend. */
export const withTheirClones = (path: string, repos: string): Stream.Stream<RepositoryTask, InputError> =>
  Stream.tap(repositoryTasks(path), (task) =>
    Effect.flatMap(locate(cloneOf(repos, task)), (repository) => requireCommit(repository, task.base_commit)).pipe(
      Effect.mapError(
        ({ message }) =>
          new InputError({ path, reason: `${task.instance_id} needs a clone of ${task.repo}, but ${message}` }),
      ),
    ),
  );
