/** One configuration file of an agent: read, edited in memory, and then saved whole or not at all. */
import { randomUUID } from "node:crypto";
import { access, chmod, constants, mkdir, readFile, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { Effect, Predicate } from "effect";
import { InputError } from "../../schemas/input-error.js";
import { decodeText, fileError } from "../../text/lines.js";
import { json } from "./json.js";
import { type KeyPath, type Syntax, valueAt } from "./syntax.js";
import { toml } from "./toml.js";

const BYTE_ORDER_MARK = "\ufeff";

export class ConfigFile {
  private readonly syntax: Syntax;
  private text: string;
  private value: unknown;

  /** Throws an `InputError` if the text does not parse. So do the methods, for a file of another shape. */
  constructor(
    readonly path: string,
    /** Undefined if there is no file. */
    private readonly original: string | undefined,
    private readonly mark = "",
  ) {
    this.syntax = path.endsWith(".toml") ? toml : json;
    this.text = original ?? "";
    try {
      this.value = this.syntax.parse(this.text);
    } catch (cause) {
      // The parser's own message may quote the file, which holds keys and tokens.
      const line = Number(valueAt(cause, ["lineNumber"]) ?? valueAt(cause, ["line"])) || undefined;
      throw new InputError({ path, line, reason: `is not valid ${this.syntax.name}; mend it and try again` });
    }
    if (!Predicate.isRecord(this.value)) throw new InputError({ path, reason: "must hold one JSON object" });
  }

  get exists(): boolean {
    return this.original !== undefined;
  }

  get isChanged(): boolean {
    return this.text !== (this.original ?? "");
  }

  /** Whether nothing is left in it, not even a comment. */
  get isBlank(): boolean {
    return /^(\{\s*\})?$/.test(this.text.trim());
  }

  at(path: KeyPath): unknown {
    return valueAt(this.value, path);
  }

  set(path: KeyPath, value: unknown): void {
    for (const [depth, key] of path.entries()) {
      const container = this.at(path.slice(0, depth));
      const isList = typeof key === "number";
      if (container !== undefined && !(isList ? Array.isArray(container) : Predicate.isRecord(container))) {
        const field = path.slice(0, depth).join(".");
        const reason = `must be ${isList ? "a list" : "an object"}; mend it and try again`;
        throw new InputError({ path: this.path, field, reason });
      }
    }
    if (!isDeepStrictEqual(this.at(path), value)) this.edit(path, () => this.syntax.set(this.text, path, value));
  }

  remove(path: KeyPath): void {
    this.edit(path, () => this.syntax.remove(this.text, path));
  }

  /** Fails, before anything is written, for a file that `save` could not replace. */
  get checkWritable(): Effect.Effect<void, InputError> {
    return this.onFile(async () => {
      if (this.exists) await access(this.path, constants.W_OK);
    });
  }

  /** A link stays a link, and the file keeps its permissions. A new one is private, since agents keep tokens in it. */
  get save(): Effect.Effect<void, InputError> {
    return this.onFile(async () => {
      await mkdir(dirname(this.path), { recursive: true });
      const target = this.exists ? await realpath(this.path) : this.path;
      const draft = `${target}.${randomUUID()}.draft`;
      try {
        await writeFile(draft, this.mark + this.text, { mode: 0o600, flush: true });
        if (this.exists) await chmod(draft, (await stat(target)).mode);
        await rename(draft, target);
      } finally {
        await rm(draft, { force: true });
      }
    }).pipe(Effect.uninterruptible);
  }

  get delete(): Effect.Effect<void, InputError> {
    return this.onFile(() => rm(this.path));
  }

  private edit(path: KeyPath, edited: () => string): void {
    try {
      const text = edited();
      this.value = this.syntax.parse(text);
      this.text = text;
    } catch {
      const reason = "is written in a form that cannot be edited safely; remove it by hand and try again";
      throw new InputError({ path: this.path, field: path.join("."), reason });
    }
  }

  private onFile(work: () => Promise<void>): Effect.Effect<void, InputError> {
    return Effect.tryPromise({ try: work, catch: (cause) => fileError(this.path, cause) });
  }
}

export const readConfig = (path: string): Effect.Effect<ConfigFile, InputError> =>
  Effect.gen(function* () {
    const bytes = yield* Effect.tryPromise(() => readFile(path)).pipe(
      Effect.catchAll(({ error }) =>
        valueAt(error, ["code"]) === "ENOENT" ? Effect.succeed(undefined) : fileError(path, error),
      ),
    );
    const text = bytes && (yield* decodeText(bytes, { path }));
    const mark = bytes?.toString("utf8", 0, 3) === BYTE_ORDER_MARK ? BYTE_ORDER_MARK : "";
    return yield* Effect.try({ try: () => new ConfigFile(path, text, mark), catch: (cause) => fileError(path, cause) });
  });
