/** Finds many passages in many texts in one pass over each text, by the method of Rabin and Karp. */

const BASE = 31;
/** A passage is looked up by its first 1, 2, 4, 8 or 16 characters, so a text is scanned five times at most. */
const WIDEST = 16;

const hashOf = (text: string, width: number): number => {
  let hash = 0;
  for (let at = 0; at < width; at++) hash = (Math.imul(hash, BASE) + text.charCodeAt(at)) | 0;
  return hash;
};

/** Gives a function that tells which of the passages a text holds. None may be empty. */
export const passageFinder = (passages: Iterable<string>): ((text: string) => ReadonlySet<string>) => {
  const byWidth = new Map<number, Map<number, Array<string>>>();
  for (const passage of new Set(passages)) {
    const width = Math.min(WIDEST, 2 ** Math.floor(Math.log2(passage.length)));
    const byHash = byWidth.get(width) ?? new Map<number, Array<string>>();
    const hash = hashOf(passage, width);
    const alike = byHash.get(hash) ?? [];
    alike.push(passage);
    byWidth.set(width, byHash.set(hash, alike));
  }
  return (text) => {
    const found = new Set<string>();
    for (const [width, byHash] of byWidth) {
      // What the first character of a window has been multiplied by when it leaves.
      const weight = hashOf("\x01".padEnd(width + 1, "\0"), width + 1);
      let hash = hashOf(text, width);
      for (let at = 0; at + width <= text.length; at++) {
        const alike = byHash.get(hash);
        if (alike) for (const passage of alike) if (text.startsWith(passage, at)) found.add(passage);
        hash = (Math.imul(hash, BASE) - Math.imul(text.charCodeAt(at), weight) + text.charCodeAt(at + width)) | 0;
      }
    }
    return found;
  };
};
