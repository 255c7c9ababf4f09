/** The settings of a runner that has one shard, which nothing ever takes from it. */
import type { ShardingConfig } from "@effect/cluster/ShardingConfig";

export const ONE_SHARD: Partial<ShardingConfig["Type"]> = {
  shardsPerGroup: 1,
  // A stage may block the thread for long, which must not look like a lost lock.
  shardLockRefreshInterval: "1 day",
  shardLockExpiration: "7 days",
  // On a signal, stages are stopped at once. They run again when the run resumes.
  entityTerminationTimeout: 0,
  // With the defaults, a message that has to wait would stall the run for seconds.
  entityMessagePollInterval: "500 millis",
  sendRetryInterval: "20 millis",
};
