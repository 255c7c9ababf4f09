#!/usr/bin/env node
/** The `recallgate` executable. A command's module is loaded only when that command is asked for. */
import type { Program } from "./program.js";

const program: Program = {
  name: "recallgate",
  summary: "Proves that an agent's memory finds the right evidence, keeps to its budget, loses nothing and is fast.",
  commands: {
    init: async () => (await import("./commands/backend.js")).initCommand,
    run: async () => (await import("./commands/run.js")).runCommand,
    eval: async () => (await import("./commands/run.js")).evalCommand,
    bench: async () => (await import("./commands/run.js")).benchCommand,
    leaderboard: async () => (await import("./commands/leaderboard.js")).leaderboardCommand,
    worker: async () => (await import("./commands/worker.js")).workerCommand,
    conform: async () => (await import("./commands/backend.js")).conformCommand,
    selftest: async () => (await import("./commands/selftest.js")).selftestCommand,
    release: async () => (await import("./commands/release.js")).releaseCommand,
    "held-out": async () => (await import("./commands/held-out.js")).heldOutCommand,
    "local-evidence": async () => (await import("./commands/release.js")).localEvidenceCommand,
    datasets: async () => (await import("./commands/datasets.js")).datasetsCommand,
    corpus: async () => (await import("./commands/corpus.js")).corpusCommand,
    mine: async () => (await import("./commands/mine.js")).mineCommand,
    score: async () => (await import("./commands/score.js")).scoreCommand,
    sql: async () => (await import("./commands/analysis.js")).sqlCommand,
    compare: async () => (await import("./commands/analysis.js")).compareCommand,
    explain: async () => (await import("./commands/explain.js")).explainCommand,
    view: async () => (await import("./commands/explain.js")).viewCommand,
    trec: async () => (await import("./commands/analysis.js")).trecCommand,
    prune: async () => (await import("./commands/analysis.js")).pruneCommand,
    setup: async () => (await import("./commands/setup.js")).setupCommand,
    doctor: async () => (await import("./commands/setup.js")).doctorCommand,
    import: async () => (await import("./commands/import.js")).importCommand,
    search: async () => (await import("./commands/history.js")).searchCommand,
    sessions: async () => (await import("./commands/history.js")).sessionsCommand,
    show: async () => (await import("./commands/history.js")).showCommand,
    recall: async () => (await import("./commands/archive.js")).recallCommand,
    hint: async () => (await import("./commands/archive.js")).hintCommand,
    hook: async () => (await import("./commands/daemon.js")).hookCommand,
    status: async () => (await import("./commands/archive.js")).statusCommand,
    export: async () => (await import("./commands/archive.js")).exportCommand,
    forget: async () => (await import("./commands/retention.js")).forgetCommand,
    redact: async () => (await import("./commands/import.js")).redactCommand,
    compile: async () => (await import("./commands/compiler.js")).compileCommand,
    memory: async () => (await import("./commands/compiler.js")).memoryCommand,
    symbols: async () => (await import("./commands/compiler.js")).symbolsCommand,
    mcp: async () => (await import("./commands/mcp.js")).mcpCommand,
    models: async () => (await import("./commands/models.js")).modelsCommand,
    retention: async () => (await import("./commands/retention.js")).retentionCommand,
    alias: async () => (await import("./commands/retention.js")).aliasCommand,
    compact: async () => (await import("./commands/retention.js")).compactCommand,
    reindex: async () => (await import("./commands/retention.js")).reindexCommand,
    verify: async () => (await import("./commands/upkeep.js")).verifyCommand,
    repair: async () => (await import("./commands/upkeep.js")).repairCommand,
    backup: async () => (await import("./commands/upkeep.js")).backupCommand,
    restore: async () => (await import("./commands/upkeep.js")).restoreCommand,
    daemon: async () => (await import("./commands/daemon.js")).daemonCommand,
    stop: async () => (await import("./commands/daemon.js")).stopCommand,
  },
};

const [word, ...rest] = process.argv.slice(2);
// The hook runs before every prompt, so it does without the command frame and its start-up time.
if (word === "hook" && !rest.includes("--help") && !rest.includes("-h"))
  await (await import("./hook/run.js")).runHook(rest);
else if (word !== "import" || !(await import("./nothing-new.js")).reportedNothingNew(rest))
  (await import("./program.js")).runProgram(program);
