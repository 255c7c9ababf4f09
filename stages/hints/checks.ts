/**
 * The hint suites against a real daemon. Every message is first asked as in a live conversation. The daemon is then
 * restarted and each case asks again, branches from a fork, and once more after newer and better sources have arrived.
 */
import { Array as Arrays, Effect, Either, type Scope } from "effect";
import type { Archive } from "../../api/archive.js";
import { stopDaemon } from "../../archive/daemon/client.js";
import { ownDaemon } from "../../backends/archive.js";
import type { HintCase, HistoryDocument } from "../../corpus-gen/hints/script.js";
import { type Exposure, hintSuite } from "../../corpus-gen/hints/suite.js";
import type { HintDecision } from "../../schemas/archive/hints.js";
import { Plan } from "../../schemas/evaluation/plan.js";
import { readHint } from "../../scoring/hint-facts.js";
import { CASE_TIMEOUT } from "../attempt-case.js";
import type { Check, Checks } from "../check.js";
import { readJson, remove } from "../files.js";
import { runPath, workPath } from "../layout.js";
import { type Answer, expectedOf, observedOf } from "./facts.js";
import { HINT_RULES } from "./rules.js";

const BRANCHES_AT_ONCE = 4;

const ask = (archive: Archive, asked: HintCase, session: string): Effect.Effect<HintDecision, Error> => {
  const { id, project, message, now, visible = null, continues } = asked;
  const context = continues === undefined ? {} : { contextStart: 0, inheritedSessions: [continues] };
  return archive.hint({ messageId: id, project, session, message, now, visible, ...context });
};

const answerTo = (
  archive: Archive,
  asked: HintCase,
  documents: ReadonlyMap<string, HistoryDocument>,
): Effect.Effect<Answer, Error> =>
  Effect.gen(function* () {
    const { countTokens } = yield* Effect.promise(() => import("gpt-tokenizer/encoding/o200k_base"));
    const { route, hint } = yield* ask(archive, asked, asked.session);
    const text = hint?.text ?? null;
    const reading = text === null ? undefined : readHint(text);
    const recalled = reading?.locator === undefined ? undefined : yield* archive.recall({ locator: reading.locator });
    const named = documents.get(recalled?.provenance?.documentId ?? "");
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

export const hintCases = (store: string, exposure: Exposure): Effect.Effect<ReadonlyArray<Check>, Error, Scope.Scope> =>
  Effect.gen(function* () {
    const { documents, cases, appended } = hintSuite(exposure);
    const byId = new Map(documents.map((document) => [document.id, document]));
    const superseded = new Set(documents.flatMap(({ supersedes }) => supersedes ?? []));
    const archive = yield* ownDaemon(store);
    yield* Effect.zipRight(archive.put(documents), archive.settle());
    const branches = yield* Effect.forEach(
      Object.values(Arrays.groupBy(cases, ({ session }) => session)),
      (branch) =>
        Effect.forEach(branch, (asked) =>
          Effect.map(Effect.either(answerTo(archive, asked, byId)), (live) => ({ asked, live })),
        ),
      { concurrency: BRANCHES_AT_ONCE },
    );
    yield* stopDaemon(store);
    yield* archive.status();
    const append = yield* Effect.cached(Effect.zipRight(archive.put(appended), archive.settle()));

    const checks = branches.flatMap((branch) =>
      branch.map(({ asked, live }, at): readonly [Check, Check] => {
        const earlier = Arrays.getRights(branch.slice(0, at).map((before) => before.live));
        const first = Either.getOrUndefined(live);
        const disclosed = first?.reading?.locator === undefined ? [] : ["disclosed"];
        const about = { id: asked.id, tags: [exposure, ...asked.tags, ...disclosed], text: asked.message };
        const frozen = { hint: first?.text ?? null };
        const again = Effect.map(
          Effect.zipRight(live, ask(archive, asked, branch.length > 1 ? `fork-of-${asked.session}` : asked.session)),
          ({ hint }) => ({ hint: hint?.text ?? null }),
        );
        const observe = Effect.zipWith(live, again, (answer, hint) => ({
          ...observedOf(answer, earlier, superseded),
          ...hint,
        }));
        return [
          { ...about, suite: asked.suite, expected: { ...expectedOf(asked), ...frozen }, observe },
          { ...about, suite: "hints-after-append", expected: frozen, observe: Effect.zipRight(append, again) },
        ];
      }),
    );
    return Arrays.unzip(checks).flat();
  });

export const hintChecks: Checks = {
  name: "hints",
  backend: "archive",
  suites: HINT_RULES,
  cases: ({ run, key }) =>
    Effect.gen(function* () {
      const { pipeline } = yield* readJson(runPath(run, "plan.json"), Plan);
      const exposures: ReadonlyArray<Exposure> = pipeline === "release" ? ["regression", "held-out"] : ["regression"];
      // Decisions that a killed attempt froze would be replayed instead of made.
      yield* Effect.forEach(exposures, (exposure) => stopDaemon(workPath(run, key, exposure)));
      yield* remove(workPath(run, key));
      return (yield* Effect.forEach(exposures, (exposure) => hintCases(workPath(run, key, exposure), exposure))).flat();
    }),
};
