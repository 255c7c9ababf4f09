/** How a run shows what it is doing. The command line supplies it. */
import { Context, type Effect, type Scope } from "effect";
import type { OnProgress } from "../stages/harness/stage.js";

export class Progress extends Context.Tag("recallgate/Progress")<
  Progress,
  {
    /** The task lasts until the scope closes. */
    readonly start: (label: string) => Effect.Effect<OnProgress, never, Scope.Scope>;
    readonly note: (text: string) => Effect.Effect<void>;
  }
>() {}
