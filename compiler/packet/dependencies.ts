/** The symbols that the best ones use, which an agent needs to know although they do not match the task. */
import type { Definition } from "../../schemas/compiler/analysis.js";
import type { RankedUnit } from "../ranking/rank.js";
import type { RepositorySnapshot, SourceFile } from "../snapshot.js";

export interface FileSymbol {
  readonly file: SourceFile;
  readonly symbol: Definition;
}

const TRACED_UNITS = 5;
const MOST_DEPENDENCIES = 12;
const IDENTIFIER = /[\p{L}_$][\p{L}\p{N}_$]*/gu;
/** Files of one folder see each other without an import. */
const FOLDER_SCOPED = /\.(go|java|cs|php)$/;

const folderOf = (path: string): string => path.slice(0, path.lastIndexOf("/") + 1);

/** With the files behind a package's own file, which only passes their names on. */
const visibleFrom = ({ files, imports, byPath }: RepositorySnapshot, path: string): ReadonlySet<number> => {
  const own = byPath.get(path) ?? -1;
  const direct = imports[own] ?? [];
  const behind = direct.flatMap((at) =>
    /(^|\/)(__init__|index|mod|lib)\.\w+$/.test(files[at]?.path ?? "") ? (imports[at] ?? []) : [],
  );
  const beside = FOLDER_SCOPED.test(path)
    ? files.flatMap((file, at) => (file.role === "source" && folderOf(file.path) === folderOf(path) ? [at] : []))
    : [];
  return new Set([own, ...direct, ...beside, ...behind]);
};

/** What the first symbols use directly. A symbol from a file that few others import tells most, so it comes first. */
export const dependenciesOf = (
  snapshot: RepositorySnapshot,
  units: ReadonlyArray<RankedUnit>,
  texts: ReadonlyMap<string, ReadonlyArray<string>>,
): ReadonlyArray<FileSymbol> => {
  const found = new Map<Definition, FileSymbol & { readonly score: number }>();
  for (const [rank, user] of units.slice(0, TRACED_UNITS).entries()) {
    const code =
      texts
        .get(user.file.path)
        ?.slice(user.lines[0] - 1, user.lines[1])
        .join("") ?? "";
    const used = new Set(code.match(IDENTIFIER));
    const called = new Set(code.match(/(?<=\b(self|this)(\.|->))[\w$]+/g));
    const uses = [...visibleFrom(snapshot, user.file.path)].flatMap((at) => {
      const file = snapshot.files[at];
      if (file === undefined) return [];
      const isOwn = file === user.file;
      return file.analysis.symbols
        .filter(({ name, qualifiedName }) => (name === qualifiedName ? used.has(name) : isOwn && called.has(name)))
        .filter((symbol) => symbol !== user.symbol)
        .map((symbol) => ({
          file,
          symbol,
          score: 1 / (rank + 1) / (isOwn ? 2 : Math.sqrt(snapshot.importers[at] || 1)),
        }));
    });
    // Of several with one name, the first is the nearest.
    const names = new Set<string>();
    for (const use of uses) {
      if (!names.has(use.symbol.name) && use.score > (found.get(use.symbol)?.score ?? 0)) found.set(use.symbol, use);
      names.add(use.symbol.name);
    }
  }
  return [...found.values()].sort((a, b) => b.score - a.score).slice(0, MOST_DEPENDENCIES);
};
