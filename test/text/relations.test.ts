import { expect, it } from "vitest";
import { TURN_WORDINGS } from "../../corpus-gen/suites/structural-history.js";
import { relationsOf } from "../../text/relations.js";

it("takes every wording of the structural suite for what it is, and for nothing that it is not", () => {
  const spoken = TURN_WORDINGS.filter(({ speaker }) => !speaker.startsWith("tool"));
  const wrong = spoken.flatMap(({ speaker, is, mayBe = [], templates }) =>
    templates.flatMap((template) => {
      const found = relationsOf(speaker, template.replace(/<(\w+)>/g, "$1"));
      const isRight = (!is || found.includes(is)) && found.every((one) => one === is || mayBe.includes(one));
      return isRight ? [] : [[template, found]];
    }),
  );
  expect(wrong).toEqual([]);
});

it.each([
  ["Pourquoi ce test échoue ?", ["question"]],
  ["which is faster", ["question"]],
  ["Fine, and where does it log to", ["question"]],
  ["should retries be capped", ["question"]],
  ["Should be fine now.", []],
  ["Would love that feature someday.", []],
  ["Deduplicate the rows.", ["request"]],
  ["Once it is merged, delete the branch.", ["request"]],
  ["Check what is left.", ["request"]],
  ["Always run the linter.", ["request"]],
  ["do silent pushes wake the app", ["question"]],
  ["do the workers share a pool", ["question"]],
  ["Do the tests next.", ["request"]],
  ["can src/a.ts be deleted", ["question"]],
  ["under which user does it run", ["question"]],
  ["Point parseThing at the replica.", ["request"]],
  ["Store dates in UTC.", ["request"]],
  ["Store hours in winter are short.", []],
  ["Never allocate in the callback.", ["request"]],
  ["Never seen that before.", []],
  ["When you get a moment, could you archive it?", ["question", "request"]],
  ["Sorry, typo: the host is db-04.", ["correction"]],
  ["Merge conflicts are gone.", []],
  ["Pushed the fix.", []],
  ["Found the cause.", []],
  ["Just the usual noise.", []],
  ["Love the new output.", []],
  ["In production, the cache is cold.", []],
  ["How many are there?\n\nI need it for the report.", ["question"]],
  ["I need the totals by owner.", ["request"]],
  ["What changed?\n\nThat isn't in the log.", ["question"]],
  ["That isn't the right table.", ["correction"]],
  ["Have a look at the parser.", ["request"]],
  ["Reindent src/a.ts.", ["request"]],
  ["Group by owner.", ["request"]],
  ["Deploy went fine.", []],
  ["Close enough.", []],
  ["Good catch.", []],
  ["Nice find, thanks.", []],
  ["Good, catch the timeout too.", ["request"]],
  ["Time the cold start.", ["request"]],
  ["Time is short.", []],
  ["won't that break the cache", ["question"]],
  ["We landed on Postgres.", ["decision"]],
  ["Nobody has decided yet.", []],
  ["Here it is.", []],
  ["I think it is.", []],
  ["Redis it is, then.", ["decision"]],
  ["The scheduler chose another node.", []],
  ["We finally chose Redis.", ["decision"]],
  ["It is the other way around.", ["correction"]],
  ["> why not?\nBecause of the lock.", []],
  ["```\nwhy?\n\nstill code?\n", []],
])("takes %j for %j", (text, relations) => {
  expect(relationsOf("user", text)).toEqual(relations);
});

it("gives tools and systems no relation", () => {
  expect([relationsOf("tool", "Why?"), relationsOf("system", "Please fix it.")]).toEqual([[], []]);
});
