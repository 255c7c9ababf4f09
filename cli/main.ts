#!/usr/bin/env node
/** The `recallgate` executable. A command's module is loaded only when that command is asked for. */
import { runProgram } from "./program.js";

runProgram({
  name: "recallgate",
  summary: "Proves that an agent's memory finds the right evidence, keeps to its budget, loses nothing and is fast.",
  commands: {
    run: () => import("./commands/run.js"),
    eval: () => import("./commands/eval.js"),
    corpus: () => import("./commands/corpus.js"),
    score: () => import("./commands/score.js"),
    sql: () => import("./commands/sql.js"),
  },
});
