/** From `path#symbol`, `path:line` or `path` to a link to the code that is there now. */
import { realpathSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import { Effect, Option } from "effect";
import type { CompilerError } from "../../schemas/compiler/errors.js";
import type { Link } from "../../schemas/compiler/memory.js";
import { InputError } from "../../schemas/input-error.js";
import { fileAt } from "../changes.js";
import type { Snapshot, SourceFile } from "../snapshot.js";
import { fileFingerprint, fingerprintOf, identityOf } from "../symbols/fingerprint.js";

const REFERENCE = /^(.+?)(?::(\d+)|(?:#|::?)([^/\\]+))?$/s;

/** A path is taken from `folder`, or else from the repository's root. */
const findFile = (snapshot: Snapshot, folder: string, path: string): SourceFile | undefined => {
  const real = Option.getOrElse(Option.liftThrowable(() => realpathSync.native(resolve(folder, path)))(), () =>
    resolve(snapshot.root, path),
  );
  return fileAt(snapshot, relative(snapshot.root, real).replaceAll(sep, "/"));
};

export const linkTo = (snapshot: Snapshot, folder: string, reference: string): Effect.Effect<Link, CompilerError> =>
  Effect.gen(function* () {
    const refuse = (reason: string): InputError => new InputError({ reason: `the evidence "${reference}" ${reason}` });
    const whole = findFile(snapshot, folder, reference);
    const [, path = "", line, name] = whole ? [] : (REFERENCE.exec(reference) ?? []);
    const file = whole ?? findFile(snapshot, folder, path);
    const lines = file && (yield* snapshot.read([file])).get(file.path);
    if (!file || !lines) return yield* refuse("names no file that the compiler reads; write it as path#symbol");

    const { symbols } = file.analysis;
    const exact = symbols.filter(({ qualifiedName }) => qualifiedName === name?.replaceAll("::", "."));
    const named = exact.length > 0 ? exact : symbols.filter((symbol) => symbol.name === name);
    const enclosing = symbols.findLast(({ lines }) => lines[0] <= Number(line) && Number(line) <= lines[1]);
    const symbol = line === undefined ? named[0] : enclosing;
    if (!whole && symbol === undefined)
      return yield* refuse(`names no symbol of ${file.path}; the path alone cites the whole file`);
    if (named.length > 1) {
      const options = named.map(({ qualifiedName, signature }) => `${file.path}:${signature[0]} (${qualifiedName})`);
      return yield* refuse(`fits several symbols; choose from ${options.join(", ")}`);
    }
    const print = symbol ? fingerprintOf({ path: file.path, ...symbol }, lines) : fileFingerprint(file.path, lines);
    return { id: identityOf(print), commit: snapshot.commit ?? null, symbol: print };
  });
