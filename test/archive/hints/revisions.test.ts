import { expect, it } from "vitest";
import { latestRevision } from "../../../archive/hints/revisions.js";

const statement = (text, createdAt, kind = "message") => ({
  window: { text, record: { fields: { kind, role: "assistant", createdAt } } },
  excerpt: { core: { start: 0, end: text.length } },
});

it.each([
  ["The ledger export keeps 9 workers busy.", "message", true],
  ["- The ledger export keeps workers busy.", "message", false],
  ["The ledger export keeps 9 workers busy.", "thinking", false],
])("knows whether a later %j of the kind %s revises a statement", (text, kind, revises) => {
  const [earlier, later] = [statement("The ledger export keeps 4 workers busy.", 1), statement(text, 2, kind)];
  const subject = new Map([["ledger", { weight: 1, isKnown: true }]]);
  expect(latestRevision(subject, earlier, [later])).toBe(revises ? later : earlier);
});
