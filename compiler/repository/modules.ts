/** Finds files by how people and programs name them: by the end of a path, or by a module's name. */
import { basename, dirname, join } from "node:path/posix";
import { grammarOf } from "../symbols/grammars.js";

/** A name that fits more files than this names none of them. */
const MOST_MEANT = 8;
const LONGEST_NAME = 12;
const EXTENSION = /(\.d)?\.\w+$/;
const PACKAGE_FILE = /(^|\/)(__init__|index|mod|lib)$/;

const family = (path: string): string | undefined => grammarOf(path)?.name.replace(/typescript|tsx/, "javascript");

const moduleOf = (path: string): string => path.replace(EXTENSION, "").replace(PACKAGE_FILE, "");

/** `a/b/c`, `b/c`, `c`. */
const endings = (path: string): Array<string> => {
  const parts = path.split("/").slice(-LONGEST_NAME);
  return parts.map((_, at) => parts.slice(at).join("/"));
};

type Table = Map<string, Array<number>>;

const enter = (table: Table, names: ReadonlyArray<string>, file: number): void => {
  for (const name of names) {
    const files = table.get(name);
    if (files) files.push(file);
    else table.set(name, [file]);
  }
};

/** Files are given by their place in `paths`. */
export class Modules {
  private readonly byEnding: Table = new Map();
  private readonly byModule: Table = new Map();
  /** Go imports folders. */
  private readonly byFolder: Table = new Map();

  constructor(private readonly paths: ReadonlyArray<string>) {
    for (const [file, path] of paths.entries()) {
      enter(this.byEnding, endings(path), file);
      if (grammarOf(path)) enter(this.byModule, [`/${moduleOf(path)}`, ...endings(moduleOf(path))], file);
      if (/(?<!_test)\.go$/.test(path)) enter(this.byFolder, [dirname(path)], file);
    }
  }

  /** The files that share the longest ending with a path, which may be one from another machine. */
  ending(path: string): ReadonlyArray<number> {
    const name = endings(path).find((ending) => this.byEnding.has(ending));
    const files = this.byEnding.get(name ?? "") ?? [];
    const whole = files.filter((file) => this.paths[file] === path && path !== basename(path));
    return whole.length > 0 ? whole : files.length > MOST_MEANT ? [] : files;
  }

  /** The files of the longest module, of at least `least` parts, that a name such as `a/b/Thing/method` starts with. */
  module(name: string, least: number, fits: (file: number) => boolean = () => true): ReadonlyArray<number> {
    for (const parts = name.split("/").slice(0, 2 * LONGEST_NAME); parts.length >= least; parts.pop()) {
      const files = this.byModule.get(parts.join("/"))?.filter(fits) ?? [];
      if (files.length > 0) return files.length > MOST_MEANT ? [] : files;
    }
    return [];
  }

  imported(from: string, name: string): ReadonlyArray<number> {
    const language = family(from);
    if (language === "go") return endings(name).flatMap((folder) => this.byFolder.get(folder) ?? []);
    const fits = (file: number): boolean => family(this.paths[file] ?? "") === language;
    const isScript = language === "javascript";
    const bare = (isScript ? name.replace(/\.[cm]?[jt]sx?$/, "") : name).replace(/\/$/, "");
    if (name.startsWith(".")) {
      const target = `/${join(dirname(from), bare).replace(PACKAGE_FILE, "").replace(/^\.$/, "")}`;
      return this.module(target, target.split("/").length - (isScript ? 0 : 1), fits);
    }
    // A script's bare name is a package, unless it starts with one of the usual aliases of the project's root.
    if (isScript && !bare.includes("/")) return [];
    const target = bare.replace(/^[@~#]\//, "");
    return this.module(
      target,
      Math.max(1, target.split("/").length - (isScript ? 0 : language === "rust" ? 2 : 1)),
      fits,
    );
  }
}
