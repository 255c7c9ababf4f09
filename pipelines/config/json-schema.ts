/** The published JSON Schema: that of the configuration, with the names of metrics and gates for editors to complete. */
import { JSONSchema, Predicate } from "effect";
import { Config } from "../../schemas/evaluation/config.js";
import { GATES } from "../../scoring/gates/catalogue.js";
import { SEARCH_METRICS, TASK_METRICS } from "./names.js";

const ADDED: ReadonlyMap<string, object> = new Map<string, object>([
  ["metric", { enum: [...SEARCH_METRICS, ...TASK_METRICS] }],
  ["thresholds", { propertyNames: { enum: GATES.map(({ id }) => id) } }],
]);

export const configJsonSchema = (): string =>
  JSON.stringify(
    JSONSchema.make(Config),
    (key, value: unknown) => (Predicate.isRecord(value) ? { ...value, ...ADDED.get(key) } : value),
    2,
  );
