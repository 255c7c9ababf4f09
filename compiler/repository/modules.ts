/** From the names in imports, stack traces and prose to the files of a repository. */
import { basename, dirname, join } from "node:path/posix";
import { type Family, grammarOf } from "../symbols/grammars.js";

/** A name that fits more files than this names none of them. */
const MOST_MEANT = 8;
const MOST_IN_NAMESPACE = 50;
const LONGEST_NAME = 12;
/** How many of an import's last parts may name something inside the module. */
const PARTS_INSIDE_A_MODULE: Readonly<Record<string, number>> = { python: 1, java: 1, rust: 2 };
const EXTENSION = /(\.d)?\.\w+$/;
const PACKAGE_FILE = /(^|\/)(__init__|index|mod|lib)$/;

const familyOf = (path: string): Family | undefined => grammarOf(path)?.family;

const moduleOf = (path: string): string => path.replace(EXTENSION, "").replace(PACKAGE_FILE, "");

/** `a/b/c`, `b/c`, `c`. */
const endings = (path: string): Array<string> => {
  const parts = path.split("/").slice(-LONGEST_NAME);
  return parts.map((_, at) => parts.slice(at).join("/"));
};

const fewOf = (files: ReadonlyArray<number>): ReadonlyArray<number> => (files.length > MOST_MEANT ? [] : files);

type Table = Map<string, Array<number>>;

const enter = (table: Table, names: ReadonlyArray<string>, file: number): void => {
  for (const name of names) {
    const files = table.get(name);
    if (files) files.push(file);
    else table.set(name, [file]);
  }
};

/** Finds files by the end of a path or by a module's name. Files are given by their place in `paths`. */
export class Modules {
  private readonly byEnding: Table = new Map();
  private readonly byModule: Table = new Map();
  /** Go imports folders. */
  private readonly byFolder: Table = new Map();
  /** C# imports namespaces, which by convention are folders, with dots or slashes between their parts. */
  private readonly byNamespace: Table = new Map();

  constructor(private readonly paths: ReadonlyArray<string>) {
    for (const [file, path] of paths.entries()) {
      enter(this.byEnding, endings(path), file);
      if (grammarOf(path)) enter(this.byModule, [`/${moduleOf(path)}`, ...endings(moduleOf(path))], file);
      if (/(?<!_test)\.go$/.test(path)) enter(this.byFolder, [dirname(path)], file);
      if (path.endsWith(".cs")) enter(this.byNamespace, endings(dirname(path).replaceAll(".", "/")), file);
    }
  }

  /** The files that share the longest ending with a path, which may be one from another machine. */
  ending(path: string): ReadonlyArray<number> {
    const name = endings(path).find((ending) => this.byEnding.has(ending));
    const files = this.byEnding.get(name ?? "") ?? [];
    const whole = files.filter((file) => this.paths[file] === path && path !== basename(path));
    return whole.length > 0 ? whole : fewOf(files);
  }

  /** The files of the longest module, of at least `least` parts, that a name such as `a/b/Thing/method` starts with. */
  module(name: string, least: number, fits: (file: number) => boolean = () => true): ReadonlyArray<number> {
    for (const parts = name.split("/").slice(0, 2 * LONGEST_NAME); parts.length >= least; parts.pop()) {
      const files = this.byModule.get(parts.join("/"))?.filter(fits) ?? [];
      if (files.length > 0) return fewOf(files);
    }
    return [];
  }

  /** The files that a name of `importsOf` stands for. */
  imported(from: string, name: string): ReadonlyArray<number> {
    const family = familyOf(from);
    const fits = (file: number): boolean => familyOf(this.paths[file] ?? "") === family;
    /** A namespace's first parts are often no folders, so they may be missing, down to `least` parts. */
    const byLongestEnding = (table: Table, least: number): ReadonlyArray<number> =>
      endings(name)
        .filter((ending, dropped) => dropped === 0 || ending.split("/").length >= least)
        .map((ending) => table.get(ending)?.filter(fits) ?? [])
        .find((files) => files.length > 0) ?? [];
    if (family === "go") return endings(name).flatMap((folder) => this.byFolder.get(folder) ?? []);
    if (family === "c-sharp")
      return /^(System|Microsoft)\b/.test(name) ? [] : byLongestEnding(this.byNamespace, 1).slice(0, MOST_IN_NAMESPACE);
    if (family === "php" && !name.startsWith(".")) return fewOf(byLongestEnding(this.byModule, 1));
    if (family === "c") {
      const beside = join(dirname(from), name);
      const near = this.byEnding.get(beside)?.filter((file) => this.paths[file] === beside) ?? [];
      return near.length > 0 ? near : fewOf(this.byEnding.get(name.replace(/^(\.\.?\/)+/, "")) ?? []);
    }
    const bare = name.replace(/\.([cm]?[jt]sx?|vue|svelte|rb|php)$|\/$/, "");
    const inside = PARTS_INSIDE_A_MODULE[family ?? ""] ?? 0;
    if (name.startsWith(".")) {
      const target = `/${join(dirname(from), bare).replace(PACKAGE_FILE, "").replace(/^\.$/, "")}`;
      return this.module(target, target.split("/").length - inside, fits);
    }
    // A script's bare name is a package, unless it starts with one of the usual aliases of the project's root.
    if (family === "javascript" && !bare.includes("/")) return [];
    const target = bare.replace(/^[@~#]\/|^\$(?=lib\/)/, "");
    return this.module(target, Math.max(1, target.split("/").length - inside), fits);
  }
}
