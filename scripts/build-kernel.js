// Compiles each top-level AssemblyScript file of archive/kernel/assembly into a WebAssembly module in dist/kernel.
import { hash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

const SOURCES = "archive/kernel/assembly";
const OUTPUT = "dist/kernel";
const STAMP = join(OUTPUT, "sources.sha256");

/** The modules use no objects, so they need no garbage collector and import nothing that they do not declare. */
const FLAGS = ["-O3", "--enable", "simd", "--runtime", "stub", "--noAssert", "--use", "abort="];

export const buildKernel = async () => {
  const files = readdirSync(SOURCES, { recursive: true }).filter((name) => name.endsWith(".ts"));
  const inputs = [...files.sort().map((name) => join(SOURCES, name)), "node_modules/assemblyscript/package.json"];
  const digest = hash("sha256", JSON.stringify([FLAGS, ...inputs.map((path) => readFileSync(path, "utf8"))]));
  // Loading the compiler takes longer than all the rest of the build.
  if (existsSync(STAMP) && readFileSync(STAMP, "utf8") === digest) return;
  const { main: compile } = await import("assemblyscript/asc");
  rmSync(OUTPUT, { recursive: true, force: true });
  mkdirSync(OUTPUT, { recursive: true });
  for (const name of files.filter((file) => file === basename(file))) {
    const outFile = join(OUTPUT, `${basename(name, ".ts")}.wasm`);
    const { error } = await compile([join(SOURCES, name), "--outFile", outFile, ...FLAGS], { stderr: process.stderr });
    if (error) throw error;
  }
  writeFileSync(STAMP, digest);
};
