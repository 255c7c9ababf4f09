/**
 * Tells in one pass which of many short strings a text holds, in either case of ASCII letters. A regular expression of
 * as many alternatives takes several times as long.
 */

const SHORTEST_CUE = 3;
const MOST_GROUPS = 31;

/** Five bits of each of the last three characters, which are the same for both cases of a letter. */
const rolled = (before: number, code: number): number => ((before << 5) | (code & 31)) & 0x7fff;

export class Cues {
  private groups = 0;
  /** By the hash of a cue's start: the groups that have such a cue, and those cues. */
  private readonly groupsByStart = new Int32Array(0x8000);
  private readonly cuesByStart = new Map<number, Array<readonly [cue: string, group: number]>>();

  /** Adds a group of cues, and gives its bit. */
  add(cues: ReadonlyArray<string>): number {
    if (this.groups === MOST_GROUPS || cues.some((cue) => cue.length < SHORTEST_CUE))
      throw new RangeError(`at most ${MOST_GROUPS} groups, of cues with ${SHORTEST_CUE} characters or more`);
    const group = 1 << this.groups++;
    for (const cue of cues) {
      const start = [...Buffer.from(cue.slice(0, SHORTEST_CUE))].reduce(rolled, 0);
      this.groupsByStart[start] = (this.groupsByStart[start] ?? 0) | group;
      this.cuesByStart.set(start, [...(this.cuesByStart.get(start) ?? []), [cue.toLowerCase(), group]]);
    }
    return group;
  }

  /** The bits of the groups of which the text holds a cue. */
  groupsIn(text: string): number {
    const { groupsByStart } = this;
    let found = 0;
    for (let at = 0, start = 0; at < text.length; at++) {
      start = rolled(start, text.charCodeAt(at));
      if ((groupsByStart[start] ?? 0) & ~found) found |= this.groupsAt(text, at + 1 - SHORTEST_CUE, start);
    }
    return found;
  }

  private groupsAt(text: string, from: number, start: number): number {
    let found = 0;
    for (const [cue, group] of this.cuesByStart.get(start) ?? [])
      if (text.slice(from, from + cue.length).toLowerCase() === cue) found |= group;
    return found;
  }
}
