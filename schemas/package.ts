/**
 * The installed package: its version and its files. Works the same from the source and from the bundle, and loads no
 * library, so that the index worker needs none.
 */
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const load = createRequire(import.meta.url);
const MANIFEST = "recallgate/package.json";

export const packagePath = (...parts: ReadonlyArray<string>): string => join(dirname(load.resolve(MANIFEST)), ...parts);

export const packageVersion: string = String(load(MANIFEST).version);
