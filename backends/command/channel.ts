/** One process of an outside backend, asked one thing at a time. Its first fault ends it, with all that it started. */
import { Duration, Effect, Either } from "effect";
import type { BackendCommand } from "../../schemas/evaluation/outside.js";
import { BackendError } from "../backend.js";
import { withoutArguments } from "./command-line.js";
import { type ProcessTree, startTree } from "./process-tree.js";
import { floodOf, isBlank, MOST_BYTES, noiseOf, type Reply, replyReader } from "./replies.js";

const KEPT_STDERR = 4096;
const LONGEST_QUOTE = 400;
/** After an exit, what is still in the pipes gets this long. They stay open if a child of the process has them. */
const DRAIN_MS = 250;
const CLOSE_GRACE = "5 seconds";

/** No reader can take ASCII for another encoding, or a character of it for a line break. */
const asciiLine = (value: unknown): string =>
  `${JSON.stringify(value).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)}\n`;

export class Channel {
  readonly #spec: BackendCommand;
  readonly #tree: ProcessTree;
  readonly #exited: Promise<unknown>;
  #lastId = 0;
  #stderr: Buffer = Buffer.alloc(0);
  #stderrBytes = 0;
  #idleBytes = 0;
  #ended: BackendError | undefined;
  #waiting:
    | { read: ReturnType<typeof replyReader>; resume: (outcome: Effect.Effect<Reply, BackendError>) => void }
    | undefined;

  constructor(spec: BackendCommand) {
    this.#spec = spec;
    this.#tree = startTree(spec.command, spec.cwd);
    const { child } = this.#tree;
    this.#exited = new Promise((resolve) => child.once("exit", resolve).once("error", resolve));
    const crashed = (): void => {
      const how = child.signalCode === null ? `exited with code ${child.exitCode}` : `was ended by ${child.signalCode}`;
      this.end(how, "crash");
    };
    child.on("error", ({ message }) => this.end(`cannot be started in ${spec.cwd} (${message})`, "crash"));
    child.on("exit", () => setTimeout(() => setImmediate(crashed), DRAIN_MS).unref()).on("close", crashed);
    // The exit says why a write failed.
    child.stdin.on("error", () => {});
    child.stdout.on("data", (block: Buffer) => this.#onStdout(block));
    child.stderr.on("data", (block: Buffer) => this.#onStderr(block));
  }

  get isOpen(): boolean {
    const { exitCode, signalCode } = this.#tree.child;
    return this.#ended === undefined && exitCode === null && signalCode === null;
  }

  #onStdout(block: Buffer): void {
    const waiting = this.#waiting;
    const outcome = waiting?.read(block);
    if (waiting === undefined) {
      this.#idleBytes += block.length;
      if (!isBlank(block) || this.#idleBytes > MOST_BYTES) this.end(noiseOf(block));
    } else if (outcome && Either.isLeft(outcome)) this.end(outcome.left);
    else if (outcome) {
      this.#waiting = undefined;
      waiting.resume(Effect.succeed(outcome.right));
    }
  }

  #onStderr(block: Buffer): void {
    this.#stderr = Buffer.concat([this.#stderr, block]).subarray(-KEPT_STDERR);
    this.#stderrBytes += block.length;
    if (this.#stderrBytes > MOST_BYTES) this.end(floodOf("stderr"));
  }

  /** One short line that is safe to show, whatever the backend put into `reason`. */
  error(reason: string, kind?: BackendError["kind"]): BackendError {
    const line = (text: string): string =>
      withoutArguments(text, this.#spec.command)
        .replace(/[\p{C}\s]+/gu, " ")
        .trim();
    const tail = kind === undefined ? "" : line(this.#stderr.toString()).slice(-LONGEST_QUOTE);
    const whole = line(reason).slice(0, LONGEST_QUOTE) + (tail && `; its stderr ends: ${tail}`);
    return new BackendError({ backend: this.#spec.name, reason: whole.toWellFormed(), kind });
  }

  end(reason: string, kind?: BackendError["kind"]): void {
    if (this.#ended) return;
    this.#ended = this.error(reason, kind);
    const { child, kill } = this.#tree;
    kill();
    for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();
    this.#waiting?.resume(Effect.fail(this.#ended));
    this.#waiting = undefined;
  }

  ask(op: string, request: object, seconds: number): Effect.Effect<Reply, BackendError> {
    const late = `did not answer ${op} within ${seconds} s (a reply ends with a line break, and must be flushed)`;
    const reply = Effect.async<Reply, BackendError>((resume) => {
      if (this.#ended) return resume(Effect.fail(this.#ended));
      const id = ++this.#lastId;
      this.#waiting = { read: replyReader(id), resume };
      this.#stderrBytes = this.#idleBytes = 0;
      this.#tree.child.stdin.write(asciiLine({ id, op, ...request }));
    });
    return reply.pipe(
      // Its answer would be taken for that of the next request.
      Effect.onInterrupt(() => Effect.sync(() => this.end(late, "timeout"))),
      Effect.timeoutFail({ duration: Duration.seconds(seconds), onTimeout: () => this.error(late, "timeout") }),
    );
  }

  /** Ends its input, and the process if that does not. Tells whether it left by itself. */
  close(): Effect.Effect<boolean> {
    const left = Effect.suspend(() => {
      this.#tree.child.stdin.end();
      return Effect.interruptible(Effect.promise(() => this.#exited));
    });
    return left.pipe(
      Effect.timeoutTo({ duration: CLOSE_GRACE, onSuccess: () => true, onTimeout: () => false }),
      Effect.ensuring(Effect.sync(() => this.end("was closed"))),
    );
  }
}
