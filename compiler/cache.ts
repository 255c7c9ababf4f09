/**
 * What the compiler keeps between processes, in a private folder outside the repository. All of it can be made again,
 * so a value that cannot be read is absent and one that cannot be written is dropped.
 */
import { hash, randomUUID } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { Option, Schema } from "effect";
import { fastDecoder, REFUSED } from "../schemas/fast-decoder.js";

const DAY_MS = 86_400_000;
const KEPT_DAYS = 30;
const DIGEST_BYTES = 32;
const SHARD = /^[0-9a-f]{2}$/;

interface DiskCache<A> {
  readonly get: (key: string) => A | undefined;
  readonly set: (key: string, value: A) => void;
}

export const sha256 = (content: string | Uint8Array): string => hash("sha256", content);

const checksum = (bytes: Uint8Array): Buffer => hash("sha256", bytes, "buffer");

const attempt = <A>(work: () => A): A | undefined => Option.getOrUndefined(Option.liftThrowable(work)());

/** Values of one kind. `version` names everything besides the key that they depend on. */
export const diskCache = <A, I>(folder: string, version: string, schema: Schema.Schema<A, I>): DiskCache<A> => {
  const decode = fastDecoder(Schema.typeSchema(schema));
  const fileOf = (key: string): string => {
    const name = sha256(`${version}\0${key}`);
    return join(folder, name.slice(0, 2), name.slice(2, 40));
  };
  return {
    get: (key) =>
      attempt(() => {
        const file = fileOf(key);
        // A cold cache misses thousands of times, and an exception costs more than this call.
        if (!existsSync(file)) return undefined;
        const stored = readFileSync(file);
        const bytes = stored.subarray(DIGEST_BYTES);
        const value = checksum(bytes).equals(stored.subarray(0, DIGEST_BYTES)) ? decode(deserialize(bytes)) : REFUSED;
        return value === REFUSED ? undefined : value;
      }),
    set: (key, value) =>
      attempt(() => {
        const [file, bytes] = [fileOf(key), serialize(value)];
        const stored = Buffer.concat([checksum(bytes), bytes]);
        if (!existsSync(file)) {
          if (!existsSync(dirname(file))) mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
          // While it is half written, its checksum keeps it absent.
          writeFileSync(file, stored);
        } else if (readFileSync(file).equals(stored)) utimesSync(file, new Date(), new Date());
        else {
          const draft = `${file}.${randomUUID()}`;
          writeFileSync(draft, stored);
          renameSync(draft, file);
        }
      }),
  };
};

/** Removes old values, at most once a day. */
export const sweep = (folder: string, now: number): void =>
  attempt(() => {
    const daysOld = (file: string): number =>
      (now - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0)) / DAY_MS;
    const mark = join(folder, "swept");
    if (daysOld(mark) < 1) return;
    writeFileSync(mark, "");
    for (const shard of readdirSync(folder).filter((name) => SHARD.test(name))) {
      for (const name of readdirSync(join(folder, shard))) {
        if (daysOld(join(folder, shard, name)) > KEPT_DAYS) rmSync(join(folder, shard, name), { force: true });
      }
    }
  });
