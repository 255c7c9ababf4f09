/** The defaults that the environment can change. */
import { join, resolve } from "node:path";
import envPaths from "env-paths";

export const defaultStore = (): string =>
  resolve(process.env.RECALLGATE_STORE || join(envPaths("recallgate", { suffix: "" }).data, "store"));

export const modelsFolder = (): string =>
  resolve(
    process.env.RECALLGATE_MODELS ||
      join(process.env.RECALLGATE_CACHE || envPaths("recallgate", { suffix: "" }).cache, "models"),
  );

const IDLE_SECONDS = 600;

export const defaultIdleMs = (): number => {
  const seconds = Number.parseFloat(process.env.RECALLGATE_IDLE_SECONDS ?? "");
  return 1000 * (seconds >= 0 ? seconds : IDLE_SECONDS);
};
