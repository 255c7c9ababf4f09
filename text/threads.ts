/** Starts the package's worker threads. */
import { setFlagsFromString } from "node:v8";
import { Worker, type WorkerOptions } from "node:worker_threads";
import { packagePath } from "../schemas/package.js";

/** Runs a file of `dist/` on a thread that is safe to terminate, and without the flags that this process was given. */
export const startWorker = (file: string, options: WorkerOptions = {}): Worker => {
  // Node 20 aborts the process if a compiler thread asks for this task on behalf of a worker that is being ended.
  setFlagsFromString("--no-incremental-marking-task");
  return new Worker(packagePath("dist", file), { execArgv: [], ...options });
};
