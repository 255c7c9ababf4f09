import { FastCheck as fc } from "effect";
import { expect, it } from "vitest";
import { Cues } from "../../text/cues.js";

it("finds the groups that a plain search does", () => {
  const groups = [["aba", "b_a-"], ["abab"], ["A-B", "___"]];
  const cues = new Cues();
  const bits = groups.map((group) => cues.add(group));
  const text = fc.array(fc.constantFrom(..."abAB_-!š"), { maxLength: 20 }).map((letters) => letters.join(""));
  for (const one of fc.sample(text, { seed: 2, numRuns: 2000 })) {
    const holds = (cue) => one.toLowerCase().includes(cue.toLowerCase());
    expect(cues.groupsIn(one)).toBe(groups.reduce((all, group, at) => (group.some(holds) ? all | bits[at] : all), 0));
  }
});
