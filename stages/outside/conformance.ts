/** Holds an outside backend to the protocol, on throwaway stores. */
import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Effect, Either, type Scope, Stream } from "effect";
import { openSession, probe, type Session } from "../../backends/command/backend.js";
import type { BackendCommand, ProbedCommand } from "../../schemas/evaluation/protocol.js";
import { onDisk, remove } from "../../text/files.js";
import { CONFORMANCE_CHECKS, type ConformanceCheck } from "./conformance-checks.js";

export interface Finding {
  readonly check: string;
  readonly status: "pass" | "fail" | "skipped";
  readonly detail: string | null;
}

const GREETING = "tells its capabilities";

const declares = ({ operations, persistent }: ProbedCommand, needs: ConformanceCheck["needs"]): boolean =>
  needs === "persistent" ? persistent === true && operations.includes("search") : !needs || operations.includes(needs);

const findings = (command: ProbedCommand, folder: string): Effect.Effect<Stream.Stream<Finding>, never, Scope.Scope> =>
  Effect.gen(function* () {
    let hangs = false;
    const open = (name: string): Effect.Effect<Session, never, Scope.Scope> =>
      openSession(command, join(folder, name), ({ kind }) =>
        Effect.sync(() => {
          hangs ||= kind === "timeout";
        }),
      );
    const trial = { session: yield* open("store"), openOther: open("other"), folder };
    const attempt = ({ name: check, needs, run }: ConformanceCheck): Effect.Effect<Finding> => {
      // Each further check would wait for its time limit too.
      if (hangs) return Effect.succeed({ check, status: "skipped", detail: "mend the timeout first" });
      if (!declares(command, needs))
        return Effect.succeed({ check, status: "skipped", detail: `no ${needs} declared` });
      return Effect.match(Effect.scoped(run(trial)), {
        onSuccess: (): Finding => ({ check, status: "pass", detail: null }),
        onFailure: ({ message }): Finding => {
          return { check, status: "fail", detail: message.replace(`backend ${command.name}:`, "it") };
        },
      });
    };
    return Stream.mapEffect(Stream.fromIterable(CONFORMANCE_CHECKS), attempt);
  });

/** Each finding as soon as it is known. */
export const conformance = (spec: BackendCommand): Stream.Stream<Finding, Error> =>
  Stream.unwrapScoped(
    Effect.gen(function* () {
      const folder = yield* Effect.acquireRelease(
        onDisk(() => mkdtemp(join(tmpdir(), "recallgate-conform-"))),
        (made) => Effect.ignore(remove(made)),
      );
      const probed = yield* Effect.either(probe(spec, join(folder, "probe")));
      if (Either.isLeft(probed))
        return Stream.succeed<Finding>({ check: GREETING, status: "fail", detail: `it ${probed.left.reason}` });
      const greeted: Finding = { check: GREETING, status: "pass", detail: probed.right.operations.join(", ") };
      return Stream.concat(Stream.succeed(greeted), yield* findings(probed.right, folder));
    }),
  );
