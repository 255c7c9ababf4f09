/** Progress on stderr: a bar on a terminal, and otherwise a line when a task ends and now and then while it lasts. */
import { SingleBar } from "cli-progress";
import { Effect, Exit, type Scope } from "effect";
import type { Progress } from "../pipelines/runtime/runtime.js";
import type { OnProgress } from "../stages/harness/stage.js";
import { note } from "./output.js";
import { printable } from "./table.js";

interface Display {
  readonly update: OnProgress;
  readonly stop: () => void;
}

const PLAIN_INTERVAL_MS = 30_000;

const bar = (label: string): Display => {
  const drawn = new SingleBar({
    format: ({ barsize = 0 }, { progress }) => {
      const filled = "█".repeat(Math.round(progress * barsize)).padEnd(barsize, "░");
      return `${filled} ${String(Math.floor(progress * 100)).padStart(3)}% ${label}`;
    },
    barsize: 24,
    clearOnComplete: true,
    // The library then cuts long lines itself. Otherwise it turns wrapping off, and a kill would leave it off.
    linewrap: true,
  });
  drawn.start(1, 0);
  return { update: (done, total) => drawn.update(total > 0 ? done / total : 0), stop: () => drawn.stop() };
};

const plainLines = (label: string): Display => {
  let shownAt = performance.now();
  return {
    update: (done, total) => {
      if (performance.now() - shownAt < PLAIN_INTERVAL_MS) return;
      shownAt = performance.now();
      process.stderr.write(`${label}: ${done} of ${total}\n`);
    },
    stop: () => {},
  };
};

const start = (label: string, display: (label: string) => Display): Effect.Effect<OnProgress, never, Scope.Scope> => {
  const shown = printable(label);
  return Effect.acquireRelease(
    Effect.sync(() => ({ ...display(shown), startedAt: performance.now() })),
    ({ stop, startedAt }, exit) => {
      stop();
      const seconds = ((performance.now() - startedAt) / 1000).toFixed(1);
      return Exit.isSuccess(exit) ? note(`${shown}: done in ${seconds} s`) : Effect.void;
    },
  ).pipe(Effect.map(({ update }) => update));
};

/** For a command that also logs, since log lines would break into a bar. */
export const plainProgress: Progress["Type"] = {
  start: (label) => start(label, plainLines),
  note: (text) => note(printable(text)),
};

export const terminalProgress: Progress["Type"] = {
  ...plainProgress,
  start: (label) => start(label, process.stderr.isTTY && process.env.TERM !== "dumb" ? bar : plainLines),
};
