#!/usr/bin/env node
/** The `recallgate` executable. A command's module is loaded only when that command is asked for. */
import type { Program } from "./program.js";

const program: Program = {
  name: "recallgate",
  summary: "Proves that an agent's memory finds the right evidence, keeps to its budget, loses nothing and is fast.",
  commands: {
    init: () => import("./commands/init.js"),
    run: () => import("./commands/run.js"),
    eval: () => import("./commands/eval.js"),
    bench: () => import("./commands/bench.js"),
    worker: () => import("./commands/worker.js"),
    conform: () => import("./commands/conform.js"),
    selftest: () => import("./commands/selftest.js"),
    release: () => import("./commands/release.js"),
    "held-out": () => import("./commands/held-out.js"),
    "local-evidence": () => import("./commands/local-evidence.js"),
    corpus: () => import("./commands/corpus.js"),
    mine: () => import("./commands/mine.js"),
    score: () => import("./commands/score.js"),
    sql: () => import("./commands/sql.js"),
    compare: () => import("./commands/compare.js"),
    trec: () => import("./commands/trec.js"),
    prune: () => import("./commands/prune.js"),
    import: () => import("./commands/import.js"),
    search: () => import("./commands/search.js"),
    recall: () => import("./commands/recall.js"),
    hint: () => import("./commands/hint.js"),
    hook: () => import("./commands/hook.js"),
    status: () => import("./commands/status.js"),
    export: () => import("./commands/export.js"),
    forget: () => import("./commands/forget.js"),
    compile: () => import("./commands/compile.js"),
    memory: () => import("./commands/memory.js"),
    symbols: () => import("./commands/symbols.js"),
    mcp: () => import("./commands/mcp.js"),
    retention: () => import("./commands/retention.js"),
    alias: () => import("./commands/alias.js"),
    compact: () => import("./commands/compact.js"),
    reindex: () => import("./commands/reindex.js"),
    verify: async () => ({ command: (await import("./commands/upkeep.js")).verify }),
    repair: async () => ({ command: (await import("./commands/upkeep.js")).repair }),
    backup: async () => ({ command: (await import("./commands/upkeep.js")).backup }),
    restore: async () => ({ command: (await import("./commands/upkeep.js")).restore }),
    daemon: () => import("./commands/daemon.js"),
    stop: () => import("./commands/stop.js"),
  },
};

const [word, ...rest] = process.argv.slice(2);
// The hook runs before every prompt, so it does without the command frame and its start-up time.
if (word === "hook" && !rest.includes("--help") && !rest.includes("-h"))
  await (await import("./hook/run.js")).runHook(rest);
else if (word !== "import" || !(await import("./nothing-new.js")).reportedNothingNew(rest))
  (await import("./program.js")).runProgram(program);
