/** Effect Cluster over the roster: workflows are stored in PostgreSQL, and sent to their worker over a socket. */
import { hostname } from "node:os";
import * as ClusterWorkflowEngine from "@effect/cluster/ClusterWorkflowEngine";
import * as MachineId from "@effect/cluster/MachineId";
import { MessageStorage } from "@effect/cluster/MessageStorage";
import * as Runner from "@effect/cluster/Runner";
import * as RunnerAddress from "@effect/cluster/RunnerAddress";
import * as RunnerHealth from "@effect/cluster/RunnerHealth";
import * as RunnerStorage from "@effect/cluster/RunnerStorage";
import type { RpcClientProtocol } from "@effect/cluster/Runners";
import * as ShardingConfig from "@effect/cluster/ShardingConfig";
import * as SocketRunner from "@effect/cluster/SocketRunner";
import type { SocketServer } from "@effect/platform/SocketServer";
import { layerClientProtocol } from "@effect/platform-node/NodeClusterSocket";
import * as RpcSerialization from "@effect/rpc/RpcSerialization";
import type { WorkflowEngine } from "@effect/workflow/WorkflowEngine";
import { Effect, Layer, Option } from "effect";
import { ONE_SHARD } from "../workflows.js";
import { type ClusterRoster, groupOf, type WorkerOffer } from "./roster.js";

/** Message ids have ten bits for the machine. */
const MACHINE_IDS = 1024;

export const isLoopback = (host: string): boolean => /^(127\.|::1$|localhost$)/.test(host);

const addressOf = ({ host, port }: WorkerOffer): RunnerAddress.RunnerAddress => RunnerAddress.make(host, port);

const shared = (
  roster: ClusterRoster,
  runners: Partial<RunnerStorage.RunnerStorage["Type"]>,
  config: Partial<ShardingConfig.ShardingConfig["Type"]>,
): Layer.Layer<
  | MessageStorage
  | RunnerStorage.RunnerStorage
  | ShardingConfig.ShardingConfig
  | RpcClientProtocol
  | RpcSerialization.RpcSerialization
> =>
  Layer.mergeAll(
    Layer.succeed(MessageStorage, roster.messages),
    Layer.effect(
      RunnerStorage.RunnerStorage,
      Effect.map(RunnerStorage.makeMemory, (memory) => ({ ...memory, ...runners })),
    ),
    ShardingConfig.layer({ ...ONE_SHARD, ...config }),
    Layer.provideMerge(layerClientProtocol, RpcSerialization.layerNdjson),
  );

/** A worker owns its group for life and talks to no other, so none joining or leaving can interrupt its stage. */
export const workerEngine = (
  roster: ClusterRoster,
  offer: WorkerOffer,
): Layer.Layer<WorkflowEngine, never, SocketServer> => {
  const [address, groups] = [addressOf(offer), [groupOf(roster.id)]];
  return ClusterWorkflowEngine.layer.pipe(
    Layer.provide(SocketRunner.layer),
    Layer.provide([
      RunnerHealth.layerNoop,
      shared(
        roster,
        {
          register: () => Effect.succeed(MachineId.make(roster.id % MACHINE_IDS)),
          getRunners: Effect.succeed([[Runner.make({ address, groups, weight: 1 }), true]]),
        },
        { runnerAddress: Option.some(address), availableShardGroups: groups, assignedShardGroups: groups },
      ),
    ]),
  );
};

/** A worker whose port cannot be reached finds its stages in the database all the same, a moment later. */
export const clientEngine = (roster: ClusterRoster): Layer.Layer<WorkflowEngine> => {
  const getRunners = Effect.map(Effect.orDie(roster.workers), (workers) =>
    workers
      .filter(({ offer }) => !isLoopback(offer.host) || offer.machine === hostname())
      .map(
        ({ id, offer }) =>
          [Runner.make({ address: addressOf(offer), groups: [groupOf(id)], weight: 1 }), true] as const,
      ),
  );
  return ClusterWorkflowEngine.layer.pipe(
    Layer.provide(SocketRunner.layerClientOnly),
    Layer.provide(shared(roster, { getRunners }, { runnerAddress: Option.none() })),
  );
};
