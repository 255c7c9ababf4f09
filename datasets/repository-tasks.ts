/** Repository tasks: one JSON object each, with the clones that they are about. */
import { stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { Effect, Option, Predicate, Stream } from "effect";
import { locate, requireCommit } from "../compiler/repository/git.js";
import { RepositoryTask } from "../schemas/evaluation/suite.js";
import { InputError } from "../schemas/input-error.js";
import { decodeRecord, fieldFault, parseRecord, readJsonRecords } from "./json-records.js";

/** A file that cannot be read is left to the reader of the other formats, which says why. */
export const holdsRepositoryTasks = (path: string): Effect.Effect<boolean> =>
  Effect.gen(function* () {
    if (!(yield* Effect.tryPromise(() => stat(path))).isFile()) return false;
    const first = yield* parseRecord(yield* Effect.flatten(Stream.runHead(readJsonRecords(path))));
    return ["problem_statement", "base_commit"].some((key) => Predicate.hasProperty(first, key));
  }).pipe(Effect.option, Effect.map(Option.getOrElse(() => false)));

export const repositoryTasks = (path: string): Stream.Stream<RepositoryTask, InputError> =>
  Stream.suspend(() => {
    const ids = new Set<string>();
    return Stream.mapEffect(readJsonRecords(path), (record) =>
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
