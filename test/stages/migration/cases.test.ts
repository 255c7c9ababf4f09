import { existsSync } from "node:fs";
import { join } from "node:path";
import { Effect } from "effect";
import { expect, it } from "vitest";
import { runCheck } from "../../../stages/harness/cases.js";
import { rehearsalCheck } from "../../../stages/migration/cases.js";
import { tempFolder } from "../../support/files.js";

it("migrates and verifies a legacy archive of a given size, and leaves nothing behind", async () => {
  const folder = join(tempFolder(), "rehearsal");
  const running = Effect.flatMap(rehearsalCheck(folder, 200), (check) => runCheck(check, [], true));
  const { expectedFacts, observedFacts } = await Effect.runPromise(Effect.scoped(running));
  expect(expectedFacts.documents).toBeGreaterThan(20);
  expect(observedFacts).toEqual(expectedFacts);
  expect(existsSync(folder)).toBe(false);
});
