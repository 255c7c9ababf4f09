/** `recallgate/backend`: serves a typed object as an outside backend. It loads nothing but Node's own modules. */
import { Console } from "node:console";
import { createInterface } from "node:readline";
import type { Answers, Operation, PROTOCOL_VERSION, Requests } from "../schemas/evaluation/protocol.js";
import { messageOf } from "../schemas/message.js";

export type {
  Answers as BackendAnswers,
  Requests as BackendRequests,
  StoredDocument,
} from "../schemas/evaluation/protocol.js";

const PROTOCOL: typeof PROTOCOL_VERSION = 2;

type Methods = { readonly [Op in Operation]?: (request: Requests[Op]) => Answers[Op] | Promise<Answers[Op]> };

/** Its methods are its capabilities. One that throws fails its own case and no other. */
export interface MemoryBackend extends Methods {
  /** Whether the documents outlive the process, in the store that `folder` names. Otherwise they are put again. */
  readonly persistent?: boolean;
  readonly version?: string;
  readonly close?: () => unknown;
}

const METHODS: ReadonlyArray<Operation> = ["put", "search", "settle", "latest", "recall", "hint", "compile"];

/** The other end is recallgate, which writes these from the same types. */
type Line = { readonly [Op in keyof Requests]: { readonly id: number; readonly op: Op } & Requests[Op] };

const invoke = <Op extends Operation>(backend: Methods | undefined, op: Op, request: Requests[Op]): unknown => {
  const method: Methods[Op] | undefined = backend?.[op];
  if (method === undefined) throw new Error(`unknown operation ${op}`);
  return method.call(backend, request);
};

/** Answers requests until stdin ends. From here on `console` writes to stderr, since stdout carries the answers. */
export const serveBackend = async (
  open: (store: { readonly folder: string }) => MemoryBackend | Promise<MemoryBackend>,
): Promise<void> => {
  globalThis.console = new Console(process.stderr);
  let backend: MemoryBackend | undefined;
  const answer = async (request: Line[keyof Line]): Promise<unknown> => {
    if (request.op !== "capabilities") return invoke(backend, request.op, request);
    const opened = await open({ folder: request.folder });
    backend = opened;
    const { persistent, version } = opened;
    // A recallgate that lists no versions knows only the one with which it greets.
    const protocol = request.protocols?.includes(PROTOCOL) ? PROTOCOL : request.protocol;
    return { protocol, operations: METHODS.filter((op) => opened[op] !== undefined), persistent, version };
  };
  for await (const line of createInterface({ input: process.stdin })) {
    const request: Line[keyof Line] = JSON.parse(line);
    const reply = await answer(request).then(
      (result) => ({ result: result ?? null }),
      (thrown: unknown) => ({ error: messageOf(thrown) }),
    );
    process.stdout.write(`${JSON.stringify({ id: request.id, ...reply })}\n`);
  }
  await backend?.close?.();
};
