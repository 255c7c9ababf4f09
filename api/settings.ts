/** The defaults that the environment can change. */
import { join, resolve } from "node:path";
import envPaths from "env-paths";

export const defaultStore = (): string =>
  resolve(process.env.RECALLGATE_STORE || join(envPaths("recallgate", { suffix: "" }).data, "store"));

const IDLE_SECONDS = 600;

export const defaultIdleMs = (): number => {
  const seconds = Number.parseFloat(process.env.RECALLGATE_IDLE_SECONDS ?? "");
  return 1000 * (seconds >= 0 ? seconds : IDLE_SECONDS);
};
