/**
 * Times the viewer's pages over HTTP, on two runs of 100,000 cases and their data set.
 * Usage: npm run bench:view -- [CASES [HITS]]
 */
import { loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { Data, Effect, Schema, Stream } from "effect";
import { scratchFolder } from "../analysis/duckdb.js";
import { reportPath, tablePath } from "../analysis/layout.js";
import { writeTable } from "../analysis/tables.js";
import { table } from "../cli/table.js";
import { Random, times } from "../corpus-gen/random.js";
import { normalise, openDataset } from "../datasets/dataset.js";
import { DocumentId } from "../schemas/document.js";
import { RunId } from "../schemas/evaluation/plan.js";
import type { CaseRecord } from "../schemas/evaluation/records.js";
import { PastRun } from "../schemas/evaluation/report.js";
import { median } from "../scoring/statistics.js";
import { hashText, writeJson, writeJsonLines } from "../text/files.js";
import { serve } from "../viewer/server.js";
import { openSite } from "../viewer/site.js";

const [CASES = 100_000, HITS = 10] = process.argv.slice(2).map(Number);
const LIMIT_MS = 300;
const ROUNDS = 20;
const SUITE = "questions";

class SlowPage extends Data.TaggedError("SlowPage")<{ readonly message: string }> {}

const documentId = (at: number): DocumentId => DocumentId.make(`document-${at}`, { disableValidation: true });

const linesOf = (at: number): ReadonlyArray<object> => [
  {
    type: "document",
    id: documentId(at),
    project: "p",
    session: "s",
    kind: "message",
    createdAt: at,
    text: `Service ${at} listens on port ${at % 65_000}.`,
  },
  {
    type: "case",
    id: `case-${at}`,
    project: "p",
    query: `Which port does service ${at} use?`,
    gold: [{ documentId: documentId(at) }],
  },
];

const hitsOf = (at: number, random: Random): CaseRecord["observed"] => {
  const rank = random.zipf(2 * HITS);
  return times(HITS, (place) => ({
    documentId: documentId(place === rank ? at : random.below(CASES)),
    score: random.next(),
  }));
};

/** Both nights draw the same numbers. On the second, a tenth of the cases rank otherwise, and one in a hundred errs. */
const recordOf = (at: number, isLater: boolean, random: Random): CaseRecord => {
  const [usual, other] = [hitsOf(at, random), at % 10 === 0 ? hitsOf(at, random) : undefined];
  const observed = isLater && other ? other : usual;
  const failure = isLater && at % 100 === 1 ? { observed: [], error: "timeout" } : { observed, error: null };
  const about = {
    suite: SUITE,
    backend: "mine",
    caseId: `case-${at}`,
    tags: [`kind-${at % 8}`],
    digest: hashText(String(at)).slice(0, 20),
  };
  return {
    ...about,
    expected: [{ documentId: documentId(at) }],
    expectedSessions: [],
    latencyMs: 20 * random.next(),
    query: null,
    ...failure,
  };
};

const reportOf = (runId: RunId, day: number, fingerprint: string): PastRun =>
  Schema.decodeUnknownSync(PastRun)({
    runId,
    pipeline: "eval",
    status: null,
    startedAt: new Date(Date.UTC(2025, 0, day)).toISOString(),
    only: [],
    thresholdVersion: 1,
    gates: [],
    corpora: [],
    suites: [{ name: SUITE, fingerprint, documents: CASES, cases: CASES, leftOut: {} }],
    results: [{ suite: SUITE, backend: "mine", scale: null, cases: CASES, errors: 0, metrics: {} }],
  });

const PAIR = "before=night-1&after=night-2";

/** Each with a text that only the right page has. `round` varies the address, so no answer can be a kept one. */
const PAGES: ReadonlyArray<readonly [name: string, address: (round: number) => string, sign: string]> = [
  ["a page, worst first", (round) => `cases?${PAIR}&page=${1 + round}`, "Which port"],
  ["a page near the end", (round) => `cases?${PAIR}&page=${Math.floor(CASES / 50) - round}`, "Which port"],
  [
    "one tag, worse only",
    (round) => `cases?${PAIR}&tag=kind-${2 * (round % 4)}&change=worse&page=${1 + (round >> 2)}`,
    "Which port",
  ],
  ["errors, slowest first", (round) => `cases?${PAIR}&error=any&sort=time&order=down&page=${1 + round}`, "timeout"],
  ["a part of an id", (round) => `cases?${PAIR}&id=-${10 + round}`, "Which port"],
  ["one case", (round) => `case?${PAIR}&row=${1 + round * Math.floor(CASES / ROUNDS)}`, "listens on"],
];

const millisecondsOf = (url: string, sign: string): Effect.Effect<number, SlowPage> =>
  Effect.gen(function* () {
    const started = performance.now();
    const page = yield* Effect.promise(async () => (await fetch(url)).text());
    const took = performance.now() - started;
    return page.includes(sign) ? took : yield* new SlowPage({ message: `${url} lacks "${sign}"` });
  });

await Effect.gen(function* () {
  const out = yield* scratchFolder(join(tmpdir(), "recallgate-view-"));
  const [dataset, numbers] = [join(out, `${SUITE}.jsonl`), Stream.range(0, CASES - 1, 1000)];
  const header = Stream.make({ type: "suite", format: 1, name: SUITE });
  yield* writeJsonLines(dataset, Stream.concat(header, Stream.mapConcat(numbers, linesOf)));
  const { fingerprint } = yield* normalise(yield* openDataset(dataset), join(out, "as-a-run-reads-it"));
  for (const day of [1, 2]) {
    const random = new Random(1, "view");
    const run = { out, id: RunId.make(`night-${day}`) };
    yield* writeTable(
      "cases",
      Stream.map(numbers, (at) => recordOf(at, day === 2, random)),
      tablePath(run, "cases", "all"),
    );
    yield* writeJson(reportPath(run), PastRun, reportOf(run.id, day, fingerprint));
  }

  const url = yield* serve(yield* openSite(out, { datasets: [dataset], config: undefined }, () => Effect.void), 0);
  const paired = yield* millisecondsOf(`${url}cases?${PAIR}`, "case-");
  const read = yield* millisecondsOf(`${url}cases?${PAIR}&wait=yes`, "Which port");
  const rows = yield* Effect.forEach(PAGES, ([name, address, sign]) =>
    Effect.map(
      Effect.forEach(times(ROUNDS, address), (page) => millisecondsOf(url + page, sign)),
      (all) => [name, Math.round(median(all) ?? 0), Math.round(Math.max(...all))] as const,
    ),
  );
  console.log(`Two runs of ${CASES} cases with ${HITS} hits each; ${ROUNDS} requests a row`);
  console.log(table(["page", "median, ms", "slowest, ms"], rows));
  console.log(
    `Once, after the start: ${Math.round(paired)} ms until the first page, and ${Math.round(read)} ms more for its questions`,
  );
  console.log(
    `peak RSS: ${Math.round(process.resourceUsage().maxRSS / 1024)} MiB; load average: ${loadavg()[0]?.toFixed(1)}`,
  );
  if (rows.some(([, , slowest]) => slowest > LIMIT_MS))
    yield* new SlowPage({ message: `a page took over ${LIMIT_MS} ms` });
}).pipe(Effect.scoped, Effect.runPromise);
