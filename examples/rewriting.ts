// A recallgate backend that rewrites what it stores: it keeps each distinct sentence once, with the documents that said it.
// recallgate conform --backend "cmd:npx tsx examples/rewriting.ts"
import { type StoredDocument, serveBackend } from "recallgate/backend";

const wordsOf = (text: string): Set<string> => new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu));

interface Entry {
  readonly createdAt: number;
  readonly sentences: ReadonlyArray<{ readonly text: string; readonly words: ReadonlySet<string> }>;
}

const entryOf = ({ createdAt, text }: StoredDocument): Entry => ({
  createdAt,
  sentences: Array.from(new Set(text.split(/(?<=[.!?])\s+|\n+/)), (part) => ({ text: part, words: wordsOf(part) })),
});

const projects = new Map<string, Map<string, Entry>>();

await serveBackend(() => ({
  version: "1.0",

  put: ({ documents }) => {
    for (const document of documents) {
      const entries = projects.get(document.project) ?? new Map<string, Entry>();
      for (const stale of [document.supersedes ?? []].flat()) entries.delete(stale);
      projects.set(document.project, entries.set(document.id, entryOf(document)));
    }
  },

  search: ({ query, project, before, limit }) => {
    const asked = [...wordsOf(query)];
    const found = new Map<string, { text: string; score: number; sources: Array<string> }>();
    for (const [id, { createdAt, sentences }] of projects.get(project) ?? []) {
      for (const { text, words } of before === null || createdAt < before ? sentences : []) {
        const score = asked.filter((word) => words.has(word)).length / Math.sqrt(words.size);
        if (score > 0)
          found.set(text, { text, score, sources: [id, ...(found.get(text)?.sources ?? [])].slice(0, 20) });
      }
    }
    return {
      hits: [...found.values()].sort((a, b) => b.score - a.score).slice(0, limit),
      figures: { matches: found.size },
    };
  },
}));
