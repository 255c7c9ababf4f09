/** One small function in each language, for checks that edit, rename and copy it. */

export interface Specimen {
  readonly language: string;
  readonly path: string;
  /** The file, with a function of each of these names. `rate` is a constant in their bodies. */
  readonly source: (names: ReadonlyArray<string>, rate: number) => string;
  /** What stands before a function's name in its qualified name. */
  readonly prefix: string;
}

const specimen = (
  language: string,
  path: string,
  define: (name: string, rate: number) => string,
  [open, close, prefix] = ["", "", ""],
): Specimen => ({
  language,
  path,
  prefix,
  source: (names, rate) => open + names.map((name) => define(name, rate)).join("\n") + close,
});

export const SPECIMENS: ReadonlyArray<Specimen> = [
  specimen(
    "typescript",
    "src/fees.ts",
    (name, rate) =>
      `export function ${name}(days: number): number {\n  const overdue = days - 14;\n  return overdue * ${rate};\n}\n`,
  ),
  specimen(
    "javascript",
    "src/fees.js",
    (name, rate) => `const ${name} = (days) => {\n  const overdue = days - 14;\n  return overdue * ${rate};\n};\n`,
  ),
  specimen(
    "python",
    "src/fees.py",
    (name, rate) => `def ${name}(days):\n    overdue = days - 14\n    return overdue * ${rate}\n`,
  ),
  specimen(
    "go",
    "src/fees.go",
    (name, rate) => `func ${name}(days int) int {\n\toverdue := days - 14\n\treturn overdue * ${rate}\n}\n`,
    ["package fees\n\n", "", ""],
  ),
  specimen(
    "rust",
    "src/fees.rs",
    (name, rate) => `pub fn ${name}(days: i32) -> i32 {\n    let overdue = days - 14;\n    overdue * ${rate}\n}\n`,
  ),
  specimen(
    "java",
    "src/Fees.java",
    (name, rate) => `  int ${name}(int days) {\n    int overdue = days - 14;\n    return overdue * ${rate};\n  }\n`,
    ["class Fees {\n", "}\n", "Fees."],
  ),
];
