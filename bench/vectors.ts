/**
 * Vector search in a large store. Embedding that much would take hours, so the vectors are random; they are stored,
 * scanned and read as real ones are. The model takes no part.
 * Usage: npm run bench:vectors -- [WINDOWS]
 */
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Effect, Layer } from "effect";
import { scratchFolder } from "../analysis/duckdb.js";
import { archiveOver } from "../api/archive.js";
import { handle } from "../archive/handlers.js";
import { DIGEST_BYTES, VectorStore } from "../archive/models/vector-store.js";
import { DIMENSIONS, type Vector } from "../archive/models/vectors.js";
import * as Parts from "../archive/parts.js";
import { Meaning, NEAREST_WINDOWS } from "../archive/search/meaning.js";
import { inScope } from "../archive/search/search.js";
import { digestOf } from "../archive/store/keys.js";
import { print } from "../cli/output.js";
import { table } from "../cli/table.js";
import { percentile, xorshift } from "../scoring/statistics.js";
import { timed } from "../stages/perf/sampling.js";

const BATCH = 1000;
const WINDOWS = BATCH * Math.ceil(Number(process.argv[2] ?? 1_000_000) / BATCH);
if (!(WINDOWS > 0)) throw new Error("give a number of windows: npm run bench:vectors -- [WINDOWS]");
/** About as many as a window of a chat has. A coding history has a fifth of that. */
const VECTORS_A_WINDOW = 2;
const QUERIES = 100;

const random = xorshift(1);
/** Stretches of this that start at different places are unrelated vectors, and cost nothing to make. */
const noise = new Int8Array(VECTORS_A_WINDOW * WINDOWS + DIMENSIONS).map(() => 50 * (random() - random()));
let drawn = 0;
const randomVector = (): Vector => noise.subarray(drawn, DIMENSIONS + drawn++);

const measure = Effect.gen(function* () {
  const [parts, store] = yield* Effect.all([Effect.context<Parts.Parts>(), VectorStore]);
  const archive = archiveOver((name, request, bytes) => Effect.provide(handle(name, request, bytes), parts));
  const written = yield* store.load;
  /** The query of each round is the first vector of a batch, so the right answer is known. */
  const planted: Array<{ readonly vector: Vector; readonly address: number }> = [];
  for (let first = 0; first < WINDOWS; first += BATCH) {
    const numbers = Array.from({ length: BATCH }, (_, at) => first + at);
    yield* archive.put(
      numbers.map((at) => ({
        id: `d${at}`,
        project: "p",
        session: `s${first}`,
        kind: "message",
        createdAt: at,
        text: `note ${at}`,
      })),
    );
    const documents = numbers.map((at) => ({
      sequence: at + 1,
      digest: digestOf(`${at}`).subarray(0, DIGEST_BYTES),
      passages: Array.from({ length: VECTORS_A_WINDOW }, () => ({ start: 0, end: 4, vector: randomVector() })),
    }));
    yield* store.append(written, documents, first + BATCH);
    planted.push({ vector: documents[0]?.passages[0]?.vector ?? randomVector(), address: first });
  }
  yield* archive.settle();
  const [loadMs, { codes }] = yield* timed(store.load);

  const times: Array<number> = [];
  for (let round = 0; round < QUERIES; round++) {
    const { vector, address } = planted[(7 * round) % planted.length] ?? { vector: randomVector(), address: -1 };
    const query = { vector, distanceTo: codes.distancesTo(vector), backlog: 0, rerank: () => Effect.succeed([]) };
    const [ms, nearest] = yield* timed(
      inScope({}, (scoped) =>
        Effect.map(new Meaning(query, store).nearest(scoped, NEAREST_WINDOWS), (all) => ({ all })),
      ),
    );
    if (nearest.all[0] !== address) return yield* Effect.dieMessage("the nearest window was not found");
    times.push(ms);
  }
  const spread = [50, 95].map((percent) => percentile(times, percent)?.toFixed(1)).join(", ");
  yield* print(
    table(
      [],
      [
        ["store", `${WINDOWS} windows, ${VECTORS_A_WINDOW * WINDOWS} vectors`],
        ["reading the codes at a start, s", (loadMs / 1000).toFixed(1)],
        ["vector search, p50 and p95 ms", spread],
      ],
    ),
  );
});

await Effect.runPromise(
  Effect.gen(function* () {
    const folder = yield* scratchFolder(join(tmpdir(), "recallgate-vectors-"));
    yield* Effect.provide(measure, yield* Layer.build(Parts.layer(folder)));
  }).pipe(Effect.scoped),
);
