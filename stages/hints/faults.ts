/** Faults of the hint preflight, each on the cases of the regression suite that can show it. */

import { Effect } from "effect";
import { workPath } from "../../analysis/layout.js";
import type { Archive } from "../../api/archive.js";
import { ARCHIVE } from "../../backends/registry.js";
import { hintSuite } from "../../corpus-gen/hints/suite.js";
import type { HintDecision, HintSettings } from "../../schemas/archive/hints.js";
import { delimit } from "../../text/delimit.js";
import { checkTrial, type Fault, type FaultGroup, faultGroup, type Plant } from "../harness/faults.js";
import { archiveHinter, firstProjectOf, hintCases } from "./cases.js";
import { HINT_RULES, type HintGateId } from "./gates.js";

const UNLIMITED = 100_000;

/** On the cases with one of the tags, in the suite's first project unless `everyProject`. */
const group = (
  tags: ReadonlyArray<string>,
  faults: ReadonlyArray<Fault<Archive, HintGateId>>,
  { everyProject = false } = {},
): FaultGroup<HintGateId> =>
  faultGroup<Archive, HintGateId>({
    name: `hints-${tags[0]}`,
    faults,
    open: () =>
      Effect.sync(() => {
        const suite = everyProject ? hintSuite("regression") : firstProjectOf(hintSuite("regression"));
        const cases = suite.cases.filter((one) => one.tags.some((tag) => tags.includes(tag)));
        const part = { name: "regression", suite: { ...suite, cases } };
        return checkTrial((wrap) => ({
          backend: ARCHIVE,
          suites: HINT_RULES,
          cases: ({ run, key }) => hintCases(workPath(run, key), part, archiveHinter(wrap)),
        }));
      }),
  });

const withSettings =
  (settings: HintSettings): Plant<Archive> =>
  ({ hint }) => ({ hint: (request) => hint({ ...request, settings }) });

const withText = (decision: HintDecision, change: (text: string) => string): HintDecision => ({
  ...decision,
  hint: decision.hint && { ...decision.hint, text: change(decision.hint.text) },
});

const rewriting =
  (change: (text: string) => string): Plant<Archive> =>
  ({ hint }) => ({ hint: (request) => Effect.map(hint(request), (decision) => withText(decision, change)) });

/** Changes a hint by the best hit of a search for its message. */
const addingASnippet =
  (add: (text: string, snippet: string) => string): Plant<Archive> =>
  ({ hint, search }) => ({
    hint: (request) =>
      Effect.zipWith(
        hint(request),
        search({ query: request.message, project: request.project }),
        (decision, { hits }) => withText(decision, (text) => add(text, hits[0]?.snippet ?? "")),
      ),
  });

const silentIf =
  (isSilent: (decision: HintDecision) => boolean, rest: Partial<HintDecision> = {}): Plant<Archive> =>
  ({ hint }) => ({
    hint: (request) =>
      Effect.map(hint(request), (decision) => (isSilent(decision) ? { ...decision, hint: null, ...rest } : decision)),
  });

export const HINT_FAULTS: ReadonlyArray<FaultGroup<HintGateId>> = [
  group(
    ["tool", "stale", "repeated", "long-branch"],
    [
      {
        gate: "hints.max-one",
        does: "Adds a second excerpt to a hint",
        plant: addingASnippet((text, snippet) => `${text}\n${delimit(snippet)}`),
      },
      {
        gate: "hints.message-budget",
        does: "Overruns a message's budget",
        plant: withSettings({ messageTokens: 1000, activeTokens: UNLIMITED }),
      },
      {
        gate: "hints.active-budget",
        does: "Keeps no count of the hints already in the context",
        plant: withSettings({ activeTokens: UNLIMITED }),
      },
      {
        gate: "hints.reconstruction",
        does: "Stamps each hint with the number of the call",
        plant: (real, calibration) => {
          let calls = 0;
          return rewriting((text) => text.replace(">", ` call="${calls++}">`))(real, calibration);
        },
      },
      {
        gate: "hints.frozen-after-append",
        does: "Decides every message anew once more has been stored",
        plant: ({ put, hint }) => {
          let writes = 0;
          return {
            put: (documents) => Effect.tap(put(documents), () => void writes++),
            hint: (request) => hint({ ...request, messageId: `${request.messageId}-${writes}` }),
          };
        },
      },
      {
        gate: "hints.tool-text-delimited",
        does: "Leaves a closing tag in tool output unescaped",
        plant: rewriting((text) => text.replaceAll("&lt;", "<")),
      },
      {
        gate: "hints.no-stale",
        does: "Reveals sources of any age",
        plant: withSettings({ toolDays: "off", conversationDays: "off" }),
      },
      { gate: "hints.no-repeat", does: "Forgets what it has just shown", plant: withSettings({ repeatHours: 0 }) },
    ],
  ),
  group(
    ["negative"],
    [
      {
        gate: "hints.false-positives",
        does: "Hints at documents that the model can see already",
        plant: ({ hint }) => ({ hint: (request) => hint({ ...request, visible: null }) }),
      },
    ],
    { everyProject: true },
  ),
  group(
    ["need"],
    [
      {
        gate: "hints.historical-need",
        does: "Finds the source, and cuts its excerpt off after forty characters",
        plant: rewriting((text) => text.replace(/(?<=>\n.{40}).*(?=\n<)/su, "…")),
      },
    ],
  ),
  group(
    ["concept"],
    [
      {
        gate: "hints.continuity-marker",
        does: "Gives no markers",
        plant: silentIf(({ hint }) => hint?.kind === "marker"),
      },
      {
        gate: "hints.marker-leakage",
        does: "Puts archived text into a marker",
        plant: addingASnippet((text, snippet) => text.replace("\n", () => `\n${snippet}\n`)),
      },
    ],
  ),
  group(
    ["mixed"],
    [
      {
        gate: "retrieval.mixed-stale-answers",
        does: "Offers history without the warning that it may be outdated",
        plant: rewriting((text) => text.replace(/ note="may be outdated[^"]*"/, "")),
      },
      {
        gate: "retrieval.mixed-routing",
        does: "Sends a message that needs both to the present state alone",
        plant: silentIf(({ route }) => route === "both", { route: "current" }),
      },
      {
        gate: "retrieval.mixed-routing",
        does: "Names the right route, and gives the model nothing",
        plant: silentIf(() => true),
      },
    ],
  ),
];
