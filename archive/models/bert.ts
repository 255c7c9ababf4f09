/**
 * Turns the published weights of a BERT model into an ONNX graph with whole-number weights and ONNX Runtime's fused
 * operators. The graph takes one sequence at a time, which needs no padding and is as fast on a CPU as a batch.
 */
import { ELEMENT, OnnxGraph } from "./onnx.js";

/** What is read from a model's config.json. */
export interface BertConfig {
  readonly num_hidden_layers: number;
  readonly num_attention_heads: number;
  readonly layer_norm_eps: number;
}

/** `mean` gives the mean of the tokens' vectors at length 1, and `classifier` one score for the whole sequence. */
export type BertHead = "mean" | "classifier";

interface Weights {
  readonly shape: ReadonlyArray<number>;
  readonly values: Float32Array;
}

type TensorPlaces = Record<string, { readonly shape: Array<number>; readonly data_offsets: [number, number] }>;

/** A safetensors file is the length of a JSON table, the table, and the tensors that it places. */
const readSafetensors = (file: Buffer): ((name: string) => Weights) => {
  const data = 8 + Number(file.readBigUInt64LE(0));
  const places: TensorPlaces = JSON.parse(file.toString("utf8", 8, data));
  return (name) => {
    const place = places[name] ?? places[`bert.${name}`];
    if (place === undefined) throw new Error(`the model has no weights named ${name}`);
    const [start, end] = place.data_offsets;
    return {
      shape: place.shape,
      values: new Float32Array(new Uint8Array(file.subarray(data + start, data + end)).buffer),
    };
  };
};

/** Without the VNNI instructions, x86 sums pairs of products in 16 bits, which larger weights would overflow. */
const LARGEST_FACTOR = 64;
const LARGEST_INT8 = 127;

/** Each row of a matrix as whole numbers up to `largest`, and the scale that restores it. */
const quantiseRows = (
  { shape: [rows = 0, columns = 0], values }: Weights,
  largest: number,
): { readonly numbers: Int8Array; readonly scales: Float32Array } => {
  const [numbers, scales] = [new Int8Array(values.length), new Float32Array(rows)];
  for (let row = 0; row < rows; row++) {
    const [start, end] = [row * columns, (row + 1) * columns];
    let peak = 0;
    for (let at = start; at < end; at++) peak = Math.max(peak, Math.abs(values[at] ?? 0));
    const scale = peak / largest || 1;
    for (let at = start; at < end; at++) numbers[at] = Math.round((values[at] ?? 0) / scale);
    scales[row] = scale;
  }
  return { numbers, scales };
};

const transposed = (numbers: Int8Array, rows: number, columns: number): Int8Array => {
  const result = new Int8Array(numbers.length);
  for (let row = 0; row < rows; row++)
    for (let column = 0; column < columns; column++) result[column * rows + row] = numbers[row * columns + column] ?? 0;
  return result;
};

/** The graph's inputs are `tokens`, `segments` and `positions`, each of the shape [1, length]. */
export const bertGraph = (safetensors: Buffer, config: BertConfig, head: BertHead): Uint8Array => {
  const [weights, graph] = [readSafetensors(safetensors), new OnnxGraph()];
  const floats = (name: string): string => {
    const { values, shape } = weights(name);
    return graph.constant(values, shape);
  };

  const dense = (name: string, input: string): string => {
    const matrix = weights(`${name}.weight`);
    const [outputs = 0, inputs = 0] = matrix.shape;
    const { numbers, scales } = quantiseRows(matrix, LARGEST_FACTOR);
    const factors = graph.constant(transposed(numbers, outputs, inputs), [inputs, outputs]);
    const operands = [input, factors, graph.constant(scales), "", floats(`${name}.bias`)];
    return graph.apply("com.microsoft:DynamicQuantizeMatMul", operands);
  };

  const addAndNormalise = (name: string, one: string, other: string): string =>
    graph.apply(
      "com.microsoft:SkipLayerNormalization",
      [one, other, floats(`${name}.LayerNorm.weight`), floats(`${name}.LayerNorm.bias`)],
      { epsilon: config.layer_norm_eps },
    );

  const embeddings = (): string => {
    const [tokens, table] = [graph.input("tokens"), weights("embeddings.word_embeddings.weight")];
    const { numbers, scales } = quantiseRows(table, LARGEST_INT8);
    const rows = graph.apply("Gather", [graph.constant(numbers, table.shape), tokens]);
    const words = graph.apply("Mul", [
      graph.apply("Cast", [rows], { to: ELEMENT.float }),
      graph.apply("Gather", [graph.constant(scales, [scales.length, 1]), tokens]),
    ]);
    const segments = graph.apply("Gather", [
      floats("embeddings.token_type_embeddings.weight"),
      graph.input("segments"),
    ]);
    const places = graph.apply("Gather", [floats("embeddings.position_embeddings.weight"), graph.input("positions")]);
    return addAndNormalise("embeddings", graph.apply("Add", [words, segments]), places);
  };

  /** The new states of the `wanted` tokens, which attend to `all`. */
  const layer = (name: string, wanted: string, all: string): string => {
    const self = `${name}.attention.self`;
    const attended = graph.apply(
      "com.microsoft:MultiHeadAttention",
      [dense(`${self}.query`, wanted), dense(`${self}.key`, all), dense(`${self}.value`, all)],
      { num_heads: config.num_attention_heads },
    );
    const mixed = addAndNormalise(
      `${name}.attention.output`,
      dense(`${name}.attention.output.dense`, attended),
      wanted,
    );
    const widened = graph.apply("com.microsoft:Gelu", [dense(`${name}.intermediate.dense`, mixed)]);
    return addAndNormalise(`${name}.output`, dense(`${name}.output.dense`, widened), mixed);
  };

  let states = embeddings();
  const last = config.num_hidden_layers - 1;
  for (let at = 0; at < last; at++) states = layer(`encoder.layer.${at}`, states, states);
  if (head === "mean") {
    const tokens = layer(`encoder.layer.${last}`, states, states);
    const mean = graph.apply("ReduceMean", [tokens, graph.constant(BigInt64Array.of(1n))]);
    return graph.encode(graph.apply("LpNormalization", [mean]));
  }
  // A classifier reads only the first token, so the last layer leaves out the others.
  const first = graph.apply("Gather", [states, graph.constant(BigInt64Array.of(0n))], { axis: 1 });
  const pooled = graph.apply("Tanh", [dense("pooler.dense", layer(`encoder.layer.${last}`, first, states))]);
  return graph.encode(dense("classifier", pooled));
};
