/** Runs repository tasks on one backend. Each is read from git's objects at its base commit, so no clone is touched. */

import { join } from "node:path";
import { Effect, Schema, type Scope, Stream } from "effect";
import { workPath } from "../../analysis/layout.js";
import { COMPILER, isBuiltIn } from "../../backends/registry.js";
import { type CompileAt, openCompilerBackend, wholeFileBm25 } from "../../backends/repository.js";
import { tokenizer } from "../../compiler/packet/page.js";
import { locate } from "../../compiler/repository/git.js";
import {
  analysisVersion,
  fileAt,
  makeReader,
  type RepositoryReader,
  type RepositorySnapshot,
} from "../../compiler/snapshot.js";
import { cloneOf, repositoryTasks } from "../../datasets/repository-tasks.js";
import type { CompilerError } from "../../schemas/compiler/code.js";
import { DEFAULT_BUDGET } from "../../schemas/compiler/packet.js";
import { RecordedResult } from "../../schemas/evaluation/artifact.js";
import { RepositorySuite } from "../../schemas/evaluation/plan.js";
import type { RepositoryTask } from "../../schemas/evaluation/suite.js";
import { MaskedMessage } from "../../text/masking.js";
import { type Check, recordChecks } from "../harness/cases.js";
import { checkWithout } from "../harness/outside.js";
import { defineStage, type StageContext, type StageFailure } from "../harness/stage.js";
import { digestOf } from "../retrieval/documents.js";
import { countLines, packetFacts, type RepositoryContents, type ScoredPacket, symbolId, unseenLines } from "./facts.js";
import { FILE_RULES, OTHER_BUDGETS, PACKET_RULES } from "./gates.js";
import { outsideTasks } from "./outside.js";

/** The innermost symbol around each gold line. A line outside every symbol gives none. */
export const goldSymbols = (
  snapshot: RepositorySnapshot,
  { gold_lines = {} }: RepositoryTask,
): Effect.Effect<ReadonlyArray<string>, CompilerError> =>
  Effect.map(snapshot.parsed(Object.keys(gold_lines).flatMap((path) => fileAt(snapshot, path) ?? [])), (files) => {
    const found = files.flatMap(({ path, analysis: { symbols } }) => {
      const end = symbols.reduce((last, { lines }) => Math.max(last, lines[1]), 0);
      return (gold_lines[path] ?? [])
        .flatMap(([first, last]) => Array.from({ length: Math.min(last, end) - first + 1 }, (_, at) => first + at))
        .flatMap((line) => symbols.findLast(({ lines }) => lines[0] <= line && line <= lines[1]) ?? [])
        .map(({ qualifiedName }) => symbolId({ path, qualifiedName }));
    });
    return [...new Set(found)];
  });

/** What it would cost to read every source file. `known` holds each content's tokens. */
const sourceTokens = (
  { files, read }: RepositorySnapshot,
  known: Map<string, number>,
): Effect.Effect<number, CompilerError> =>
  Effect.gen(function* () {
    const sources = files.filter(({ role }) => role === "source");
    const fresh = sources.filter(({ hash }) => !known.has(hash));
    const [texts, count] = [yield* read(fresh), yield* tokenizer];
    for (const { path, hash } of fresh) known.set(hash, count(texts.get(path)?.join("") ?? ""));
    return sources.reduce((sum, { hash }) => sum + (known.get(hash) ?? 0), 0);
  });

export const taskDigest = ({ repo, base_commit, problem_statement, gold_files, gold_lines }: RepositoryTask): string =>
  digestOf([repo, base_commit, problem_statement, gold_files, gold_lines]);

const TaskRequest = Schema.Struct({ suite: RepositorySuite, backend: Schema.String });

/** `wrap` stands between the tasks and the compiler, as a planted fault does. */
export const evaluateTasks = (
  { suite, backend }: typeof TaskRequest.Type,
  context: StageContext,
  wrap: (compile: CompileAt) => CompileAt = (compile) => compile,
): Effect.Effect<ReadonlyArray<RecordedResult>, StageFailure, Scope.Scope> =>
  Effect.gen(function* () {
    const cache = workPath(context.run, "cache");
    const compile = wrap(yield* openCompilerBackend(cache));
    const outside = isBuiltIn(backend) ? undefined : yield* outsideTasks(backend, context);
    const packs = backend === COMPILER || outside !== undefined;
    const tokens = new Map<string, number>();
    let current: { repo: string; reader: RepositoryReader } | undefined;
    let done = 0;

    const checkOf = (task: RepositoryTask): Effect.Effect<Check, StageFailure> =>
      Effect.gen(function* () {
        context.progress(done++, suite.cases);
        const { instance_id: id, repo, base_commit, problem_statement: text, gold_files: files } = task;
        const clone = cloneOf(suite.repos, task);
        if (current?.repo !== repo)
          current = { repo, reader: makeReader(yield* locate(clone), join(cache, "compiler"), analysisVersion()) };
        const snapshot = yield* current.reader.snapshot(base_commit);
        const digest = taskDigest(task);
        const mask = (message: string): string => new MaskedMessage(message).withoutQuery(text).toString();
        const about = { suite: suite.name, id, tags: [repo], text, digest, mask };
        if (!packs)
          return {
            ...about,
            expected: { files },
            observe: Effect.sync(() => ({ files: wholeFileBm25(snapshot, text) })),
          };

        const symbols = yield* goldSymbols(snapshot, task);
        const { gold_lines: changed = {} } = task;
        const tokensRead = yield* sourceTokens(snapshot, tokens);
        const compiling = outside ? yield* outside(clone, base_commit, text) : compile(clone, base_commit, text);
        const originOf = ({ fragments }: ScoredPacket): Effect.Effect<RepositoryContents, CompilerError> => {
          const shown = [...new Set(fragments.map(({ path }) => path))].flatMap((path) => fileAt(snapshot, path) ?? []);
          return Effect.map(snapshot.read(shown), (lines) => ({ ...snapshot, lines }));
        };
        const others = outside || countLines(changed) === 0 ? [] : OTHER_BUDGETS;
        const observe = Effect.gen(function* () {
          const packet = yield* compiling;
          const origin = yield* originOf(packet);
          const facts = { ...(yield* packetFacts(packet, origin)), unseenLines: unseenLines(changed, packet, origin) };
          const unseen: Record<string, number> = {};
          for (const { budget, fact } of others) {
            const other = yield* compile(clone, base_commit, text, budget);
            unseen[fact] = unseenLines(changed, other, yield* originOf(other));
          }
          return { ...facts, ...unseen };
        });
        const check = {
          ...about,
          expected: {
            files,
            ...(symbols.length > 0 && { symbols }),
            ...(countLines(changed) > 0 && { unseenLines: countLines(changed) }),
            ...Object.fromEntries(others.map(({ fact }) => [fact, countLines(changed)])),
            tokens: DEFAULT_BUDGET,
            tokensRead,
            provenance: true,
          },
          observe,
        };
        // The protocol does not say where a packet's text came from.
        return outside ? checkWithout("unseenLines", checkWithout("provenance", check)) : check;
      });

    // One repository after another, so that only one is in memory.
    const tasks = [...(yield* Stream.runCollect(repositoryTasks(suite.path)))].sort((a, b) =>
      a.repo.localeCompare(b.repo),
    );
    const checks = Stream.mapEffect(Stream.rechunk(Stream.fromIterable(tasks), 1), checkOf);
    return yield* recordChecks(
      checks,
      { suites: { [suite.name]: packs ? PACKET_RULES : FILE_RULES }, backend },
      context,
    );
  });

export const evaluateRepositories = defineStage({
  name: "evaluate-repositories",
  input: TaskRequest,
  result: Schema.Array(RecordedResult),
  subject: ({ suite, backend }) => ({ suite: suite.name, backend }),
  run: (request, context) => evaluateTasks(request, context),
});
