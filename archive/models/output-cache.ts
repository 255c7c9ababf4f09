/**
 * Keeps the models' outputs in a file, by a hash of the model and its input, so that repeated evaluations embed a data
 * set once. Nothing in it is ever forgotten, so only evaluations ask for it.
 */
import Database from "better-sqlite3";
import { digestOf } from "../store/keys.js";
import { EMBEDDER, modelId, type PinnedModel, RERANKER } from "./catalogue.js";
import type { Inference } from "./inference.js";

/** Several evaluations may share the file. */
const BUSY_MS = 60_000;

export const withOutputCache = (path: string, { embed, rerank }: Inference): Inference => {
  const database = new Database(path, { timeout: BUSY_MS });
  database.exec(`
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS outputs (digest BLOB PRIMARY KEY, output BLOB NOT NULL)`);
  const select = database.prepare<[Buffer], { output: Buffer }>("SELECT output FROM outputs WHERE digest = ?");
  const insert = database.prepare("INSERT OR IGNORE INTO outputs VALUES (?, ?)");

  const remembered = async (
    model: PinnedModel,
    input: ReadonlyArray<string>,
    compute: () => Promise<Int8Array | Float32Array>,
  ): Promise<ArrayBufferLike> => {
    const digest = digestOf(JSON.stringify([modelId(model), ...input]));
    const known = select.get(digest);
    if (known) return new Uint8Array(known.output).buffer;
    const { buffer } = await compute();
    insert.run(digest, Buffer.from(buffer));
    return buffer;
  };

  return {
    embed: async (text) => new Int8Array(await remembered(EMBEDDER, [text], () => embed(text))),
    rerank: async (query, text) =>
      new Float32Array(
        await remembered(RERANKER, [query, text], async () => Float32Array.of(await rerank(query, text))),
      )[0] ?? 0,
  };
};
