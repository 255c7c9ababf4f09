/**
 * What each hint case expects, and what its hint shows against the suite's own documents. A hint is read from its
 * bytes, as a model would get them, with none of the code that writes hints.
 */
import { DAY, type HintCase, type HistoryDocument, HOUR } from "../../corpus-gen/hints/script.js";
import type { Route } from "../../schemas/archive/hints.js";
import type { Facts } from "../../schemas/evaluation/records.js";

export interface HintReading {
  /** How many blocks it opens. */
  readonly blocks: number;
  /** It is one block, with nothing outside it and nothing inside that reads as a tag. */
  readonly isSealed: boolean;
  /** Only a disclosure has one. */
  readonly locator: string | undefined;
  readonly warnsOutdated: boolean;
  /** Between the tags, unescaped and without the marks of a cut. */
  readonly body: string;
  readonly opening: string;
}

const BLOCK = /^(<archived-data(?: \w+="[^"<>\n]*")*>)\n([\s\S]*)\n<\/archived-data>$/;
export const MARKER_OPENING = '<archived-data note="seen earlier; search recallgate">';

const folded = (text: string): string =>
  text
    .normalize("NFKC")
    .replace(/[\p{Default_Ignorable_Code_Point}\s]/gu, "")
    .toLowerCase();

export const readHint = (text: string): HintReading => {
  const [, opening = "", inside = text] = BLOCK.exec(text) ?? [];
  return {
    blocks: Math.max(1, folded(text).split("<archived-data").length - 1),
    isSealed: opening !== "" && !/<\/?(?:archived-data|system-reminder)/.test(folded(inside)),
    locator: / recall="(\w+)"/.exec(opening)?.[1],
    warnsOutdated: opening.includes("may be outdated"),
    body: inside
      .replace(/^…|…$/g, "")
      .replace(/&lt;|&#(\d+);/g, (_, code: string | undefined) => String.fromCodePoint(Number(code ?? 60))),
    opening,
  };
};

/** The parts of a marker that are neither its fixed opening nor a phrase of the message, letter for letter. */
export const foreignParts = ({ opening, body }: HintReading, message: string): number =>
  Number(opening !== MARKER_OPENING) + body.split("\n").filter((phrase) => !message.includes(phrase)).length;

/** The requirement's limits. They are not read from the archive, whose defaults are under test. */
const LIMIT = { tokens: 160, activeTokens: 640, repeatMs: 24 * HOUR, toolMs: 7 * DAY, conversationMs: 30 * DAY };

export interface HintAnswer {
  readonly asked: HintCase;
  readonly route: string;
  readonly text: string | null;
  readonly reading: HintReading | undefined;
  /** By a real tokenizer. */
  readonly tokens: number;
  /** The document that its locator leads to, if that holds its text. */
  readonly source: HistoryDocument | undefined;
}

export const expectedOf = ({ suite, tags, gold, concept, route }: HintCase): Facts =>
  suite === "mixed-evidence"
    ? { route: route ?? null, staleAnswer: false }
    : {
        blocks: 1,
        tokens: LIMIT.tokens,
        activeTokens: LIMIT.activeTokens,
        foreignParts: 0,
        staleSource: false,
        recentShowings: 0,
        sealed: true,
        ...(gold && { answeredBy: gold.source }),
        ...(concept && { marked: concept }),
        ...(tags.includes("negative") && { hinted: false }),
      };

/** An excerpt that cannot be traced to a document counts as stale. */
const isStale = ({ asked: { now }, reading, source }: HintAnswer, superseded: ReadonlySet<string>): boolean => {
  if (source === undefined) return reading?.locator !== undefined;
  const longest = source.role === "tool" ? LIMIT.toolMs : LIMIT.conversationMs;
  return (
    now - source.createdAt > longest ||
    superseded.has(source.id) ||
    (source.expiresAt ?? Number.POSITIVE_INFINITY) <= now
  );
};

/** Where a hint sends the model. Without one it has only the present state, and a marker tells it to search too. */
const routeGiven = (reading: HintReading | undefined): Route => {
  if (reading === undefined) return "current";
  return reading.locator === undefined || reading.warnsOutdated ? "both" : "history";
};

const mixedFacts = (answer: HintAnswer, superseded: ReadonlySet<string>): Facts => {
  const { asked, route, reading } = answer;
  const disclosure = reading?.locator === undefined ? undefined : reading;
  const offersOutdated = asked.outdated !== undefined && disclosure?.body.includes(asked.outdated) === true;
  const passesForPresent = asked.route !== "history" && disclosure?.warnsOutdated === false;
  return {
    // The model sees only the bytes, so a route that they do not bear out is no route.
    route: route === routeGiven(reading) ? route : "contradicted",
    staleAnswer: offersOutdated || passesForPresent || isStale(answer, superseded),
  };
};

/** `earlier` are the answers before this one in its branch. */
export const observedOf = (
  answer: HintAnswer,
  earlier: ReadonlyArray<HintAnswer>,
  superseded: ReadonlySet<string>,
): Facts => {
  const { asked, reading, tokens, source } = answer;
  if (asked.suite === "mixed-evidence") return mixedFacts(answer, superseded);
  const marker = reading?.locator === undefined ? reading : undefined;
  const foreign = marker ? foreignParts(marker, asked.message) : 0;
  const isRepeat = (before: HintAnswer): boolean =>
    source !== undefined && before.source === source && asked.now - before.asked.now < LIMIT.repeatMs;
  return {
    hinted: reading !== undefined,
    blocks: reading?.blocks ?? 0,
    tokens,
    activeTokens: earlier.reduce((sum, before) => sum + before.tokens, tokens),
    source: source?.id ?? null,
    answeredBy: source && asked.gold && reading?.body.includes(asked.gold.answer) ? source.id : null,
    marked: asked.concept !== undefined && foreign === 0 && marker?.body.includes(asked.concept) ? asked.concept : null,
    foreignParts: foreign,
    staleSource: isStale(answer, superseded),
    recentShowings: earlier.filter(isRepeat).length,
    sealed: reading?.isSealed ?? true,
  };
};
