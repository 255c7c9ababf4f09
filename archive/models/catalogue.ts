/** The models and the runtime that this version uses, and where they lie in the models' folder. */
import { join } from "node:path";
import type { BertHead } from "./bert.js";

export interface PinnedModel {
  /** Its name on the Hugging Face hub. */
  readonly repository: string;
  readonly revision: string;
  readonly head: BertHead;
  /** The SHA-256 of each file. */
  readonly files: Readonly<Record<"config.json" | "tokenizer.json" | "model.safetensors", string>>;
}

export const EMBEDDER: PinnedModel = {
  repository: "sentence-transformers/all-MiniLM-L6-v2",
  revision: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
  head: "mean",
  files: {
    "config.json": "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
    "tokenizer.json": "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
    "model.safetensors": "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
  },
};

export const RERANKER: PinnedModel = {
  repository: "cross-encoder/ms-marco-MiniLM-L6-v2",
  revision: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
  head: "classifier",
  files: {
    "config.json": "380e02c93f431831be65d99a4e7e5f67c133985bf2e77d9d4eba46847190bacc",
    "tokenizer.json": "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66",
    "model.safetensors": "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
  },
};

export const MODELS: ReadonlyArray<PinnedModel> = [EMBEDDER, RERANKER];

/** The last release with a build for Intel Macs. Unlike 1.30, its Linux build sends no telemetry. */
export const RUNTIME = { name: "onnxruntime-node", version: "1.23.2" } as const;

/** Raise it with any change to the graphs of `bert.ts`, so that they are built again. */
const GRAPH_FORMAT = 1;

/** Tells a model from every other whose outputs may differ. */
export const modelId = ({ repository, revision }: PinnedModel): string =>
  `${repository.replace("/", "--")}-${revision.slice(0, 12)}-${GRAPH_FORMAT}`;

export const modelFolder = (folder: string, model: PinnedModel): string => join(folder, modelId(model));

export const runtimeFolder = (folder: string): string =>
  join(folder, `${RUNTIME.name}-${RUNTIME.version}-${process.platform}-${process.arch}`);

export const GRAPH_FILE = "model.onnx";
export const TOKENIZER_FILE = "tokenizer.json";
