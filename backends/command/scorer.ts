/** A team's own scorer: a command that is shown each case with its hits, over JSON Lines, and answers with numbers. */
import { Effect, Either, type Scope } from "effect";
import {
  type BackendCommand,
  Figures,
  LONGEST_CASE_SECONDS,
  type ScoreRequest,
} from "../../schemas/evaluation/protocol.js";
import { inputDecoder } from "../../schemas/input-error.js";
import type { BackendError } from "../backend.js";
import { Channel } from "./channel.js";

export type Scorer = (request: ScoreRequest) => Effect.Effect<Figures, BackendError>;

/** A scorer that lost its process so many times in a row is not started again. */
const MOST_FAULTS = 3;

const decodeFigures = inputDecoder(Figures.annotations({ identifier: 'numbers by name, as in {"correct": 1}' }));

/** The process starts with the first case, is asked one case at a time, and ends with the scope. */
export const openScorer = (spec: BackendCommand): Effect.Effect<Scorer, never, Scope.Scope> =>
  Effect.gen(function* () {
    const oneAtATime = (yield* Effect.makeSemaphore(1)).withPermits(1);
    let channel: Channel | undefined;
    let faults: ReadonlyArray<BackendError> = [];
    yield* Effect.addFinalizer(() => channel?.close() ?? Effect.void);
    return (request) =>
      Effect.gen(function* () {
        const last = faults[MOST_FAULTS - 1];
        if (last) return yield* last;
        if (!channel?.isOpen) channel?.end("was replaced");
        const open = channel?.isOpen ? channel : new Channel(spec);
        channel = open;
        const reply = yield* Effect.tapError(open.ask("score", request, { seconds: LONGEST_CASE_SECONDS }), (error) =>
          Effect.sync(() => {
            faults = [...faults, error];
          }),
        );
        faults = [];
        if ("error" in reply) return yield* open.error(`answered with an error: ${reply.error}`);
        return yield* Either.mapLeft(decodeFigures(reply.result), ({ message }) =>
          open.error(`gave a wrong result: ${message}`),
        );
      }).pipe(oneAtATime);
  });
