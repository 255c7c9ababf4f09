/**
 * The hot loops of the index are WebAssembly, for its 128-bit vector instructions and its arrays without bounds checks.
 * Their sources are the AssemblyScript files in `assembly/`, which the build compiles. Each has a plain twin in the tests.
 */
import { readFileSync } from "node:fs";
import { packagePath } from "../../schemas/package.js";

export const PAGE_BYTES = 65_536;

export interface KernelExports {
  /** Growing it leaves every view of its earlier buffer empty. */
  readonly memory: { readonly buffer: ArrayBuffer; readonly grow: (pages: number) => number };
}

/** Node's types leave it out. */
declare const WebAssembly: {
  readonly Module: new (bytes: Uint8Array) => object;
  readonly Instance: new <Exports>(module: object, imports: object) => { readonly exports: Exports };
};

/** An instance, with a memory of its own, of `assembly/NAME.ts`. `host` has the functions that its `host.ts` declares. */
export const loadKernel = <Exports extends KernelExports>(name: string, host: object = {}): Exports => {
  const module = new WebAssembly.Module(readFileSync(packagePath("dist", "kernel", `${name}.wasm`)));
  return new WebAssembly.Instance<Exports>(module, { host }).exports;
};
