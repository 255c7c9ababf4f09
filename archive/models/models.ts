/** The optional models of one store: the setting that switches them on, their state, and what a search asks of them. */
import { Clock, Context, Effect, ExecutionStrategy, Exit, Layer, Schema, Scope, Struct } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import { ModelError, type ModelsChange, type ModelsStatus } from "../../schemas/archive/models.js";
import { jsonValue } from "../store/json-value.js";
import { type Sequence, settingKey } from "../store/keys.js";
import { Liveness } from "../store/liveness.js";
import type { Records } from "../store/records.js";
import { Rocks } from "../store/rocks.js";
import { Writer } from "../store/writer.js";
import { MODELS } from "./catalogue.js";
import { type Embedder, startEmbedder } from "./embedder.js";
import { ModelProcess } from "./process.js";
import type { VectorStore } from "./vector-store.js";
import type { Vector } from "./vectors.js";

/** A query as the models see it. */
export interface EmbeddedQuery {
  readonly vector: Vector;
  /** See `CodeTable.distancesTo`. */
  readonly distanceTo: (sequence: Sequence) => number;
  /** How many writes had not been embedded yet. */
  readonly backlog: number;
  /** The reranker's log-odds that each text answers the query. It fails unless all are scored in time. */
  readonly rerank: (texts: ReadonlyArray<string>) => Effect.Effect<ReadonlyArray<number>, ModelError>;
}

export class Models extends Context.Tag("Models")<
  Models,
  {
    readonly change: (change: ModelsChange) => Effect.Effect<void, StoreError>;
    readonly status: Effect.Effect<ModelsStatus>;
    readonly isEmbedding: () => boolean;
    /** Undefined where the models are off. All that is asked of them for this query must end within `waitMs`. */
    readonly embedQuery: (text: string, waitMs: number) => Effect.Effect<EmbeddedQuery | undefined, ModelError>;
  }
>() {}

interface Active {
  readonly process: ModelProcess;
  readonly embedder: Embedder;
  readonly scope: Scope.CloseableScope;
}

/** Null: off. */
const Setting = Schema.NullOr(Schema.Struct({ folder: Schema.String }));

/** A search waits for a few writes to be embedded, for this share of its time at most. */
const CATCH_UP = { writes: 64, share: 0.2 };
const RSS_WAIT_MS = 1000;

const embedQuery = (
  { process, embedder }: Active,
  last: Sequence,
  text: string,
  waitMs: number,
): Effect.Effect<EmbeddedQuery, ModelError> =>
  Effect.gen(function* () {
    const until = (yield* Clock.currentTimeMillis) + waitMs;
    const late = (): ModelError =>
      new ModelError({ message: embedder.problem() ?? `the models did not answer within ${waitMs} ms` });
    const inTime = <A>(work: Effect.Effect<A, ModelError>): Effect.Effect<A, ModelError> =>
      Effect.flatMap(Clock.currentTimeMillis, (now) =>
        Effect.timeoutFail(work, { duration: until - now, onTimeout: late }),
      );

    const vector = yield* inTime(process.call("embedQuery", text));
    const vectors = (yield* embedder.vectors) ?? (yield* inTime(embedder.reached(0)));
    if (last > vectors.through && last - vectors.through <= CATCH_UP.writes)
      yield* Effect.timeoutOption(embedder.reached(last), CATCH_UP.share * waitMs);
    return {
      vector,
      distanceTo: vectors.codes.distancesTo(vector),
      backlog: Math.max(0, last - vectors.through),
      rerank: (texts) =>
        inTime(process.call("rerank", text, texts, until)).pipe(
          Effect.filterOrFail((scores) => scores.length === texts.length, late),
        ),
    };
  });

const statusOf = (active: Active | undefined, states: Liveness["Type"]): Effect.Effect<ModelsStatus> =>
  Effect.gen(function* () {
    const [vectors, pid] = [active && (yield* active.embedder.vectors), active?.process.pid];
    const problem = active?.process.problem ?? active?.embedder.problem() ?? null;
    const done = vectors?.through ?? 0;
    const backlog = active?.embedder.backlog() ?? 0;
    const counts = { documents: 0, vectors: 0 };
    for (let sequence = 1; vectors && sequence <= done; sequence++) {
      const count = states.isRetired(sequence) ? 0 : vectors.codes.count(sequence);
      counts.documents += Math.sign(count);
      counts.vectors += count;
    }
    const rssBytes =
      active && pid
        ? yield* Effect.orElseSucceed(Effect.timeout(active.process.call("rssBytes"), RSS_WAIT_MS), () => null)
        : null;
    const working = backlog > 0 ? "embedding" : "ready";
    return {
      enabled: active !== undefined,
      state: active ? (problem ? "unavailable" : working) : "off",
      problem,
      folder: active?.process.folder ?? null,
      models: active ? MODELS.map((model) => Struct.pick(model, "repository", "revision")) : [],
      ...counts,
      done,
      backlog,
      pid: pid ?? null,
      rssBytes,
    };
  });

export const layer: Layer.Layer<Models, StoreError, Rocks | Records | Liveness | Writer | VectorStore> = Layer.scoped(
  Models,
  Effect.gen(function* () {
    const [rocks, states, writer, lock] = yield* Effect.all([Rocks, Liveness, Writer, Effect.makeSemaphore(1)]);
    const [owner, context] = yield* Effect.all([Effect.scope, Effect.context<Records | Liveness | VectorStore>()]);
    const setting = jsonValue(rocks, rocks.records, settingKey("models"), Setting);
    let active: Active | undefined;

    const start = (folder: string, outputCache?: string): Effect.Effect<Active> =>
      Effect.gen(function* () {
        const scope = yield* Scope.fork(owner, ExecutionStrategy.sequential);
        const process = yield* Scope.extend(ModelProcess.open(folder, outputCache), scope);
        const embedder = yield* Effect.provide(startEmbedder(process), Context.add(context, Scope.Scope, scope));
        active = { process, embedder, scope };
        return active;
      });

    const stored = yield* setting.read;
    if (stored) yield* start(process.env.RECALLGATE_MODELS || stored.folder);

    const change = (wanted: ModelsChange): Effect.Effect<void, StoreError> =>
      Effect.gen(function* () {
        const value = setting.change(wanted.enabled ? { folder: wanted.folder } : null);
        yield* writer.exclusively((commit) => commit([value]), { origin: "upkeep" });
        const ending = active;
        active = undefined;
        if (ending) yield* Scope.close(ending.scope, Exit.void);
        if (!wanted.enabled) return;
        const { process } = yield* start(wanted.folder, wanted.outputCache);
        // If the models do not run, the status will now say so.
        yield* Effect.ignore(process.call("embedQuery", ""));
      }).pipe(lock.withPermits(1));

    return {
      change,
      status: Effect.suspend(() => statusOf(active, states)),
      isEmbedding: () =>
        active !== undefined &&
        active.embedder.backlog() > 0 &&
        (active.process.problem ?? active.embedder.problem()) === undefined,
      embedQuery: (text, waitMs) =>
        Effect.suspend(() => (active ? embedQuery(active, states.last, text, waitMs) : Effect.succeed(undefined))),
    };
  }),
);
