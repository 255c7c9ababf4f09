/** Says what the system lacks when a native module does not load. Loaders often bury that in a chain of causes. */

const INSTALL_AGAIN = "install recallgate again on this machine, with optional dependencies and install scripts";
const REBUILD = "run `npm rebuild better-sqlite3` where recallgate is installed, with this Node";
const NEWER_SYSTEM = "use a newer system, such as Debian 12 or Ubuntu 22.04";
const NO_MUSL = "this system's C library is musl, as on Alpine, and the binary needs glibc; use Debian or Ubuntu";

const PACKAGES: Readonly<Record<string, string>> = {
  "libatomic.so.1": "libatomic1 on Debian and Ubuntu, libatomic on Fedora",
  "libstdc++.so.6": "libstdc++6 on Debian and Ubuntu, libstdc++ on Fedora",
  "libgcc_s.so.1": "libgcc-s1 on Debian and Ubuntu, libgcc on Fedora",
};

const lacksLibrary = (library: string): string => {
  if (library.startsWith("libduckdb")) return `${library} is missing from its package; ${INSTALL_AGAIN}`;
  return `the system lacks ${library}; install ${PACKAGES[library] ?? "the package that holds it"}`;
};

/** What the system's linker or Node says, and what that means. The first match counts. */
const LINKER_FAULTS: ReadonlyArray<readonly [RegExp, (...groups: Array<string>) => string]> = [
  [
    /version [`'](GLIBC_([\d.]+))' not found/,
    (tag, version) => `the system lacks ${tag}, which is glibc ${version}; ${NEWER_SYSTEM}`,
  ],
  [
    /([^\s/]+): version [`']([^']+)' not found/,
    (library, tag) => `the system's ${library} lacks ${tag}; ${NEWER_SYSTEM}`,
  ],
  [/Error loading shared library ld-linux|Error relocating/, () => NO_MUSL],
  [/(libc\.musl[^\s:]*): cannot open/, (library) => `it was installed for musl (${library}); ${INSTALL_AGAIN}`],
  [
    /([^\s/]+): cannot open shared object file: No such|Error loading shared library ([^\s:]+)/,
    (one, other) => lacksLibrary(one ?? other),
  ],
  [
    /NODE_MODULE_VERSION (\d+)[\s\S]*NODE_MODULE_VERSION (\d+)/,
    (built, needed) =>
      `it was built for Node ABI ${built}, and Node ${process.versions.node} has ABI ${needed}; ${REBUILD}`,
  ],
  [
    /did not self-register|undefined symbol: _ZNK?(2v8|4node)/,
    () =>
      `it was built for another Node ABI than ${process.versions.modules}, that of Node ${process.versions.node}; ${REBUILD}`,
  ],
  [
    /failed to map segment/,
    () => "its disk lets no program run (noexec), or memory is short; install recallgate elsewhere",
  ],
];

/** What the loaders of RocksDB, LZ4, SQLite and DuckDB say when there is no binary to try. */
const NO_BINARY =
  /^(Cannot find addon|Cannot find native binding|Could not locate the bindings file|Error loading duckdb native binding|Cannot find module '@duckdb\/node-bindings-)/;

const MODULE_NAME = /rocksdb-native|lz4-napi|better[-_]sqlite3|duckdb/;

/** What was thrown and then its causes, as far as they are errors. */
export const causesOf = (thrown: unknown): ReadonlyArray<NodeJS.ErrnoException> => {
  const chain = new Set<Error>();
  for (let link = thrown; link instanceof Error && !chain.has(link); link = link.cause) chain.add(link);
  return [...chain];
};

const linkerFault = (message: string): string => {
  for (const [pattern, meaning] of LINKER_FAULTS) {
    const found = pattern.exec(message);
    if (found) return meaning(...found.slice(1));
  }
  return `${message.split("\n")[0]}; ${INSTALL_AGAIN}`;
};

const missingBinary = (message: string): string =>
  /^Cannot find addon[\s\S]*-musl/.test(message)
    ? NO_MUSL
    : `no binary for ${process.platform}-${process.arch} and Node ${process.versions.node} is installed; ${INSTALL_AGAIN}`;

/** The module, the cause and the remedy. Undefined for any other kind of error. */
export const nativeFault = (thrown: unknown): string | undefined => {
  const causes = causesOf(thrown);
  const refused = causes.find(({ code }) => code === "ERR_DLOPEN_FAILED");
  const found = refused ?? causes.find(({ message }) => NO_BINARY.test(message));
  if (found === undefined) return undefined;
  // A missing library's message does not name the module that needs it, but the stack passes through its loader.
  const [name = "a native module"] = MODULE_NAME.exec(causes.map(({ stack }) => stack).join("\n")) ?? [];
  return `${name.replace("_", "-")} cannot load: ${(refused ? linkerFault : missingBinary)(found.message)}`;
};
