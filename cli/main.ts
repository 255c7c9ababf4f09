#!/usr/bin/env node
/** The `recallgate` executable. */
import { RECALLGATE } from "./recallgate.js";

const [word, ...rest] = process.argv.slice(2);
// The hook runs before every prompt, so it does without the command frame and its start-up time.
if (word === "hook" && !rest.includes("--help") && !rest.includes("-h"))
  await (await import("./hook/run.js")).runHook(rest);
else if (word !== "import" || !(await import("./nothing-new.js")).reportedNothingNew(rest))
  (await import("./program.js")).runProgram(RECALLGATE);
