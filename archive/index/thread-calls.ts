/** Calls in both directions between the store's thread and the index worker. Both ends are built from one source. */
import type { Batch } from "./batch.js";
import type { MergeInput } from "./merge.js";
import type { Segment } from "./segment.js";
import type { Built, Sealed } from "./segment-builder.js";

export interface WorkerCalls {
  /** Calls of `add` and `seal` may overlap, and take effect in their order. */
  readonly add: (batch: Batch) => Promise<ReadonlyArray<Sealed>>;
  readonly seal: () => Promise<Built>;
  readonly merge: (inputs: ReadonlyArray<MergeInput>) => Promise<Segment>;
  readonly digest: (input: MergeInput) => Promise<number>;
}

type Calls<T> = { readonly [Name in keyof T]: (...parameters: never) => Promise<unknown> };

type Message<Local> =
  | { readonly call: number; readonly name: keyof Local; readonly parameters: never }
  | { readonly reply: number; readonly value: never }
  | { readonly reply: number; readonly error: unknown };

interface Port<Local> {
  on(event: "message", listener: (message: Message<Local>) => void): unknown;
  postMessage(message: unknown, transfer?: ReadonlyArray<ArrayBuffer>): void;
}

export interface Peer<Remote extends Calls<Remote>> {
  readonly call: <Name extends keyof Remote>(
    name: Name,
    ...parameters: Parameters<Remote[Name]>
  ) => Promise<Awaited<ReturnType<Remote[Name]>>>;
  /** Rejects every call that waits, and every later one. */
  readonly abort: (error: unknown) => void;
}

/** A larger buffer is never a part of Node's pool, nor one that a native module made. */
const LARGEST_COPIED = 64 * 1024;

const largeBuffersIn = (value: unknown): Array<ArrayBuffer> => {
  if (!ArrayBuffer.isView(value))
    return typeof value === "object" && value !== null ? Object.values(value).flatMap(largeBuffersIn) : [];
  return value.byteLength > LARGEST_COPIED && value.buffer instanceof ArrayBuffer ? [value.buffer] : [];
};

/** The buffers of the `handedOver` calls and replies are moved, not copied, so the sender must be done with them. */
export const connect = <Local extends Calls<Local>, Remote extends Calls<Remote>>(
  port: Port<Local>,
  local: Local,
  handedOver: ReadonlyArray<keyof Local | keyof Remote>,
): Peer<Remote> => {
  const waiting = new Map<number, { resolve: (value: never) => void; reject: (error: unknown) => void }>();
  let calls = 0;
  let aborted: { readonly error: unknown } | undefined;

  const moved = (name: keyof Local | keyof Remote, value: unknown): Array<ArrayBuffer> =>
    handedOver.includes(name) ? largeBuffersIn(value) : [];

  port.on("message", (message) => {
    if ("call" in message) {
      // The reply must not keep the parameters alive.
      const { call: reply, name } = message;
      local[name](...message.parameters).then(
        (value) => port.postMessage({ reply, value }, moved(name, value)),
        (error: unknown) => port.postMessage({ reply, error }),
      );
      return;
    }
    const caller = waiting.get(message.reply);
    waiting.delete(message.reply);
    if ("error" in message) caller?.reject(message.error);
    else caller?.resolve(message.value);
  });

  return {
    call: (name, ...parameters) =>
      new Promise((resolve, reject) => {
        if (aborted) return reject(aborted.error);
        waiting.set(++calls, { resolve, reject });
        port.postMessage({ call: calls, name, parameters }, moved(name, parameters));
      }),
    abort: (error) => {
      aborted ??= { error };
      for (const { reject } of waiting.values()) reject(error);
      waiting.clear();
    },
  };
};
