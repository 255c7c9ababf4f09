/** The files and lines that a task points at: paths, links, module names and the frames of stack traces. */
import type { Snapshot } from "../snapshot.js";

export interface Mention {
  /** From 0 to 1. */
  readonly strength: number;
  /** By its path, and not only as a module. */
  readonly isPath: boolean;
  readonly lines: ReadonlyArray<number>;
}

const NAME = /[\p{L}\p{N}_@$./\\-]+(::\w+)*/gu;
/** What follows a path in the traces of Python, of most other languages, of tsc, and in a link. */
const LINE = /^(?:", line |:|\(|#L)(\d+)/;
const LONGEST_PATH = 400;
/** A dotted name is often that of something which the task only uses. */
const MODULE_STRENGTH = 0.6;

export const mentionsIn = (text: string, { modules }: Snapshot): ReadonlyMap<number, Mention> => {
  const mentions = new Map<number, { strength: number; isPath: boolean; lines: Array<number> }>();
  for (const { 0: written, index } of text.matchAll(NAME)) {
    if (written.length > LONGEST_PATH) continue;
    const name = written.replaceAll("\\", "/").replace(/^\.\/|[./-]+$/g, "");
    const byPath = /[./]|^[A-Z][a-z]+file$|^[A-Z]{6,}$/.test(name) ? modules.ending(name.replace(/::.*/, "")) : [];
    const files = byPath.length > 0 ? byPath : modules.module(name.replace(/\.|::/g, "/"), 2);
    const line = LINE.exec(text.slice(index + written.length, index + written.length + 20))?.[1];
    for (const file of files) {
      const mention = mentions.get(file) ?? { strength: 0, isPath: false, lines: [] };
      mention.strength = Math.max(mention.strength, (byPath.length > 0 ? 1 : MODULE_STRENGTH) / files.length);
      mention.isPath ||= byPath.length > 0;
      if (line !== undefined) mention.lines.push(Number(line));
      mentions.set(file, mention);
    }
  }
  // One file named alone says more than each of the twenty in a trace.
  const crowd =
    Math.max(
      1,
      [...mentions.values()].reduce((sum, { strength }) => sum + strength, 0),
    ) ** 0.5;
  return new Map([...mentions].map(([file, mention]) => [file, { ...mention, strength: mention.strength / crowd }]));
};
