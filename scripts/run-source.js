// Bundles one TypeScript entry point of this checkout and runs it: node scripts/run-source.js FILE [ARGUMENT]...
import { spawnSync } from "node:child_process";
import { basename } from "node:path";
import { build } from "esbuild";

const [entry, ...rest] = process.argv.slice(2);
// Inside the package, so that its dependencies and its own files are found.
const outfile = `dist/sources/${basename(entry, ".ts")}.js`;

await build({
  entryPoints: [entry],
  outfile,
  bundle: true,
  platform: "node",
  format: "esm",
  packages: "external",
  logLevel: "warning",
});
process.exitCode =
  spawnSync(process.execPath, [...process.execArgv, outfile, ...rest], { stdio: "inherit" }).status ?? 1;
