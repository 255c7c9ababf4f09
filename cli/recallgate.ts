/** The commands of `recallgate`, in the order of its help. A command's module is loaded only when it is asked for. */
import type { Program } from "./program.js";

export const RECALLGATE: Program = {
  name: "recallgate",
  summary: "Tests a retriever every night, searches your coding agents' history, and picks the code that a task needs.",
  sections: [
    {
      title: "Gate a retriever every night",
      commands: {
        init: async () => (await import("./commands/backend.js")).initCommand,
        conform: async () => (await import("./commands/backend.js")).conformCommand,
        run: async () => (await import("./commands/run.js")).runCommand,
        eval: async () => (await import("./commands/run.js")).evalCommand,
        datasets: async () => (await import("./commands/datasets.js")).datasetsCommand,
        mine: async () => (await import("./commands/mine.js")).mineCommand,
        compare: async () => (await import("./commands/analysis.js")).compareCommand,
        explain: async () => (await import("./commands/explain.js")).explainCommand,
        view: async () => (await import("./commands/explain.js")).viewCommand,
        sql: async () => (await import("./commands/analysis.js")).sqlCommand,
        prune: async () => (await import("./commands/analysis.js")).pruneCommand,
      },
    },
    {
      title: "Search your agents' history",
      commands: {
        import: async () => (await import("./commands/import.js")).importCommand,
        search: async () => (await import("./commands/history.js")).searchCommand,
        sessions: async () => (await import("./commands/history.js")).sessionsCommand,
        show: async () => (await import("./commands/history.js")).showCommand,
        recall: async () => (await import("./commands/archive.js")).recallCommand,
        setup: async () => (await import("./commands/setup.js")).setupCommand,
        doctor: async () => (await import("./commands/setup.js")).doctorCommand,
        models: async () => (await import("./commands/models.js")).modelsCommand,
        forget: async () => (await import("./commands/retention.js")).forgetCommand,
        backup: async () => (await import("./commands/upkeep.js")).backupCommand,
        restore: async () => (await import("./commands/upkeep.js")).restoreCommand,
      },
    },
    {
      title: "Compile context for a task",
      commands: {
        compile: async () => (await import("./commands/compiler.js")).compileCommand,
        memory: async () => (await import("./commands/compiler.js")).memoryCommand,
        symbols: async () => (await import("./commands/compiler.js")).symbolsCommand,
      },
    },
    {
      title: "More for gates: benchmarks, releases and clusters",
      commands: {
        bench: async () => (await import("./commands/run.js")).benchCommand,
        leaderboard: async () => (await import("./commands/leaderboard.js")).leaderboardCommand,
        score: async () => (await import("./commands/score.js")).scoreCommand,
        trec: async () => (await import("./commands/analysis.js")).trecCommand,
        corpus: async () => (await import("./commands/corpus.js")).corpusCommand,
        selftest: async () => (await import("./commands/selftest.js")).selftestCommand,
        "held-out": async () => (await import("./commands/held-out.js")).heldOutCommand,
        release: async () => (await import("./commands/release.js")).releaseCommand,
        "local-evidence": async () => (await import("./commands/release.js")).localEvidenceCommand,
        worker: async () => (await import("./commands/worker.js")).workerCommand,
      },
    },
    {
      title: "More for history: what agents call, and the upkeep of a store",
      commands: {
        mcp: async () => (await import("./commands/mcp.js")).mcpCommand,
        hook: async () => (await import("./commands/daemon.js")).hookCommand,
        hint: async () => (await import("./commands/archive.js")).hintCommand,
        status: async () => (await import("./commands/archive.js")).statusCommand,
        export: async () => (await import("./commands/archive.js")).exportCommand,
        retention: async () => (await import("./commands/retention.js")).retentionCommand,
        redact: async () => (await import("./commands/import.js")).redactCommand,
        alias: async () => (await import("./commands/retention.js")).aliasCommand,
        verify: async () => (await import("./commands/upkeep.js")).verifyCommand,
        repair: async () => (await import("./commands/upkeep.js")).repairCommand,
        compact: async () => (await import("./commands/retention.js")).compactCommand,
        reindex: async () => (await import("./commands/retention.js")).reindexCommand,
        daemon: async () => (await import("./commands/daemon.js")).daemonCommand,
        stop: async () => (await import("./commands/daemon.js")).stopCommand,
      },
    },
  ],
};
