/** The messages that a document holds, and which relations each could have, as far as that shows without its text. */
import { type Annotation, RELATIONS, type Relation } from "../schemas/document.js";

/** Those that are marked, else the whole document if someone said it. */
export const messagesOf = (
  {
    annotations,
    kind,
    role,
  }: {
    readonly annotations?: ReadonlyArray<Annotation> | undefined;
    readonly kind: string;
    readonly role?: string | undefined;
  },
  bytes: number,
): ReadonlyArray<Annotation> => {
  if (annotations !== undefined && annotations.length > 0) return annotations;
  if (kind.startsWith("decision")) return [{ start: 0, end: bytes, relations: ["decision"] }];
  if (kind.startsWith("tool") || kind === "thinking" || (role === undefined && kind !== "message")) return [];
  return [{ start: 0, end: bytes, ...(role !== undefined && { role }) }];
};

export type Speaker = "user" | "assistant";

/** A message without a role may be a user's. Tools, systems and other agents take no part in the conversation. */
export const speakerOf = (role = "user"): Speaker | undefined => {
  const name = role.toLowerCase();
  if (name === "assistant") return name;
  return name === "user" || name === "human" ? "user" : undefined;
};

const POSSIBLE: Readonly<Record<Speaker, ReadonlyArray<Relation>>> = {
  user: RELATIONS.filter((relation) => relation !== "answer"),
  assistant: ["answer", "decision"],
};

export const possibleRelations = ({ role, relations }: Annotation): ReadonlyArray<Relation> => {
  const speaker = speakerOf(role);
  return relations ?? (speaker ? POSSIBLE[speaker] : []);
};
