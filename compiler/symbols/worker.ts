/** The thread that analysers.ts starts. It answers each batch of files in the order in which they came. */
import { on } from "node:events";
import { parentPort } from "node:worker_threads";
import { analyseBatch } from "./analysis.js";

if (parentPort)
  for await (const [batch] of on(parentPort, "message")) parentPort.postMessage(await analyseBatch(batch));
