// A recallgate backend: BM25 over whole documents, in memory.
// recallgate conform --backend "cmd:npx tsx examples/backend.ts"
import { type StoredDocument, serveBackend } from "recallgate/backend";

const K1 = 1.2;
const B = 0.75;

interface Entry extends StoredDocument {
  readonly counts: ReadonlyMap<string, number>;
  readonly length: number;
}

const wordsOf = (text: string): Array<string> => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

const entryOf = (document: StoredDocument): Entry => {
  const words = wordsOf(`${document.author ?? ""} ${document.text}`);
  const counts = new Map<string, number>();
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  return { ...document, counts, length: words.length };
};

const projects = new Map<string, Map<string, Entry>>();

await serveBackend(() => ({
  version: "1.0",

  put: ({ documents }) => {
    for (const document of documents) {
      const entries = projects.get(document.project) ?? new Map<string, Entry>();
      projects.set(document.project, entries.set(document.id, entryOf(document)));
    }
  },

  search: ({ query, project, before, limit }) => {
    const entries = [...(projects.get(project)?.values() ?? [])].filter((e) => before === null || e.createdAt < before);
    const usual = entries.reduce((sum, { length }) => sum + length, 0) / entries.length;
    const scores = new Map<string, number>();
    for (const word of new Set(wordsOf(query))) {
      const holders = entries.filter(({ counts }) => counts.has(word));
      const rarity = Math.log(1 + (entries.length - holders.length + 0.5) / (holders.length + 0.5));
      for (const { id, counts, length } of holders) {
        const count = counts.get(word) ?? 0;
        scores.set(id, (scores.get(id) ?? 0) + (rarity * count) / (count + K1 * (1 - B + (B * length) / usual)));
      }
    }
    const best = [...scores].sort((a, b) => b[1] - a[1]).slice(0, limit);
    return { hits: best.map(([documentId, score]) => ({ documentId, score })) };
  },

  recall: ({ project, documentId }) => ({ text: projects.get(project)?.get(documentId)?.text ?? "" }),
}));
