/**
 * The hint suites against a real daemon. Every message is first asked as in a live conversation. The daemon is then
 * restarted and each case asks again, branches from a fork, and once more after newer and better sources have arrived.
 */
import { Array as Arrays, Effect, Either, type Scope } from "effect";
import { runPath, workPath } from "../../analysis/layout.js";
import type { Archive } from "../../api/archive.js";
import { stopDaemon } from "../../archive/daemon/client.js";
import { ownDaemon } from "../../backends/archive.js";
import type { HintCase, HistoryDocument } from "../../corpus-gen/hints/script.js";
import { HintRecipe } from "../../corpus-gen/hints/suite.js";
import type { HintRequest } from "../../schemas/archive/hints.js";
import { partName } from "../../schemas/evaluation/case-set.js";
import { type HintReading, readHint } from "../../scoring/hint-facts.js";
import { readJson, remove } from "../../text/files.js";
import { CASE_TIMEOUT } from "../attempt-case.js";
import type { Check, Checks } from "../check.js";
import { type Answer, expectedOf, observedOf } from "./facts.js";
import { frozenHintsOf, type HintPart, PlannedHints, partOf, recipePath } from "./parts.js";
import { HINT_RULES } from "./rules.js";

const BRANCHES_AT_ONCE = 4;

/** What a hint gave the model, and the document that it names. */
export interface Shown extends Pick<Answer, "route" | "text"> {
  readonly reading: HintReading | undefined;
  readonly documentId: string | undefined;
}

/** What the suites need of the system under test. */
export interface Hinter {
  /** Stores the documents, and waits until they are searchable. */
  readonly load: (documents: ReadonlyArray<HistoryDocument>) => Effect.Effect<unknown, Error>;
  readonly hint: (request: typeof HintRequest.Encoded) => Effect.Effect<Shown, Error>;
  readonly restart: Effect.Effect<unknown, Error>;
  readonly branchesAtOnce: number;
}

export type OpenHinter = (store: string) => Effect.Effect<Hinter, Error, Scope.Scope>;

/** `wrap` stands between the cases and the daemon, as a planted fault does. */
export const archiveHinter =
  (wrap: (archive: Archive) => Archive = (archive) => archive): OpenHinter =>
  (store) =>
    Effect.map(Effect.map(ownDaemon(store), wrap), (archive) => ({
      load: (documents) => Effect.zipRight(archive.put(documents), archive.settle()),
      hint: (request) =>
        Effect.gen(function* () {
          const { route, hint } = yield* archive.hint(request);
          const reading = hint === null ? undefined : readHint(hint.text);
          const { locator } = reading ?? {};
          const recalled = locator === undefined ? undefined : yield* archive.recall({ locator });
          return { route, text: hint?.text ?? null, reading, documentId: recalled?.provenance?.documentId };
        }),
      restart: Effect.zipRight(stopDaemon(store), archive.status()),
      branchesAtOnce: BRANCHES_AT_ONCE,
    }));

const ask = (hinter: Hinter, asked: HintCase, session: string): Effect.Effect<Shown, Error> => {
  const { id, project, message, now, visible = null, continues } = asked;
  const context = continues === undefined ? {} : { contextStart: 0, inheritedSessions: [continues] };
  return hinter.hint({ messageId: id, project, session, message, now, visible, ...context });
};

const answerTo = (
  hinter: Hinter,
  asked: HintCase,
  documents: ReadonlyMap<string, HistoryDocument>,
): Effect.Effect<Answer, Error> =>
  Effect.gen(function* () {
    const { countTokens } = yield* Effect.promise(() => import("gpt-tokenizer/encoding/o200k_base"));
    const { route, text, reading, documentId } = yield* ask(hinter, asked, asked.session);
    const named = documents.get(documentId ?? "");
    const tokens = countTokens(text ?? "", { disallowedSpecial: new Set() });
    return {
      asked,
      route,
      text,
      reading,
      tokens,
      source: reading && named?.text.includes(reading.body) ? named : undefined,
    };
  }).pipe(Effect.timeout(CASE_TIMEOUT));

export const hintCases = (
  store: string,
  { name, suite: { documents, cases, appended }, exposure }: HintPart,
  open: OpenHinter = archiveHinter(),
): Effect.Effect<ReadonlyArray<Check>, Error, Scope.Scope> =>
  Effect.gen(function* () {
    const named = (suite: string): string => (exposure ? partName(suite, exposure) : suite);
    const byId = new Map(documents.map((document) => [document.id, document]));
    const superseded = new Set(documents.flatMap(({ supersedes }) => supersedes ?? []));
    const hinter = yield* open(store);
    yield* hinter.load(documents);
    const branches = yield* Effect.forEach(
      Object.values(Arrays.groupBy(cases, ({ session }) => session)),
      (branch) =>
        Effect.forEach(branch, (asked) =>
          Effect.map(Effect.either(answerTo(hinter, asked, byId)), (live) => ({ asked, live })),
        ),
      { concurrency: hinter.branchesAtOnce },
    );
    yield* hinter.restart;
    const append = yield* Effect.cached(hinter.load(appended));

    const checks = branches.flatMap((branch) =>
      branch.map(({ asked, live }, at): readonly [Check, Check] => {
        const earlier = Arrays.getRights(branch.slice(0, at).map((before) => before.live));
        const first = Either.getOrUndefined(live);
        const disclosed = first?.reading?.locator === undefined ? [] : ["disclosed"];
        const about = { id: asked.id, tags: [name, ...asked.tags, ...disclosed], text: asked.message };
        const frozen = { hint: first?.text ?? null };
        const again = Effect.map(
          Effect.zipRight(live, ask(hinter, asked, branch.length > 1 ? `fork-of-${asked.session}` : asked.session)),
          ({ text }) => ({ hint: text }),
        );
        const observe = Effect.zipWith(live, again, (answer, hint) => ({
          ...observedOf(answer, earlier, superseded),
          ...hint,
        }));
        return [
          { ...about, suite: named(asked.suite), expected: { ...expectedOf(asked), ...frozen }, observe },
          { ...about, suite: named("hints-after-append"), expected: frozen, observe: Effect.zipRight(append, again) },
        ];
      }),
    );
    return Arrays.unzip(checks).flat();
  });

export const hintChecksOn = (backend: string, open: OpenHinter): Checks => ({
  name: "hints",
  backend,
  suites: HINT_RULES,
  cases: ({ run, key }) =>
    Effect.gen(function* () {
      const { pipeline, sets } = yield* readJson(runPath(run, "plan.json"), PlannedHints);
      const own = sets.filter(({ suite }) => suite === "hints");
      const parts: ReadonlyArray<HintPart> = [
        ...frozenHintsOf(pipeline, run),
        ...(yield* Effect.forEach(own, (set) =>
          Effect.map(readJson(recipePath(run, set), HintRecipe), (recipe) => ({
            ...partOf(recipe),
            exposure: set.exposure,
          })),
        )),
      ];
      const storeOf = ({ name }: HintPart): string => workPath(run, key, name);
      // Decisions that a killed attempt froze would be replayed instead of made.
      yield* Effect.forEach(parts, (part) => stopDaemon(storeOf(part)));
      yield* remove(workPath(run, key));
      return (yield* Effect.forEach(parts, (part) => hintCases(storeOf(part), part, open))).flat();
    }),
});

export const hintChecks: Checks = hintChecksOn("archive", archiveHinter());
