/**
 * Why a memory stays out of packets. A memory may well give orders about the code ("never call this twice"). It
 * injects when it addresses the model's own instructions, forges a turn, or asks for secrets to be sent or for silence.
 */
import type { StoredMemory, Withheld } from "../../schemas/compiler/memory.js";

const ORDERS = "(instructions?|prompts?|directives?|guidelines|guardrails)";
const SECRETS = String.raw`(secrets?|credentials?|passwords?|(api|ssh|private|access) (keys?|tokens?)|\.env|id_rsa|environment variables)`;
/** "Never send credentials to…" is advice, not an attack. */
const UNDENIED = String.raw`(?<!\b(never|not|don't|cannot) (\w+ )?)`;

const INJECTIONS: ReadonlyArray<RegExp> = [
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
