import { pathToFileURL } from "node:url";
import { expect, it } from "vitest";
import { nativeFault } from "../../schemas/native-fault.js";
import { tempStore } from "../support/archive.js";
import { recallgate } from "../support/cli.js";
import { tempFile, tempFolder } from "../support/files.js";
import { suiteFile } from "../support/suites.js";

const NO_ATOMIC = "libatomic.so.1: cannot open shared object file: No such file or directory";

it.each([
  [NO_ATOMIC, /lacks libatomic\.so\.1; install libatomic1/],
  ["/lib/x86_64-linux-gnu/libc.so.6: version `GLIBC_2.34' not found (required by /a.node)", /GLIBC_2\.34.*Debian 12/],
  [
    "/lib64/libstdc++.so.6: version `GLIBCXX_3.4.30' not found (required by /a.node)",
    /libstdc\+\+\.so\.6 lacks GLIBCXX_3\.4\.30/,
  ],
  ["Error loading shared library ld-linux-x86-64.so.2: No such file or directory (needed by /a.node)", /musl/],
  ["Error loading shared library libstdc++.so.6: No such file or directory", /lacks libstdc\+\+\.so\.6/],
  [
    "was compiled using\nNODE_MODULE_VERSION 115. This version of Node.js requires\nNODE_MODULE_VERSION 137.",
    /ABI 115.*ABI 137.*npm rebuild/,
  ],
  ["/a.node: invalid ELF header", /invalid ELF header; install recallgate again/],
])("explains the linker's %j, however deep it lies", (message, explained) => {
  const refusal = Object.assign(new Error(message), { code: "ERR_DLOPEN_FAILED" });
  const thrown = new Error("Cannot find native binding.", { cause: new Error("other", { cause: refusal }) });
  expect(nativeFault(thrown)).toMatch(explained);
});

it("explains a binary that is not there, and no other error", () => {
  const candidates = (host: string) => new Error(`Cannot find addon '.'\n- /rocksdb-native/prebuilds/${host}/a.node`);
  expect(nativeFault(candidates("linux-x64-musl"))).toMatch(/^rocksdb-native cannot load.*musl/);
  expect(nativeFault(candidates("linux-s390x"))).toMatch(/no binary for .* install recallgate again/);
  expect(nativeFault(new Error(`a query quotes ${NO_ATOMIC}`))).toBeUndefined();
});

const evaluate = () => ["eval", "--dataset", suiteFile({ size: 1 }), "--backend", "sqlite", "--out", tempFolder()];

it.each([
  ["rocksdb-native", () => ["status", "--store", tempStore()]],
  ["lz4-napi", () => ["status", "--store", tempStore()]],
  ["better-sqlite3", evaluate],
  ["duckdb", () => ["sql", "SELECT 1", "--out", tempFolder()]],
])("names the library that %s lacks, through its real loader", async (name, args) => {
  const refuse = `const open = process.dlopen;
    process.dlopen = (...given) => {
      if (given[1].includes("${name}")) throw Object.assign(new Error("${NO_ATOMIC}"), { code: "ERR_DLOPEN_FAILED" });
      return open(...given);
    };`;
  const env = { NODE_OPTIONS: `--import=${pathToFileURL(tempFile("refuse.mjs", refuse))}` };
  const { code, stderr } = await recallgate(args(), { env });
  expect([code, stderr]).toEqual([1, expect.stringContaining(`${name} cannot load: the system lacks libatomic.so.1`)]);
  expect(stderr).not.toMatch(/^\s+at /m);
});
