// Bundles the executables, the workers, the model process, the viewer's script and the library into dist/.
import { readFileSync, rmSync } from "node:fs";
import { build } from "esbuild";
import { buildKernel } from "./build-kernel.js";

/** Turns `import { A } from "effect"` into `import * as A from "effect/A"`, the form that esbuild can shake unused code from. */
const effectByModule = {
  name: "effect-by-module",
  setup: (bundler) =>
    bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => ({
      loader: "ts",
      contents: readFileSync(path, "utf8").replace(/^import \{([^}]+)\} from "effect";/gm, (_, names) =>
        names
          .split(",")
          .map((name) => name.trim())
          .filter((name) => name !== "" && !name.startsWith("type "))
          .map((name) =>
            /^[A-Z]\w*$/.test(name)
              ? `import * as ${name} from "effect/${name}";`
              : `import { ${name} } from "effect";`,
          )
          .join(" "),
      ),
    })),
};

const shared = {
  bundle: true,
  platform: "node",
  format: "esm",
  target: "node20.19",
  outdir: "dist",
  splitting: true,
  chunkNames: "chunks/[name]-[hash]",
  logLevel: "warning",
  plugins: [effectByModule],
  // Bundled CommonJS dependencies still call require() for Node's own modules.
  banner: {
    js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);',
  },
};

const nativeModules = ["rocksdb-native", "lz4-napi", "better-sqlite3", "@duckdb/node-api"];
/** These find their WebAssembly beside their own files, or are too large to copy. */
const inPlace = ["web-tree-sitter", "gpt-tokenizer"];

rmSync("dist/chunks", { recursive: true, force: true });

await Promise.all([
  buildKernel(),
  // Effect is inlined because it starts several times faster that way. Splitting keeps each command's start-up to
  // the code that it uses.
  build({
    ...shared,
    entryPoints: {
      cli: "cli/main.ts",
      migrate: "cli/migrate/main.ts",
      daemon: "archive/daemon/main.ts",
      "hook-import": "cli/hook/import.ts",
    },
    external: [...nativeModules, ...inPlace],
  }),
  build({ ...shared, entryPoints: { "index-worker": "archive/index/worker.ts" }, external: nativeModules }),
  build({ ...shared, entryPoints: { "model-process": "archive/models/process-main.ts" }, external: nativeModules }),
  build({ ...shared, entryPoints: { "analysis-worker": "compiler/symbols/worker.ts" }, external: inPlace }),
  build({ ...shared, entryPoints: { "sqlite-client": "stages/perf/sqlite-client.ts" }, external: nativeModules }),
  build({
    ...shared,
    entryPoints: { "heartbeat-thread": "pipelines/runtime/cluster/heartbeat-thread.ts" },
    external: nativeModules,
  }),
  build({ entryPoints: { viewer: "viewer/browser/main.ts" }, outdir: "dist", target: "es2022", logLevel: "warning" }),
  // The library shares its dependencies with the program that imports it.
  build({
    ...shared,
    entryPoints: { index: "api/index.ts", backend: "api/backend.ts" },
    packages: "external",
    banner: {},
  }),
]);
