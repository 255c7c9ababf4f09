/**
 * The hint suites, against a real daemon or an outside backend. Every message is first asked as in a live
 * conversation. The backend is then restarted, and each case asks again (a long branch from a fork of its session),
 * and once more after newer and better sources have arrived.
 */

import { Array as Arrays, type Cause, Effect, Either, Schema, type Scope } from "effect";
import { runPath, workPath } from "../../analysis/layout.js";
import type { Archive } from "../../api/archive.js";
import { stopDaemon } from "../../archive/daemon/client.js";
import { ownDaemon } from "../../backends/archive.js";
import type { BackendError } from "../../backends/backend.js";
import { openSession } from "../../backends/command/backend.js";
import type { HintCase, HistoryDocument } from "../../corpus-gen/hints/script.js";
import { FROZEN_HINTS, HintRecipe, type HintSuite, hintSuite } from "../../corpus-gen/hints/suite.js";
import type { ArchiveError } from "../../schemas/archive/errors.js";
import type { HintRequest } from "../../schemas/archive/hints.js";
import { CaseSet, type Exposure, partName } from "../../schemas/evaluation/case-set.js";
import type { Run } from "../../schemas/evaluation/plan.js";
import type { ProbedCommand, Results } from "../../schemas/evaluation/protocol.js";
import { readJson, remove } from "../../text/files.js";
import { CASE_TIMEOUT, type Check, type Checks, type MakeChecks } from "../harness/cases.js";
import { withoutFact } from "../harness/outside.js";
import { expectedOf, type HintAnswer, type HintReading, MARKER_OPENING, observedOf, readHint } from "./facts.js";
import { HINT_RULES } from "./gates.js";

interface HintPart {
  readonly name: string;
  readonly suite: HintSuite;
  /** Absent for a frozen suite. */
  readonly exposure?: Exposure;
}

const partOf = (recipe: HintRecipe): HintPart => ({ name: recipe.name, suite: hintSuite(recipe) });

/** What the stage reads of `plan.json`. */
const PlannedHints = Schema.Struct({
  pipeline: Schema.String,
  sets: Schema.optionalWith(Schema.Array(CaseSet), { default: () => [] }),
});

export const firstProjectOf = ({ documents, cases, appended }: HintSuite): HintSuite => {
  const inFirst = ({ project }: { readonly project: string }): boolean => project === cases[0]?.project;
  return { documents: documents.filter(inFirst), cases: cases.filter(inFirst), appended: appended.filter(inFirst) };
};

/** The quick run has time for one suite, and a tiny run for one project of it. */
export const frozenHintsOf = (pipeline: string, { tiny }: Run): ReadonlyArray<HintPart> => {
  if (tiny) return [{ name: "regression", suite: firstProjectOf(hintSuite("regression")) }];
  return (
    pipeline === "nightly" || pipeline === "release" ? Object.values(FROZEN_HINTS) : [FROZEN_HINTS.regression]
  ).map(partOf);
};

/** A run has its own copy of a set, since a worker may not see the ledger. */
export const recipePath = (run: Run, { name }: CaseSet): string => runPath(run, "work", "suites", `hints.${name}.json`);

const BRANCHES_AT_ONCE = 4;

/** What a hint gave the model, and the document that it names. */
interface ObservedHint extends Pick<HintAnswer, "route" | "text"> {
  readonly reading: HintReading | undefined;
  readonly documentId: string | undefined;
}

type HintError = ArchiveError | BackendError;

/** What the suites need of the system under test. */
interface Hinter {
  /** Stores the documents, and waits until they are searchable. */
  readonly load: (documents: ReadonlyArray<HistoryDocument>) => Effect.Effect<unknown, HintError>;
  readonly hint: (request: typeof HintRequest.Encoded) => Effect.Effect<ObservedHint, HintError>;
  readonly restart: Effect.Effect<unknown, HintError>;
  readonly branchesAtOnce: number;
}

type OpenHinter = (store: string) => Effect.Effect<Hinter, never, Scope.Scope>;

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

const ask = (hinter: Hinter, asked: HintCase, session: string): Effect.Effect<ObservedHint, HintError> => {
  const { id, project, message, now, visible = null, continues } = asked;
  const context = continues === undefined ? {} : { contextStart: 0, inheritedSessions: [continues] };
  return hinter.hint({ messageId: id, project, session, message, now, visible, ...context });
};

const answerTo = (
  hinter: Hinter,
  asked: HintCase,
  documents: ReadonlyMap<string, HistoryDocument>,
): Effect.Effect<HintAnswer, HintError | Cause.TimeoutException> =>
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
): Effect.Effect<ReadonlyArray<Check>, HintError, Scope.Scope> =>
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

export const hintChecks =
  (open: OpenHinter = archiveHinter()): MakeChecks =>
  ({ run, key }) =>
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
    });

/** A marker may add fixed words to those of the message. The first marker shows which they are. */
const hintReader = (): ((result: Results["hint"]) => ObservedHint) => {
  let fixed: string | undefined;
  return ({ route, hints }) => {
    const [first] = hints;
    if (first === undefined) return { route, text: null, reading: undefined, documentId: undefined };
    const { text, excerpt: body, documentId, warning } = first;
    const frame = text.replace(body, "");
    if (documentId === undefined) fixed ??= frame;
    const opening = frame === fixed ? MARKER_OPENING : frame;
    const reading = { blocks: hints.length, locator: documentId, warnsOutdated: Boolean(warning), body, opening };
    const whole = hints.map((hint) => hint.text).join("\n");
    return { route, text: whole, reading: { ...reading, isSealed: false }, documentId };
  };
};

/** An outside backend's hints are in its own words, so it points out their parts itself. */
const outsideHinter =
  (command: ProbedCommand): OpenHinter =>
  (store) =>
    Effect.map(openSession(command, store), ({ ask, put, settle, ready, stop }) => {
      const read = hintReader();
      let failedLoad: BackendError | undefined;
      return {
        load: (documents) =>
          Effect.catchAll(Effect.zipRight(put(documents), settle), (error) =>
            Effect.sync(() => {
              failedLoad = error;
            }),
          ),
        hint: ({ project, session, messageId, message, now, visible, inheritedSessions }) => {
          const context = { visible: visible ?? [], visibleSessions: inheritedSessions ?? [] };
          const request = { project, session, messageId: messageId ?? "", message, now: Number(now), ...context };
          return Effect.suspend(() => failedLoad ?? Effect.map(ask("hint", request), read));
        },
        restart: Effect.zipRight(stop, ready),
        branchesAtOnce: 1,
      };
    });

/** Whether tool text is marked off depends on a backend's own markup, which the evaluator cannot read. */
export const outsideHints = (command: ProbedCommand): Checks =>
  withoutFact("sealed", { backend: command.name, suites: HINT_RULES, cases: hintChecks(outsideHinter(command)) });
