/** A worker: it offers itself to the cluster, and does the stages of whichever run holds its lease, one at a time. */
import { hostname } from "node:os";
import { join, resolve } from "node:path";
import { SocketServer } from "@effect/platform/SocketServer";
import * as NodeSocketServer from "@effect/platform-node/NodeSocketServer";
import { Effect, Layer, Logger, LogLevel, type Redacted, type Scope } from "effect";
import { InputError } from "../../schemas/input-error.js";
import { messageOf } from "../../schemas/message.js";
import { describeEnvironment, isBenchmarkHost } from "../../stages/harness/environment.js";
import { Host } from "../host.js";
import { hashCode } from "../plan/fingerprints.js";
import { Progress } from "../progress.js";
import { stageWorkflows } from "../stages.js";
import { machineFolder } from "../turns.js";
import { connectTo, databaseUrl } from "./database.js";
import { isLoopback, workerEngine } from "./engine.js";
import { startPulse } from "./pulse.js";
import { joinRoster } from "./roster.js";
import { claimScratch } from "./scratch.js";
import { tenancy } from "./tenancy.js";

export interface WorkerSettings {
  readonly cluster: Redacted.Redacted;
  readonly name: string | undefined;
  readonly host: string;
  /** 0: any free one. */
  readonly port: number;
  readonly scratch: string | undefined;
  /** After so many seconds without a heartbeat, runs give its job to another worker. */
  readonly deadline: number;
}

const EVERY_INTERFACE = ["0.0.0.0", "::"];

const listen = (host: string, port: number): Effect.Effect<SocketServer["Type"], InputError, Scope.Scope> =>
  Effect.mapError(
    NodeSocketServer.make({ host, port }),
    ({ cause }) => new InputError({ reason: `cannot listen (${messageOf(cause)}); choose another --host or --port` }),
  );

/** Ends only with a signal, or with the loss of the database. */
export const runWorker = (settings: WorkerSettings): Effect.Effect<never, Error, Progress> =>
  Effect.gen(function* () {
    const { name = `${hostname()}-${process.pid}`, scratch = machineFolder() } = settings;
    const { note, start } = yield* Progress;
    const url = yield* databaseUrl(settings.cluster);
    const roster = yield* Effect.flatMap(connectTo(url), joinRoster);
    const pulse = yield* startPulse(url, roster.id, settings.deadline);
    const server = yield* listen(settings.host, settings.port);
    const home = yield* claimScratch(resolve(scratch));
    const offer = {
      name,
      code: yield* hashCode,
      machine: hostname(),
      benchmarkHost: yield* isBenchmarkHost,
      host: EVERY_INTERFACE.includes(settings.host) ? hostname() : settings.host,
      port: server.address._tag === "TcpAddress" ? server.address.port : settings.port,
    };
    const { serve, stalled, watch } = tenancy(roster, home, offer.code);
    const environment = yield* describeEnvironment(join(home, "probe"));
    yield* stageWorkflows.pipe(
      Layer.provide(workerEngine(roster, offer)),
      Layer.provide([Layer.succeed(SocketServer, server), Layer.succeed(Host, { name, environment, serve, stalled })]),
      Layer.build,
      Effect.provideService(Progress, {
        note,
        start: (label) => Effect.zipRight(note(`${label}: started`), start(label)),
      }),
      Logger.withMinimumLogLevel(LogLevel.Error),
    );
    yield* roster.offer(offer, settings.deadline);
    if (!isLoopback(settings.host)) yield* note("this port has no authentication; keep it on a private network");
    yield* note(`worker ${name} is ready on ${settings.host} port ${offer.port}, with its stores in ${home}`);
    return yield* Effect.raceFirst(watch, pulse);
  }).pipe(Effect.scoped);
