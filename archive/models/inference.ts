/** Runs the two models on ONNX Runtime, which is loaded from the models' folder. Only the model process imports this. */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { Tokenizer } from "@huggingface/tokenizers";
import type * as Ort from "onnxruntime-common";
import {
  EMBEDDER,
  GRAPH_FILE,
  modelFolder,
  type PinnedModel,
  RERANKER,
  RUNTIME,
  runtimeFolder,
  TOKENIZER_FILE,
} from "./catalogue.js";
import { toVector, type Vector } from "./vectors.js";

interface Bert {
  /** The first `most` tokens of a text. */
  readonly tokens: (text: string, most: number) => ReadonlyArray<number>;
  readonly run: (first: ReadonlyArray<number>, second?: ReadonlyArray<number>) => Promise<Float32Array>;
}

/** No token is longer, so the rest of a long text need not be read. */
const CHARACTERS_A_TOKEN = 20;

const loadBert = async (folder: string, model: PinnedModel, threads: number): Promise<Bert> => {
  const { InferenceSession, Tensor }: typeof Ort = createRequire(import.meta.url)(
    join(runtimeFolder(folder), "node_modules", RUNTIME.name),
  );
  const files = modelFolder(folder, model);
  const tokenizer = new Tokenizer(JSON.parse(readFileSync(join(files, TOKENIZER_FILE), "utf8")), {});
  const session = await InferenceSession.create(join(files, GRAPH_FILE), {
    intraOpNumThreads: threads,
    // Idle threads would otherwise keep their cores busy.
    extra: { session: { force_spinning_stop: "1" } },
  });
  const [opening = 0, separator = 0] = ["[CLS]", "[SEP]"].map((token) => tokenizer.token_to_id(token));
  const row = (values: ReadonlyArray<number>): Ort.Tensor => new Tensor(Int32Array.from(values), [1, values.length]);
  return {
    tokens: (text, most) =>
      tokenizer.encode(text.slice(0, most * CHARACTERS_A_TOKEN), { add_special_tokens: false }).ids.slice(0, most),
    run: async (first, second) => {
      const tokens = [opening, ...first, separator, ...(second ? [...second, separator] : [])];
      const outputs = await session.run({
        tokens: row(tokens),
        segments: row(tokens.map((_, at) => Number(at >= first.length + 2))),
        positions: row(tokens.map((_, at) => at)),
      });
      const output = Object.values(outputs)[0]?.data;
      if (output instanceof Float32Array) return output;
      throw new Error(`${model.repository} gave no numbers`);
    },
  };
};

/** The length that the embedder was published for, less the two tokens that enclose a text. */
const EMBEDDED_TOKENS = 254;
/** The reranker's time grows with these. */
const RERANKED_TOKENS = { query: 48, text: 128 };

export interface Inference {
  readonly embed: (text: string) => Promise<Vector>;
  /** The log-odds that a text answers a query. */
  readonly rerank: (query: string, text: string) => Promise<number>;
}

export const loadInference = async (folder: string, threads: number): Promise<Inference> => {
  const embedder = await loadBert(folder, EMBEDDER, threads);
  const { tokens, run } = await loadBert(folder, RERANKER, threads);
  return {
    embed: async (text) => toVector(await embedder.run(embedder.tokens(text, EMBEDDED_TOKENS))),
    rerank: async (query, text) =>
      (await run(tokens(query, RERANKED_TOKENS.query), tokens(text, RERANKED_TOKENS.text)))[0] ?? 0,
  };
};
