import { Effect, Exit, Fiber, Scope } from "effect";
import { expect, it, vi } from "vitest";
import { takeTurn } from "../../../pipelines/runtime/locks.js";
import { Progress } from "../../../pipelines/runtime/runtime.js";

it("gives a timed stage the machine alone, ahead of the stages that come after it", async () => {
  const events: string[] = [];
  const note = (text: string) => Effect.sync(() => events.push(text));
  const enter = (label: string, timed: boolean) => {
    const scope = Effect.runSync(Scope.make());
    const turn = Effect.zipRight(Scope.extend(takeTurn(label, timed), scope), note(`${label} runs`));
    const fiber = Effect.runFork(Effect.provideService(turn, Progress, { note }));
    return () =>
      Effect.runPromise(Effect.all([Fiber.join(fiber), note(`${label} ends`), Scope.close(scope, Exit.void)]));
  };
  const until = (event: string) => vi.waitFor(() => expect(events).toContain(event), 60_000);

  const first = enter("first", false);
  await until("first runs");
  const second = enter("second", false);
  await until("second runs");
  const timing = enter("timing", true);
  await until("timing: waiting for the other stages on this machine");
  const late = enter("late", false);
  await until("late: waiting for a timed stage on this machine");
  for (const leave of [first, second, timing, late]) await leave();

  expect(events.slice(4)).toEqual([
    "first ends",
    "second ends",
    "timing runs",
    "timing ends",
    "late runs",
    "late ends",
  ]);
});
