// Bundles the executables, the index worker and the library into dist/.
import { existsSync, rmSync } from "node:fs";
import { build } from "esbuild";

const shared = {
  bundle: true,
  platform: "node",
  format: "esm",
  target: "node20.19",
  outdir: "dist",
  logLevel: "warning",
  // Bundled CommonJS dependencies still call require() for Node's own modules.
  banner: {
    js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);',
  },
};

const nativeModules = ["rocksdb-native", "lz4-napi", "better-sqlite3", "@duckdb/node-api"];

const present = (entries) => Object.fromEntries(Object.entries(entries).filter(([, path]) => existsSync(path)));

rmSync("dist/chunks", { recursive: true, force: true });

await Promise.all([
  // Effect is inlined because it starts several times faster that way. Splitting keeps each command's start-up to
  // the code that it uses.
  build({
    ...shared,
    entryPoints: present({ cli: "cli/main.ts" }),
    external: nativeModules,
    splitting: true,
    chunkNames: "chunks/[name]-[hash]",
  }),
  build({ ...shared, entryPoints: present({ "index-worker": "archive/index/worker.ts" }), external: nativeModules }),
  // The library shares its dependencies with the program that imports it.
  build({ ...shared, entryPoints: present({ index: "api/index.ts" }), packages: "external", banner: {} }),
]);
