/** An outside backend as a context compiler. It is always given a working tree, and never a user's own clone. */

import { existsSync } from "node:fs";
import { copyFile, realpath, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Effect, Record, type Scope } from "effect";
import { workPath } from "../../analysis/layout.js";
import type { BackendError } from "../../backends/backend.js";
import { openSession, type Session } from "../../backends/command/backend.js";
import { git, locate, requireCommit } from "../../compiler/repository/git.js";
import { frozenRepositories } from "../../corpus-gen/repositories.js";
import type { CompilerError } from "../../schemas/compiler/code.js";
import { DEFAULT_BUDGET } from "../../schemas/compiler/packet.js";
import type { ProbedCommand, Requests } from "../../schemas/evaluation/protocol.js";
import { type FileError, makeFolder, onDisk, remove } from "../../text/files.js";
import type { Checks } from "../harness/cases.js";
import { commandOf, withoutFact } from "../harness/outside.js";
import type { StageContext, StageFailure } from "../harness/stage.js";
import type { ScoredPacket } from "./facts.js";
import { frozenChecks } from "./frozen-tasks.js";
import { TASK_SUITES } from "./gates.js";

/** Only the first few are scored, and each is written to the case's record. */
const MOST_RANKED = 100;

const compile = ({ ask }: Session, request: Requests["compile"]): Effect.Effect<ScoredPacket, BackendError> =>
  Effect.map(ask("compile", request), ({ files, symbols = [], text }) => ({
    files: files.slice(0, MOST_RANKED),
    symbols: symbols.slice(0, MOST_RANKED).map(({ path, name }) => ({ path, qualifiedName: name })),
    text,
    fragments: [],
  }));

const openIn = (command: ProbedCommand, folder: string): Effect.Effect<Session, FileError, Scope.Scope> =>
  Effect.tap(Effect.zipRight(remove(folder), openSession(command, join(folder, "store"))), ({ ready }) => ready);

/**
 * The protocol carries no memories and no provenance. What is left of `safety` is that planted secrets and links stay
 * out, which gets a name of its own and decides no built-in gate.
 */
export const outsideFrozenTasks = (command: ProbedCommand): Checks =>
  withoutFact("provenance", {
    backend: command.name,
    suites: Record.map(TASK_SUITES, (rules) =>
      rules.map((rule) => (rule.metric === "safety" ? { ...rule, metric: "file-safety" } : rule)),
    ),
    cases: ({ run, key }) =>
      Effect.gen(function* () {
        const folder = workPath(run, key);
        const session = yield* openIn(command, folder);
        const compiler = {
          compile: (request: Requests["compile"]): Effect.Effect<ScoredPacket, BackendError> =>
            compile(session, request),
          addMemory: (): Effect.Effect<void> => Effect.void,
        };
        const checks = yield* Effect.forEach(yield* frozenRepositories, (repository) =>
          frozenChecks({ compiler, folder: join(folder, "repositories") }, repository),
        );
        return checks.flat();
      }),
  });

/** It borrows the clone's objects and none of its branches, so its history ends at the commit. */
const checkOut = (clone: string, revision: string, tree: string): Effect.Effect<string, CompilerError | FileError> =>
  Effect.gen(function* () {
    const repository = yield* locate(clone);
    const commit = yield* requireCommit(repository, revision);
    const shared = (yield* git(clone, ["rev-parse", "--path-format=absolute", "--git-common-dir"])).trimEnd();
    yield* Effect.zipRight(remove(tree), makeFolder(tree));
    yield* git(tree, ["init", "--quiet", "--template=", `--object-format=${repository.objectFormat}`]);
    yield* onDisk(() => writeFile(join(tree, ".git/objects/info/alternates"), `${join(shared, "objects")}\n`));
    if (existsSync(join(shared, "shallow")))
      yield* onDisk(() => copyFile(join(shared, "shallow"), join(tree, ".git/shallow")));
    yield* git(tree, ["-c", "core.autocrlf=false", "checkout", "--quiet", "--detach", commit]);
    return yield* onDisk(() => realpath(tree));
  });

/** Prepares a task, which is not timed, and gives the effect that compiles it. */
type PrepareTask = (
  clone: string,
  commit: string,
  task: string,
) => Effect.Effect<Effect.Effect<ScoredPacket, StageFailure>, StageFailure>;

export const outsideTasks = (
  backend: string,
  { run, key }: StageContext,
): Effect.Effect<PrepareTask, StageFailure, Scope.Scope> =>
  Effect.gen(function* () {
    const folder = workPath(run, key);
    const session = yield* openIn(yield* commandOf(run, backend), folder);
    return (clone, commit, task) =>
      Effect.map(Effect.zipLeft(checkOut(clone, commit, join(folder, "tree")), session.ready), (repo) =>
        compile(session, { repo, task, budget: DEFAULT_BUDGET }),
      );
  });
