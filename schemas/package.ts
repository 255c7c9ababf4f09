/** The installed package: its version and its files. Works the same from the source and from the bundle. */
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { Schema } from "effect";

const load = createRequire(import.meta.url);
const MANIFEST = "recallgate/package.json";

export const packagePath = (...parts: ReadonlyArray<string>): string => join(dirname(load.resolve(MANIFEST)), ...parts);

export const packageVersion: string = Schema.decodeUnknownSync(Schema.Struct({ version: Schema.String }))(
  load(MANIFEST),
).version;
