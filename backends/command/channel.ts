/**
 * One process of an outside backend, asked one thing at a time. Its first fault ends it, together with every process
 * that it started. Its replies are read in bounded memory, and an error says what is wrong with a line that is no
 * reply.
 */
import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { Duration, Effect, Either, Predicate } from "effect";
import type { BackendCommand } from "../../schemas/evaluation/protocol.js";
import { decodeText } from "../../text/lines.js";
import { BackendError } from "../backend.js";
import { withoutArguments } from "./command-line.js";

interface ProcessTree {
  readonly child: ChildProcessWithoutNullStreams;
  readonly kill: () => void;
}

const WINDOWS = process.platform === "win32";
const MARK = "RECALLGATE_BACKEND_PROCESS";
const SWEEPS = 10;

/** It may have ended by itself. */
const kill = (pid: number): void => void Either.try(() => process.kill(pid, "SIGKILL"));

const aboutProcess = (pid: number | string, file: string): string =>
  Either.getOrElse(
    Either.try(() => readFileSync(`/proc/${pid}/${file}`, "latin1")),
    () => "",
  );

/** In ticks since the boot. It is the twentieth field after the program's name. */
const startOf = (pid: number | string): number =>
  Number(aboutProcess(pid, "stat").split(") ").at(-1)?.split(" ")[19] ?? Number.NaN);

/** A daemon leaves its process group and its parent, but keeps its environment. Only Linux shows that. */
const killMarked = (mark: string, since: number): void => {
  if (Number.isNaN(since)) return;
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    const marked = readdirSync("/proc").filter(
      (pid) => /^\d+$/.test(pid) && startOf(pid) >= since && aboutProcess(pid, "environ").includes(`${MARK}=${mark}`),
    );
    if (marked.length === 0) return;
    for (const pid of marked) kill(Number(pid));
  }
};

/** Ends the group if this process dies without the chance to, which closes the pipe that the shell is reading. */
const watchdog = (group: number): ChildProcess =>
  spawn("/bin/sh", ["-c", `read line; kill -s KILL -- -${group}`], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  }).on("error", () => {});

/** Starts a command line so that it can be ended together with everything that it started. */
const startTree = (command: string, cwd: string): ProcessTree => {
  const mark = randomUUID();
  const env = { ...process.env, [MARK]: mark };
  const child = spawn(command, { shell: true, cwd, env, detached: !WINDOWS, windowsHide: true });
  const { pid } = child;
  if (pid === undefined) return { child, kill: () => {} };
  if (WINDOWS) {
    const args = ["/pid", String(pid), "/t", "/f"];
    return { child, kill: () => void (child.exitCode === null && spawnSync("taskkill", args, { windowsHide: true })) };
  }
  const since = startOf(pid);
  const guard = watchdog(pid);
  return {
    child,
    kill: () => {
      kill(-pid);
      killMarked(mark, since);
      guard.kill("SIGKILL");
    },
  };
};

/** Of stdout, and again of stderr, for one request. */
const MOST_BYTES = 16 * 2 ** 20;

type Reply = { readonly result: unknown } | { readonly error: string };

const NEWLINE = 0x0a;
const LINE_RULE = "stdout is for replies alone, one JSON object a line, so log to stderr";

const floodOf = (stream: string): string => `printed more than ${MOST_BYTES / 2 ** 20} MiB on ${stream}`;

const noiseOf = (bytes: Buffer): string => `printed what is no reply (${LINE_RULE}): ${bytes.subarray(0, 4096)}`;

const replyIn = (line: Buffer, id: number): Either.Either<Reply, string> =>
  Either.gen(function* () {
    const text = yield* Either.mapLeft(decodeText(line, {}), () => "printed bytes that are not UTF-8");
    const value = yield* Either.try({
      try: (): unknown => JSON.parse(text),
      catch: () =>
        /^\{.*[:,[] ?(NaN|-?Infinity)[,}\]]/s.test(text) ? "printed NaN or Infinity, which JSON lacks" : noiseOf(line),
    });
    if (!Predicate.hasProperty(value, "id")) return yield* Either.left(noiseOf(line));
    if (value.id !== id) return yield* Either.left(`replied with an id other than the request's, ${id}`);
    if (Predicate.hasProperty(value, "error") && value.error !== null)
      return { error: typeof value.error === "string" ? value.error : JSON.stringify(value.error) };
    if (Predicate.hasProperty(value, "result")) return { result: value.result };
    return yield* Either.left('replied with neither "result" nor "error"');
  });

const isBlank = (bytes: Buffer): boolean => bytes.every((byte) => byte <= 0x20);

/** Takes stdout's blocks, and gives nothing until they hold the reply to request `id` or a fault. */
export const replyReader = (id: number): ((block: Buffer) => Either.Either<Reply, string> | undefined) => {
  const pieces: Array<Buffer> = [];
  let size = 0;
  return (block) => {
    size += block.length;
    if (size > MOST_BYTES) return Either.left(floodOf("stdout"));
    const from = pieces.length > 0 ? 0 : block.findIndex((byte) => byte > 0x20);
    if (from < 0) return undefined;
    const end = block.indexOf(NEWLINE, from);
    pieces.push(block.subarray(from, end < 0 ? undefined : end));
    if (end < 0) return undefined;
    const rest = block.subarray(end + 1);
    return Either.flatMap(replyIn(Buffer.concat(pieces), id), (reply) =>
      isBlank(rest) ? Either.right(reply) : Either.left(noiseOf(rest)),
    );
  };
};

const KEPT_STDERR = 4096;
const LONGEST_QUOTE = 400;
/** After an exit, what is still in the pipes gets this long. They stay open if a child of the process has them. */
const DRAIN_MS = 250;
const CLOSE_GRACE = "5 seconds";

/** No reader can take ASCII for another encoding, or a character of it for a line break. */
const asciiLine = (value: unknown): string =>
  `${JSON.stringify(value).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)}\n`;

const SECRET_NAME = /KEY|TOKEN|SECRET|PASSW|CREDENTIAL/i;
const SHORTEST_SECRET = 8;

/** An error's message is stored, and may cite an address with a password, or a key from the environment. */
const withoutSecrets = (text: string): string =>
  Object.entries(process.env)
    .flatMap(([name, value = ""]) => (SECRET_NAME.test(name) && value.length >= SHORTEST_SECRET ? [value] : []))
    .reduce((shown, secret) => shown.replaceAll(secret, "…"), text)
    .replace(/:\/\/[^\s/@]{1,500}@/g, "://…@");

export interface TimeLimit {
  readonly seconds: number;
  /** The key of the configuration that sets it. */
  readonly setting?: keyof BackendCommand;
}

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
      withoutSecrets(withoutArguments(text, this.#spec.command))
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

  ask(op: string, request: object, { seconds, setting }: TimeLimit): Effect.Effect<Reply, BackendError> {
    const remedy = setting ? `if it needs longer, raise its ${setting} in the configuration; ` : "";
    const late = `did not answer ${op} within ${seconds} s (${remedy}a reply ends with a line break, and must be flushed)`;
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
