/** The entry point of the model process. Its arguments are the models' folder and, for evaluations, an output cache. */
import { availableParallelism } from "node:os";
import { connect } from "../index/thread-calls.js";
import { type Inference, loadInference } from "./inference.js";
import type { ModelCalls } from "./process.js";
import type { Vector } from "./vectors.js";

const [folder = "", outputCache] = process.argv.slice(2);

/** These models are too small to gain from more. */
const MOST_THREADS = 4;
const threads = Number(process.env.RECALLGATE_MODEL_THREADS) || Math.min(MOST_THREADS, availableParallelism());

const loading: Promise<Inference> = loadInference(folder, threads).then(async (inference) =>
  outputCache ? (await import("./output-cache.js")).withOutputCache(outputCache, inference) : inference,
);
// Each call reports the failure.
loading.catch(() => undefined);

/** The work of searches, which goes before that of the background. */
const urgent = new Set<Promise<unknown>>();
const urgently = <A>(work: (inference: Inference) => Promise<A>): Promise<A> => {
  const result = loading.then(work).finally(() => urgent.delete(result));
  urgent.add(result);
  return result;
};

const calls: ModelCalls = {
  embedQuery: (text) => urgently(({ embed }) => embed(text)),
  rerank: (query, texts, until) =>
    urgently(async ({ rerank }) => {
      const scores: Array<number> = [];
      for (const text of texts) if (Date.now() < until) scores.push(await rerank(query, text));
      return scores;
    }),
  embedPassages: async (texts) => {
    const { embed } = await loading;
    const vectors: Array<Vector> = [];
    for (const text of texts) {
      await Promise.allSettled(urgent);
      vectors.push(await embed(text));
    }
    return vectors;
  },
  rssBytes: async () => process.memoryUsage.rss(),
};

process.on("disconnect", () => process.exit());
connect(
  {
    on: (event, listener) => process.on(event, listener),
    postMessage: (message) => process.connected && process.send?.(message),
  },
  calls,
  [],
);
