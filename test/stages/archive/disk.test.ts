import { expect, it } from "vitest";
import { Random, times } from "../../../corpus-gen/random.js";
import { afterCrash, Disk, FATES } from "../../../stages/archive/disk.js";

const root = { path: "/", isFolder: true };
const file = { path: "/a", isFolder: false };
const other = { path: "/b", isFolder: false };

const name = (...entries) => ({ kind: "entries", inode: root, entries });
const write = (offset: number, text: string) => ({ kind: "write", inode: file, offset, bytes: Buffer.from(text) });
const sync = (inode, began?: number) => ({ kind: "sync", inode, began });
const CREATED = [name(["/a", file]), sync(root)];

/** Each event's time is its index. Gives what 300 seeds leave of the folder, each as JSON. */
const outcomes = (events, fates = FATES) => {
  const disk = new Disk(events.map((event, time) => ({ ...event, began: event.began ?? time, time })));
  const seen = times(300, (seed) => {
    const random = new Random(seed, "test");
    const { files } = afterCrash(disk, () => random.pick(fates), random);
    return JSON.stringify(Object.fromEntries([...files].map(([path, bytes]) => [path, `${bytes}`])));
  });
  return [...new Set(seen)].sort().map((json) => JSON.parse(json));
};
const contents = (events, fates?) => outcomes([...CREATED, ...events], fates).map((files) => files["/a"]);

it("keeps all that was synced", () => {
  expect(contents([write(0, "abc"), write(1, "x"), sync(file)])).toEqual(["axc"]);
});

it("drops, keeps, cuts at any byte or blanks what was appended since", () => {
  const events = [write(0, "a"), sync(file), write(1, "bcd")];
  expect(contents(events).sort()).toEqual(["a", "a\0\0\0", "ab", "abc", "abcd"]);
});

it("does not count a write as synced that came while the sync was under way", () => {
  expect(contents([write(0, "a"), write(1, "b"), sync(file, 2)], ["dropped"])).toEqual(["a"]);
});

it("tears an overwrite by whole sectors, in any order", () => {
  const [old, fresh] = ["o".repeat(512), "n".repeat(512)];
  const seen = contents([write(0, old + old), sync(file), write(0, fresh + fresh)]);
  expect(seen.sort()).toEqual([fresh + fresh, fresh + old, old + fresh, old + old]);
});

it("may undo a truncation, and never brings back bytes that a synced one removed", () => {
  const cut = [write(0, "abc"), sync(file), { kind: "resize", inode: file, length: 1 }];
  expect(contents(cut).sort()).toEqual(["a", "abc"]);
  expect(contents([...cut, sync(file), write(2, "z")], ["kept", "blank"]).sort()).toEqual(["a\0\0", "a\0z"]);
});

it("may lose a synced file whose folder was not synced, and keeps a folder's changes in order", () => {
  const events = [name(["/a", file]), write(0, "x"), sync(file), name(["/b", other]), name(["/a"], ["/c", file])];
  expect(outcomes(events)).toEqual([{ "/a": "x", "/b": "" }, { "/a": "x" }, { "/b": "", "/c": "x" }, {}]);
});
