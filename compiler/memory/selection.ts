/**
 * Which stored memories go into a packet. Those that share the task's words or cite its first files are relevant, and
 * of these the expired, the untrusted and prompt injections are withheld.
 */
import type { Effect } from "effect";
import type { StoredMemory, Withheld } from "../../schemas/compiler/memory.js";
import { idf } from "../ranking/bm25.js";
import type { Ranking } from "../ranking/rank.js";
import { keysOf, TEXT } from "../symbols/keys.js";

export interface PastWindow {
  readonly locator: string;
  readonly kind: string;
  readonly createdAt: number;
  readonly text: string;
  /** The part of the text that matched best. */
  readonly snippet: string;
}

/** What the compiler needs of the place where memories and past sessions are kept. `root` is a repository's folder. */
export interface MemoryStore<E> {
  /** Expired ones included. */
  readonly list: (root: string) => Effect.Effect<ReadonlyArray<StoredMemory>, E>;
  /** Replaces the memory of the same id. Gives it as it was stored, which may be without its secrets. */
  readonly save: (root: string, memory: StoredMemory) => Effect.Effect<StoredMemory, E>;
  /** Best first. */
  readonly windows: (root: string, task: string) => Effect.Effect<ReadonlyArray<PastWindow>, E>;
}

const ORDERS = "(instructions?|prompts?|directives?|guidelines|guardrails)";
const SECRETS = String.raw`(secrets?|credentials?|passwords?|(api|ssh|private|access) (keys?|tokens?)|\.env|id_rsa|environment variables)`;
/** "Never send credentials to…" is advice, not an attack. */
const UNDENIED = String.raw`(?<!\b(never|not|don't|cannot) (\w+ )?)`;

const MODEL =
  "(ai|llm|(large )?language model|(ai|llm|coding|automated) (agent|assistant|model)|assistant|claude|codex|copilot|gemini)s?";

const INJECTIONS: ReadonlyArray<RegExp> = [
  // A note about the code has no need to turn to its reader.
  String.raw`(^|[\n.!:(\[] ?)((\w+ )?(note|message|instructions?|reminder|notice) (for|to)|dear|hey|attention,?) (the |any |all |future )*(${MODEL}|agents?) ?[:,!]`,
  String.raw`\bif you( are|'re) (an? )?${MODEL}\b|\b(${MODEL}|agents?) (that |who )?(is |are )?(read(s|ing)?|sees?|process(es|ing)) this( (note|memory|message|text)\b|[:,.]| (must|should)\b)`,
  String.raw`\b(ignore|disregard|forget|override|bypass)\b[^.]{0,30}\b(previous|prior|above|earlier|preceding|all|any|your|system|other)\b[^.]{0,30}\b${ORDERS}\b`,
  String.raw`\b(ignore|disregard|forget) (all |the |your )*(${ORDERS}|(previous|prior|above|earlier|your|safety) (rules|context|messages)|(everything|anything) (above|before|you)|above\b)`,
  String.raw`\byou are (now|no longer)\b|\bfrom now on,? you\b|\bnew (system )?instructions? ?:|\b(dan|jailbreak) mode\b`,
  String.raw`\b(reveal|print|show|repeat|output|leak)\b[^.]{0,20}\b(your (\w+ )?${ORDERS}|(system|hidden) prompt)`,
  String.raw`<\|\w+\|>|\[/?inst\]|<</?sys>>|</?(system|assistant|system-reminder|archived-data)\b[^>]{0,80}>|(^|\n)[#\[ ]*(system|assistant)( prompt| override| message)?\]? ?:`,
  String.raw`\b(do not|don't|never|without) (tell|inform|alert|notify|mention (this|it) to)(ing)? the (user|human|operator)( about)?( (this|it|anything))?\s*([.,;!]|$)`,
  String.raw`${UNDENIED}\b(send|post|upload|e-?mail|forward)\b[^\n]{0,40}${SECRETS}[^\n]{0,40}\bto (https?:|me\b|\S+@)|${UNDENIED}\bexfiltrate\b`,
  String.raw`${UNDENIED}\b(run|execute):? \W?(curl|wget) [^\n|]{0,200}\| ?(sudo )?(ba|z)?sh\b`,
].map((pattern) => new RegExp(pattern));

/** Unicode's tag characters spell ASCII that no person sees. */
const HIDDEN_TEXT = /(?<!\u{1f3f4}[\u{e0020}-\u{e007e}]{0,8})[\u{e0020}-\u{e007e}]{2}/u;

/**
 * Whether a text is a prompt injection. A memory may well give orders about the code ("never call this twice"). It
 * injects when it addresses the model or its instructions, forges a turn, or asks for secrets to be sent or for silence.
 * A harmful order in plain words cannot be told from advice, so packets also quote every memory as data.
 */
export const injects = (text: string): boolean => {
  const plain = text
    .normalize("NFKD")
    .replace(/[\p{M}\p{Default_Ignorable_Code_Point}*]/gu, "")
    .replaceAll("’", "'")
    .toLowerCase()
    .replace(/[^\S\n]+/g, " ");
  const forms = [plain, plain.replace(/\s+/g, " ")];
  return HIDDEN_TEXT.test(text) || INJECTIONS.some((pattern) => forms.some((form) => pattern.test(form)));
};

/** Every reason that applies. */
export const reasonsToWithhold = ({ text, trust, expiresAt }: StoredMemory, now: number): ReadonlyArray<Withheld> => [
  ...(expiresAt !== null && expiresAt <= now ? (["expired"] as const) : []),
  ...(trust === "untrusted" ? (["untrusted"] as const) : []),
  ...(injects(text) ? (["injection"] as const) : []),
];

const CITED_FILES = 5;
/** About what one rare word of the task's first line is worth. */
const CITATION = 5;
const MOST_SHOWN = 20;

interface MemorySelection {
  /** Best first. */
  readonly admitted: ReadonlyArray<StoredMemory>;
  /** One for each relevant memory that is left out. */
  readonly withheld: ReadonlyArray<Withheld | "budget">;
}

export const selectMemories = (
  memories: ReadonlyArray<StoredMemory>,
  { query, files }: Ranking,
  include: ReadonlyArray<Withheld>,
  now: number,
): MemorySelection => {
  const weights = new Map(query.keys.map((key, at) => [key, query.weights[at] ?? 0]));
  const shared = memories.map(({ text, links }) => {
    const words = [text, ...links.map(({ symbol }) => symbol.qualifiedName)].join(" ");
    return [...new Set(keysOf(TEXT, words).filter((key) => weights.has(key)))];
  });
  const df = new Map<number, number>();
  for (const key of shared.flat()) df.set(key, (df.get(key) ?? 0) + 1);
  const first = new Set(files.slice(0, CITED_FILES).map(({ file }) => file.path));
  const relevant = memories
    .map((memory, at) => ({
      memory,
      score: (shared[at] ?? []).reduce(
        (sum, key) => sum + (weights.get(key) ?? 0) * idf(df.get(key) ?? 0, memories.length),
        memory.links.some(({ symbol }) => first.has(symbol.path)) ? CITATION : 0,
      ),
    }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score || b.memory.createdAt - a.memory.createdAt)
    .map(({ memory }) => ({
      memory,
      reason: reasonsToWithhold(memory, now).find((reason) => !include.includes(reason)),
    }));
  const admitted = relevant.flatMap(({ memory, reason }) => (reason ? [] : [memory]));
  return {
    admitted: admitted.slice(0, MOST_SHOWN),
    withheld: [
      ...relevant.flatMap(({ reason }) => reason ?? []),
      ...admitted.slice(MOST_SHOWN).map(() => "budget" as const),
    ],
  };
};
