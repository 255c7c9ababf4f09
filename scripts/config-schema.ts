/** Writes the published JSON Schema: node scripts/run-source.js scripts/config-schema.ts, then the formatter. */
import { writeFileSync } from "node:fs";
import { configJsonSchema } from "../pipelines/plan/config.js";
import { CONFIG_SCHEMA_FILE } from "../schemas/evaluation/config.js";
import { packagePath } from "../schemas/package.js";

writeFileSync(packagePath(CONFIG_SCHEMA_FILE), `${configJsonSchema()}\n`);
