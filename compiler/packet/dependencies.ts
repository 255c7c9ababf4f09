/** The symbols that the best ones use, which an agent needs to know although they do not match the task. */
import { Effect } from "effect";
import type { Definition } from "../../schemas/compiler/analysis.js";
import type { GitError } from "../../schemas/compiler/code.js";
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
const visibleFrom = (snapshot: RepositorySnapshot, own: SourceFile): Effect.Effect<Array<SourceFile>, GitError> =>
  Effect.gen(function* () {
    const { files, modules } = snapshot;
    const importsOf = ({ path, analysis }: SourceFile): Array<SourceFile> =>
      analysis.imports.flatMap((name) => modules.imported(path, name)).flatMap((at) => files[at] ?? []);
    const direct = yield* snapshot.parsed([...new Set(importsOf(own))]);
    const behind = direct.filter(({ path }) => /(^|\/)(__init__|index|mod|lib)\.\w+$/.test(path)).flatMap(importsOf);
    const beside = FOLDER_SCOPED.test(own.path)
      ? files.filter(({ role, path }) => role === "source" && folderOf(path) === folderOf(own.path))
      : [];
    return [...new Set(yield* snapshot.parsed([own, ...direct, ...beside, ...behind]))];
  });

/** What the first symbols use directly. A symbol from a file that few others import tells most, so it comes first. */
export const dependenciesOf = (
  snapshot: RepositorySnapshot,
  units: ReadonlyArray<RankedUnit>,
  texts: ReadonlyMap<string, ReadonlyArray<string>>,
): Effect.Effect<ReadonlyArray<FileSymbol>, GitError> =>
  Effect.gen(function* () {
    const found = new Map<Definition, FileSymbol & { readonly score: number }>();
    for (const [rank, user] of units.slice(0, TRACED_UNITS).entries()) {
      const code =
        texts
          .get(user.file.path)
          ?.slice(user.lines[0] - 1, user.lines[1])
          .join("") ?? "";
      const used = new Set(code.match(IDENTIFIER));
      const called = new Set(code.match(/(?<=\b(self|this)(\.|->))[\w$]+/g));
      const uses = (yield* visibleFrom(snapshot, user.file)).flatMap((file) => {
        const importers = snapshot.importers[snapshot.byPath.get(file.path) ?? -1];
        const isOwn = file === user.file;
        return file.analysis.symbols
          .filter(({ name, qualifiedName }) => (name === qualifiedName ? used.has(name) : isOwn && called.has(name)))
          .filter((symbol) => symbol !== user.symbol)
          .map((symbol) => ({
            file,
            symbol,
            score: 1 / (rank + 1) / (isOwn ? 2 : Math.sqrt(importers || 1)),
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
  });
