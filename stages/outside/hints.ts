/** The hint suites on an outside backend. Its hints are in its own words, so it points out their parts itself. */
import { Effect } from "effect";
import type { BackendError } from "../../backends/backend.js";
import { openSession } from "../../backends/command/backend.js";
import type { ProbedCommand, Results } from "../../schemas/evaluation/protocol.js";
import { MARKER_OPENING } from "../../scoring/hint-facts.js";
import type { Checks } from "../check.js";
import { hintChecksOn, type OpenHinter, type Shown } from "../hints/checks.js";
import { withoutFact } from "./without-fact.js";

/** A marker may add fixed words to those of the message. The first marker shows which they are. */
const hintReader = (): ((result: Results["hint"]) => Shown) => {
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
  withoutFact("sealed", hintChecksOn(command.name, outsideHinter(command)));
