/** Writes a computation graph as an ONNX file. */
import protobuf from "protobufjs";

/** The fields of onnx.proto that are used here, under its numbers. */
const MODEL = protobuf
  .parse(`
    syntax = "proto2";
    message Model { optional int64 irVersion = 1; optional Graph graph = 7; repeated OperatorSet operatorSets = 8; }
    message OperatorSet { optional string domain = 1; optional int64 version = 2; }
    message Graph {
      repeated Node nodes = 1; optional string name = 2; repeated Tensor constants = 5;
      repeated Value inputs = 11; repeated Value outputs = 12;
    }
    message Node {
      repeated string inputs = 1; repeated string outputs = 2; optional string operator = 4;
      repeated Attribute attributes = 5; optional string domain = 7;
    }
    message Attribute { optional string name = 1; optional float f = 2; optional int64 i = 3; optional int32 type = 20; }
    message Tensor { repeated int64 shape = 1; optional int32 type = 2; optional string name = 8; optional bytes data = 9; }
    message Value { optional string name = 1; optional Type type = 2; }
    message Type { optional TensorType tensor = 1; }
    message TensorType { optional int32 element = 1; }
  `)
  .root.lookupType("Model");

export const ELEMENT = { float: 1, int8: 3, int32: 6, int64: 7 } as const;
const ATTRIBUTE = { float: 1, integer: 2 } as const;

const OPERATOR_SETS = [
  { domain: "", version: 18 },
  { domain: "com.microsoft", version: 1 },
];

/** Values are known by name. An empty name leaves an optional input out. */
export class OnnxGraph {
  private readonly nodes: Array<object> = [];
  private readonly constants: Array<object> = [];
  private readonly inputs: Array<object> = [];

  /** Whole numbers of any shape. */
  input(name: string): string {
    this.inputs.push({ name, type: { tensor: { element: ELEMENT.int32 } } });
    return name;
  }

  constant(values: Float32Array | Int8Array | BigInt64Array, shape: ReadonlyArray<number> = [values.length]): string {
    const name = `constant${this.constants.length}`;
    const type =
      values instanceof Float32Array ? ELEMENT.float : values instanceof Int8Array ? ELEMENT.int8 : ELEMENT.int64;
    this.constants.push({
      name,
      type,
      shape,
      data: new Uint8Array(values.buffer, values.byteOffset, values.byteLength),
    });
    return name;
  }

  /** Gives the operator's first output. One of ONNX Runtime's own is named as `com.microsoft:Gelu` is. */
  apply(name: string, inputs: ReadonlyArray<string>, settings: Readonly<Record<string, number>> = {}): string {
    const [operator, domain] = name.split(":").reverse();
    const output = `value${this.nodes.length}`;
    const attributes = Object.entries(settings).map(([key, value]) =>
      Number.isInteger(value)
        ? { name: key, type: ATTRIBUTE.integer, i: value }
        : { name: key, type: ATTRIBUTE.float, f: value },
    );
    this.nodes.push({ operator, domain, inputs, outputs: [output], attributes });
    return output;
  }

  /** The file of a model whose one output is this value of floats. */
  encode(output: string): Uint8Array {
    const { nodes, constants, inputs } = this;
    const outputs = [{ name: output, type: { tensor: { element: ELEMENT.float } } }];
    const graph = { name: "model", nodes, constants, inputs, outputs };
    return MODEL.encode({ irVersion: 8, operatorSets: OPERATOR_SETS, graph }).finish();
  }
}
