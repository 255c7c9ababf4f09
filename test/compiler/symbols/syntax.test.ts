import { describe, expect, it } from "vitest";
import { Modules } from "../../../compiler/snapshot.js";
import { analyse } from "../../../compiler/symbols/analysis.js";
import { grammarOf } from "../../../compiler/symbols/syntax.js";

const analysed = (path: string, text: string) => analyse(text, grammarOf(path));
const outlineOf = async (path: string, text: string) =>
  (await analysed(path, text)).symbols.map(
    ({ kind, qualifiedName, lines }) => `${kind} ${qualifiedName} ${lines.join("-")}`,
  );

describe("symbols", () => {
  it.each([
    [
      "a.ts",
      "/** Doc. */\nexport class A {\n  size = 1;\n  go = () => {\n    const local = () => 1;\n  };\n}\ninterface I {}\nconst N = 1;",
      ["class A 1-7", "method A.go 4-6", "type I 8-8", "variable N 9-9"],
    ],
    ["a.tsx", "export const Row = () => <tr />;", ["function Row 1-1"]],
    [
      "a.js",
      "(function () {\nvar fs = require('fs');\nfunction L() {}\nL.prototype.lex = function () {};\n})();\nmodule.exports = class T {\n  run() {}\n};",
      ["function L 3-3", "function L.lex 4-4", "class T 6-8", "method T.run 7-7"],
    ],
    [
      "a.py",
      "LIMIT = 3\nclass A:\n    x = 1\n    @cached(\n        1)\n    def f(self):\n        def inner(): pass\n",
      ["variable LIMIT 1-1", "class A 2-7", "method A.f 4-7"],
    ],
    [
      "a.go",
      "package a\n// T holds.\ntype T[K any] struct{}\nfunc (t *T[K]) Do() {\n\tvar local = 1\n}\n",
      ["type T 2-3", "method T.Do 4-6"],
    ],
    [
      "a.rs",
      "mod other;\n#[derive(Debug)]\nstruct S;\nimpl<T> Show for S<T> {\n    fn show(&self) {}\n}\n",
      ["type S 2-3", "class S 4-6", "method S.show 5-5"],
    ],
    [
      "A.java",
      "class A {\n  A() {}\n  enum E { X; void g() {} }\n}\n",
      ["class A 1-4", "method A.A 2-2", "class A.E 3-3", "method A.E.g 3-3"],
    ],
  ])("are found in %s, however it was saved", async (path, text, expected) => {
    expect(await outlineOf(path, text)).toEqual(expected);
    expect(await outlineOf(path, `\ufeff${text.replaceAll("\n", "\r\n")}`)).toEqual(expected);
  });

  it("survive a syntax error elsewhere in the file", async () => {
    expect(await outlineOf("a.py", "def good():\n    return 1\n\ndef bad(:\n    )))\n")).toContain("function good 1-2");
  });

  it("have a signature that ends where the body starts", async () => {
    const { symbols } = await analysed("a.py", "def f(a,\n      b):\n    # why\n    return a\n");
    expect(symbols[0].signature).toEqual([1, 2]);
  });

  it("give way to line ranges in other text", async () => {
    const { symbols, ranges } = await analysed("a.sql", "SELECT 1;\n".repeat(90));
    expect([symbols, ranges]).toEqual([
      [],
      [
        [1, 40],
        [41, 80],
        [81, 90],
      ],
    ]);
  });
});

describe("imports", () => {
  it.each([
    [
      "web/a.ts",
      'import { b } from "./lib/b.js"; import "react"; const c = require("../c");',
      ["web/lib/b.ts", "c/index.js"],
    ],
    ["src/p/a.py", "import os\nfrom . import b\nfrom p.c import Thing", ["src/p/b.py", "src/p/c/__init__.py"]],
    ["cmd/a.go", 'package a\nimport ("fmt"; "host/x/store")\n', ["store/db.go"]],
    ["src/a.rs", "use crate::geo::{line::Line, point};", ["src/geo/line.rs", "src/geo/point.rs"]],
    ["src/x/A.java", "import x.y.B;", ["src/x/y/B.java"]],
  ])("lead from %s to files", async (path, text, expected) => {
    const paths = [...expected, path, "other/react.ts", "other/b.py"];
    const modules = new Modules(paths);
    const found = (await analysed(path, text)).imports.flatMap((name) => modules.imported(path, name));
    expect(found.map((at) => paths[at])).toEqual(expected);
  });
});
