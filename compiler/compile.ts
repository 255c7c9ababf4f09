/** One compile: snapshot, ranking, memories, packet. */
import { Clock, Effect } from "effect";
import type { CompilerError } from "../schemas/compiler/errors.js";
import { type CompileRequest, DEFAULT_BUDGET, type Packet } from "../schemas/compiler/packet.js";
import { checked } from "./memory/evidence.js";
import { injects } from "./memory/screening.js";
import { selectMemories } from "./memory/select.js";
import type { MemoryStore } from "./memory/store.js";
import type { Cursors } from "./packet/cursor.js";
import { pack } from "./packet/pack.js";
import { rank } from "./ranking/rank.js";
import type { Reader } from "./snapshot.js";
import { placeOf } from "./symbols/fingerprint.js";

const LISTED_SYMBOLS = 20;

const rounded = (score: number): number => Math.round(score * 1e4) / 1e4;

export const compile = (
  reader: Reader,
  store: MemoryStore<Error>,
  cursors: Cursors,
  { task, budget = DEFAULT_BUDGET, cursor, commit, history, include = [], explain }: CompileRequest,
): Effect.Effect<Packet, CompilerError> =>
  Effect.gen(function* () {
    const { root } = reader.repository;
    const warnings = new Set<string>();
    /** The code is worth having even when the archive cannot be reached. */
    const fromStore = <A>(
      wanted: boolean,
      read: Effect.Effect<ReadonlyArray<A>, Error>,
    ): Effect.Effect<ReadonlyArray<A>> =>
      Effect.orElseSucceed(
        Effect.tapError(wanted && cursor === undefined ? read : Effect.succeed([]), ({ message }) =>
          Effect.sync(() => warnings.add(`Memories and history are missing: ${message.replace(/\s+/g, " ")}`)),
        ),
        () => [],
      );
    const [snapshot, stored, windows] = yield* Effect.all(
      [
        reader.snapshot(commit),
        fromStore(true, store.list(root)),
        fromStore(history === true, store.windows(root, task)),
      ],
      { concurrency: 3 },
    );
    const ranking = rank(snapshot, yield* reader.history(snapshot.commit), task);
    const position = yield* cursors.resume(cursor, snapshot, ranking);
    const now = yield* Clock.currentTimeMillis;
    const { admitted, withheld } = selectMemories(stored, ranking, include, now);
    const memories = yield* Effect.forEach(admitted, (memory) => checked(reader, snapshot, memory, now));
    const safe = windows.filter(({ text }) => include.includes("injection") || !injects(text));
    if (safe.length < windows.length) warnings.add(`History left out: ${windows.length - safe.length} injection`);

    const contents = { snapshot, ranking, position, memories, withheld, windows: safe, warnings: [...warnings] };
    return {
      files: ranking.files.map(({ file, score, parts }) => ({
        path: file.path,
        score: rounded(score),
        ...(explain && { explain: parts }),
      })),
      symbols: ranking.units
        .flatMap(({ file, symbol, score }) =>
          symbol ? [{ ...placeOf({ path: file.path, ...symbol }), score: rounded(score) }] : [],
        )
        .slice(0, LISTED_SYMBOLS),
      ...(yield* pack(contents, budget, cursors)),
      repository: { root, commit: snapshot.commit ?? null, dirty: snapshot.dirty, files: snapshot.files.length },
      warnings: contents.warnings,
    };
  });
