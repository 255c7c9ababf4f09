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
    import: () => import("./commands/import.js"),
    search: () => import("./commands/search.js"),
    recall: () => import("./commands/recall.js"),
    status: () => import("./commands/status.js"),
    export: () => import("./commands/export.js"),
    forget: () => import("./commands/forget.js"),
    mcp: () => import("./commands/mcp.js"),
    retention: () => import("./commands/retention.js"),
    alias: () => import("./commands/alias.js"),
    compact: () => import("./commands/compact.js"),
    reindex: () => import("./commands/reindex.js"),
    daemon: () => import("./commands/daemon.js"),
    stop: () => import("./commands/stop.js"),
  },
});
