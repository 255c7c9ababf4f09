/**
 * Owns the process that runs the models, so that their memory and their crashes are not the daemon's. It starts on
 * use and ends when idle. After a failure it rests for a while, and calls fail at once.
 */
import { type ChildProcess, fork } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Effect, type Scope } from "effect";
import { ModelError } from "../../schemas/archive/models.js";
import { messageOf } from "../../schemas/message.js";
import { packagePath } from "../../schemas/package.js";
import { connect, type Peer } from "../index/thread-calls.js";
import { GRAPH_FILE, MODELS, modelFolder, runtimeFolder } from "./catalogue.js";
import type { Vector } from "./vectors.js";

export interface ModelCalls {
  readonly embedQuery: (text: string) => Promise<Vector>;
  readonly embedPassages: (texts: ReadonlyArray<string>) => Promise<ReadonlyArray<Vector>>;
  /** Scores the texts in order, and begins none after the time `until`. */
  readonly rerank: (query: string, texts: ReadonlyArray<string>, until: number) => Promise<ReadonlyArray<number>>;
  readonly rssBytes: () => Promise<number>;
}

interface Running {
  readonly child: ChildProcess;
  readonly peer: Peer<ModelCalls>;
}

const IDLE_MS = 5 * 60_000;
/** No call takes nearly this long, unless the process hangs. */
const LONGEST_CALL_MS = 120_000;
/** The rest doubles with each failure in a row. */
const REST_MS = { first: 5000, most: 5 * 60_000 };

const REMEDY = "recallgate models enable installs them again";

export class ModelProcess {
  private running: Running | undefined;
  private failure: { readonly problem: string; readonly at: number; readonly restMs: number } | undefined;
  private readonly idle = setTimeout(() => this.end("it was idle"), IDLE_MS).unref();

  private constructor(
    readonly folder: string,
    private readonly outputCache: string | undefined,
  ) {}

  static open(folder: string, outputCache?: string): Effect.Effect<ModelProcess, never, Scope.Scope> {
    return Effect.acquireRelease(
      Effect.sync(() => new ModelProcess(folder, outputCache)),
      (opened) =>
        Effect.sync(() => {
          clearTimeout(opened.idle);
          opened.end("the models were switched off");
        }),
    );
  }

  get pid(): number | undefined {
    return this.running?.child.pid;
  }

  /** Why a call would fail now, if that is known. */
  get problem(): string | undefined {
    const { running, failure, folder } = this;
    if (running) return undefined;
    const needed = [runtimeFolder(folder), ...MODELS.map((model) => join(modelFolder(folder, model), GRAPH_FILE))];
    if (!needed.every(existsSync)) return `the models are missing from ${folder}; ${REMEDY}`;
    return failure && Date.now() < failure.at + failure.restMs ? failure.problem : undefined;
  }

  call<Name extends keyof ModelCalls>(
    name: Name,
    ...parameters: Parameters<ModelCalls[Name]>
  ): Effect.Effect<Awaited<ReturnType<ModelCalls[Name]>>, ModelError> {
    return Effect.tryPromise({
      try: async (): Promise<Awaited<ReturnType<ModelCalls[Name]>>> => {
        if (this.problem) throw new Error(this.problem);
        this.running ??= this.start();
        const { running } = this;
        const watchdog = setTimeout(() => this.fail(running, "the model process hangs"), LONGEST_CALL_MS).unref();
        if (name !== "rssBytes") this.idle.refresh();
        const result = await running.peer
          .call(name, ...parameters)
          .catch((error) => {
            this.fail(running, `the models in ${this.folder} do not run (${messageOf(error)}); ${REMEDY}`);
            throw new Error(this.problem ?? messageOf(error));
          })
          .finally(() => clearTimeout(watchdog));
        if (name !== "rssBytes") this.failure = undefined;
        return result;
      },
      catch: (error) => new ModelError({ message: messageOf(error) }),
    });
  }

  private start(): Running {
    const child = fork(packagePath("dist", "model-process.js"), [this.folder, this.outputCache ?? ""], {
      execArgv: [],
      serialization: "advanced",
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    const peer = connect<object, ModelCalls>(
      {
        on: (event, listener) => child.on(event, listener),
        postMessage: (message: object) => child.send(message),
      },
      {},
      [],
    );
    const running = { child, peer };
    child.on("error", (error) => this.fail(running, `the model process failed (${error.message})`));
    child.on("exit", (code, signal) =>
      this.fail(running, `the model process died (${signal ?? `exit code ${code}`}), and will be started again`),
    );
    return running;
  }

  private fail(failed: Running, problem: string): void {
    if (failed !== this.running) return;
    const restMs = this.failure ? Math.min(2 * this.failure.restMs, REST_MS.most) : REST_MS.first;
    this.failure = { problem, at: Date.now(), restMs };
    this.end(problem);
  }

  private end(reason: string): void {
    const { running } = this;
    this.running = undefined;
    running?.peer.abort(new Error(reason));
    running?.child.kill("SIGKILL");
  }
}
