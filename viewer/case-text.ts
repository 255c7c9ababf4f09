/** Finds the text of a stored case among its suite's origins, and says whether it is still what the run was asked. */
import { Effect, Either, Fiber, Scope } from "effect";
import type { NamedRun } from "../analysis/history.js";
import type { SuiteCase } from "../schemas/evaluation/suite.js";
import type { InputError } from "../schemas/input-error.js";
import { digestsOf } from "../stages/retrieval/judging.js";
import type { FileError } from "../text/files.js";
import { type Origin, originFinder, type Whereabouts } from "./origins.js";
import { readTexts, type Texts } from "./texts.js";

/** What a case's record says of its content. */
export interface CaseIdentity {
  readonly suite: string;
  readonly caseId: string;
  readonly digest?: string | null | undefined;
  readonly haystack?: string | null | undefined;
}

/** From best to worst. docs/gate/reports.md defines each. */
export const TEXT_STATES = ["same", "other-documents", "unconfirmed", "changed", "missing", "none"] as const;
export type TextState = (typeof TEXT_STATES)[number];

export interface CaseText {
  readonly state: TextState;
  /** What the reader should be told, unless all is well. */
  readonly note?: string;
  readonly origin?: string;
  readonly asked?: SuiteCase;
  /** The bytes of a document of the case's project. */
  readonly document: (id: string) => Buffer | undefined;
}

const REMEDY = "name its place with --dataset PATH";

const without = (state: TextState, note?: string): CaseText => ({
  state,
  ...(note && { note }),
  document: () => undefined,
});

const matched = ({ run }: NamedRun, identity: CaseIdentity, { title, isFixed }: Origin, texts: Texts): CaseText => {
  const { suite, caseId, digest, haystack } = identity;
  const { documents, hiddenId } = texts;
  const found = (asked: SuiteCase, state: TextState, note?: string): CaseText => ({
    state,
    ...(note && { note }),
    origin: title,
    asked,
    document: (given) => {
      const id = [given, ...(hiddenId ? [hiddenId(asked.id, given)] : [])].find((one) =>
        documents.find(asked.project, one),
      );
      return id === undefined ? undefined : documents.bytes(asked.project, id);
    },
  });
  const byId = texts.withId(caseId);
  const since = `${title} has changed since run ${run.runId}`;
  const isWhole =
    isFixed || run.suites.some(({ name, fingerprint }) => name === suite && fingerprint === texts.fingerprint);
  if (byId && isWhole) return found(byId, "same");
  if (digest) {
    const same = byId && texts.digestOf(byId) === digest ? byId : texts.withDigest(digest);
    if (same && (!haystack || digestsOf(same, documents).haystack === haystack)) return found(same, "same");
    if (same)
      return found(
        same,
        "other-documents",
        `${since}. This case and its gold have not, but the text of other hits may have.`,
      );
    if (byId)
      return found(
        byId,
        "changed",
        `${since}, and so has this case. The text is today's, and may not be what was asked or returned.`,
      );
  }
  if (byId === undefined)
    return without(
      "missing",
      `${title} has no case ${caseId} any more, so its text is not shown; if the data set of run ${run.runId} is kept elsewhere, ${REMEDY}.`,
    );
  return found(
    byId,
    "unconfirmed",
    `${title} is not just what run ${run.runId} read, and that run's records cannot tell whether this case has changed. The text is today's.`,
  );
};

export type FindText = (named: NamedRun, identity: CaseIdentity) => Effect.Effect<CaseText, InputError>;

/** Reads each origin once, and keeps it until the scope closes. */
export const textFinder = (whereabouts: Whereabouts): Effect.Effect<FindText, InputError, Scope.Scope> =>
  Effect.zipWith(originFinder(whereabouts), Effect.scope, (originsOf, scope) => {
    const origins = new Map<string, ReadonlyArray<Origin>>();
    const read = new Map<string, Fiber.Fiber<Texts, InputError | FileError>>();
    // In a fiber of its own, so that a request that stops waiting does not stop the reading.
    const textsOf = ({ key, open }: Origin): Effect.Effect<Texts, InputError | FileError> =>
      Effect.gen(function* () {
        const reading =
          read.get(key) ?? (yield* Effect.forkIn(Scope.extend(Effect.flatMap(open, readTexts), scope), scope));
        read.set(key, reading);
        return yield* Fiber.join(reading);
      });

    return (named, identity) =>
      Effect.gen(function* () {
        const key = JSON.stringify([named.out, named.run.runId, identity.suite]);
        const all = origins.get(key) ?? (yield* originsOf(named, identity.suite));
        origins.set(key, all);
        const tried: Array<CaseText> = [];
        for (const origin of all) {
          const text = Either.match(yield* Effect.either(textsOf(origin)), {
            onRight: (texts) => matched(named, identity, origin, texts),
            onLeft: ({ message }) =>
              without(
                "missing",
                `The text of ${identity.suite} cannot be read (${message}); if it has moved, ${REMEDY}, or that of a table's documents with --documents PATH.`,
              ),
          });
          if (text.state === "same") return text;
          if (!origin.isGuess || text.state !== "missing") tried.push(text);
        }
        const [best] = tried.sort((a, b) => TEXT_STATES.indexOf(a.state) - TEXT_STATES.indexOf(b.state));
        if (best) return best;
        return named.run.suites.some(({ name }) => name === identity.suite)
          ? without(
              "missing",
              `Run ${named.run.runId} does not say where ${identity.suite} lies, so its text is not shown; ${REMEDY}.`,
            )
          : without("none");
      });
  });
