/** The viewer's pages by their names, and what it keeps between requests: runs, lists of cases and data sets' text. */
import { statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { Array as Arrays, Cause, Data, Duration, Effect, Option, Schema, type Scope, ScopedCache } from "effect";
import type { AnalysisError } from "../analysis/duckdb.js";
import { finishedRuns, type NamedRun, runIds } from "../analysis/history.js";
import { reportPath } from "../analysis/layout.js";
import { isHidden, type RunSuite, recordInspection } from "../pipelines/inspection.js";
import { Scale } from "../schemas/evaluation/artifact.js";
import { mayShowCases } from "../schemas/evaluation/case-set.js";
import type { PastRun } from "../schemas/evaluation/report.js";
import { InputError, inputDecoder, suggestion } from "../schemas/input-error.js";
import { messageOf } from "../schemas/message.js";
import { packagePath } from "../schemas/package.js";
import { type FileError, onDisk } from "../text/files.js";
import { type CaseList, ListQuery, openCaseList } from "./case-list.js";
import { textFinder } from "./case-text.js";
import { explain, questionOf } from "./explanation.js";
import type { Whereabouts } from "./origins.js";
import { casePage } from "./pages/case.js";
import { casesPage } from "./pages/cases.js";
import { addressOf, problemPage } from "./pages/frame.js";
import { runBefore, runPage, runsPage } from "./pages/runs.js";
import { VIEWER_STYLE } from "./pages/style.js";
import { trendPage } from "./pages/trend.js";
import { isAt, recordReader } from "./records.js";
import { type Reply, redirect, type Site } from "./server.js";
import { trendOf } from "./trend.js";

type PageError = InputError | FileError | AnalysisError;
type Route = (values: Readonly<Record<string, string>>) => Effect.Effect<Reply, PageError>;

const KEPT_LISTS = 4;
const ALL_HITS = 100;
/** How long a list waits for its questions before it goes out without them. */
const PATIENCE = Duration.millis(100);

const html = (body: string, status = 200): Reply => ({ status, type: "text/html", body });

const decodeList = inputDecoder(ListQuery);
const decodeGate = inputDecoder(
  Schema.Struct({
    id: Schema.String,
    backend: Schema.optionalWith(Schema.NullOr(Schema.String), { default: () => null }),
    scale: Schema.optionalWith(Schema.NullOr(Scale), { default: () => null }),
  }),
);

/** Gives the finished runs, newest first. Their reports are read again only when one has come or gone. */
const runLister = (out: string): Effect.Effect<ReadonlyArray<PastRun>, FileError> => {
  let known: { readonly stamp: string; readonly runs: ReadonlyArray<PastRun> } | undefined;
  return Effect.gen(function* () {
    const ids = yield* runIds(out);
    const stamp = ids.map((id) => [id, statSync(reportPath({ out, id }), { throwIfNoEntry: false })?.mtimeMs]).join();
    if (known?.stamp !== stamp) known = { stamp, runs: yield* finishedRuns(out) };
    return known.runs;
  });
};

const runNamed = (runs: ReadonlyArray<PastRun>, id = ""): Effect.Effect<PastRun, InputError> =>
  Effect.mapError(
    Arrays.findFirst(runs, ({ runId }) => runId === id),
    () =>
      new InputError({
        reason: `There is no finished run "${id}"; ${suggestion(
          id,
          runs.map(({ runId }) => runId),
        )}`,
      }),
  );

/** The runs that a list's address names. */
interface Pair {
  readonly query: ListQuery;
  readonly runs: ReadonlyArray<PastRun>;
  readonly before: NamedRun | undefined;
  readonly after: NamedRun;
}

/** A list depends on these alone. Its filters only read it. */
type ListKey = Pick<ListQuery, "before" | "after" | "against" | "backend">;

const keyOf = ({ before, after, against, backend }: ListQuery): ListKey =>
  Data.struct({ before, after, against, backend: against === undefined ? undefined : backend });

/** `tell` gives a message to whoever started the viewer. */
export const openSite = (
  out: string,
  whereabouts: Whereabouts,
  tell: (notes: ReadonlyArray<string>) => Effect.Effect<void>,
): Effect.Effect<Site, PageError, Scope.Scope> =>
  Effect.gen(function* () {
    const listRuns = runLister(out);
    const findText = yield* textFinder(whereabouts);
    // One for each run, so that both are read at once.
    const readers = { before: yield* recordReader, after: yield* recordReader };
    const script = yield* onDisk(() => readFile(packagePath("dist", "viewer.js"), "utf8"));
    const inspected = new Set<string>();

    const pairOf = (given: ListQuery): Effect.Effect<Pair, PageError> =>
      Effect.gen(function* () {
        const runs = yield* listRuns;
        const after = yield* runNamed(runs, given.after ?? runs[0]?.runId);
        const before = given.before === undefined ? undefined : yield* runNamed(runs, given.before);
        // One backend against another needs both named. Any other of the later run's will do, until one is chosen.
        const against = before && given.against;
        const others = after.results.map(({ backend }) => backend).filter((backend) => backend !== against);
        const backend = given.backend ?? (against && (others[0] ?? against));
        const query = { ...given, after: after.runId, against, backend };
        return { query, runs, before: before && { out, run: before }, after: { out, run: after } };
      });

    const lists = yield* ScopedCache.makeWith({
      capacity: KEPT_LISTS,
      timeToLive: (exit) => (exit._tag === "Success" ? Duration.infinity : Duration.zero),
      lookup: (key: ListKey) =>
        Effect.flatMap(pairOf(key), ({ before, after }) =>
          openCaseList(before && { ...before, backend: key.against }, { ...after, backend: key.backend }),
        ),
    });
    const withList = <A>(
      { query }: Pair,
      use: (list: CaseList) => Effect.Effect<A, PageError>,
    ): Effect.Effect<A, PageError> => Effect.scoped(Effect.flatMap(lists.get(keyOf(query)), use));

    /** The held-out records of both runs that have not been inspected. */
    const hiddenIn = ({ before, after }: Pair): Effect.Effect<ReadonlyArray<RunSuite>, InputError> => {
      const all = [before, after].flatMap((side) =>
        Arrays.dedupe(
          side?.run.results.filter((result) => !mayShowCases(result)).map(({ suite }) => suite) ?? [],
        ).flatMap((suite) => (side ? [{ out, runId: side.run.runId, suite }] : [])),
      );
      return Effect.filter(
        all.filter((records) => !inspected.has(JSON.stringify(records))),
        isHidden,
      );
    };
    const hiddenSuites = (pair: Pair): Effect.Effect<ReadonlyArray<string>, InputError> =>
      Effect.map(hiddenIn(pair), (all) => all.map(({ suite }) => suite));

    const cases: Route = (values) =>
      Effect.gen(function* () {
        const pair = yield* pairOf({ ...(yield* decodeList(values)), row: undefined });
        const { query, runs, before, after } = pair;
        const hidden = yield* hiddenSuites(pair);
        const [list, page] = yield* withList(pair, (opened) =>
          Effect.map(opened.page(query, hidden), (found) => [opened, found] as const),
        );
        const reading = Effect.forEach(page.rows, (row) =>
          Effect.map(findText(row.after === null && before ? before : after, row), ({ asked, state }) =>
            asked && state !== "changed" ? questionOf(asked).replace(/\s+/g, " ") : "",
          ),
        );
        const questions = yield* values.wait
          ? reading
          : Effect.map(Effect.timeoutOption(reading, PATIENCE), Option.getOrUndefined);
        return html(casesPage({ query, runs, list, page, questions, hidden }));
      });

    const oneCase: Route = (values) =>
      Effect.gen(function* () {
        const pair = yield* pairOf(yield* decodeList(values));
        const { query, before, after } = pair;
        const hidden = yield* hiddenSuites(pair);
        const placed = yield* withList(pair, (list) => list.caseAt(query, hidden));
        if (placed === undefined) return yield* new InputError({ reason: "This list has no such case." });
        const { suite, scale } = placed;
        if (hidden.includes(suite)) return redirect(addressOf("cases", { ...query, suite, row: undefined }));
        const sides = [
          { reader: readers.before, named: before, outcome: placed.before, backend: query.against ?? placed.backend },
          { reader: readers.after, named: after, outcome: placed.after, backend: placed.backend },
        ];
        const found = yield* Effect.forEach(
          sides,
          ({ reader, named, outcome, backend }) => {
            if (named === undefined || outcome === null) return Effect.succeed([]);
            const place = { suite, backend, scale };
            return Effect.map(reader.records(named, outcome.id), (all) =>
              all.filter((record) => isAt(record, place)).map((record) => ({ ...outcome, ...place, named, record })),
            );
          },
          { concurrency: 2 },
        );
        const records = found.flat();
        if (!Arrays.isNonEmptyArray(records))
          return yield* new InputError({ reason: "The case's records have been pruned." });
        return html(casePage(query, placed, yield* explain(records, findText, ALL_HITS)));
      });

    const inspect: Route = (values) =>
      Effect.gen(function* () {
        const pair = yield* pairOf(yield* decodeList(values));
        const shown = (yield* hiddenIn(pair)).filter(({ suite }) => suite === pair.query.suite);
        yield* Effect.flatMap(recordInspection(shown), tell);
        for (const records of shown) inspected.add(JSON.stringify(records));
        return redirect(addressOf("cases", pair.query));
      });

    const trend: Route = (values) =>
      Effect.gen(function* () {
        const gate = yield* decodeGate(values);
        const points = trendOf(yield* listRuns, gate);
        return points.length > 0
          ? html(trendPage(gate, points))
          : yield* new InputError({ reason: `No run has the gate ${gate.id}.` });
      });

    const routes = new Map<string, Route>([
      ["GET ", () => Effect.map(listRuns, (runs) => html(runsPage(out, runs)))],
      [
        "GET run",
        ({ id }) =>
          Effect.flatMap(listRuns, (runs) => Effect.map(runNamed(runs, id), (run) => html(runPage(run, runs)))),
      ],
      ["GET trend", trend],
      ["GET cases", cases],
      ["GET case", oneCase],
      ["POST inspect", inspect],
      ["GET style.css", () => Effect.succeed({ status: 200, type: "text/css", body: VIEWER_STYLE })],
      ["GET script.js", () => Effect.succeed({ status: 200, type: "text/javascript", body: script })],
    ]);

    // The pair that the first page offers is made ready while the user opens a browser.
    const runs = yield* listRuns;
    const [latest] = runs;
    const previous = latest && runBefore(runs, latest);
    yield* Effect.forkScoped(Effect.ignore(cases(previous ? { before: previous.runId } : {})));

    return ({ method, page, query }) => {
      const route = routes.get(`${method === "HEAD" ? "GET" : method} ${page}`);
      if (route === undefined) return Effect.succeed(html(problemPage("Not found", "There is no such page."), 404));
      // A form sends a filter that is not set as an empty value.
      const values = Object.fromEntries([...query].filter(([, value]) => value !== ""));
      return Effect.catchAllCause(
        Effect.suspend(() => route(values)),
        (cause) => {
          const error = Cause.squash(cause);
          return Effect.succeed(
            html(problemPage("This cannot be shown", messageOf(error)), error instanceof InputError ? 400 : 500),
          );
        },
      );
    };
  });
