/** The places in a repository that a task points at. */
import type { RepositorySnapshot } from "../snapshot.js";

export interface Mention {
  /** From 0 to 1. */
  readonly strength: number;
  /** By its path, and not only as a module. */
  readonly isPath: boolean;
  readonly lines: ReadonlyArray<number>;
  /** 1 for the innermost frame of a stack trace, a half for the next, and so on. */
  readonly depth: number;
}

const PATH_OR_MODULE = /[\p{L}\p{N}_@$./\\-]+(::\w+)*/gu;
/** What follows a path in the traces of Python, of most other languages, of tsc, and in a link. */
const LINE = /^(?:", line |:|\(|#L)(\d+)/;
/** Python prints its traces in this order. */
const INNERMOST_LAST = /\.py(", line |:)\d/;
const LONGEST_PATH = 400;
/** A dotted name is often that of something which the task only uses. */
const MODULE_STRENGTH = 0.6;

/** The files and lines that a text points at: by paths, links, module names and the frames of stack traces. */
export const mentionsIn = (text: string, { modules }: RepositorySnapshot): ReadonlyMap<number, Mention> => {
  const mentions = new Map<number, { strength: number; isPath: boolean; lines: Array<number>; depth: number }>();
  const frames: Array<ReadonlyArray<number>> = [];
  for (const { 0: written, index } of text.matchAll(PATH_OR_MODULE)) {
    if (written.length > LONGEST_PATH) continue;
    const name = written.replaceAll("\\", "/").replace(/^\.\/|[./-]+$/g, "");
    const byPath = /[./]|^[A-Z][a-z]+file$|^[A-Z]{6,}$/.test(name) ? modules.ending(name.replace(/::.*/, "")) : [];
    const files = byPath.length > 0 ? byPath : modules.module(name.replace(/\.|::/g, "/"), 2);
    const line = LINE.exec(text.slice(index + written.length, index + written.length + 20))?.[1];
    for (const file of files) {
      const mention = mentions.get(file) ?? { strength: 0, isPath: false, lines: [], depth: 0 };
      mention.strength = Math.max(mention.strength, (byPath.length > 0 ? 1 : MODULE_STRENGTH) / files.length);
      mention.isPath ||= byPath.length > 0;
      if (line !== undefined) mention.lines.push(Number(line));
      mentions.set(file, mention);
    }
    if (line !== undefined && files.length > 0) frames.push(files);
  }
  for (const [at, files] of (INNERMOST_LAST.test(text) ? frames.toReversed() : frames).entries())
    for (const mention of files.flatMap((file) => mentions.get(file) ?? []))
      mention.depth = Math.max(mention.depth, 1 / (at + 1) / files.length);
  // One file named alone says more than each of the twenty in a trace.
  const crowd =
    Math.max(
      1,
      [...mentions.values()].reduce((sum, { strength }) => sum + strength, 0),
    ) ** 0.5;
  return new Map([...mentions].map(([file, mention]) => [file, { ...mention, strength: mention.strength / crowd }]));
};
