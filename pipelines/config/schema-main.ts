/** Writes the published JSON Schema: node scripts/run-source.js pipelines/config/schema-main.ts, then the formatter. */
import { writeFileSync } from "node:fs";
import { CONFIG_SCHEMA_FILE } from "../../schemas/evaluation/config.js";
import { packagePath } from "../../schemas/package.js";
import { configJsonSchema } from "./json-schema.js";

writeFileSync(packagePath(CONFIG_SCHEMA_FILE), `${configJsonSchema()}\n`);
