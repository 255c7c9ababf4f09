/**
 * Runs `verify` and `backup` with the built executable on stores of 100k and 1m windows whose daemons are running, and
 * prints the peak memory and the cost per window. Exits 1 if either is over its limit.
 */
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { Chunk, Effect, Schema, type Scope, Stream } from "effect";
import type { Archive } from "../api/archive.js";
import { print } from "../cli/output.js";
import { type TableCell, table } from "../cli/table.js";
import { DEFAULT_SEED, generateCorpus, SCALES } from "../corpus-gen/corpus.js";
import type { ArchiveError } from "../schemas/archive/errors.js";
import type { Document } from "../schemas/document.js";
import { packagePath } from "../schemas/package.js";
import { median } from "../scoring/statistics.js";
import { scratchArchive } from "./scratch-archive.js";

const ROUNDS = 5;
const MOST_MIB = 256;
const MOST_RATIO = 1.3;
/** The first store shows what a command costs however little it has to read. */
const WINDOWS = [100, SCALES["100k"], SCALES["1m"]];
const COMMANDS = ["verify", "backup"] as const;

/** Makes a process end its output with the kernel's count of its peak memory. */
const TELL_PEAK = 'data:text/javascript,process.on("exit",()=>console.log("peak",process.resourceUsage().maxRSS))';

const decodeResult = Schema.decodeSync(Schema.parseJson(Schema.Struct({ documents: Schema.Number })));

interface Loaded {
  readonly folder: string;
  readonly store: string;
  readonly archive: Archive;
  readonly versions: number;
}

function* corpusOf(windows: number): Generator<Document> {
  yield* generateCorpus({ windows, seed: DEFAULT_SEED });
}

const load = (windows: number): Effect.Effect<Loaded, ArchiveError, Scope.Scope> =>
  Effect.gen(function* () {
    const { folder, store, archive } = yield* scratchArchive;
    yield* Stream.fromIteratorSucceed(corpusOf(windows), 500).pipe(
      Stream.runForEachChunk((documents) => archive.put(Chunk.toReadonlyArray(documents))),
    );
    yield* archive.settle();
    const { documents, superseded, expired } = yield* archive.status();
    return { folder, store, archive, versions: documents + superseded + expired };
  });

interface Sample {
  readonly seconds: number;
  readonly peakMib: number;
}

const sample = (command: (typeof COMMANDS)[number], { folder, store, versions }: Loaded): Sample => {
  const copy = join(folder, "copy");
  const args = [command, ...(command === "backup" ? [copy] : []), "--store", store, "--json"];
  const start = performance.now();
  const output = execFileSync(process.execPath, ["--import", TELL_PEAK, packagePath("dist", "cli.js"), ...args]);
  const seconds = (performance.now() - start) / 1000;
  rmSync(copy, { recursive: true, force: true });
  const [json = "", peakKib] = output.toString().split("peak ");
  if (decodeResult(json).documents !== versions) throw new Error(`${command} did not read all ${versions} versions`);
  return { seconds, peakMib: Number(peakKib) / 1024 };
};

const main = Effect.gen(function* () {
  const stores = yield* Effect.forEach(WINDOWS, load);
  const rows: Array<ReadonlyArray<TableCell>> = [];
  let holds = true;
  for (const command of COMMANDS) {
    // The call starts a daemon again that has gone idle.
    const round = Effect.forEach(stores, (store) => Effect.map(store.archive.settle(), () => sample(command, store)));
    const rounds = yield* Effect.replicateEffect(round, ROUNDS);
    const [tiny = 0, small = 0, large = 0] = stores.map(
      (_, at) => median(rounds.map((round) => round[at]?.seconds ?? 0)) ?? 0,
    );
    const peakMib = Math.max(...rounds.flat().map((one) => one.peakMib));
    const growth = SCALES["1m"] / SCALES["100k"];
    const [whole, net] = [large / small / growth, (large - tiny) / (small - tiny) / growth];
    holds &&= peakMib < MOST_MIB && Math.max(whole, net) <= MOST_RATIO;
    rows.push([command, ...[small, large, whole, net].map((figure) => figure.toFixed(2)), Math.round(peakMib)]);
  }
  yield* print(
    table(["", "s at 100k", "s at 1m", "per window, 1m ÷ 100k", "the same without start-up", "peak MiB"], rows),
  );
  yield* print(`limits: ${MOST_RATIO} for both ratios, and ${MOST_MIB} MiB`);
  process.exitCode = holds ? 0 : 1;
});

await Effect.runPromise(Effect.scoped(main));
