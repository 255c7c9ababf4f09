import { expect, it } from "vitest";
import { curveDrawing, lineDrawing, picture } from "../../report/charts.js";

const ODD = "<EVIL>&\"'";

it("draws a picture that stands alone, with every value by its dot and all text as text", () => {
  const lines = [{ name: ODD, tone: "c0", values: [15, undefined, 1260] }];
  const svg = picture({
    title: ODD,
    panels: [
      { title: ODD, drawing: lineDrawing(["10k", ODD, "1m"], lines, "labelled") },
      { title: ODD, drawing: curveDrawing([{ x: 0, y: 0.4, label: ODD, isChosen: true }]) },
    ],
    caption: ODD,
    legend: lines,
  });
  expect(svg).toMatch(/^<svg xmlns=/);
  expect(svg).toMatch(/class="mark"[^>]*>15<.*class="mark"[^>]*>1,260</s);
  expect(svg).not.toMatch(/<EVIL|<script|NaN|undefined|Infinity/);
  const colours = Array.from(svg.matchAll(/var\((--\w+)\)/g), ([, name]) => name);
  expect(colours.filter((name) => !svg.includes(`${name}:`))).toEqual([]);
});
