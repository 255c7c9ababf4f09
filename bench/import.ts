/**
 * How fast transcripts become searchable, against merely reading and parsing them. Every arm is a whole process, and
 * the import's time includes starting a daemon on a new store. Usage: npm run bench:import -- PATH...
 */
import { execFileSync } from "node:child_process";
import { Effect } from "effect";
import { listFiles } from "../api/import/files.js";
import { print } from "../cli/output.js";
import { table } from "../cli/table.js";
import { packagePath } from "../schemas/package.js";
import { scratchArchive } from "./scratch-archive.js";

const ROUNDS = 5;

const PARSE_ONLY = `
const { readFileSync } = require("node:fs");
for (const path of JSON.parse(readFileSync(0, "utf8")))
  for (const line of readFileSync(path, "utf8").split("\\n")) try { JSON.parse(line) } catch {}`;

const paths = process.argv.slice(2);
const { files, unreadable } = listFiles(paths);
if (files.length === 0 || unreadable.length > 0) {
  console.error("Name folders or files of transcripts: npm run bench:import -- ~/.claude/projects");
  process.exit(2);
}

const node = (args: ReadonlyArray<string>, input: string = ""): Effect.Effect<string> =>
  Effect.sync(() => execFileSync(process.execPath, args, { input, encoding: "utf8", stdio: "pipe" }));

const secondsOf = <E>(work: Effect.Effect<unknown, E>): Effect.Effect<number, E> =>
  Effect.suspend(() => {
    const start = performance.now();
    return Effect.map(work, () => (performance.now() - start) / 1000);
  });

const round = Effect.gen(function* () {
  const { store, archive } = yield* scratchArchive;
  const importAll = node([packagePath("dist", "cli.js"), "import", "--store", store, "--", ...paths]);
  const parse = yield* secondsOf(node(["-e", PARSE_ONLY], JSON.stringify(files.map(({ path }) => path))));
  // A search waits for the index to take in every earlier write.
  const first = yield* secondsOf(Effect.zipRight(importAll, archive.search({ query: "the", waitMs: 3_600_000 })));
  const before = yield* archive.status();
  const again = yield* secondsOf(importAll);
  const { documents } = yield* archive.status();
  if (documents === 0 || before.backlog > 0 || documents !== before.documents) {
    return yield* Effect.dieMessage("the first import did not make everything searchable");
  }
  return { parse, first, again, documents };
}).pipe(Effect.scoped);

const median = (values: ReadonlyArray<number>): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;

await Effect.runPromise(
  Effect.gen(function* () {
    const rounds = yield* Effect.replicateEffect(round, ROUNDS);
    const of = (arm: keyof (typeof rounds)[number]): number => median(rounds.map((one) => one[arm]));
    const megabytes = files.reduce((sum, { stats }) => sum + stats.size, 0) / 1e6;
    const speed = (seconds: number): string => `${seconds.toFixed(2)} s, ${(megabytes / seconds).toFixed(1)} MB/s`;
    yield* print(
      table(
        [],
        [
          [
            "input",
            `${megabytes.toFixed(1)} MB in ${files.length} files, ${of("documents")} documents; medians of ${ROUNDS}`,
          ],
          ["read and parse", speed(of("parse"))],
          ["import until searchable", speed(of("first"))],
          ["  its speed over parsing's", (of("parse") / of("first")).toFixed(3)],
          ["import with nothing new", `${of("again").toFixed(3)} s`],
          ["  its time over the first's", (of("again") / of("first")).toFixed(3)],
        ],
      ),
    );
  }),
);
