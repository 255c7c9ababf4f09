/** How the gates would go on a freshly worded suite: each suite is put to the whole preflight, with weights that never saw it. */
import { randomUUID } from "node:crypto";
import { Effect, Schema } from "effect";
import { hint } from "../../archive/hints/hint.js";
import type { HintModel } from "../../archive/hints/model.js";
import type { Searching } from "../../archive/search/search.js";
import { hintSuite } from "../../corpus-gen/hints/suite.js";
import { HintRequest } from "../../schemas/archive/hints.js";
import { expectedOf, observedOf, readHint } from "../../stages/hints/facts.js";
import type { Suite } from "./generated.js";
import { line } from "./report.js";

/** These test the policy, in which nothing is fitted. */
const POLICY_TAGS = ["long-branch", "repeated", "stale"];

export const LEFT_OUT_HEADING = line("suites, each left out of its fit", [
  "need",
  "marker",
  "false",
  "routing",
  "stale",
]);

/** A line under `LEFT_OUT_HEADING`. The store must be the suite's. */
export const leftOutLine = ({ name, recipe }: Suite, model: HintModel): Searching<string> =>
  Effect.gen(function* () {
    const { documents, cases } = hintSuite(recipe);
    const superseded = new Set(documents.flatMap(({ supersedes }) => supersedes ?? []));
    const facts = yield* Effect.forEach(
      cases.filter(({ tags }) => !tags.some((tag) => POLICY_TAGS.includes(tag))),
      (asked) => {
        const { message, project, now, visible = [], continues } = asked;
        const context = continues === undefined ? {} : { inheritedSessions: [continues], contextStart: 0 };
        const request = Schema.decodeSync(HintRequest)({
          message,
          project,
          now,
          visible,
          session: randomUUID(),
          ...context,
        });
        return Effect.map(hint(request, model), ({ route, hint: given }) => {
          const source = documents.find(({ id }) => given?.kind === "disclosure" && id === given.documentId);
          const answer = { asked, route, source, text: given?.text ?? null, tokens: given?.tokens ?? 0 };
          const reading = given === null ? undefined : readHint(given.text);
          return { expected: expectedOf(asked), observed: observedOf({ ...answer, reading }, [], superseded) };
        });
      },
    );
    const rightShare = (fact: string): number => {
      const own = facts.filter(({ expected }) => fact in expected);
      return own.filter(({ expected, observed }) => expected[fact] === observed[fact]).length / own.length;
    };
    const stale = facts.filter(({ observed }) => observed.staleAnswer).length;
    return line(name, [
      rightShare("answeredBy"),
      rightShare("marked"),
      1 - rightShare("hinted"),
      rightShare("route"),
      `${stale}`,
    ]);
  });
