import { describe, expect, it } from "vitest";
import { Modules } from "../../../compiler/repository/modules.js";
import { analyse } from "../../../compiler/symbols/analysis.js";

const analysed = (path: string, text: string) => analyse(path, Buffer.from(text));
const outlineOf = async (path: string, text: string) =>
  (await analysed(path, text)).symbols.map(
    ({ kind, qualifiedName, lines }) => `${kind} ${qualifiedName} ${lines.join("-")}`,
  );

const NOTEBOOK = {
  cells: [
    { cell_type: "markdown", source: "def prose(): pass" },
    { cell_type: "code", source: ["%matplotlib inline\n", "def churn(rows):\n", '    return "é"'], outputs: [] },
  ],
};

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
    [
      "a.c",
      "#define GUARD\n#define MAX 3\nstatic int *get(void);\ntypedef struct {\n  int x;\n} point;\nstatic int *\nget(void) {\n  struct node *n;\n}\nint put(int);\nstruct node { void (*run)(int); };\n",
      ["variable MAX 2-2", "type point 4-6", "function get 7-10", "function put 11-11", "class node 12-12"],
    ],
    [
      "a.hpp",
      "LIB_BEGIN_NAMESPACE\nnamespace n {\n// A list.\ntemplate <typename T>\nclass LIB_API list {\n  int size;\n  LIB_INLINE auto front() -> T& { return *p; }\n  bool operator==(list o);\n};\ntemplate <typename T> void list<T>::push(T t) {}\n}\n",
      ["class list 3-9", "method list.front 7-7", "method list.operator== 8-8", "function list.push 10-10"],
    ],
    [
      "A.cs",
      "namespace N;\n/// Doc.\npublic record A {\n  public int Size { get; }\n  [Pure]\n  int Go() => 1;\n}\nenum E { X }\n",
      ["class A 2-7", "method A.Size 4-4", "method A.Go 5-6", "type E 8-8"],
    ],
    [
      "a.rb",
      "module M\n  MAX = 3\n  class A::B < C\n    # Doc.\n    def empty?\n      x = 1\n    end\n    def self.make; end\n  end\nend\n",
      ["module M 1-10", "variable M.MAX 2-2", "class M.A.B 3-9", "method M.A.B.empty? 4-7", "method M.A.B.make 8-8"],
    ],
    [
      "a.php",
      "<p>hi</p>\n<?php\nconst MAX = 3;\ntrait T {\n  /** Doc. */\n  public function go() {}\n}\nfunction f() {}\n",
      ["variable MAX 3-3", "class T 4-7", "method T.go 5-6", "function f 8-8"],
    ],
    [
      "a.vue",
      '<!-- <script>function old() {}</script> -->\n<template><p>é</p></template>\n<script lang="ts" generic="T extends A<B>">\nexport default { methods: {\n  pay(n: number) {},\n} };\n</script>\n',
      ["variable default 4-6", "method pay 5-5"],
    ],
    [
      "a.svelte",
      "<script module>const N = 1;</script>\n<b>{N}</b>\n<script>\nfunction go() {}\n</script>\n",
      ["variable N 1-1", "function go 4-4"],
    ],
    ["a.ipynb", JSON.stringify(NOTEBOOK, null, 1), ["function churn 11-12"]],
    ["b.ipynb", JSON.stringify(NOTEBOOK), ["function churn 3-4"]],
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
    ["src/a.c", '#include "b.h"\n#include <lib/c.h>\n#include <stdio.h>\n', ["src/b.h", "include/lib/c.h"]],
    ["Shop/A.cs", "using System.Text;\nusing Shop.Core.Tax;", ["src/Shop.Core/Tax/Rate.cs"]],
    ["lib/a.rb", 'require "json"\nrequire "shop/b"\nrequire_relative "c/d"', ["lib/shop/b.rb", "lib/c/d.rb"]],
    [
      "app/A.php",
      "<?php use App\\Models\\{User, Cart as C}; require __DIR__ . '/b.php';",
      ["app/Models/User.php", "app/Models/Cart.php", "app/b.php"],
    ],
    ["ui/a.vue", '<script setup>import B from "./B.vue"; import c from "./c";</script>', ["ui/B.vue", "ui/c.ts"]],
  ])("lead from %s to files", async (path, text, expected) => {
    const paths = [...expected, path, "other/react.ts", "other/b.py"];
    const modules = new Modules(paths);
    const found = (await analysed(path, text)).imports.flatMap((name) => modules.imported(path, name));
    expect(found.map((at) => paths[at])).toEqual(expected);
  });
});
