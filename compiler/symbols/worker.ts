/** The thread that analysers.ts starts. It answers each file in the order in which they came. */
import { on } from "node:events";
import { parentPort } from "node:worker_threads";
import { analyse } from "./analysis.js";

if (parentPort)
  for await (const [{ path, bytes }] of on(parentPort, "message")) parentPort.postMessage(await analyse(path, bytes));
